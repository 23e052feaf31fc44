"""Compiles this model's kernels, or loads them from Numba's cache."""

from ..events import EventLog
from ..parameters import Parameters
from ..scope import Scope
from .departure import FEWEST_TO_TUNE
from .fitting import SMALLEST_CROWD, fit
from .model import CalibratedModel
from .observations import observe


def warm_up(scope: Scope) -> None:
    """Enough people, with gaps in their ratings, for a fit to take every step."""
    concepts = scope.concept[-3:]
    rows = [
        {"person": n // 2, "concept": concepts[n % 3], "rating": 1 + n % 5} for n in range(2 * FEWEST_TO_TUNE)
    ]
    rows += [{"person": n, "concept": concepts[n % 3], "action": "like"} for n in range(SMALLEST_CROWD)]
    evidence = observe(EventLog.from_rows(rows), scope)
    CalibratedModel(scope, Parameters(), fit(evidence)).spread(evidence, 0, concepts)
