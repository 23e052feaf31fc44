"""Initial profiles from what is stored now."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import cached_property

import numpy as np
from django.db.models import QuerySet
from django.http import Http404
from numpy.typing import NDArray
from scipy.sparse import csr_array, diags_array

from ontology_admin.models import Ontology
from propagation.engine import Parameters
from propagation.imports.sql import among
from propagation.models import Event, Person
from propagation.profiles.histories import History, evidence_from
from propagation.profiles.setup import Setup, context_named
from propagation.profiles.stored import load_events
from recommender.coldstart.knowledge import knowledge_of
from recommender.community.network import Network
from recommender.community.practice import communities
from recommender.community.profiles import Method, borrowed


def events_by(people: Iterable[int]) -> QuerySet[Event]:
    """Not `published`, with which SQLite would go through all the ontology's events."""
    return Event.objects.filter(person__in=among(list(people)), duplicate=False, batch__version__isnull=False)


def person_keys(ontology: Ontology, idents: Sequence[str]) -> dict[str, int]:
    people = Person.objects.filter(ontology=ontology, ident__in=among(idents))
    return dict(people.values_list("ident", "pk")) if idents else {}


@dataclass(frozen=True, eq=False)
class Newcomers:
    """Some people of the network. `own` and `community` have a row for each of them."""

    setup: Setup
    network: Network
    year: int
    people: NDArray[np.int64]
    method: Method

    @classmethod
    def named(cls, ontology: Ontology, idents: Sequence[str], method: Method) -> Newcomers:
        """As of the newest event or publication, at most now."""
        network = knowledge_of(ontology).network
        for ident in idents:
            if ident not in network.index:
                raise Http404(f"No publication or relation names “{ident}”.")
        setup = Setup.saved(ontology, context_named(ontology))
        past = network.years[network.years <= datetime.now(UTC).year]
        year = int(past.max(initial=datetime.fromtimestamp(max(setup.at, 0), UTC).year))
        people = np.array([network.index[ident] for ident in idents], np.int64)
        return cls(setup, network.until(year, undated=True), year, people, method)

    @cached_property
    def authored(self) -> csr_array:
        """Everybody's weight on each publication."""
        return self.network.authored(self.year)

    @cached_property
    def own(self) -> csr_array:
        return self.authored[self.people] @ self.network.topics

    @cached_property
    def community(self) -> csr_array:
        return communities(self.network, self.people, self.method.hops, self.method.similar)

    @cached_property
    def peer_profiles(self) -> csr_array:
        """For each similar person their positive feedback or, if they have none, their publications."""
        peers = np.unique(self.community.indices)
        live = self._feedback(peers)
        silent = np.zeros(len(self.network.people))
        silent[peers] = np.diff(live.indptr)[peers] == 0
        return live + diags_array(silent) @ self.authored @ self.network.topics

    def from_community(self, variant: str) -> csr_array:
        if variant == "new-system":
            return csr_array(self.own.shape)
        return borrowed(self.community, self.peer_profiles, replace(self.method, variant=variant))

    def _feedback(self, peers: NDArray[np.int64]) -> csr_array:
        ontology, network = self.setup.ontology, self.network
        shape = len(network.people), network.topics.shape[1]
        keys = person_keys(ontology, [network.people[peer] for peer in peers])
        if not keys:
            return csr_array(shape)
        # What people did themselves, so that no initial profile is made from another.
        log = load_events(events_by(keys.values()).filter(batch__estimated=False))
        number = {key: network.index[ident] for ident, key in keys.items()}
        log = replace(log, person=np.array([number[key] for key in log.person.tolist()]), people=shape[0])
        # The calibrated model keeps its evidence in another form; any other gives summed feedback.
        parameters = self.setup.parameters
        setup = (
            replace(self.setup, parameters=Parameters()) if parameters.model == "calibrated" else self.setup
        )
        evidence = evidence_from(setup, History(log, None))
        feedback = csr_array(
            (evidence.feedback.clip(0), evidence.concept.copy(), evidence.start.copy()), shape
        )
        feedback.eliminate_zeros()
        return feedback
