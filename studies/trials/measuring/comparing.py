"""Weekly shares with intervals, and whether groups differ. The unit is the person, never the event."""

from collections.abc import Mapping, Sequence
from itertools import combinations
from typing import Any

import numpy as np

from propagation.engine.arrays import Floats, Ints
from studies.evaluation.data import random_for
from studies.evaluation.statistics import (
    DRAWS_AT_ONCE,
    FEWEST_TO_DECIDE,
    interval_of,
    resampled_means,
    share_interval,
)

from .measures import MEASURES, Cases

SHUFFLES = 1999
FALSE_ALARMS = 0.05  # the chance that groups treated alike are said to differ on any measure at all

Figure = dict[str, Any]  # mean, low, high, hits, cases, people


def summarise(groups: Sequence[Mapping[str, Cases]], sizes: Sequence[int], weeks: int, seed: int) -> dict:
    """By measure, each group's `overall`, `weekly` and `cumulative` figures, and the `differences`.

    Each group numbers its own people from 0.
    """
    differences = compare(groups, sizes, seed)
    return {
        name: {
            "groups": [over_time(group[name], weeks, seed + place) for place, group in enumerate(groups)],
            "differences": differences[name],
        }
        for name in MEASURES
    }


def over_time(cases: Cases, weeks: int, seed: int) -> dict[str, Any]:
    if not len(cases.person):
        return {"overall": None, "weekly": [None] * weeks, "cumulative": [None] * weeks}
    people, person = np.unique(cases.person, return_inverse=True)
    cell, size = cases.week * len(people) + person, weeks * len(people)
    weekly = (np.bincount(cell, weights, size).reshape(weeks, -1) + 0.0 for weights in (cases.hit, None))
    hits, counts = (np.vstack([table, table.cumsum(axis=0)]) for table in weekly)
    figures = list(map(_figure, resampled_means(hits, counts, seed), hits, counts, strict=True))
    last = int(cases.week.max()) + 1
    cumulative = figures[weeks : weeks + last] + [None] * (weeks - last)
    return {"overall": figures[-1], "weekly": figures[:weeks], "cumulative": cumulative}


def _figure(means: Floats, hits: Floats, counts: Floats) -> Figure | None:
    interval, people = interval_of(means), int(np.count_nonzero(counts))
    if interval is None:
        return None
    if people < FEWEST_TO_DECIDE or interval["low"] == interval["high"]:
        # Resampling would claim too much here, so each person counts as a single observation.
        interval = share_interval(interval["mean"], people)
    return interval | {"hits": int(hits.sum()), "cases": int(counts.sum()), "people": people}


def compare(groups: Sequence[Mapping[str, Cases]], sizes: Sequence[int], seed: int) -> dict[str, list[dict]]:
    """By measure, `second` minus `first` for each pair of groups that both have enough people.

    This is a permutation test on the largest standardised difference (Westfall and Young's max-T), so
    `p`, `low` and `high` allow for all the measures and pairs at once.
    """
    group = np.repeat(np.arange(len(groups)), sizes)
    hits, counts = (_by_person(groups, sizes, only_hits) for only_hits in (True, False))
    enough = [np.count_nonzero(counts[:, group == g], axis=1) >= FEWEST_TO_DECIDE for g in range(len(groups))]
    tests = [
        (measure, first, second)
        for measure in range(len(MEASURES))
        for first, second in combinations(range(len(groups)), 2)
        if enough[first][measure] and enough[second][measure]
    ]
    names = list(MEASURES)
    found: dict[str, list[dict]] = {name: [] for name in names}
    if not tests:
        return found
    shares = _shuffled_shares(hits, counts, group, seed)
    gaps = np.nan_to_num(np.array([shares[b, measure] - shares[a, measure] for measure, a, b in tests]))
    spread = np.sqrt((gaps**2).mean(axis=1))
    extremes = (np.abs(gaps) / np.maximum(spread, 1e-9)[:, None]).round(9)
    largest = np.sort(extremes.max(axis=0))
    bar = largest[-1 - int(FALSE_ALARMS * len(largest))]
    for (measure, first, second), gap, scale, extreme in zip(
        tests, gaps[:, 0], spread, extremes[:, 0], strict=True
    ):
        found[names[measure]].append(
            {
                "first": first,
                "second": second,
                "difference": round(float(gap), 9),
                "low": round(max(float(gap - bar * scale), -1), 9),
                "high": round(min(float(gap + bar * scale), 1), 9),
                "p": float((largest >= extreme).mean()),
                "differs": bool(extreme > bar),
            }
        )
    return found


def _by_person(groups: Sequence[Mapping[str, Cases]], sizes: Sequence[int], only_hits: bool) -> Floats:
    """Measures × people, one group after the other."""
    blocks = [
        [np.bincount(group[name].person, group[name].hit if only_hits else None, size) for name in MEASURES]
        for group, size in zip(groups, sizes, strict=True)
    ]
    return np.hstack(blocks).astype(float)


def _shuffled_shares(hits: Floats, counts: Floats, group: Ints, seed: int) -> Floats:
    """Groups × measures × (the real assignment, then each random one)."""
    groups, active = range(group.max() + 1), counts.any(axis=0)
    hits, counts, group = hits[:, active], counts[:, active], group[active]
    random, step = random_for(seed, "shuffles"), max(1, DRAWS_AT_ONCE // len(group))

    def shares(assignments: Ints) -> Floats:
        members = ((assignments == each).T.astype(float) for each in groups)
        with np.errstate(invalid="ignore"):
            return np.array([(hits @ member) / (counts @ member) for member in members])

    batches = (min(step, SHUFFLES - done) for done in range(0, SHUFFLES, step))
    shuffled = (shares(random.permuted(np.tile(group, (size, 1)), axis=1)) for size in batches)
    return np.concatenate([shares(group[None]), *shuffled], axis=2)
