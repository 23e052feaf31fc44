"""The models by name. A new one is added here and to `CHOICES["model"]`."""

from .anisotropic import AnisotropicModel
from .decay import DecayModel
from .model import Model
from .parameters import Parameters
from .scope import Scope

MODELS: dict[str, type[Model]] = {"anisotropic": AnisotropicModel, "decay": DecayModel}


def make_model(scope: Scope, parameters: Parameters) -> Model:
    """Cheap: make a new one whenever a parameter changes."""
    return MODELS[parameters.model](scope, parameters)
