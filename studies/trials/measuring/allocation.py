"""Permuted blocks: each run of as many people as there are groups gives one person to every group."""

import numpy as np

from propagation.engine.arrays import Ints
from studies.evaluation.data import random_for


def allocate(seed: int, groups: int, taken: int, people: int) -> Ints:
    """The groups of the next `people`, when `taken` places have been given out."""
    blocks = np.tile(np.arange(groups), ((taken + people) // groups + 1, 1))
    places = random_for(seed, "blocks").permuted(blocks, axis=1).ravel()[taken : taken + people]
    return random_for(seed, "arrivals", taken).permutation(places)
