"""The three recommenders."""

from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_array

from core.errors import InputError
from propagation.engine.arrays import Floats, Ints, entries, floats, ints

from .catalogue import TOP_TOPICS, Catalogue
from .readers import Readers, Similar
from .taste import Taste


class Described(NamedTuple):
    title: str
    about: str


METHODS = {
    "ranked": Described("Ranked", "Every item, by interest in its topic and by what speaks for the item."),
    "quickstep": Described("Quickstep", "Items on the top three topics, by tag confidence × interest."),
    "foxtrot": Described(
        "Foxtrot", "Three items on each top topic that similar people read, best scored first."
    ),
}
DEFAULT_METHOD = "ranked"

SIMILAR_PEOPLE = 50
FOXTROT_PER_TOPIC = 3
# The constants of `ranked`.
INTEREST_POWER = 1.0
INTEREST_FLOOR = 0.01
SIMILAR_WEIGHT = 3.0
FRESH_YEARS = 5.0
REPEAT_DISCOUNT = 0.85
LARGEST_SHARE = 0.5
DRAWN_LEAD = 1.5


def checked_method(name: str) -> str:
    if name not in METHODS:
        raise InputError(f"method must be one of {', '.join(METHODS)}, not “{name}”.")
    return name


class Pick(NamedTuple):
    """An item's key, the topic that it was chosen for (-1: none), and what speaks for it."""

    item: int
    topic: int
    score: float
    on_top_topic: bool = False  # by any of its tags
    similar_readers: int = 0
    readers: int = 0
    quality: float | None = None
    is_recent: bool = False


