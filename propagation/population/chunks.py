"""The top interests of a run of people. Any worker gets the same, whatever its number of threads."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np

from propagation.engine import Evidence
from propagation.engine.arrays import Ints
from propagation.population.results import TopInterests
from propagation.profiles.histories import gather_in_chunks
from propagation.profiles.roster import Roster, roster_of
from propagation.profiles.setup import Setup

TOP_PER_PERSON = 10
PEOPLE_PER_STEP = 250
THREADS = min(4, os.cpu_count() or 1)
THREADED_FROM_CONCEPTS = 5_000


def top_interests(
    setup: Setup, evidence: Evidence, people: Ints, on_step: Callable[[], None]
) -> TopInterests:
    """`people` are numbers on the roster. `on_step` may raise to stop the work."""
    steps = np.split(people, range(PEOPLE_PER_STEP, len(people), PEOPLE_PER_STEP))
    # The sweeps release the GIL, which pays once they take longer than the Python around them.
    threads = ThreadPoolExecutor(THREADS if setup.scope.layout.size >= THREADED_FROM_CONCEPTS else 1)
    found = []
    try:
        for top in threads.map(partial(setup.model.top, evidence, n=TOP_PER_PERSON), steps):
            on_step()
            found.append(top)
    finally:
        threads.shutdown(cancel_futures=True)
    concepts, interests = map(np.concatenate, zip(*found, strict=True))
    return TopInterests(roster_of(setup.ontology).pks[people], concepts.astype(np.int32), interests)


def evidence_in_chunks(setup: Setup, roster: Roster, progress: Callable[[float], None]) -> Evidence:
    """Everybody's evidence, which unlike `whole_evidence` is not kept."""
    return gather_in_chunks(setup, np.arange(len(roster)), progress)
