"""One person's profile by concept ids, for notebooks and scripts."""

import math
from collections.abc import Iterable, Mapping
from typing import Any

from core.errors import InputError

from .events import EventLog
from .evidence import gather
from .hierarchy import Hierarchy
from .models import make_model
from .parameters import Parameters
from .ranking import rank
from .scope import Scope


def propagate(
    hierarchy: Hierarchy | Mapping[str, Iterable[str]],
    feedback: Mapping[str, float],
    *,
    surface: Mapping[str, int] | Iterable[str] | None = None,
    **parameters: Any,
) -> dict[str, float]:
    """The interest in every relevant concept, highest first, from summed feedback per concept id.

    `surface` is ids, or {id: specificity}. Other keywords are the fields of `Parameters`.
    """
    if not isinstance(hierarchy, Hierarchy):
        hierarchy = Hierarchy.from_parents(hierarchy)
    if not isinstance(surface, Mapping):
        surface = dict.fromkeys([surface] if isinstance(surface, str) else surface or (), 0)
    for name, value in feedback.items():
        if not math.isfinite(value):
            raise InputError(f"The feedback on “{name}” must be a finite number, not {value}.")
    settings = Parameters(**parameters)
    scope = Scope(hierarchy, {hierarchy.position(name): value for name, value in surface.items()})
    log = EventLog.from_rows(
        {"concept": hierarchy.position(name), "value": value} for name, value in feedback.items()
    )
    interest = make_model(scope, settings).profile(gather(log, scope, settings), 0).interest
    ranked = rank(interest, hierarchy, scope.relevant)
    return dict(zip(map(hierarchy.ids.__getitem__, ranked.tolist()), interest[ranked].tolist(), strict=True))
