"""How tastes for concepts vary together, as an operator: no table of all pairs is ever built."""

import dataclasses
from functools import cached_property

import numpy as np

from ..arrays import Floats, Ints, floats, ints, kernel, owners, vector_kernel
from ..scope import Scope

CELLS = 2_000_000  # of a table held at once


class Kinship:
    """The covariance of a taste that each concept inherits from the mean of its parents.

    On a tree it is exp(-k × distance). Unlike that, it stays positive definite with several parents,
    where a concept's variance falls a little short of 1.
    """

    def __init__(self, scope: Scope, k: float) -> None:
        self.layout = layout = scope.layout
        child = owners(layout.parent_start)
        kept = np.exp(-k * scope.lengths(None))[layout.tier[layout.parent]]
        self.inherited = floats(kept / np.diff(layout.parent_start)[child])
        self.fresh = floats(1 - np.bincount(child, self.inherited, layout.size) ** 2)

    def times(self, rows: Ints, columns: Ints, weights: Floats) -> Floats:
        """The rows × columns table times `weights`, by one sweep up and one down their ancestors."""
        links = self.layout.parent_start, self.layout.parent
        nodes, slot = _ancestors(*links, np.concatenate([rows, columns]))
        step = max(1, CELLS // max(len(nodes), 1))
        result = np.empty((len(rows), weights.shape[1]))
        for first in range(0, weights.shape[1], step):
            part = floats(weights[:, first : first + step])
            swept = _sweep(*links, self.inherited, self.fresh, nodes, slot, ints(columns), part)
            result[:, first : first + step] = swept[slot[rows]]
        return result


@dataclasses.dataclass(frozen=True, eq=False)
class Covariance:
    """shared + kin × kinship + diag(own) + loadings · diag(gains) · loadingsᵀ, between nodes."""

    kinship: Kinship
    shared: float
    kin: float
    own: Floats
    loadings: Floats
    gains: Floats

    @classmethod
    def prior(cls, kinship: Kinship, shared: float, kin: float, own: float) -> Covariance:
        size = kinship.layout.size
        return cls(kinship, shared, kin, np.full(size, own), np.zeros((size, 0)), np.zeros(0))

    def times(self, rows: Ints, columns: Ints, weights: Floats) -> Floats:
        """The rows × columns table times `weights`. `columns` are distinct."""
        result = self.kinship.times(rows, columns, self.kin * weights)
        result += self.shared * weights.sum(0)
        column_of = np.full(len(self.own), -1)
        column_of[columns] = np.arange(len(columns))
        both = np.flatnonzero(column_of[rows] >= 0)
        result[both] += self.own[rows[both], None] * weights[column_of[rows[both]]]
        if len(self.gains):
            result += rows_times(
                self.loadings, rows, self.gains[:, None] * (self.loadings[columns].T @ weights)
            )
        return result

    def table(self, rows: Ints, columns: Ints) -> Floats:
        """`columns` are distinct, and should be the shorter side."""
        return self.times(rows, columns, np.eye(len(columns)))

    @cached_property
    def variance(self) -> Floats:
        """Of each node; an upper bound below a concept with several parents."""
        learnt = np.einsum("nr,nr,r->n", self.loadings, self.loadings, self.gains)
        return floats(self.shared + self.kin + self.own + learnt)


def rows_times(table: Floats, rows: Ints, right: Floats) -> Floats:
    """`table[rows] @ right`, without copying most of a large table."""
    return (table @ right)[rows] if 2 * len(rows) > len(table) else table[rows] @ right


@kernel
def _ancestors(start: Ints, parent: Ints, origins: Ints) -> tuple[Ints, Ints]:
    """The origins and their ancestors, parents first, and the place of each among them."""
    slot = np.zeros(len(start) - 1, np.int64)
    slot[origins] = 1
    for node in range(len(slot) - 1, -1, -1):
        if slot[node]:
            for link in range(start[node], start[node + 1]):
                slot[parent[link]] = 1
    nodes = np.flatnonzero(slot)
    slot[nodes] = np.arange(len(nodes))
    return nodes, slot


@vector_kernel
def _sweep(
    start: Ints, parent: Ints, inherited: Floats, fresh: Floats,
    nodes: Ints, slot: Ints, columns: Ints, weights: Floats,
) -> Floats:  # fmt: skip
    width = weights.shape[1]
    work = np.zeros((len(nodes), width))
    for at, node in enumerate(columns):
        for column in range(width):
            work[slot[node], column] += weights[at, column]
    for at in range(len(nodes) - 1, -1, -1):
        for link in range(start[nodes[at]], start[nodes[at] + 1]):
            above, share = slot[parent[link]], inherited[link]
            for column in range(width):
                work[above, column] += share * work[at, column]
    for at, node in enumerate(nodes):
        for column in range(width):
            work[at, column] *= fresh[node]
        for link in range(start[node], start[node + 1]):
            above, share = slot[parent[link]], inherited[link]
            for column in range(width):
                work[at, column] += share * work[above, column]
    return work
