"""What a protocol yields: feedback that is shown, and answers that are held out."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from propagation.engine.arrays import Floats, Ints, entries

from .data import History
from .design import Design
from .measures import Answers


@dataclass(frozen=True, eq=False)
class Split:
    """`priority` orders each person's shown rows from 0: a limit of m keeps those below m."""

    shown: History
    priority: Ints
    held_out: csr_array  # people × the protocol's columns; a stored zero is an answer too

    def limited(self, amount: int | None) -> Split:
        if amount is None:
            return self
        kept = self.priority < amount
        return Split(self.shown.with_log(self.shown.log.take(kept)), self.priority[kept], self.held_out)

    @cached_property
    def amounts(self) -> Ints:
        """How many rows are shown for each person."""
        return np.bincount(self.shown.log.person, minlength=self.shown.log.people)

    def truth(self, people: Ints, elsewhere: float) -> Floats:
        start = self.held_out.indptr
        cells = entries(start, people)
        rows = np.repeat(np.arange(len(people)), start[people + 1] - start[people])
        truth = np.full((len(people), self.held_out.shape[1]), elsewhere)
        truth[rows, self.held_out.indices[cells]] = self.held_out.data[cells]
        return truth


@dataclass(frozen=True, eq=False)
class Question:
    """Contenders score `concepts`. `answers` holds the lists, by the prefix that their measures get."""

    concepts: Ints
    answers: dict[str, Answers]
    parts: csr_array | None = None  # the answers' columns × concepts, where those are not the same

    def as_columns(self, scores: Floats) -> Floats:
        return scores if self.parts is None else (self.parts @ scores.T).T


class Protocol(ABC):
    """A way to hold feedback out. If the data cannot support it, making one raises the reason."""

    concepts: Ints  # all for which contenders may have to give scores
    eligible: Ints  # the people who have something to predict
    known: History  # all that may be learned from people who are not being tested
    split_count = 1
    predicts_concept_ratings = False
    fold_count: int
    facts: dict[str, Any]  # for the report

    def __init__(self, data: History, design: Design) -> None:
        self.data, self.design = data, design

    @abstractmethod
    def split(self, number: int, people: Ints) -> Split:
        """One of the `split_count` splits, for these people."""

    @abstractmethod
    def ask(self, split: Split, people: Ints) -> Question:
        """What these people's predictions are held against."""

    @property
    def width(self) -> int:
        """The most columns of any table with a row per person."""
        return len(self.concepts)
