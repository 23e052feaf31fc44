"""All that the model learns from other people."""

import dataclasses
from collections.abc import Callable, Mapping
from functools import cached_property
from typing import Any, Self

import numpy as np

from core.memo import Memo

from ..evidence import Evidence
from ..scope import Scope
from .action_fitting import fit_actions
from .actions import ActionFit, ActionModel
from .containers import ActionsWithContainers
from .observations import Observations, observed
from .rating_fitting import fit_ratings
from .ratings import RatingFit, RatingModel

SMALLEST_CROWD = 5  # the mean of fewer people gives them away


@dataclasses.dataclass(frozen=True, eq=False)
class Fit:
    """A part is None if too few people gave that kind of feedback. `Fit()` knows of nobody."""

    ratings: RatingFit | None = None
    actions: ActionFit | None = None
    people: int = 0  # that it learnt from

    def to_arrays(self) -> dict[str, Any]:
        parts = {"ratings": self.ratings, "actions": self.actions}
        return {"people": np.array(self.people)} | {
            f"{name}_{key}": array
            for name, part in parts.items()
            if part
            for key, array in vars(part).items()
        }

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Any]) -> Self:
        def part(name: str, kind: Any) -> Any:
            if f"{name}_concepts" not in arrays:
                return None
            return kind(*(arrays[f"{name}_{field.name}"] for field in dataclasses.fields(kind)))

        return cls(part("ratings", RatingFit), part("actions", ActionFit), int(arrays["people"]))

    def on(self, scope: Scope) -> tuple[RatingModel, ActionModel]:
        """The fit laid over a scope, which may be of another revision or context than it was made on."""
        return self._laid.get(
            scope, lambda: (RatingModel(scope, self.ratings), ActionsWithContainers(scope, self.actions))
        )

    @cached_property
    def _laid(self) -> Memo[tuple[RatingModel, ActionModel]]:
        return Memo(size=3)


def fit(
    evidence: Evidence,
    people: Any = None,
    *,
    seed: int = 0,
    progress: Callable[[float], object] | None = None,
) -> Fit:
    """Learns from `people` alone (by default, everybody). `progress` is told the share that is done."""
    seen: Observations = observed(evidence)
    if seen.timeline is None:
        raise TypeError("Fitting needs the order of the actions, which this evidence has dropped.")
    people = np.arange(seen.people) if people is None else np.unique(seen.select(people))
    report = progress or (lambda done: None)
    liked = seen.actions.where(seen.actions.value > 0)
    raters, actors = (people[rows.sizes[people] > 0] for rows in (seen.ratings, liked))
    population, ratings, actions = len(np.union1d(raters, actors)), None, None
    report(0.1)
    if len(raters) >= SMALLEST_CROWD:
        ratings = fit_ratings(seen.scope, seen.ratings.of(raters), np.random.default_rng(seed))
    report(0.1 + 0.9 * len(raters) / max(len(raters) + len(actors), 1))
    if len(actors) >= SMALLEST_CROWD:
        actions = fit_actions(
            seen.timeline, actors, liked.of(actors), population, np.random.default_rng(seed)
        )
    report(1.0)
    return Fit(ratings, actions, population if ratings or actions else 0)
