"""The data under test, and the parts of it that a contender gets to see."""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from propagation.engine import EventLog, Evidence, Parameters, Scope, Tags, gather
from propagation.engine.arrays import Ints, Mask

Weights = Mapping[str, float]


@dataclass(frozen=True, eq=False)
class History:
    """Events in a context, as of a time. What is derived from them is computed once."""

    scope: Scope
    log: EventLog
    tags: Tags
    weights: Weights
    at: float
    years: tuple[Any, Any] = ((), ())  # items and their years, for the recommenders
    _derived: dict[Hashable, Any] = field(default_factory=dict, init=False, repr=False)

    def derive[Value](self, key: Hashable, compute: Callable[[], Value]) -> Value:
        if key not in self._derived:
            self._derived[key] = compute()
        return self._derived[key]

    def with_log(self, log: EventLog, at: float | None = None) -> History:
        return History(self.scope, log, self.tags, self.weights, self.at if at is None else at)

    def with_weights(self, weights: Weights | None) -> History:
        if weights is None or weights == self.weights:
            return self
        return History(self.scope, self.log, self.tags, weights, self.at)

    def of(self, people: Ints) -> History:
        """These people's events alone. People keep their numbers."""
        return self.with_log(self.log.take(self.rows_of(people)))

    def rows_of(self, people: Ints) -> Mask:
        chosen = np.zeros(self.log.people, bool)
        chosen[people] = True
        return chosen[self.log.person]

    def evidence(self, parameters: Parameters | None = None) -> Evidence:
        chosen = parameters or Parameters()
        return self.derive(
            chosen.evidence_key,
            lambda: gather(self.log, self.scope, chosen, weights=self.weights, at=self.at, tags=self.tags),
        )

    @property
    def times(self) -> Any:
        """An event without a time happens at the as-of time."""
        return np.where(np.isnan(self.log.time), self.at, self.log.time)


def places_within(group: Ints, key: Any) -> Ints:
    """Each row's place in its group, from 0, by rising `key` and then by position."""
    order = np.lexsort((key, group))
    sizes = np.bincount(group)
    places = np.empty(len(group), np.int64)
    places[order] = np.arange(len(group)) - (np.cumsum(sizes) - sizes)[group[order]]
    return places


def random_for(seed: int, purpose: str, number: int = 0) -> np.random.Generator:
    """A stream of its own for each purpose, so that no choice shifts another."""
    return np.random.default_rng([seed, number, *purpose.encode()])
