"""Who is tested, who is learned from, and the loop that scores them."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from core.errors import InputError
from propagation.engine.arrays import Floats, Ints, in_blocks

from .contenders import Scorer
from .data import History, random_for
from .design import Design
from .measures import Answers
from .protocols import make_protocol
from .splits import Protocol, Question, Split

BLOCK_CELLS = 1_000_000  # of a people × concepts table held at once
# Over all splits. Past any of these people are sampled, and a sample may be asked to be ten times as large.
MOST_LISTS, MOST_CELLS, MOST_ROWS = 40_000, 10_000_000, 4_000_000
SMALLEST_SAMPLE = 200
SMALL_CROWD, SMALL_CROWD_FOLDS = 30, 20  # so few people differ by luck, so more such crowds are drawn


@dataclass(frozen=True, eq=False)
class Block:
    """Some people in one split. `rows` are their positions among the tested."""

    protocol: Protocol
    split: Split
    people: Ints
    rows: Ints

    @cached_property
    def question(self) -> Question:
        return self.protocol.ask(self.split, self.people)

    @property
    def answers(self) -> dict[str, Answers]:
        return self.question.answers

    def scores(self, scorer: Scorer, shown: History | None = None) -> Floats:
        scores = scorer.scores(shown or self.split.shown, self.people, self.question.concepts)
        return self.question.as_columns(scores)


@dataclass(frozen=True, eq=False)
class Experiment:
    """The tested people, and their folds. For each fold, models learn from everybody outside it."""

    protocol: Protocol
    people: Ints
    folds: list[Ints]
    drawn: int
    drawn_from: int

    @classmethod
    def plan(cls, data: History, design: Design, effort: float = 1.0) -> Self:
        """`effort` scales the size above which people are sampled."""
        protocol = make_protocol(data, design)
        pool = protocol.eligible[protocol.eligible % design.every == 0]
        if not len(pool):
            raise InputError(f"Testing one person in {design.every} leaves nobody with something to predict.")
        size = _sample_size(protocol, len(pool), effort)
        # Folds are dealt to everybody, so that no held-out answer has a say in who is learned from.
        lot = random_for(design.seed, "people").permutation(data.log.people)
        fold = _deal(protocol, lot)
        first = pool[fold[pool] == 0]  # a sample that fits into one fold needs only one crowd
        candidates = first if len(first) >= size else pool
        people = np.sort(candidates[np.argsort(lot[candidates])[:size]])
        folds = [np.flatnonzero(fold == number) for number in np.unique(fold[people])]
        return cls(protocol, people, folds, len(people), len(pool))

    @property
    def design(self) -> Design:
        return self.protocol.design

    def only(self, people: Ints) -> Self:
        """Fewer people to score, with the same splits and the same crowds."""
        return replace(self, people=np.intersect1d(self.people, people))

    @cached_property
    def splits(self) -> list[Split]:
        numbers = range(self.protocol.split_count)
        return [self.protocol.split(number, self.people).limited(self.design.history) for number in numbers]

    def crowds(self) -> Iterator[tuple[Ints, History]]:
        """The tested people of each fold, and the feedback that may be learned from for them."""
        known = self.protocol.known
        everyone = np.unique(known.log.person)
        for number, fold in enumerate(self.folds):
            if len(tested := np.intersect1d(fold, self.people)):
                others = np.setdiff1d(everyone, fold)
                lot = random_for(self.design.seed, "crowd", number).random(known.log.people)
                yield tested, known.of(others[np.argsort(lot[others])[: self.design.others]])

    def blocks(self, split: Split, people: Ints) -> Iterator[Block]:
        for some in in_blocks(people, BLOCK_CELLS // self.protocol.width):
            yield Block(self.protocol, split, some, np.searchsorted(self.people, some))

    @cached_property
    def whole_blocks(self) -> list[list[Block]]:
        """For each split, regardless of folds. Kept, for scoring many settings that need no crowd."""
        return [list(self.blocks(split, self.people)) for split in self.splits]


def _deal(protocol: Protocol, lot: Ints) -> Ints:
    """Each person's fold."""
    design = protocol.design
    if design.others is not None and design.others <= SMALL_CROWD:
        return lot % (SMALL_CROWD_FOLDS if design.others else 1)
    return np.arange(len(lot)) % design.every if design.every > 1 else lot % protocol.fold_count


def _sample_size(protocol: Protocol, available: int, effort: float) -> int:
    rows_each = max(1, len(protocol.known.log) / len(protocol.eligible))
    lists = min(MOST_LISTS, MOST_CELLS / protocol.width, MOST_ROWS / rows_each) * effort
    usual, asked = max(SMALLEST_SAMPLE, int(lists / protocol.split_count)), protocol.design.sample
    if asked and min(asked, available) > 10 * usual:
        raise InputError(
            f"With this data and these splits, at most {10 * usual:,} people can be tested at once."
        )
    return asked or usual


class Tally:
    """One measure of one contender for each tested person in each split; NaN where it was not scored."""

    def __init__(self, splits: int, people: int) -> None:
        self.values = np.full((splits, people), np.nan)

    @property
    def totals(self) -> Floats:
        return np.nansum(self.values, axis=0)

    @property
    def counts(self) -> Floats:
        return (~np.isnan(self.values)).sum(axis=0, dtype=float)

    @property
    def mean(self) -> float | None:
        count = self.counts.sum()
        return float(self.totals.sum() / count) if count else None
