"""Lists for a whole population, a block of people at a time."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from propagation.engine.arrays import Ints, ints

from .methods import Ranker
from .taste import Taste

BLOCK_CELLS = 2_000_000  # of the block × readers and block × concepts tables


class Lists(NamedTuple):
    """A row for each recommendation, in each person's order. All three columns hold keys."""

    person: Ints
    item: Ints
    topic: Ints


def list_for_everyone(
    ranker: Ranker,
    people: Ints,
    taste_of: Callable[[int], Taste],
    method: str,
    count: int,
    progress: Callable[[float], None] = lambda share: None,
) -> Lists:
    catalogue, keys, chosen = ranker.catalogue, [], [ints([])]
    for done, (taste, correlations) in enumerate(_correlated(ranker, people, taste_of)):
        progress(done / len(people))
        found, _ = ranker.choose(taste, ranker.peers(taste, method, correlations), method, count)
        keys += [taste.key] * len(found)
        chosen.append(found)
    found = np.concatenate(chosen)
    return Lists(ints(keys), catalogue.keys[catalogue.item[found]], catalogue.concept[found])


def _correlated(
    ranker: Ranker, people: Ints, taste_of: Callable[[int], Taste]
) -> Iterator[tuple[Taste, np.ndarray]]:
    step = max(1, BLOCK_CELLS // max(len(ranker.readers.people), len(ranker.catalogue.is_topic), 1))
    for first in range(0, len(people), step):
        tastes = [taste_of(person) for person in people[first : first + step]]
        correlations = ranker.readers.correlations(np.array([taste.interest for taste in tastes]))
        yield from zip(tastes, correlations, strict=True)
