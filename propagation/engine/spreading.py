"""The machinery of models in which sources pass on interest that fades with distance."""

import math
from abc import abstractmethod
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from . import distances, limited_sweeps, sweeps
from .arrays import Floats, Ints, floats, ints, owners, vector_kernel
from .evidence import Evidence
from .model import Model, Profile, Shares
from .scope import Scope

CELLS = 2_000_000  # of a sources × concepts table held at once


class Sources(NamedTuple):
    """Compressed rows by person: the interest that each source keeps (`own`) and passes on (`sent`)."""

    start: Ints
    node: Ints
    feedback: Floats
    own: Floats
    sent: Floats


@dataclass(frozen=True)
class Fading:
    """A source reaches the nodes in `direction` nearer than `limit`, scaled by exp(-k × distance)."""

    scope: Scope
    k: float
    c: float | None
    direction: str
    limit: float = math.inf

    @cached_property
    def lengths(self) -> Floats:
        return self.scope.lengths(self.c)

    @cached_property
    def factors(self) -> Floats:
        return np.exp(-self.k * self.lengths)

    def spread(self, nodes: Ints, weights: Floats, *, fade: bool = True) -> Floats:
        """What each node receives from the others. A spare last zero serves irrelevant concepts."""
        layout = self.scope.layout
        weight = floats(np.bincount(nodes, weights, layout.size + 1))
        factors = self.factors if fade else np.ones_like(self.factors)
        parts = [
            sweeps.spread(layout, weight, factors, *way)
            if self.limit == math.inf
            else limited_sweeps.spread(layout, weight, self.lengths, factors, self.limit, *way)
            for way in distances.WAYS[self.direction]
        ]
        return sum(parts[1:], parts[0]) if parts else np.zeros(len(weight))

    def table(self, sources: Ints, receivers: Ints) -> tuple[Floats, Floats, Floats]:
        """Sources × receivers: the distance, 1 where the source reaches, and the share that arrives."""
        distance = floats(
            distances.between(self.scope.layout, sources, receivers, self.lengths, self.direction)
        )
        reaches = (distance < self.limit) & (sources[:, None] != receivers)
        return distance, floats(reaches), np.exp(-self.k * np.where(reaches, distance, 0.0)) * reaches


