"""The models by name. A new one is added here and to `CHOICES["model"]`."""

from .anisotropic import AnisotropicModel
from .calibrated import CalibratedModel, Fit
from .decay import DecayModel
from .model import Model
from .parameters import Parameters
from .scope import Scope

MODELS: dict[str, type[Model]] = {
    "anisotropic": AnisotropicModel,
    "decay": DecayModel,
    "calibrated": CalibratedModel,
}


def make_model(scope: Scope, parameters: Parameters, fit: Fit | None = None) -> Model:
    """Cheap: make a new one whenever a parameter changes. Only the calibrated model reads `fit`."""
    if parameters.model == "calibrated":
        return CalibratedModel(scope, parameters, fit)
    return MODELS[parameters.model](scope, parameters)
