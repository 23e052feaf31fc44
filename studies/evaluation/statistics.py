"""How sure a figure is. People are the independent unit: all of a person's splits go together."""

from typing import Any

import numpy as np
from scipy.special import chdtrc

from propagation.engine.arrays import Floats

from .data import random_for

RESAMPLES = 1000
Z95 = 1.959963984540054
DRAWS_AT_ONCE = 2_000_000
FEWEST_TO_DECIDE = 10  # with fewer people a bootstrap interval is far too narrow

Interval = dict[str, Any]  # mean, low, high


def resampled_means(totals: Floats, counts: Floats, seed: int) -> Floats:
    """For series × people of sums and counts: series × (the mean, then that of each bootstrap resample).

    All series see the same resamples, so the difference of two rows is a paired bootstrap.
    """
    people, random = totals.shape[1], random_for(seed, "bootstrap")
    weights: Any = np.ones((1, people))
    means, step = [], max(1, DRAWS_AT_ONCE // people)
    for first in range(0, RESAMPLES + step, step):
        with np.errstate(invalid="ignore"):
            means.append((totals @ weights.T) / (counts @ weights.T))
        size = max(0, min(step, RESAMPLES - first))
        draws = random.integers(people, size=(size, people)) + people * np.arange(size)[:, None]
        weights = np.bincount(draws.ravel(), minlength=size * people).reshape(size, people) + 0.0
    return np.hstack(means)


def interval_of(means: Floats) -> Interval | None:
    """The mean and 95% percentile interval of a row of `resampled_means`, or of the difference of two."""
    if np.isnan(means[0]):
        return None
    resamples = np.sort(means[1:][~np.isnan(means[1:])])
    tail = int(0.025 * len(resamples))
    return _interval(means[0], resamples[tail], resamples[-1 - tail])


def share_interval(share: float, size: float) -> Interval:
    """Wilson's 95% interval."""
    pull = Z95**2 / size
    centre = (share + pull / 2) / (1 + pull)
    reach = Z95 * np.sqrt(share * (1 - share) / size + pull / (4 * size)) / (1 + pull)
    return _interval(share, centre - reach, centre + reach)


def chi_square(first: Floats, second: Floats) -> float:
    """The p-value of Pearson's test that two rows of counts come from one distribution."""
    table = np.array([first, second])[:, first + second > 0]
    if table.shape[1] < 2:
        return 1.0
    expected = np.outer(table.sum(axis=1), table.sum(axis=0)) / table.sum()
    return float(f"{chdtrc(table.shape[1] - 1, ((table - expected) ** 2 / expected).sum()):.9g}")


def direction_of(difference: Interval | None, people: int) -> int:
    """1 or -1 if the whole interval lies on that side of zero. A handful of people decide nothing."""
    if difference is None or people < FEWEST_TO_DECIDE:
        return 0
    return int(difference["low"] > 0) - int(difference["high"] < 0)


def _interval(mean: float, low: float, high: float) -> Interval:
    """Rounded, so that the order of a sum cannot show in a repeated run."""
    return {
        "mean": round(float(mean), 9) + 0,
        "low": round(float(low), 9) + 0,
        "high": round(float(high), 9) + 0,
    }
