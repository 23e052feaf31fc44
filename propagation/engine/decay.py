"""Middleton, Shadbolt and De Roure's Quickstep profile. `gather` has already aged its feedback."""

import math

import numpy as np

from .arrays import Ints, entries
from .evidence import Evidence
from .parameters import Parameters
from .scope import Scope
from .spreading import Fading, Sources, SpreadingModel

TOTAL_LOSS = 1000.0  # exp(-1000) is exactly 0


class DecayModel(SpreadingModel):
    """inference ^ steps is exp(-k × distance) over links of length 1, with k = -ln(inference)."""

    def __init__(self, scope: Scope, parameters: Parameters) -> None:
        super().__init__(scope, parameters)
        k = -math.log(parameters.inference) if parameters.inference else TOTAL_LOSS
        self.fading = Fading(scope, k, 1.0, "up")

    def _sources(self, evidence: Evidence, people: Ints) -> Sources:
        rows = entries(evidence.start, people)
        start = np.append(0, np.cumsum(evidence.start[people + 1] - evidence.start[people]))
        own = evidence.feedback[rows]
        return Sources(start, self.scope.node[evidence.concept[rows]], own, own, own)