class SpreadingModel(Model):
    """Interest is a concept's own part plus what the other sources send to it."""

    fading: Fading
    divides_by_reach = False  # whether each concept divides what it receives by its number of senders

    @abstractmethod
    def _sources(self, evidence: Evidence, people: Ints) -> Sources: ...

    def _pooled_sources(self, evidence: Evidence, people: Ints) -> Sources:
        """The people's sources summed like one person's, unless each has a divisor of their own."""
        if self.divides_by_reach or len(people) == 1:
            return self._sources(evidence, people)

        def pool() -> Sources:
            size = self.scope.layout.size
            sums, present = np.zeros((3, size)), np.zeros(size, bool)
            for some in evidence.in_chunks(people):
                sources = self._sources(evidence, some)
                present[sources.node] = True
                for total, amounts in zip(sums, (sources.feedback, sources.own, sources.sent), strict=True):
                    total += np.bincount(sources.node, amounts, size)
            nodes = np.flatnonzero(present)
            return Sources(ints([0, len(nodes)]), nodes, *sums[:, nodes])

        settings = self.parameters
        return evidence.summary(
            (settings.model, settings.sensing, settings.combine, settings.sigma), people, pool
        )

    def _profile(self, evidence: Evidence, people: Ints) -> Profile:
        sources, node_of = self._pooled_sources(evidence, people), self.scope.node
        if self.divides_by_reach:
            interest = self._received_by_reach(sources) / len(people)
        else:
            interest = self.fading.spread(sources.node, sources.sent / len(people))
        own, size = sources.own / len(people), len(interest)
        np.add.at(interest, sources.node, own)
        return Profile(interest.take(node_of), lambda: floats(np.bincount(sources.node, own, size))[node_of])

    def _received_by_reach(self, sources: Sources) -> Floats:
        """Summed over people. Each has a divisor of their own at each node, so each needs a sweep."""
        total = np.zeros(self.scope.layout.size + 1)
        for low, high in zip(sources.start, sources.start[1:], strict=False):
            nodes = sources.node[low:high]
            senders = self.fading.spread(nodes, np.ones(len(nodes)), fade=False)
            total += self.fading.spread(nodes, sources.sent[low:high]) / np.maximum(senders, 1)
        return total

    def _matrix(self, evidence: Evidence, people: Ints, concepts: Ints) -> Floats:
        sources = self._sources(evidence, people)
        distinct, row = self._distinct(sources.node)
        if len(distinct) * len(concepts) > len(people) * self.scope.layout.size:  # whole profiles cost less
            result = np.empty((len(people), len(concepts)))
            for at in range(len(people)):
                result[at] = self._profile(evidence, people[at : at + 1]).interest[concepts]
            return result
        result = self._own(sources, self.scope.node[concepts])
        step = max(1, CELLS // max(len(distinct), 1))
        for first in range(0, len(concepts), step):
            receivers = self.scope.node[concepts[first : first + step]]
            _, reaches, arrives = self.fading.table(distinct, receivers)
            part = _weighted_rows(sources.start, row, sources.sent, arrives)
            if self.divides_by_reach:
                part /= np.maximum(_weighted_rows(sources.start, row, np.ones(len(row)), reaches), 1)
            result[:, first : first + step] += part
        return result

    def _own(self, sources: Sources, receivers: Ints) -> Floats:
        """People × receivers: what each keeps as a source."""
        column = np.full(self.scope.layout.size + 1, -1)
        column[receivers] = np.arange(len(receivers))
        kept = np.flatnonzero(column[sources.node] >= 0)
        own = np.zeros((len(sources.start) - 1, len(receivers)))
        own[sources.start.searchsorted(kept, "right") - 1, column[sources.node[kept]]] = sources.own[kept]
        return own.take(column[receivers], axis=1)  # equivalent concepts share a node

    def _shares(self, evidence: Evidence, people: Ints, concept: int) -> list[Shares]:
        sources, receiver = self._pooled_sources(evidence, people), self.scope.node[[concept]]
        distinct, row = self._distinct(sources.node)
        distance, reaches, arrives = (column[:, 0] for column in self.fading.table(distinct, receiver))
        sent = sources.sent
        if self.divides_by_reach:
            person = owners(sources.start)
            sent = sent / np.maximum(np.bincount(person, reaches[row]), 1)[person]
        feedback, own, sent = (
            floats(np.bincount(row, each)) for each in (sources.feedback, sources.own, sent)
        )
        here, there = distinct == receiver, reaches > 0
        senders = self.scope.concept[distinct[there]]
        return [
            Shares("own", np.full(here.sum(), concept), feedback[here], distance[here], own[here]),
            Shares("propagated", senders, feedback[there], distance[there], (sent * arrives)[there]),
        ]

    def _path(self, source: int, concept: int) -> list[int]:
        return self.scope.path(source, concept, self.fading.c, self.fading.direction)

    def _distinct(self, nodes: Ints) -> tuple[Ints, Ints]:
        """Like `np.unique` with its inverse, without sorting."""
        present = np.zeros(self.scope.layout.size, bool)
        present[nodes] = True
        return np.flatnonzero(present), np.cumsum(present)[nodes] - 1


@vector_kernel
def _weighted_rows(start: Ints, row: Ints, weight: Floats, table: Floats) -> Floats:
    """The product of a compressed-row matrix and a dense one."""
    result = np.zeros((len(start) - 1, table.shape[1]))
    for person in range(len(result)):
        for entry in range(start[person], start[person + 1]):
            total, added, scale = result[person], table[row[entry]], weight[entry]
            for column in range(len(total)):
                total[column] += scale * added[column]
    return result
