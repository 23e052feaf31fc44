"""How well scores order each person's held-out list.

Scores are rounded to 1e-12, as in every ranking. Tied scores share their places, so each measure is its mean
over all orders of the ties, and a constant scorer is at chance. A row of NaN is no prediction and scores 0.
"""

from functools import cached_property

import numpy as np

from propagation.engine.arrays import Floats, Ints, floats, ints, kernel, vector_kernel

MEASURES = ("spearman", "ndcg", "precision", "recall", "coverage")
SHORT_LIST = 200  # up to here, comparing all pairs is quicker than sorting


class Answers:
    """`truth` is people × columns, NaN where a column is not on that person's list.

    If `graded`, it holds ratings from 0 to 1: each is its own gain, and one above 0.5 is a hit. Otherwise any
    positive value is a hit with gain 1. A person whose list is all alike gets NaN in every measure.
    """

    def __init__(self, truth: Floats, length: int, *, graded: bool) -> None:
        listed = ~np.isnan(truth)
        self.truth, self.length, self.graded = truth, length, graded
        self._cell = np.flatnonzero(listed)
        self._start = ints(np.append(0, np.cumsum(listed.sum(axis=1))))
        self._value = floats(truth[listed])
        self._hit = floats(self._value > (0.5 if graded else 0))
        self._gain = self._value if graded else self._hit
        lowest = np.min(truth, axis=1, where=listed, initial=np.inf)
        self.scorable = lowest < np.max(truth, axis=1, where=listed, initial=-np.inf)

    def measure(self, name: str, scores: Floats) -> Floats:
        return self.measures(scores, (name,))[name]

    def measures(self, scores: Floats, names: tuple[str, ...] = MEASURES) -> dict[str, Floats]:
        """Each person's value of each measure. Recall is NaN for a person without hits."""
        listed = _rounded(floats(scores).ravel(), self._cell)
        missing = np.isnan(scores[:, 0])
        found = {}
        with np.errstate(invalid="ignore", divide="ignore"):
            if "spearman" in names:
                found["spearman"] = _correlations(self._start, self._ranked(listed), self._ranks).round(12)
            if "coverage" in names:
                wanted = np.ones(len(listed)) if self.graded else self._hit
                found["coverage"] = self._sums(wanted * (listed != 0)) / self._sums(wanted)
            if {"ndcg", "precision", "recall"} & set(names):
                gain, hits = _top_sums(self._start, listed, self._gain, self._hit, self.length) * ~missing
                found["ndcg"] = gain / self._ideal_gain
                found["precision"] = hits / np.minimum(np.diff(self._start), self.length)
                found["recall"] = hits / self._hit_counts
        return {name: np.where(self.scorable, found[name], np.nan) for name in names}

    @cached_property
    def _ranks(self) -> Floats:
        return self._ranked(self._value)

    @cached_property
    def _ideal_gain(self) -> Floats:
        return _top_sums(self._start, self._gain, self._gain, self._hit, self.length)[0]

    @cached_property
    def _hit_counts(self) -> Floats:
        return self._sums(self._hit)

    def _sums(self, values: Floats) -> Floats:
        return floats(np.diff(np.append(0, np.cumsum(values))[self._start]))

    def _ranked(self, values: Floats) -> Floats:
        """Within each list, the number of lower values minus that of higher ones: a centred mean rank."""
        ranks = _ranks_by_pairs(self._start, values)
        for row in np.flatnonzero(np.diff(self._start) > SHORT_LIST):
            cells = slice(self._start[row], self._start[row + 1])
            _, place, sizes = np.unique(values[cells], return_inverse=True, return_counts=True)
            ranks[cells] = (2 * np.cumsum(sizes) - sizes - sizes.sum())[place]
        return ranks


def warm_up() -> None:
    """Compiles the kernels, or loads them from Numba's cache."""
    Answers(np.eye(2), 1, graded=True).measures(np.eye(2))


@kernel
def _rounded(scores: Floats, cells: Ints) -> Floats:
    result = np.empty(len(cells))
    for at, cell in enumerate(cells):
        result[at] = 0.0 if np.isnan(scores[cell]) else np.rint(scores[cell] * 1e12)
    return result


@vector_kernel
def _ranks_by_pairs(start: Ints, values: Floats) -> Floats:
    """For the short lists only."""
    ranks = np.empty(len(values))
    for row in range(len(start) - 1):
        listed = values[start[row] : start[row + 1]]
        for at in range(len(listed) if len(listed) <= SHORT_LIST else 0):
            balance, own = np.int64(0), listed[at]
            for other in range(len(listed)):
                balance += np.int64(listed[other] < own) - np.int64(listed[other] > own)
            ranks[start[row] + at] = balance
    return ranks


@kernel
def _correlations(start: Ints, ranks: Floats, true_ranks: Floats) -> Floats:
    result = np.zeros(len(start) - 1)
    for row in range(len(result)):
        product = own = true = 0.0
        for at in range(start[row], start[row + 1]):
            product += ranks[at] * true_ranks[at]
            own += ranks[at] ** 2
            true += true_ranks[at] ** 2
        if own and true:
            result[row] = product / np.sqrt(own * true)
    return result


@kernel
def _top_sums(start: Ints, scores: Floats, gain: Floats, hit: Floats, length: int) -> Floats:
    """The discounted gain and the number of hits among each row's first `length`, without sorting the row."""
    result, best = np.zeros((2, len(start) - 1)), np.empty(length)
    for row in range(len(start) - 1):
        places = min(length, start[row + 1] - start[row])
        best[:] = -np.inf
        for at in range(start[row], start[row + 1]):
            place = places - 1
            if scores[at] > best[place]:
                while place and best[place - 1] < scores[at]:
                    best[place] = best[place - 1]
                    place -= 1
                best[place] = scores[at]
        ties = np.zeros((3, places))  # count, gain and hits, at the first place of each score
        for at in range(start[row], start[row + 1]):
            if scores[at] >= best[places - 1]:
                first = 0
                while best[first] > scores[at]:
                    first += 1
                ties[0, first] += 1
                ties[1, first] += gain[at]
                ties[2, first] += hit[at]
        first = 0
        for place in range(places):
            first = place if ties[0, place] else first
            result[0, row] += ties[1, first] / ties[0, first] / np.log2(place + 2)
            result[1, row] += ties[2, first] / ties[0, first]
    return result
