"""One person's strongest interests, and how they came about over time."""

from dataclasses import replace

import numpy as np

from propagation.engine import rank
from propagation.engine.arrays import Floats, Ints
from propagation.engine.joining import joined
from propagation.models import Person
from propagation.profiles.groups import Group
from propagation.profiles.histories import evidence_from, own_history
from propagation.profiles.setup import Setup

MOMENTS = 60
MOST_LINES = 8
USUAL_LINES = 5


def strongest(group: Group, level: int | None, top: int, sign: int = 1) -> Ints:
    """The concepts liked most or, with sign -1, disliked most. Concepts without interest are not listed."""
    scope, values = group.setup.scope, sign * group.profile.interest
    among = (values > 0) & (scope.relevant if level is None else scope.level == level)
    return rank(values, scope.hierarchy, among, top)


def over_time(setup: Setup, person: Person, concepts: Ints) -> tuple[Floats, Floats]:
    """Moments from the person's first event up to the setup's time, and concepts × moments of interest."""
    history = own_history(setup.ontology, person)
    changes = history.log.time
    if drawn := history.declarations:
        changes = np.concatenate([changes, drawn.start, drawn.end + 1])
    changes = np.unique(changes[changes <= setup.at])
    moments = np.union1d(changes, [setup.at]) if len(changes) else changes
    fades_between_events = setup.parameters.model == "decay"
    if len(moments) > MOMENTS or (fades_between_events and len(moments) > 1):
        moments = np.linspace(moments[0], setup.at, MOMENTS)
    if not len(moments):
        return moments, np.empty((len(concepts), 0))
    # Each moment stands in for a person, so that all share one table of distances.
    log = history.log.take(history.log.time.argsort(kind="stable"))
    evidence = joined(
        evidence_from(replace(setup, at=at), history._replace(log=log.take(slice(end))))
        for at, end in zip(moments.tolist(), log.time.searchsorted(moments, "right"), strict=True)
    )
    return moments, np.ascontiguousarray(setup.model.matrix(evidence, np.arange(len(moments)), concepts).T)
