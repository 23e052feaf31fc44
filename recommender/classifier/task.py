"""What a classifier is given and what it answers."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from propagation.engine import Hierarchy

Ints = NDArray[np.int64]
Floats = NDArray[np.floating]
Progress = Callable[[float, str], None]

TEXT_LENGTH = 20_000  # characters read of each text; a paper shows its topic well before that
CHOICES = 3
SUREST = 0.99  # a confidence of 1 is kept for what people say


class Document(NamedTuple):
    title: str = ""
    text: str = ""
    authors: str = ""

    @property
    def author_names(self) -> list[str]:
        return list(dict.fromkeys(filter(None, map(str.strip, self.authors.casefold().split(";")))))


@dataclass(frozen=True)
class Task:
    """The classes are the concepts that have examples. Documents that are no example get classified."""

    documents: Sequence[Document]
    truth: csr_array  # documents × classes, 1 where the document is an example of the class
    concepts: Ints  # each class's position in the hierarchy
    labels: list[str]
    parents: csr_array  # classes × the concepts directly above any class
    parent_labels: list[str]
    unexampled: float  # the share of the hierarchy's leaves that are no class

    @classmethod
    def of(
        cls,
        documents: Sequence[Document],
        examples: Sequence[tuple[int, int]],
        hierarchy: Hierarchy,
        labels: Sequence[str],
    ) -> Self:
        """`examples` pairs documents with concepts, by position. A retired concept means its successor."""
        rows, named = np.array(examples, np.int64).reshape(-1, 2).T
        target = hierarchy.target[named]
        readable = np.array([bool(documents[row].title or documents[row].text) for row in rows], bool)
        usable = (target >= 0) & readable
        concepts, classes = np.unique(target[usable], return_inverse=True)
        truth = _incidence(rows[usable], classes, (len(documents), len(concepts)))

        size = hierarchy.group_count
        above = _incidence(*hierarchy.group_links, (size, size))[hierarchy.group[concepts]]
        groups = np.unique(above.indices)
        member = np.zeros(size, np.int64)
        member[hierarchy.group[hierarchy.live]] = np.flatnonzero(hierarchy.live)
        own, parents = ([labels[key] for key in keys] for keys in (concepts, member[groups]))
        unexampled = np.isin(leaves_of(hierarchy), concepts, invert=True).mean() if len(concepts) else 1
        return cls(documents, truth, concepts, own, above[:, groups], parents, float(unexampled))

    @property
    def examples(self) -> Ints:
        return np.flatnonzero(np.diff(self.truth.indptr))

    def is_right(self, rows: Ints, classes: Ints) -> NDArray[np.bool_]:
        """For each document and each class in its row of `classes`. Any of an example's classes is right."""
        pairs = self.truth.tocoo()
        size = len(self.concepts)
        known = pairs.row.astype(np.int64) * size + pairs.col
        return np.isin(rows[:, None] * size + classes, known) & (classes >= 0)


class Guesses(NamedTuple):
    """A row for each document: its likeliest classes, best first, or -1 where there is no guess."""

    classes: Ints
    confidence: Floats

    @classmethod
    def best_of(cls, classes: Ints, confidence: Floats) -> Guesses:
        """The top few of any number of columns. A confidence that rounds to 0 is no guess."""
        order = np.argsort(-confidence, axis=1, kind="stable")[:, :CHOICES]
        top = np.take_along_axis(confidence, order, 1).astype(float).clip(0, SUREST).round(4)
        return cls(np.where(top > 0, np.take_along_axis(classes, order, 1), -1), top)


class Fold(NamedTuple):
    """The documents to learn from, and those to guess."""

    taught: Ints
    asked: Ints


def leaves_of(hierarchy: Hierarchy) -> Ints:
    return np.flatnonzero(hierarchy.live & ~np.isin(hierarchy.group, hierarchy.group_links[1]))


def _incidence(rows: Ints, columns: Ints, shape: tuple[int, int]) -> csr_array:
    return csr_array((np.ones(len(rows), np.float32), (rows, columns)), shape=shape).sign()
