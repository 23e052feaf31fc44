"""The model that learns from the crowd. docs/model.md explains the method."""

from .fitting import SMALLEST_CROWD, Fit, fit
from .model import CalibratedModel
from .observations import Observations, observe
from .warming import warm_up

__all__ = ["SMALLEST_CROWD", "CalibratedModel", "Fit", "Observations", "fit", "observe", "warm_up"]
