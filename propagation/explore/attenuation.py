"""How far interest reaches under some parameters: the curve, and the ranges that fit the sliders."""

from typing import Any

import numpy as np

from propagation.engine import Parameters
from propagation.engine.arrays import Floats
from propagation.profiles.setup import Setup

POINTS = 60
DECAY_STEPS = 8


def reach(shown: Setup, saved: Setup) -> dict[str, Any]:
    scope, parameters = shown.scope, shown.parameters
    shortest, longest = scope.distance_range(parameters.c)
    if parameters.model == "decay":
        distances = np.arange(min(max(scope.deepest, 1), DECAY_STEPS) + 1.0)
    else:
        distances = longest * np.linspace(0, 1, POINTS) ** 2  # close together where the curve is steep
    is_comparable = shown is not saved and parameters.model == saved.parameters.model
    return {
        "default_c": scope.default_c,
        "deepest": scope.deepest,
        "shortest": shortest,
        "longest": longest,
        "crossing": scope.crossing_distance(parameters.c),
        "distances": distances,
        "shares": _shares(parameters, distances),
        "saved_shares": _shares(saved.parameters, distances) if is_comparable else None,
    }


def _shares(parameters: Parameters, distances: Floats) -> Floats:
    """The share of a source's interest that is left at each distance, before the maxP cut."""
    if parameters.model == "decay":
        return parameters.inference**distances
    return np.exp(-parameters.k * distances)
