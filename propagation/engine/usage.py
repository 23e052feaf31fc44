"""Where events land, whatever their weight or time."""

import dataclasses
from typing import Any

import numpy as np

from .arrays import Ints, owners
from .events import NO_TAGS, EventLog, Tags
from .hierarchy import Hierarchy
from .scope import Scope


@dataclasses.dataclass(frozen=True)
class Coverage:
    """Events by their fate in a context. An event on an item counts once, by its best-placed tag."""

    untagged: int  # on an item with no concept
    withdrawn: int  # on a removed or deprecated concept with no replacement
    outside: int
    surface: int  # the anisotropic model does not sense these
    effective: int

    @property
    def total(self) -> int:
        return sum(dataclasses.astuple(self))


def placement(
    log: EventLog, hierarchy: Hierarchy, tags: Tags | None = None, times: Ints | None = None
) -> Ints:
    """How many events land on each concept, directly or through an item, after replacements and merges.

    Here and in `coverage`, `times` says how many events each row of the log stands for.
    """
    size = len(hierarchy)
    start, tagged, _ = (tags or NO_TAGS).by_item
    on_concept, on_item = _events_per_target(log, times, size, len(start) - 1)
    landing = hierarchy.target[tagged]
    item, concept = np.divmod(np.unique((owners(start) * size + landing)[landing >= 0]), max(size, 1))
    direct = np.bincount(hierarchy.target + 1, on_concept, size + 1)[1:]
    return (direct + np.bincount(concept, on_item[item], size)).astype(np.int64)


def coverage(log: EventLog, scope: Scope, tags: Tags | None = None, times: Ints | None = None) -> Coverage:
    """How many events have an effect in a context, and why the others have none."""
    target = scope.hierarchy.target
    start, tagged, _ = (tags or NO_TAGS).by_item
    on_concept, on_item = _events_per_target(log, times, len(target), len(start) - 1)
    # Fates are numbered like the fields of Coverage; levels -1, 0 and 1 or more give the last three.
    concept_fate = np.where(target < 0, 1, 3 + np.minimum(scope.level[target], 1))
    item_fate = np.zeros(len(on_item), np.int64)
    np.maximum.at(item_fate, owners(start), concept_fate[tagged])
    counts = np.bincount(concept_fate, on_concept, 5) + np.bincount(item_fate, on_item, 5)
    total = len(log) if times is None else int(times.sum())
    return Coverage(total - int(counts[1:].sum()), *map(int, counts[1:]))


def _events_per_target(log: EventLog, times: Ints | None, concepts: int, items: int) -> tuple[Any, Any]:
    item = np.where((log.concept < 0) & (log.item < items), log.item, -1)
    return np.bincount(log.concept + 1, times, concepts + 1)[1:], np.bincount(item + 1, times, items + 1)[1:]
