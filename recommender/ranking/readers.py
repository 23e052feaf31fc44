"""What everybody else did: whose profiles are alike, who took which item, and how items were scored."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from propagation.engine import EventLog, Evidence, Model
from propagation.engine.arrays import Floats, Ints, floats, ints, places_in

from .catalogue import Catalogue

COMPARED_TOPICS = 512
BLOCK_PEOPLE = 10_000  # who share one table of distances
RECENT_SHARE = 0.25  # an event's weight halves each time that this share of the log has come after it

Vectors = NDArray[np.float32]


class Similar(NamedTuple):
    """Rows of `Readers.people`, the most similar first."""

    rows: Ints
    likeness: Floats


@dataclass(frozen=True, eq=False)
class Readers:
    """People and items are keys, in rising order. A reader of an item gave it positive feedback.

    Person `p` read `items[read[start[p]:start[p + 1]]]`, each with a `recency` from 0 to 1. The product of
    two rows of `profiles` is Pearson's r over `topics`.
    """

    people: Ints
    topics: Ints
    profiles: Vectors
    items: Ints
    start: Ints
    read: Ints
    recency: Vectors
    quality: Floats  # each item's mean score, or NaN
    scorers: Ints

    @classmethod
    def nobody(cls) -> Self:
        none, empty = ints([]), np.zeros((0, 0), np.float32)
        return cls(none, none, empty, none, ints([0]), none, empty.ravel(), floats([]), none)

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Any]) -> Self:
        return cls(**{field.name: arrays[field.name] for field in fields(cls)})

    def as_arrays(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def read_by(self, key: int) -> Ints:
        """The keys of the items that one of `people` read."""
        row = self.people.searchsorted(key)
        return self.items[self.read[self.start[row] : self.start[row + 1]]]

    def shared_topics(self, interest: Floats, row: int, count: int = 3) -> Ints:
        """The topics that both like and that add most to their correlation."""
        both = self.standardised([interest])[0].clip(0) * self.profiles[row].clip(0)
        both[self.topics >= len(interest)] = 0
        best = np.argsort(-both, kind="stable")[:count]
        return self.topics[best[both[best] > 0]]

    def standardised(self, interests: Sequence[Floats]) -> Vectors:
        """Rows like those of `profiles`, from interests per concept."""
        compared = np.zeros((len(interests), len(self.topics)))
        for row, interest in zip(compared, interests, strict=True):
            known = self.topics < len(interest)  # a trial's revision may lack the newest concepts
            row[known] = interest[self.topics[known]]
        return _standardised(compared)


def _standardised(profiles: Floats) -> Vectors:
    """Rows with mean 0 and length 1. A constant row, which correlates with nothing, becomes zeros."""
    if not profiles.size:
        return profiles.astype(np.float32)
    centred = profiles - profiles.mean(axis=1, keepdims=True)
    length = np.linalg.norm(centred, axis=1, keepdims=True)
    varies = length > 1e-9 * np.abs(profiles).max(axis=1, keepdims=True)
    return np.divide(centred, length, out=np.zeros_like(centred), where=varies).astype(np.float32)


def approvals(log: EventLog, weights: Mapping[str, float], at: float) -> tuple[Ints, Ints, Floats]:
    """Each person and item whose events add up to more than nothing, sorted, with the latest one's time.

    A rating counts from -1 at the bottom of its scale to 1 at the top, and the middle is mild approval.
    """
    log = log.take((log.item >= 0) & ~(log.time > at))
    weight = floats([weights.get(name, 0.0) if name else 1.0 for name in [*log.actions, ""]])[log.action]
    rated = 2 * (log.rating - log.low) / (log.high - log.low) - 1 + 1e-6
    feedback = np.where(np.isnan(rated), weight * np.nan_to_num(log.value, nan=1.0), rated)
    width = int(log.item.max(initial=0)) + 1
    pairs, pair = np.unique(log.person * width + log.item, return_inverse=True)
    latest = np.full(len(pairs), -np.inf)
    np.maximum.at(latest, pair, np.nan_to_num(log.time, nan=at))
    liked = np.bincount(pair, feedback, len(pairs)) > 0
    return pairs[liked] // width, pairs[liked] % width, latest[liked]


def study_readers(
    catalogue: Catalogue,
    model: Model,
    evidence: Evidence,
    approved: tuple[Ints, Ints, Floats],
    *,
    keys: Ints | None = None,
    quality: tuple[Any, Any] = ((), ()),
    progress: Callable[[float], None] = lambda share: None,
) -> Readers:
    """`approved` comes from `approvals`. `keys` names the people of `evidence`, if their numbers do not.

    `quality` pairs item keys with scores, one for each person who scored the item.
    """
    person, item, time = approved
    people = np.flatnonzero(np.diff(evidence.start) + np.bincount(person, minlength=evidence.people))
    topics = _compared_topics(catalogue, evidence)
    profiles = np.zeros((len(people), len(topics)), np.float32)
    for first in range(0, len(people) if len(topics) else 0, BLOCK_PEOPLE):
        progress(first / len(people))
        block = slice(first, first + BLOCK_PEOPLE)
        profiles[block] = _standardised(model.matrix(evidence, people[block], topics))

    items = np.flatnonzero(np.bincount(np.append(item, ints(quality[0]))))
    scored = places_in(items, quality[0])
    scorers = np.bincount(scored, minlength=len(items))
    sums = np.bincount(scored, floats(quality[1]), len(items))
    _, moment, at_once = np.unique(time, return_inverse=True, return_counts=True)
    later = 1 - np.cumsum(at_once)[moment] / max(len(time), 1)
    return Readers(
        people=people if keys is None else keys[people],
        topics=topics,
        profiles=profiles,
        items=items,
        start=np.append(np.searchsorted(person, people), len(person)),
        read=places_in(items, item),
        recency=(0.5 ** (later / RECENT_SHARE)).astype(np.float32),
        quality=np.divide(sums, scorers, out=np.full(len(items), np.nan), where=scorers > 0),
        scorers=scorers,
    )


def _compared_topics(catalogue: Catalogue, evidence: Evidence) -> Ints:
    """All topics or, of very many, those on which most people gave feedback."""
    topics = np.flatnonzero(catalogue.is_topic)
    people = np.bincount(evidence.concept, minlength=len(catalogue.is_topic))[topics]
    return np.sort(topics[np.argsort(-people, kind="stable")[:COMPARED_TOPICS]])
