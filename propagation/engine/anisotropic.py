"""Cena, Likavec and Osborne's propagation, in a form that does not depend on the order of events."""

import math

import numpy as np

from .arrays import Floats, Ints, kernel
from .evidence import Evidence
from .parameters import Parameters
from .scope import Scope
from .spreading import Fading, Sources, SpreadingModel

TOLERANCE = 1e-9  # smaller feedback is none, and a distance this close to max_p is beyond it


class AnisotropicModel(SpreadingModel):
    def __init__(self, scope: Scope, parameters: Parameters) -> None:
        super().__init__(scope, parameters)
        limit = math.inf if parameters.max_p is None else parameters.max_p - TOLERANCE
        self.fading = Fading(scope, parameters.k, parameters.c, parameters.direction, limit)
        self.divides_by_reach = parameters.combine == "reach"

    def _sources(self, evidence: Evidence, people: Ints) -> Sources:
        scope, parameters = self.scope, self.parameters
        start, node, feedback, sensed, sent = _sense(
            evidence.start, evidence.concept, evidence.feedback, people, scope.node, scope.level,
            scope.deepest, parameters.sensing == "adaptive", parameters.combine == "mean",
        )  # fmt: skip
        return Sources(start, node, feedback, parameters.sigma * sensed, (1 - parameters.sigma) * sent)


@kernel
def _sense(
    start: Ints, concept: Ints, feedback: Floats, people: Ints, node_of: Ints, level: Ints,
    deepest: int, adaptive: bool, averaged: bool,
) -> tuple[Ints, Ints, Floats, Floats, Floats]:  # fmt: skip
    """Each person's sources: feedback, sensed interest, and that divided by their number if `averaged`."""
    room = 0
    for person in people:
        room += start[person + 1] - start[person]
    source_start, nodes = np.zeros(len(people) + 1, np.int64), np.empty(room, np.int64)
    amounts, sensed, sent = np.empty(room), np.empty(room), np.empty(room)
    count = 0
    for row, person in enumerate(people):
        first, largest = count, 0.0
        for entry in range(start[person], start[person + 1]):
            if level[concept[entry]] > 0 and abs(feedback[entry]) > TOLERANCE:
                nodes[count], amounts[count] = node_of[concept[entry]], feedback[entry]
                sensed[count] = level[concept[entry]] / deepest
                largest = max(largest, abs(feedback[entry]))
                count += 1
        scale = math.log1p(largest)
        for source in range(first, count):
            strength = math.tanh(abs(amounts[source]) / 2)
            if adaptive:
                strength = min(strength, math.log1p(abs(amounts[source])) / scale)
            sensed[source] *= math.copysign(strength, amounts[source])
            sent[source] = sensed[source] / (count - first) if averaged else sensed[source]
        source_start[row + 1] = count
    return source_start, nodes[:count], amounts[:count], sensed[:count], sent[:count]
