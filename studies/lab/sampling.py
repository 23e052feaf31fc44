"""What a request tests on: all feedback or, of a long log, that of a sample of people."""

from collections.abc import Hashable
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from core.memo import Memo
from propagation.engine.arrays import Ints
from propagation.profiles.ledger import ledger_of
from propagation.profiles.roster import roster_of
from propagation.profiles.sampling import with_at_most
from propagation.profiles.setup import Setup
from studies.evaluation.data import History
from studies.evaluation.design import Design
from studies.evaluation.protocols import obstacles
from studies.lab.stored import as_history, load

MOST_EVENTS_IN_REQUEST = 150_000

_samples: Memo[Sample] = Memo(size=3)


@dataclass(frozen=True, eq=False)
class Sample:
    history: History
    drawn_from: int | None = None  # how many people there are, unless it holds them all
    may_have_ratings: bool = True  # anybody, in the sample or not
    token: object = field(default_factory=object)  # names it in caches without keeping it alive

    @cached_property
    def obstacles(self) -> dict[str, str]:
        """For each protocol, why these people cannot support it, or "". The most fitting come first."""
        return obstacles(self.history)

    def rules_out(self, protocol: str) -> bool:
        """What a sample lacks, other people may have."""
        is_certain = self.drawn_from is None or (Design(protocol).uses_ratings and not self.may_have_ratings)
        return bool(self.obstacles[protocol]) and is_certain


def sample_for(setup: Setup) -> Sample:
    """The same object for as long as nothing changes for the people in it."""
    ontology, state = setup.ontology, setup.ontology.feedback
    ledger, roster = ledger_of(ontology), roster_of(ontology)
    key: Hashable = ontology.uid, setup.scope, frozenset(setup.weights.items())
    if len(ledger) <= MOST_EVENTS_IN_REQUEST:
        return _samples.get((key, state.version, setup.at), lambda: Sample(load(setup).history))
    pks = roster.pks[with_at_most(MOST_EVENTS_IN_REQUEST, ontology, np.arange(len(roster)))]
    has_ratings = any("rating" in block.columns.arrays for block in (ledger.settled, ledger.recent))
    at = None if setup.at == state.newest_event else setup.at
    contents = state.epoch, state.tags_version, pks.tobytes(), int(ledger.sizes(pks).sum()), at
    drawn_from = len(roster) if len(pks) < len(roster) else None
    return _samples.get(
        (key, contents, drawn_from, has_ratings),
        lambda: Sample(_history_of(setup, pks), drawn_from, has_ratings),
    )


def _history_of(setup: Setup, pks: Ints) -> History:
    return as_history(setup, ledger_of(setup.ontology).log_of(pks, estimated=False))[0]
