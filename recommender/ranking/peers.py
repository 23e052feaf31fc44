"""Whose readings count for a person: the readers whose profiles correlate most with theirs."""

from collections.abc import Sequence

import numpy as np

from propagation.engine.arrays import Floats, Ints, floats, ints

from .readers import Readers, Similar, Vectors

SIMILAR_PEOPLE = 50
OVERLAP_FLOOR = 0.05  # what a similar person with no item in common still counts
FIRST_TRIED = 4  # times as many readers as are wanted
# Picking out a profile costs about so many times as much as reading it in turn.
PICKING_COST = 6
ROUNDING = 1e-4  # by which a correlation may exceed 1

Overlap = tuple[Ints, Floats]  # rows of readers, and how much more than the floor each counts


def most_similar(
    readers: Readers, compared: Vectors, keys: Sequence[int], count: int, overlaps: Sequence[Overlap] = ()
) -> list[Similar]:
    """For each of these people, by Pearson's r. With `overlaps` it is weighted by the items in common.

    `compared` holds their rows from `Readers.standardised`.
    """
    found = {
        person: similar
        for person, overlap in enumerate(overlaps)
        if (similar := _among_overlap(readers, compared[person], overlap, count)) is not None
    }
    others = [person for person in range(len(keys)) if person not in found]
    for person, likeness in zip(others, compared[others] @ readers.profiles.T, strict=True):
        if overlaps:
            rows, more = overlaps[person]
            weighted = likeness[rows] * (OVERLAP_FLOOR + more)
            likeness *= OVERLAP_FLOOR
            likeness[rows] = weighted
        likeness[readers.people == keys[person]] = 0
        found[person] = _highest(likeness, count)
    return [found[person] for person in range(len(keys))]


def _among_overlap(readers: Readers, own: Vectors, overlap: Overlap, count: int) -> Similar | None:
    """No reader is more alike than their weight, so the heaviest can rule out nearly all others.

    None if they do not.
    """
    rows, weights = overlap[0], OVERLAP_FLOOR + overlap[1]
    affordable, tried = len(readers.people) / PICKING_COST, min(FIRST_TRIED * count, len(rows))
    if not count <= tried <= affordable:
        return None

    def best_of(chosen: Ints) -> Similar:
        places, likeness = _highest(readers.profiles[rows[chosen]] @ own * weights[chosen], count)
        return Similar(rows[chosen[places]], likeness)

    first = best_of(np.argpartition(-weights, tried - 1)[:tried])
    bar = first.likeness[-1] / (1 + ROUNDING) if len(first.rows) == count else 0
    rivals = np.flatnonzero(weights >= bar)
    return best_of(rivals) if bar > OVERLAP_FLOOR and len(rivals) <= affordable else None


def _highest(likeness: Floats, count: int) -> Similar:
    """The places of the highest positive values."""
    least = np.partition(likeness, -count)[-count] if len(likeness) > count else 0
    places = np.flatnonzero(likeness >= max(least, 1e-6))
    places = places[np.argsort(-likeness[places], kind="stable")[:count]]
    return Similar(ints(places), floats(likeness[places]))
