"""The one order in which concepts are listed."""

from typing import Any

import numpy as np

from .arrays import Floats, Ints, Mask, floats, kernel
from .hierarchy import Hierarchy

PRECISION = 1e12  # values are compared to twelve decimals, so that rounding noise never decides


def rank(values: Floats, hierarchy: Hierarchy, among: Any = None, top: int | None = None) -> Ints:
    """Concepts from the highest value to the lowest, ties by id, NaN last.

    `among` is a mask or a list of concepts; by default, all live ones.
    """
    values = floats(values)
    chosen = hierarchy.live if among is None else np.asarray(among)
    if chosen.dtype != bool:
        chosen = np.zeros(len(hierarchy), bool)
        chosen[np.asarray(among, np.int64)] = True
    if not len(values) == len(chosen) == len(hierarchy):
        raise ValueError("Ranking needs one value and one mask entry for each concept.")
    count = len(values) if top is None else max(0, min(int(top), len(values)))
    return _best(values, chosen, hierarchy.id_order, count)


@kernel
def _best(values: Floats, chosen: Mask, id_order: Ints, top: int) -> Ints:
    """Keeps the best `top` in a heap with the worst of them at its root, then empties it."""
    keys, concepts = np.empty(top), np.empty(top, np.int64)
    size, worst = 0, -np.inf
    for concept in range(len(values) if top else 0):
        key = np.rint(values[concept] * PRECISION)
        if key < worst or not chosen[concept]:
            continue
        if np.isnan(key):
            key = -np.inf
        if size < top:
            keys[size], concepts[size] = key, concept
            size += 1
            if size == top:
                _heapify(keys, concepts, id_order, size)
                worst = keys[0]
        elif key > worst or (key == worst and id_order[concept] < id_order[concepts[0]]):
            _sink(keys, concepts, id_order, size, 0, key, concept)
            worst = keys[0]
    _heapify(keys, concepts, id_order, size)
    for last in range(size - 1, 0, -1):
        removed = concepts[0]
        _sink(keys, concepts, id_order, last, 0, keys[last], concepts[last])
        concepts[last] = removed
    return concepts[:size]


@kernel
def _heapify(keys: Floats, concepts: Ints, id_order: Ints, size: int) -> None:
    for at in range(size // 2 - 1, -1, -1):
        _sink(keys, concepts, id_order, size, at, keys[at], concepts[at])


@kernel
def _sink(keys: Floats, concepts: Ints, id_order: Ints, size: int, at: int, key: float, concept: int) -> None:
    while 2 * at + 1 < size:
        child = 2 * at + 1
        if child + 1 < size and (
            keys[child + 1] < keys[child]
            or (keys[child + 1] == keys[child] and id_order[concepts[child + 1]] > id_order[concepts[child]])
        ):
            child += 1
        if key < keys[child] or (key == keys[child] and id_order[concept] > id_order[concepts[child]]):
            break
        keys[at], concepts[at] = keys[child], concepts[child]
        at = child
    keys[at], concepts[at] = key, concept
