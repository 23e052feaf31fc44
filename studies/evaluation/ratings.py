"""The four protocols of Cena et al., which hold out ratings. A rated item counts as a leaf."""

from dataclasses import replace

import numpy as np
from scipy.sparse import csr_array

from core.errors import InputError
from propagation.engine import EventLog
from propagation.engine.arrays import Floats, Ints, Mask, owners

from .data import History, places_within, random_for
from .design import FLAT_SHARE, Design
from .measures import Answers
from .splits import Protocol, Question, Split

NEEDS = {
    "leaf": "three leaves",
    "mixed": "two leaves and a broader concept",
    "upward": "a leaf and two broader concepts",
    "downward": "a broader concept and two leaves",
}


class RatingProtocol(Protocol):
    """Only ratings take part: the latest of each person on each concept or item in the context."""

    fold_count = 5

    def __init__(self, data: History, design: Design) -> None:
        super().__init__(data, design)
        log, target, self._parts = data.derive("ratings", lambda: _latest_ratings(data))
        if not len(log):
            none_at_all = np.isnan(data.log.rating).all()
            raise InputError(
                "There are no ratings." if none_at_all else "No rating lies within this context."
            )
        self._log, self.share = log, (log.rating - log.low) / (log.high - log.low)
        self._is_leaf = (log.concept < 0) | data.scope.is_leaf[log.concept]
        flat = _flat_people(log, self.share) if design.drop_flat else np.zeros(log.people, bool)
        self.known = data.with_log(log.take(~flat[log.person]))
        self.split_count = design.splits if design.protocol in ("leaf", "mixed") else 1
        self.eligible = self._eligible(flat)
        self.facts = {"flat": int(flat.sum()), "with_feedback": len(np.unique(log.person))}

        asked = {"upward": ~self._is_leaf, "mixed": np.ones(len(log), bool)}.get(
            design.protocol, self._is_leaf
        )
        targets = np.unique(target[asked])
        self._column = np.searchsorted(targets, target)
        parts = self._parts[targets]
        self.concepts = np.unique(parts.indices).astype(np.int64)
        self._parts = parts[:, self.concepts]
        self.predicts_concept_ratings = bool(targets.max() < len(data.scope.node))

    def _eligible(self, flat: Mask) -> Ints:
        log, protocol = self._log, self.design.protocol
        leaves = np.bincount(log.person[self._is_leaf], minlength=log.people)
        inner = np.bincount(log.person[~self._is_leaf], minlength=log.people)
        enough, supports = {
            "leaf": (leaves >= 3, leaves >= 1),
            "mixed": ((leaves + 1) // 2 + (inner + 1) // 2 >= 2, (leaves >= 2) & (inner >= 1)),
            "upward": (inner >= 2, leaves >= 1),
            "downward": (leaves >= 2, inner >= 1),
        }[protocol]
        if not (enough & supports).any():
            only = "Only leaves have been rated." if not inner.any() else None
            raise InputError(only if only and protocol != "leaf" else f"Nobody has rated {NEEDS[protocol]}.")
        if not (enough & ~flat).any():
            raise InputError(
                "Everybody gave nearly the same answer throughout, so that filter leaves nobody."
            )
        return np.flatnonzero(enough & ~flat)

    def split(self, number: int, people: Ints) -> Split:
        """Which rows are shown depends on the seed and on what was rated, never on the ratings."""
        lots = random_for(self.design.seed, "split", number).random((2, len(self._log)))
        rows = np.flatnonzero(self.data.with_log(self._log).rows_of(people))
        person, is_leaf = self._log.person[rows], self._is_leaf[rows]
        if self.design.protocol in ("upward", "downward"):
            shown = is_leaf == (self.design.protocol == "upward")
            hidden = ~shown
        else:
            group = 2 * person + is_leaf
            first_half = places_within(group, lots[0, rows]) < np.bincount(group)[group] // 2
            takes_part = is_leaf | (self.design.protocol == "mixed")
            shown, hidden = first_half & takes_part, ~first_half & takes_part
        seen, held = rows[shown], rows[hidden]
        start = np.append(0, np.cumsum(np.bincount(person[hidden], minlength=self._log.people)))
        return Split(
            self.data.with_log(self._log.take(seen)),
            places_within(person[shown], lots[1, seen]),
            csr_array((self.share[held], self._column[held], start), (len(start) - 1, self._parts.shape[0])),
        )

    def ask(self, split: Split, people: Ints) -> Question:
        """Only for the columns that one of these people has held out."""
        truth = split.truth(people, np.nan)
        columns = np.flatnonzero(~np.isnan(truth).all(axis=0))
        answers = {"": Answers(truth[:, columns], self.design.list_length, graded=True)}
        if self.predicts_concept_ratings:
            return Question(self.concepts[columns], answers)
        parts = self._parts[columns]
        needed = np.unique(parts.indices)
        return Question(self.concepts[needed], answers, parts[:, needed])

    @property
    def width(self) -> int:
        return int(max(self._parts.shape))


def _latest_ratings(data: History) -> tuple[EventLog, Ints, csr_array]:
    """The ratings in order of person; their targets (concepts, then items); and each target's concepts."""
    log, scope, size = data.log, data.scope, len(data.scope.node)
    live = scope.hierarchy.target
    standing = np.where((live >= 0) & scope.relevant[live], scope.concept[scope.node[live]], -1)
    parts = _parts(data, standing)
    target = np.where(log.concept >= 0, standing[log.concept], np.where(log.item >= 0, size + log.item, -1))
    times = data.times
    rows = np.flatnonzero(~np.isnan(log.rating) & (times <= data.at) & (target >= 0))
    rows = rows[np.diff(parts.indptr)[target[rows]] > 0]
    key = log.person[rows] * parts.shape[0] + target[rows]
    order = np.lexsort((times[rows], key))
    rows = rows[order[np.diff(key[order], append=-1) != 0]]
    target, nothing = target[rows], np.full(len(rows), -1)
    concept, no_value = np.where(target < size, target, -1), np.full(len(rows), np.nan)
    return replace(log.take(rows), concept=concept, action=nothing, value=no_value), target, parts


def _parts(data: History, standing: Ints) -> csr_array:
    """A concept is made of itself, and an item of its tags, in proportion to their confidence."""
    start, tagged, confidence = data.tags.by_item
    size, items = len(standing), max(len(start) - 1, int(data.log.item.max(initial=-1)) + 1)
    kept = (standing[tagged] >= 0) & (confidence > 0)
    item, confidence = owners(start)[kept], confidence[kept]
    shares = np.append(np.ones(size), confidence / np.bincount(item, confidence)[item])
    cells = np.append(np.arange(size), size + item), np.append(np.arange(size), standing[tagged[kept]])
    return csr_array((shares, cells), (size + items, size))


def _flat_people(log: EventLog, share: Floats) -> Mask:
    answers, answer = np.unique(share, return_inverse=True)
    pairs, times_given = np.unique(log.person * len(answers) + answer, return_counts=True)
    commonest = np.zeros(log.people)
    np.maximum.at(commonest, pairs // len(answers), times_given)
    return (commonest > 0) & (commonest >= FLAT_SHARE * np.bincount(log.person, minlength=log.people) - 1e-9)
