"""Lists for a whole population, a block of people at a time."""

from collections.abc import Callable
from contextlib import closing
from typing import NamedTuple

import numpy as np

from propagation.engine.arrays import Ints, in_blocks, ints
from propagation.engine.threads import in_steps

from .methods import Ranker
from .taste import Taste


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
    """`taste_of` is called from several threads."""
    catalogue = ranker.catalogue

    def lists_of(some: Ints) -> list[tuple[int, Ints]]:
        found: list[tuple[int, Ints]] = []
        for block in in_blocks(some, ranker.people_at_once):
            tastes = [taste_of(person) for person in block]
            found += zip((taste.key for taste in tastes), ranker.lists(tastes, method, count), strict=True)
        return found

    lists: list[tuple[int, Ints]] = []
    with closing(in_steps(lists_of, people, len(catalogue.is_topic))) as steps:
        for step in steps:
            lists += step
            progress(len(lists) / max(len(people), 1))
    keys = np.repeat(ints([key for key, _ in lists]), [len(entries) for _, entries in lists])
    chosen = np.concatenate([ints([]), *(entries for _, entries in lists)])
    return Lists(keys, catalogue.keys[catalogue.item[chosen]], catalogue.concept[chosen])
