"""Interest from the crowd, the hierarchy and a person's own ratings and actions."""

from typing import Any

import numpy as np

from core.errors import InputError

from ..arrays import Floats, Ints, floats, in_blocks, ints, owners
from ..evidence import Evidence
from ..model import Model, Profile, Shares
from ..parameters import Parameters
from ..ranking import rank
from ..scope import Scope
from .fitting import Fit
from .observations import Observations, observed
from .ratings import NEUTRAL

INTERVAL = 1.6448536269514722  # standard deviations each side of the mean that hold 90%
BLOCK_CELLS = 200_000  # of a people × concepts table computed at once
COHORT_CELLS, FEWEST_SAMPLED = 5_000_000, 300  # a larger cohort's mean is that of an even sample
NOBODY = Fit()


class CalibratedModel(Model):
    """With r the predicted rating from -1 to 1 and a the interest from actions, it is r + a × (1 - |r|).

    No parameter applies. Without a fit, the hierarchy alone relates concepts.
    """

    def __init__(self, scope: Scope, parameters: Parameters, fit: Fit | None = None) -> None:
        super().__init__(scope, parameters)
        self.fit = fit or NOBODY
        self.ratings, self.actions = self.fit.on(scope)

    def predict_ratings(self, evidence: Evidence, people: Any, concepts: Any) -> tuple[Floats, Floats]:
        """People × concepts: mean and standard deviation of a rating from 0 to 1. NaN where irrelevant."""
        ratings = observed(evidence).statements.of(evidence.select(people))
        nodes, column = self._nodes(ints(concepts))
        taste, noise = self.ratings.variances(ratings, nodes)
        mean = self.ratings.predict(ratings, nodes).clip(0, 1)
        return _columns(mean, column, np.nan), _columns(np.sqrt(taste + noise), column, np.nan)

    def spread(self, evidence: Evidence, person: int, concepts: Any) -> Floats:
        """Half the width of the 90% interval around one person's interest in each concept."""
        seen, people = observed(evidence), evidence.select(person)
        ratings, actions = seen.statements.of(people), seen.actions.of(people)
        nodes, column = self._nodes(ints(concepts))
        acts = self.actions.has_crowd or len(actions.node)
        variance = np.zeros((1, len(nodes)))
        if self.ratings.has_crowd or len(ratings.node) or not acts:
            variance += 4 * self.ratings.variances(ratings, nodes)[0]
        if acts:
            variance += (
                self.actions.deviation(actions, nodes) * _room(self._liking(seen, people, nodes))
            ) ** 2
        variance[:, np.isin(nodes, self.scope.node[seen.declared.of(people[0])[0]])] = 0
        return _columns(INTERVAL * np.sqrt(variance), column, 0.0)[0]

    def most_informative(self, evidence: Evidence, person: int, candidates: Any, about: Any = None) -> int:
        """The candidate whose rating would say most about the order of the other concepts that the person
        has not rated: those of `about`, by default the candidates. It is unrated itself if any is."""
        candidates = ints(candidates)
        if not len(candidates):
            raise InputError("There is no concept left to ask about.")
        ratings = observed(evidence).statements.of(evidence.select(person))
        rated = np.isin(self.scope.node[candidates], ratings.node)
        candidates = candidates if rated.all() else candidates[~rated]
        nodes, column = self._nodes(candidates)
        targets = nodes if about is None else np.setdiff1d(self._nodes(ints(about))[0], ratings.node)
        information = np.append(self.ratings.information(ratings, nodes, targets), -np.inf)[column]
        order = np.lexsort((self.scope.hierarchy.id_order[candidates], -information.round(12)))
        return int(candidates[order[0]])

    def top(self, evidence: Evidence, people: Any, n: int, among: Any = None) -> tuple[Ints, Floats]:
        """As for any model, but a block of people at a time, which shares the work on the crowd's factors."""
        people = evidence.select(people)
        if len(people) < 2:
            return super().top(evidence, people, n, among)
        chosen = self.scope.relevant if among is None else self.scope.relevant & among
        concepts, values = [], []
        for block in _blocks(people, len(chosen)):
            for interest in self.matrix(evidence, block, np.arange(len(chosen))):
                concepts.append(rank(interest, self.scope.hierarchy, chosen, n))
                values.append(interest[concepts[-1]])
        return np.array(concepts), np.array(values)

    def _profile(self, evidence: Evidence, people: Ints) -> Profile:
        """The sensed part is all of a person's interest in the concepts that they gave feedback on."""
        seen, people = observed(evidence), self._sample(people)
        nodes = np.flatnonzero(self.scope.concept >= 0)
        interest, sensed = np.zeros((2, self.scope.layout.size + 1))
        for block in _blocks(people, len(nodes)):
            table = self._interest(seen, block, nodes)
            interest[nodes] += table.sum(0) / len(people)
            direct = np.zeros(table.shape, bool)
            for rows in (seen.statements.of(block), seen.actions.of(block)):
                direct[owners(rows.start), np.searchsorted(nodes, rows.node)] = True
            sensed[nodes] += table.sum(0, where=direct) / len(people)
        return Profile(interest[self.scope.node], lambda: sensed[self.scope.node])

    def _matrix(self, evidence: Evidence, people: Ints, concepts: Ints) -> Floats:
        nodes, column = self._nodes(concepts)
        result, done = np.zeros((len(people), len(concepts))), 0
        for block in _blocks(people, len(nodes)) if len(nodes) else []:
            result[done : done + len(block)] = _columns(
                self._interest(observed(evidence), block, nodes), column, 0.0
            )
            done += len(block)
        return result

    def _shares(self, evidence: Evidence, people: Ints, concept: int) -> list[Shares]:
        if not len(people):
            return []
        seen, sample, node = observed(evidence), self._sample(people), int(self.scope.node[concept])
        ratings, actions = seen.statements.of(sample), seen.actions.of(sample)
        pulls, usual = 2 * self.ratings.pulls(ratings, node), 2 * (self.ratings.mean[node] - NEUTRAL)
        room, parts = _room(usual + ratings.totals(pulls)), self.actions.parts(actions, node)
        scale = len(people) / len(sample)
        crowd = floats(scale * np.sum(usual + room * parts.crowd))
        nodes, place = np.unique(np.concatenate([ratings.node, actions.node]), return_inverse=True)
        amount = scale * np.bincount(place, np.append(pulls, parts.entries * room[owners(actions.start)]))
        feedback = scale * np.bincount(place, np.append(2 * (ratings.value - NEUTRAL), actions.value))
        source, own = np.where(nodes == node, concept, self.scope.concept[nodes]), nodes == node
        distance = self.scope.distances(source, concept)[:, 0]
        shares = [
            Shares(kind, source[chosen], feedback[chosen], distance[chosen], amount[chosen])
            for kind, chosen in (("own", own), ("propagated", ~own))
        ]
        if self.ratings.has_crowd or self.actions.has_crowd:
            shares.append(Shares("crowd", ints(-1), np.zeros(1), np.zeros(1), crowd))
        return shares

    def _path(self, source: int, concept: int) -> list[int]:
        return [] if source < 0 else self.scope.path(source, concept)

    def _interest(self, seen: Observations, people: Ints, nodes: Ints) -> Floats:
        liking, actions = self._liking(seen, people, nodes), seen.actions.of(people)
        if self.actions.has_crowd or len(actions.node):
            liking += self.actions.interest(actions, nodes) * _room(liking)
        return liking

    def _liking(self, seen: Observations, people: Ints, nodes: Ints) -> Floats:
        return 2 * (self.ratings.predict(seen.statements.of(people), nodes) - NEUTRAL)

    def _nodes(self, concepts: Ints) -> tuple[Ints, Ints]:
        """The distinct nodes of `concepts`, and each concept's place among them (-1: irrelevant)."""
        node = self.scope.node[concepts]
        present = np.bincount(node + 1, minlength=self.scope.layout.size + 1)[1:] > 0
        return np.flatnonzero(present), np.append(np.cumsum(present) - 1, -1)[node]

    def _sample(self, people: Ints) -> Ints:
        most = max(FEWEST_SAMPLED, COHORT_CELLS // max(self.scope.layout.size, 1))
        return people if len(people) <= most else people[np.linspace(0, len(people) - 1, most).astype(int)]


def _room(liking: Floats) -> Floats:
    """What a rating leaves for actions to decide."""
    return np.maximum(1 - np.abs(liking), 0)


def _blocks(people: Ints, width: int) -> list[Ints]:
    return in_blocks(people, BLOCK_CELLS // max(width, 1))


def _columns(table: Floats, column: Ints, elsewhere: float) -> Floats:
    return np.column_stack([table, np.full(len(table), elsewhere)])[:, column]
