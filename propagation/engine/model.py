"""What every model answers, and the parts that all share: drawn interest, top lists and explanations."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from .arrays import Floats, Ints, ints
from .evidence import Evidence
from .parameters import Parameters
from .ranking import rank
from .scope import Scope


class Profile:
    """Per-concept `interest`, and its two parts: `sensed` + `propagated`. All are 0 where irrelevant."""

    def __init__(self, interest: Floats, sensed: Callable[[], Floats]) -> None:
        self.interest = interest
        self._sensed = sensed

    @cached_property
    def sensed(self) -> Floats:
        return self._sensed()

    @cached_property
    def propagated(self) -> Floats:
        return self.interest - self.sensed


@dataclass(frozen=True)
class Contribution:
    """One source's part of an interest. For several people, `feedback` and `amount` are means over all."""

    kind: str  # "own", "propagated", "declared" or "crowd" (whose source is -1)
    source: int
    feedback: float  # the declared level, for a declaration
    distance: float  # in steps, for the decay model
    path: list[int]  # from the source to the concept; -1 is the implicit top
    amount: float


@dataclass(frozen=True)
class Explanation:
    """The largest contributions first. With `rest`, the sum of `rest_count` others, they make `interest`."""

    concept: int
    interest: float
    contributions: list[Contribution]
    rest: float
    rest_count: int


@dataclass(frozen=True)
class Shares:
    """Contributions of one kind as columns, summed over people, before the largest are picked."""

    kind: str
    source: Ints
    feedback: Floats
    distance: Floats
    amount: Floats


class Model(ABC):
    """Turns evidence into interest. `people` is an array of person numbers, or a single one.

    A subclass gives the four abstract methods, and need not know about drawn interest.
    """

    def __init__(self, scope: Scope, parameters: Parameters) -> None:
        self.scope = scope
        self.parameters = parameters

    @abstractmethod
    def _profile(self, evidence: Evidence, people: Ints) -> Profile:
        """The mean profile of one or more people."""

    @abstractmethod
    def _matrix(self, evidence: Evidence, people: Ints, concepts: Ints) -> Floats:
        """Each person's interest in each concept."""

    @abstractmethod
    def _shares(self, evidence: Evidence, people: Ints, concept: int) -> list[Shares]:
        """All that makes up the people's summed interest in a relevant concept."""

    @abstractmethod
    def _path(self, source: int, concept: int) -> list[int]:
        """The way that a source's contribution takes."""

    def profile(self, evidence: Evidence, people: Any) -> Profile:
        """The mean profile of `people`; all zeros for nobody."""
        people = evidence.select(people)
        drawing = evidence.declared.among(people)
        if len(people) and not drawing.any():
            return self._profile(evidence, people)
        interest, sensed = np.zeros((2, len(self.scope.node)))
        for part, count in self._parts(evidence, people[~drawing], people[drawing]):
            interest += part.interest * (count / len(people))
            sensed += part.sensed * (count / len(people))
        return Profile(interest, lambda: sensed)

    def matrix(self, evidence: Evidence, people: Any, concepts: Any) -> Floats:
        """Each person's interest in each of `concepts`."""
        people, concepts = evidence.select(people), ints(concepts)
        result = self._matrix(evidence, people, concepts)
        for row in np.flatnonzero(evidence.declared.among(people)):
            declared = self.scope.node[evidence.declared.of(people[row])[0]]
            if np.isin(declared, self.scope.node[concepts]).any():
                result[row] = self._drawn_profile(evidence, people[row]).interest[concepts]
        return result

    def top(self, evidence: Evidence, people: Any, n: int, among: Any = None) -> tuple[Ints, Floats]:
        """Each person's `n` highest relevant concepts (within the mask `among`), as two people × n arrays.

        They are narrower if there are fewer such concepts.
        """
        people = evidence.select(people)
        chosen = self.scope.relevant if among is None else self.scope.relevant & among
        n = max(0, min(n, int(chosen.sum())))
        concepts, values = np.empty((len(people), n), np.int64), np.empty((len(people), n))
        for row, drawing in enumerate(evidence.declared.among(people)):
            person = people[row : row + 1]
            profile = self._drawn_profile(evidence, person[0]) if drawing else self._profile(evidence, person)
            concepts[row] = rank(profile.interest, self.scope.hierarchy, chosen, n)
            values[row] = profile.interest[concepts[row]]
        return concepts, values

    def explain(self, evidence: Evidence, people: Any, concept: int, limit: int | None = 10) -> Explanation:
        """Why `people` have their mean interest in `concept`."""
        people, concept = evidence.select(people), int(concept)
        if not len(people) or not self.scope.relevant[concept]:
            return Explanation(concept, 0.0, [], 0.0, 0)
        others, declared = self._declared_share(evidence, people, concept)
        groups = [*self._shares(evidence, others, concept), *declared]
        kinds = np.repeat([group.kind for group in groups], [len(group.source) for group in groups])
        source, feedback, distance, amount = (
            np.concatenate([getattr(group, column) for group in groups])
            for column in ("source", "feedback", "distance", "amount")
        )
        feedback, amount = feedback / len(people), amount / len(people)
        order = np.lexsort((self.scope.hierarchy.id_order[source], -np.abs(amount).round(12)))
        order = order[(amount[order] != 0) | (kinds[order] != "propagated")]
        shown = order[:limit]
        contributions = [
            Contribution(
                kind=str(kinds[at]),
                source=int(source[at]),
                feedback=float(feedback[at]),
                distance=float(distance[at]),
                path=self._path(int(source[at]), concept),
                amount=float(amount[at]),
            )
            for at in shown
        ]
        rest = order[len(shown) :]
        return Explanation(concept, float(amount.sum()), contributions, float(amount[rest].sum()), len(rest))

    def _parts(self, evidence: Evidence, plain: Ints, drawing: Ints) -> Iterator[tuple[Profile, int]]:
        if len(plain):
            yield self._profile(evidence, plain), len(plain)
        for person in drawing:
            yield self._drawn_profile(evidence, person), 1

    def _drawn_profile(self, evidence: Evidence, person: int) -> Profile:
        """A profile in which each declared concept has its level times the largest absolute interest."""
        computed = self._profile(evidence, ints(person))
        interest, sensed = computed.interest.copy(), computed.sensed.copy()
        concepts, levels = evidence.declared.of(person)
        nodes = self.scope.node[concepts]
        members, order = self.scope.members(nodes), np.argsort(nodes)
        level = levels[order[np.searchsorted(nodes[order], self.scope.node[members])]]
        interest[members] = sensed[members] = level * np.abs(interest).max()
        return Profile(interest, lambda: sensed)

    def _declared_share(self, evidence: Evidence, people: Ints, concept: int) -> tuple[Ints, list[Shares]]:
        """The people who have not declared a level for `concept`, and the share of those who have."""
        others = np.ones(len(people), bool)
        level, amount = np.zeros((2, 1))
        for row in np.flatnonzero(evidence.declared.among(people)):
            concepts, levels = evidence.declared.of(people[row])
            here = self.scope.node[concepts] == self.scope.node[concept]
            if here.any():
                others[row] = False
                level += levels[here]
                amount += self._drawn_profile(evidence, people[row]).interest[concept]
        shares = [] if others.all() else [Shares("declared", ints(concept), level, np.zeros(1), amount)]
        return people[others], shares
