"""The three recommenders."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from core.errors import InputError
from propagation.engine.arrays import Floats, Ints, floats, ints

from .catalogue import TOP_TOPICS, Catalogue
from .peers import SIMILAR_PEOPLE, Overlap, most_similar
from .readers import Readers, Similar
from .standing import Standing
from .strengths import as_scores, entry_strengths, take_best
from .taste import Taste


class Described(NamedTuple):
    title: str
    about: str


METHODS = {
    "ranked": Described("Ranked", "Every item, by interest in its topic and by what speaks for the item."),
    "quickstep": Described("Quickstep", "Items on the top three topics, by tag confidence × interest."),
    "foxtrot": Described("Foxtrot", "Three items on each top topic that similar people read, by quality."),
}
DEFAULT_METHOD = "ranked"

FOXTROT_PER_TOPIC = 3
DRAWN_LEAD = 4  # in `ranked`, how many times the fit of the best other entry a drawn topic gets
BLOCK_CELLS = 10_000_000  # of the people × readers and people × concepts tables held at once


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
        self.standing = Standing(catalogue, readers)
        self._worth = floats(catalogue.confidence * self.standing.merit[catalogue.item] ** 2)
        self.people_at_once = BLOCK_CELLS // max(len(readers.people), len(catalogue.is_topic), 1)

    def similar(self, taste: Taste, count: int = SIMILAR_PEOPLE) -> Similar:
        """By Pearson's r of the profiles."""
        return most_similar(self.readers, self.readers.standardised([taste.interest]), [taste.key], count)[0]

    def recommend(self, taste: Taste, method: str, count: int, similar: Similar | None = None) -> list[Pick]:
        """Never an item that the person has seen. The papers' methods can reuse the result of `similar`."""
        if similar is None or method == "ranked":
            (similar,) = self._peers([taste], method)
        return self._picks(taste, similar, *self._choose(taste, similar, method, count))

    def lists(self, tastes: Sequence[Taste], method: str, count: int) -> list[Ints]:
        """What `recommend` gives each of about `people_at_once`, as bare entries of the catalogue."""
        nobody = [Similar(ints([]), floats([]))] * len(tastes)
        peers = nobody if method == "quickstep" else self._peers(tastes, method)
        return [self._choose(*person, method, count)[0] for person in zip(tastes, peers, strict=True)]

    def _peers(self, tastes: Sequence[Taste], method: str) -> list[Similar]:
        """Whose readings count. `ranked` prefers those who also liked the same items."""
        compared = self.readers.standardised([taste.interest for taste in tastes])
        overlaps = [self._overlap(taste) for taste in tastes if method == "ranked"]
        return most_similar(self.readers, compared, [taste.key for taste in tastes], SIMILAR_PEOPLE, overlaps)

    def _overlap(self, taste: Taste) -> Overlap:
        rows, overlap = self.standing.overlap(self.catalogue.places(taste.liked))
        others = self.readers.people[rows] != taste.key
        return rows[others], overlap[others] / overlap[others].max(initial=1e-300)

    def _choose(self, taste: Taste, similar: Similar, method: str, count: int) -> tuple[Ints, Floats]:
        choose = getattr(self, f"_{checked_method(method)}")
        return choose(taste, similar, count) if len(self.catalogue) else (ints([]), floats([]))

    def rerank(self, taste: Taste, keys: Any) -> list[Pick]:
        """All of `keys`, seen or not, by the scores of `ranked`. Equals keep their order."""
        catalogue, (similar,) = self.catalogue, self._peers([taste], "ranked")
        places = catalogue.places(keys)
        picks = [Pick(int(key), -1, 0.0) for key in keys]
        if (rows := np.flatnonzero(places >= 0)).size:
            strengths = self._strengths(taste, similar, without=ints([]))
            best = ints([max(catalogue.entries_of(at), key=strengths.__getitem__) for at in places[rows]])
            scores = as_scores(strengths[best])
            for row, pick in zip(rows, self._picks(taste, similar, best, scores), strict=True):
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
        read_by, quality = self.standing.read_by(similar), self.standing.quality
        average = 0.0 if np.isnan(quality).all() else np.nanmean(quality)
        for topic in catalogue.top_topics(taste.interest):
            found = catalogue.entries_under([topic])
            found = self._unseen(taste, found[read_by[catalogue.item[found]] > 0])
            found = found[~np.isin(catalogue.item[found], catalogue.item[chosen])]
            item = catalogue.item[found]
            order = np.lexsort((self._lot(found), -read_by[item], -np.nan_to_num(quality[item], nan=average)))
            chosen = np.append(chosen, found[order[:FOXTROT_PER_TOPIC]])
        return chosen[:count], taste.interest[catalogue.concept[chosen[:count]]]

    def _ranked(self, taste: Taste, similar: Similar, count: int) -> tuple[Ints, Floats]:
        catalogue = self.catalogue
        strengths = self._strengths(taste, similar, without=catalogue.places(taste.seen))
        is_top = np.zeros(len(catalogue.is_topic), bool)
        is_top[catalogue.top_topics(taste.interest)] = True
        chosen = take_best(strengths, catalogue.concept, catalogue.item, is_top, len(catalogue), count)
        return chosen, as_scores(strengths[chosen])

    def _strengths(self, taste: Taste, similar: Similar, without: Ints) -> Floats:
        """Of each entry, and 0 for the places in `without`."""
        catalogue, uptake = self.catalogue, self.standing.uptake(similar)
        uptake[without[without >= 0]] = 0
        strengths = entry_strengths(
            floats(taste.interest), uptake, catalogue.concept, catalogue.item, catalogue.share, self._worth
        )
        return self._as_drawn(taste, strengths) if taste.drawn else strengths

    def _as_drawn(self, taste: Taste, strengths: Floats) -> Floats:
        """What a person drew outweighs readers: a wanted topic moves up, and an unwanted one's items go."""
        catalogue = self.catalogue
        unwanted = [*topics for _, level, topics in taste.drawn if level < 0]
        refused = np.isin(catalogue.item, catalogue.item[catalogue.entries_under(unwanted)])
        strengths[refused] = -np.abs(strengths[refused])
        highest = strengths.max()
        for _, level, topics in taste.drawn:
            under = catalogue.entries_under(topics)
            if level > 0 and (own := strengths[under].max(initial=0)) > 0:
                strengths[under] *= max(1, (level * DRAWN_LEAD) ** 2 * highest / own)
        return strengths

    def _unseen(self, taste: Taste, found: Ints) -> Ints:
        return found[~np.isin(self.catalogue.keys[self.catalogue.item[found]], taste.seen)]

    def _lot(self, found: Ints) -> Ints:
        """A fixed shuffle for the ties that the paper leaves open, so that a file's order decides nothing."""
        return (self.catalogue.item[found] + 1) * 2654435761 % 2**32

    def _picks(self, taste: Taste, similar: Similar, chosen: Ints, scores: Floats) -> list[Pick]:
        catalogue, standing = self.catalogue, self.standing
        top, read_by = set(catalogue.top_topics(taste.interest).tolist()), standing.read_by(similar)
        return [
            Pick(
                item=int(catalogue.keys[place]),
                topic=int(catalogue.concept[entry]),
                score=float(score),
                on_top_topic=not top.isdisjoint(catalogue.concept[catalogue.entries_of(place)].tolist()),
                similar_readers=int(read_by[place]),
                readers=int(standing.readers[place]),
                quality=None if np.isnan(standing.quality[place]) else float(standing.quality[place]),
                is_recent=bool(standing.is_recent[place]),
            )
            for entry, place, score in zip(chosen, catalogue.item[chosen], scores, strict=True)
        ]
