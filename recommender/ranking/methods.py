"""The three recommenders."""

from typing import Any, NamedTuple

import numpy as np

from core.errors import InputError
from propagation.engine.arrays import Floats, Ints, floats, ints

from .catalogue import TOP_TOPICS, Catalogue
from .readers import SIMILAR_PEOPLE, Readers, Similar
from .standing import Standing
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
# The constants of `ranked`.
FIT_POWER = 1 / 6  # damps interest, confidence and merit against the uptake by readers
INTEREST_FLOOR = 1e-3  # of the largest; keeps unknown topics on the list, after the others
REPEAT_DISCOUNT = 0.85**FIT_POWER
LARGEST_SHARE = 0.5  # of a list, for one topic
TOP_TOPIC_EVERY = 4  # at least one place in so many goes to a top topic
DRAWN_LEAD = 4**FIT_POWER
OVERLAP_FLOOR = 0.05  # what a similar person with no item in common still counts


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
        self._fit = (np.sqrt(catalogue.confidence) * self.standing.merit[catalogue.item]) ** FIT_POWER

    def correlations(self, taste: Taste, known: Any = None) -> Any:
        """With every reader. Of all that a list needs, this grows most with the number of people."""
        return self.readers.correlations(taste.interest[None])[0] if known is None else known

    def similar(self, taste: Taste, count: int = SIMILAR_PEOPLE, correlations: Any = None) -> Similar:
        """By Pearson's r of the profiles."""
        return self.readers.most_similar(self.correlations(taste, correlations), taste.key, count)

    def peers(self, taste: Taste, method: str, correlations: Any = None) -> Similar:
        """Whose readings count for this person. `ranked` prefers those who also liked the same items."""
        likeness = self.correlations(taste, correlations)
        if method == "ranked":
            overlap = self.standing.overlap(self.catalogue.places(taste.liked))
            overlap[self.readers.people == taste.key] = 0
            likeness = likeness * (OVERLAP_FLOOR + overlap / (overlap.max(initial=0) or 1.0))
        return self.readers.most_similar(likeness, taste.key, SIMILAR_PEOPLE)

    def recommend(self, taste: Taste, method: str, count: int, correlations: Any = None) -> list[Pick]:
        """Never an item that the person has seen."""
        similar = self.peers(taste, method, correlations)
        return self._picks(taste, similar, *self.choose(taste, similar, method, count))

    def choose(self, taste: Taste, similar: Similar, method: str, count: int) -> tuple[Ints, Floats]:
        """The same list as bare entries of the catalogue, with their scores."""
        choose = getattr(self, f"_{checked_method(method)}")
        return choose(taste, similar, count) if len(self.catalogue) else (ints([]), floats([]))

    def rerank(self, taste: Taste, keys: Any) -> list[Pick]:
        """All of `keys`, seen or not, by the scores of `ranked`. Equals keep their order."""
        catalogue, similar = self.catalogue, self.peers(taste, "ranked")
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
        """Takes the best entry again and again, so a shorter list is the start of a longer one."""
        catalogue, start = self.catalogue, self.catalogue.start
        scores = self._entry_scores(taste, similar, without=catalogue.places(taste.seen))
        best, taken = np.maximum.reduceat(scores, start[:-1]), np.zeros(len(catalogue.concepts))
        top = np.searchsorted(catalogue.concepts, catalogue.top_topics(taste.interest))
        discount, worth = np.ones(len(best)), []
        chosen: list[int] = []
        while len(chosen) < count and best.max() > 0:
            row = _next_topic(best * discount, taken, top, place=len(chosen) + 1)
            entry = start[row] + int(scores[start[row] : start[row + 1]].argmax())
            chosen.append(entry)
            worth.append(scores[entry])
            taken[row] += 1
            discount[row] *= REPEAT_DISCOUNT
            spent = catalogue.entries_of(catalogue.item[entry])
            scores[spent] = 0
            for other in start.searchsorted(spent, side="right") - 1:
                best[other] = scores[start[other] : start[other + 1]].max()
        return ints(chosen), floats(worth)

    def _entry_scores(self, taste: Taste, similar: Similar, without: Ints) -> Floats:
        """Negative under a topic that the person dislikes, and 0 for the places in `without`."""
        catalogue = self.catalogue
        interest = taste.interest[catalogue.concepts]
        relative = interest / (np.abs(interest).max() or 1.0)
        # An entry's fit is the geometric mean of the interest in its topic and in the item's topics together.
        weight = np.where(relative < -INTEREST_FLOOR, -1, 1) * _root_of_fit(abs(relative))
        uptake = self.standing.uptake(similar)
        uptake *= _root_of_fit((catalogue.blend @ relative.astype(np.float32)).clip(0))
        uptake[without[without >= 0]] = 0
        scores = uptake.take(catalogue.item)
        scores *= self._fit
        scores *= np.repeat(weight, catalogue.sizes)
        return self._as_drawn(taste, scores) if taste.drawn else scores

    def _as_drawn(self, taste: Taste, scores: Floats) -> Floats:
        """What a person drew outweighs readers: a wanted topic moves up, and an unwanted one's items go."""
        catalogue = self.catalogue
        unwanted = [topic for _, level, topics in taste.drawn if level < 0 for topic in topics]
        refused = np.isin(catalogue.item, catalogue.item[catalogue.entries_under(unwanted)])
        scores[refused] = -np.abs(scores[refused])
        highest = scores.max()
        for _, level, topics in taste.drawn:
            under = catalogue.entries_under(topics)
            if level > 0 and (own := scores[under].max(initial=0)) > 0:
                scores[under] *= max(1, level**FIT_POWER * DRAWN_LEAD * highest / own)
        return scores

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


def _root_of_fit(interest: Any) -> Any:
    return (INTEREST_FLOOR + interest) ** (FIT_POWER / 2)


def _next_topic(offers: Floats, taken: Floats, top: Ints, place: int) -> int:
    """The best offer among the topics that have not had their share, unless the top topics are owed one."""
    with_room = np.where(taken + 1 <= max(2, LARGEST_SHARE * place), offers, 0)
    if taken[top].sum() < place // TOP_TOPIC_EVERY and with_room[top].max(initial=0) > 0:
        return int(top[with_room[top].argmax()])
    return int((with_room if with_room.max() > 0 else offers).argmax())
