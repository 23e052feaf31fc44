"""The mathematics of interest profiles, on arrays and without Django. docs/api.md is the guide."""

from .events import Declarations, EventLog, Tags
from .evidence import Evidence, gather
from .hierarchy import Hierarchy
from .layout import SPECIFICITY_LIMIT
from .model import Contribution, Explanation, Model, Profile
from .models import MODELS, make_model
from .notebook import propagate
from .parameters import AS_PUBLISHED, CHOICES, DEFAULT_WEIGHTS, RANGES, Parameters
from .ranking import rank
from .scope import TOP, Scope
from .usage import Coverage, coverage, placement
from .warming import warm_up

__all__ = [
    "AS_PUBLISHED",
    "CHOICES",
    "DEFAULT_WEIGHTS",
    "MODELS",
    "RANGES",
    "SPECIFICITY_LIMIT",
    "TOP",
    "Contribution",
    "Coverage",
    "Declarations",
    "EventLog",
    "Evidence",
    "Explanation",
    "Hierarchy",
    "Model",
    "Parameters",
    "Profile",
    "Scope",
    "Tags",
    "coverage",
    "gather",
    "make_model",
    "placement",
    "propagate",
    "rank",
    "warm_up",
]
