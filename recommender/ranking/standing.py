"""What speaks for each item of a catalogue, whatever its topic: readers, quality and freshness."""

import numpy as np
from scipy.sparse import csr_array

from propagation.engine.arrays import Floats, Ints, entries, floats

from .catalogue import Catalogue
from .readers import Readers, Similar

SIMILAR_SHARE = 3.0  # the similar people together count this many times as much as everybody
TIE_BREAK = 0.02  # what they count for even where readers foretell nothing
FRESH_YEARS = 3.0  # an item of this age counts half as much as the newest
# What a reader is taken to say about an item's future, and how many recent readings outweigh that guess.
GUESSED_PULL, GUESS_WORTH = 0.02, 200


class Standing:
    """Arrays by place in the catalogue."""

    def __init__(self, catalogue: Catalogue, readers: Readers) -> None:
        size, place = len(catalogue), catalogue.places(readers.items)
        listed = place[readers.read] >= 0
        start = np.append(0, np.cumsum(listed))[readers.start]
        cells = floats(readers.recency[listed]), place[readers.read][listed], start
        self._read = csr_array(cells, (len(readers.people), size))
        self._by_item = self._read.tocsc()
        self._damping = 1 / np.sqrt(np.diff(self._read.indptr) + 1)
        self.readers: Ints = np.bincount(self._read.indices, minlength=size)
        self.quality, scorers = np.full(size, np.nan), np.zeros(size)
        self.quality[place[place >= 0]] = readers.quality[place >= 0]
        scorers[place[place >= 0]] = readers.scorers[place >= 0]
        age = np.fmax.reduce(catalogue.year, initial=-np.inf) - catalogue.year
        self.is_recent = (age <= 1) & (age > 1).any()
        self.merit: Floats = _quality_factor(self.quality, scorers) * _freshness_factor(age)
        self.pull = _pull(self._read)
        self._uptake = floats(1 + self.pull * np.bincount(self._read.indices, self._read.data, size))

    def uptake(self, similar: Similar) -> Floats:
        """How many times as likely each item is to be taken next as one that nobody has read."""
        start, uptake = self._read.indptr, self._uptake.copy()
        cells = entries(start, similar.rows)
        together = max(TIE_BREAK, self.pull * SIMILAR_SHARE * self._read.shape[0])
        each = together * similar.likeness / max(1, similar.likeness.sum())
        weights = np.repeat(each, start[similar.rows + 1] - start[similar.rows])
        np.add.at(uptake, self._read.indices[cells], weights * self._read.data[cells])
        return uptake

    def overlap(self, places: Ints) -> tuple[Ints, Floats]:
        """Who read any of these items; and how many, against the root of all that they read."""
        counts = np.bincount(self._by_item[:, places[places >= 0]].indices)
        rows = np.flatnonzero(counts > 0)
        return rows, counts[rows] * self._damping[rows]

    def read_by(self, similar: Similar) -> Ints:
        cells = entries(self._read.indptr, similar.rows)
        return np.bincount(self._read.indices[cells], minlength=len(self.readers))


def _pull(read: csr_array) -> float:
    """How far earlier readers foretold the latest ones in this log: a regression's slope over its intercept.

    It is large in a shop, and next to nothing where each item is taken up once, as a paper by its authors.
    """
    is_late, size = read.data > 0.5, read.shape[1]
    earlier = np.bincount(read.indices[~is_late], 2 * read.data[~is_late], size)
    later = np.bincount(read.indices[is_late], minlength=size)
    if not later.any() or not earlier.std():
        return GUESSED_PULL
    slope = max(0.0, float((earlier - earlier.mean()) @ later / size / earlier.var()))
    intercept = max(later.mean() - slope * earlier.mean(), later.mean() / 10)
    trust = later.sum() / (later.sum() + GUESS_WORTH)
    return float(trust**2 * slope / intercept + (1 - trust) ** 4 * GUESSED_PULL)


def _quality_factor(quality: Floats, scorers: Floats) -> Floats:
    """From a quarter to fourfold, on whatever scale the scores are. Few scores count for less."""
    scored = quality[scorers > 0]
    if not len(scored) or scored.min() == scored.max():
        return np.ones(len(quality))
    above = np.nan_to_num(quality - scored.mean()) / np.abs(scored - scored.mean()).max()
    return 4 ** (above * scorers / (scorers + 1))


def _freshness_factor(age: Floats) -> Floats:
    """An item with no year counts as of middling age."""
    dated = age[~np.isnan(age)]
    return 1 / (1 + np.nan_to_num(age, nan=np.median(dated) if len(dated) else 0.0) / FRESH_YEARS)