class Ranker:
    """A catalogue with what its readers did. Build it once and ask it for any number of people."""

    def __init__(self, catalogue: Catalogue, readers: Readers) -> None:
        self.catalogue, self.readers = catalogue, readers
        size, place = len(catalogue), catalogue.places(readers.items)
        listed = place[readers.read] >= 0
        start = np.append(0, np.cumsum(listed))[readers.start]
        self._read = csr_array(
            (readers.recency[listed], place[readers.read][listed], start), (len(readers.people), size)
        )
        self._reader_counts = np.bincount(self._read.indices, minlength=size)
        self._quality, scorers = np.full(size, np.nan), np.zeros(size)
        self._quality[place[place >= 0]] = readers.quality[place >= 0]
        scorers[place[place >= 0]] = readers.scorers[place >= 0]
        self._age = np.fmax.reduce(catalogue.year, initial=-np.inf) - catalogue.year
        self._merit = _quality_factor(self._quality, scorers) * _freshness_factor(self._age)
        self._uptake = 1 + np.bincount(self._read.indices, self._read.data, size)

    def similar(self, taste: Taste, count: int = SIMILAR_PEOPLE, correlations: Any = None) -> Similar:
        if correlations is None:
            correlations = self.readers.correlations(taste.interest[None])[0]
        return self.readers.most_similar(correlations, taste.key, count)

    def recommend(self, taste: Taste, method: str, count: int, correlations: Any = None) -> list[Pick]:
        """Never an item that the person has seen. `correlations` saves time if they are known."""
        choose = getattr(self, f"_{checked_method(method)}")
        if not len(self.catalogue):
            return []
        similar = self.similar(taste, correlations=correlations)
        return self._picks(taste, similar, *choose(taste, similar, count))

    def rerank(self, taste: Taste, keys: Any) -> list[Pick]:
        """All of `keys`, seen or not, by `ranked`'s scores. Ties, and items with no topic, keep their order."""
        catalogue, similar = self.catalogue, self.similar(taste)
        places = catalogue.places(keys)
        picks = [Pick(int(key), -1, 0.0) for key in keys]
        if (rows := np.flatnonzero(places >= 0)).size:
            scores = self._entry_scores(taste, similar, without=ints([]))
            best = ints([max(catalogue.entries_of(place), key=scores.__getitem__) for place in places[rows]])
            for row, pick in zip(rows, self._picks(taste, similar, best, scores[best]), strict=True):
                picks[row] = pick
        return sorted(picks, key=lambda pick: -pick.score)

    def _quickstep(self, taste: Taste, similar: Similar, count: int) -> tuple[Ints, Floats]:
        catalogue = self.catalogue
        found = self._unseen(taste, catalogue.entries_under(catalogue.top_topics(taste.interest)))
        scores = catalogue.confidence[found] * taste.interest[catalogue.concept[found]]
        order = np.lexsort((self._lot(found), -scores))[: count * TOP_TOPICS]
        order = order[np.sort(np.unique(catalogue.item[found[order]], return_index=True)[1])][:count]
        return found[order], scores[order]

    def _foxtrot(self, taste: Taste, similar: Similar, count: int) -> tuple[Ints, Floats]:
        """An item that nobody scored counts as average. Equals go by how many similar people read them."""
        catalogue, chosen = self.catalogue, ints([])
        read_by = self._read_by(similar)
        scored = self._quality[~np.isnan(self._quality)]
        quality = np.nan_to_num(self._quality, nan=scored.mean() if len(scored) else 0.0)
        for topic in catalogue.top_topics(taste.interest):
            found = self._unseen(taste, catalogue.entries_under([topic]))
            item = catalogue.item[found]
            kept = (read_by[item] > 0) & ~np.isin(item, catalogue.item[chosen])
            order = np.lexsort((self._lot(found[kept]), -read_by[item[kept]], -quality[item[kept]]))
            chosen = np.append(chosen, found[kept][order[:FOXTROT_PER_TOPIC]])
        return chosen[:count], taste.interest[catalogue.concept[chosen[:count]]]

    def _ranked(self, taste: Taste, similar: Similar, count: int) -> tuple[Ints, Floats]:
        """Takes the best entry again and again. Each one taken makes its topic's next count for less."""
        catalogue, start = self.catalogue, self.catalogue.start
        scores = self._entry_scores(taste, similar, without=catalogue.places(taste.seen))
        best, taken = np.maximum.reduceat(scores, start[:-1]), np.zeros(len(catalogue.concepts))
        chosen, worth = [], []
        while len(chosen) < count and best.max() > 0:
            offers = best * REPEAT_DISCOUNT**taken
            with_room = np.where(taken < LARGEST_SHARE * max(len(chosen) + 1, 4), offers, 0)
            row = int((with_room if with_room.max() > 0 else offers).argmax())
            entry = start[row] + int(scores[start[row] : start[row + 1]].argmax())
            chosen.append(entry)
            worth.append(scores[entry])
            taken[row] += 1
            spent = catalogue.entries_of(catalogue.item[entry])
            scores[spent] = 0
            for other in np.searchsorted(start, spent, side="right") - 1:
                best[other] = scores[start[other] : start[other + 1]].max()
        return ints(chosen), floats(worth)

    def _entry_scores(self, taste: Taste, similar: Similar, without: Ints) -> Floats:
        """Interest × tag confidence × evidence. It is negative under a topic that the person dislikes."""
        catalogue = self.catalogue
        interest = taste.interest[catalogue.concepts]
        relative = interest / (np.abs(interest).max() or 1.0)
        weight = np.where(relative < 0, relative, INTEREST_FLOOR + np.abs(relative) ** INTEREST_POWER)
        evidence = self._evidence(similar)
        evidence[without[without >= 0]] = 0
        scores = np.repeat(weight, catalogue.sizes) * catalogue.confidence * evidence[catalogue.item]
        for _, level, topics in taste.drawn:
            if level < 0:  # whatever its other topics
                refused = np.isin(catalogue.item, catalogue.item[catalogue.entries_under(topics)])
                scores[refused] = -np.abs(scores[refused])
        highest = scores.max()
        for _, level, topics in taste.drawn:
            under = catalogue.entries_under(topics)
            if level > 0 and (own := scores[under].max(initial=0)) > 0:
                scores[under] *= max(1, level * DRAWN_LEAD * highest / own)
        return scores

    def _evidence(self, similar: Similar) -> Floats:
        cells = entries(self._read.indptr, similar.rows)
        evidence = self._uptake.copy()
        np.add.at(evidence, self._read.indices[cells], SIMILAR_WEIGHT * floats(self._read.data[cells]))
        return evidence * self._merit

    def _read_by(self, similar: Similar) -> Ints:
        cells = entries(self._read.indptr, similar.rows)
        return np.bincount(self._read.indices[cells], minlength=len(self.catalogue))

    def _unseen(self, taste: Taste, found: Ints) -> Ints:
        return found[~np.isin(self.catalogue.keys[self.catalogue.item[found]], taste.seen)]

    def _lot(self, found: Ints) -> Ints:
        """A fixed shuffle for the ties that the paper leaves open, so that a file's order decides nothing."""
        return (self.catalogue.item[found] + 1) * 2654435761 % 2**32

    def _picks(self, taste: Taste, similar: Similar, chosen: Ints, scores: Floats) -> list[Pick]:
        catalogue, read_by = self.catalogue, self._read_by(similar)
        top = set(catalogue.top_topics(taste.interest).tolist())
        return [
            Pick(
                item=int(catalogue.keys[place]),
                topic=int(catalogue.concept[entry]),
                score=float(score),
                on_top_topic=not top.isdisjoint(catalogue.concept[catalogue.entries_of(place)].tolist()),
                similar_readers=int(read_by[place]),
                readers=int(self._reader_counts[place]),
                quality=None if np.isnan(self._quality[place]) else float(self._quality[place]),
                is_recent=bool(self._age[place] <= 1),
            )
            for entry, place, score in zip(chosen, catalogue.item[chosen], scores, strict=True)
        ]


def _quality_factor(quality: Floats, scorers: Floats) -> Floats:
    """From a half to double, on whatever scale the scores are. Few scores count for less."""
    scored = quality[scorers > 0]
    if not len(scored) or scored.min() == scored.max():
        return np.ones(len(quality))
    above = np.nan_to_num(quality - scored.mean()) / np.abs(scored - scored.mean()).max()
    return 2 ** (above * scorers / (scorers + 1))


def _freshness_factor(age: Floats) -> Floats:
    """An item with no year counts as of middling age."""
    dated = age[~np.isnan(age)]
    return 1 / (1 + np.nan_to_num(age, nan=np.median(dated) if len(dated) else 0.0) / FRESH_YEARS)
