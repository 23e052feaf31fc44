"""The top interests of a run of people. Any worker gets the same, whatever its number of threads."""

from collections.abc import Callable
from contextlib import closing
from functools import partial

import numpy as np

from propagation.engine import Evidence
from propagation.engine.arrays import Ints
from propagation.engine.threads import in_steps
from propagation.population.results import TopInterests
from propagation.profiles.histories import gather_in_chunks
from propagation.profiles.roster import Roster, roster_of
from propagation.profiles.setup import Setup

TOP_PER_PERSON = 10


def top_interests(
    setup: Setup, evidence: Evidence, people: Ints, on_step: Callable[[], None]
) -> TopInterests:
    """`people` are numbers on the roster. `on_step` may raise to stop the work."""
    found, work = [], partial(setup.model.top, evidence, n=TOP_PER_PERSON)
    with closing(in_steps(work, people, setup.scope.layout.size)) as steps:
        for top in steps:
            on_step()
            found.append(top)
    concepts, interests = map(np.concatenate, zip(*found, strict=True))
    return TopInterests(roster_of(setup.ontology).pks[people], concepts.astype(np.int32), interests)


def evidence_in_chunks(setup: Setup, roster: Roster, progress: Callable[[float], None]) -> Evidence:
    """Everybody's evidence, which unlike `whole_evidence` is not kept."""
    return gather_in_chunks(setup, np.arange(len(roster)), progress)
