"""Stored people's profiles as RDF, under the IRIs that the sources gave them."""

import io
from collections.abc import Iterable, Iterator
from copy import copy
from datetime import datetime
from functools import cache
from typing import IO

from ontology_admin.formats.ids import plain_iri
from ontology_admin.models import Ontology
from ontology_admin.snapshot import snapshot_of
from propagation.models import Person
from propagation.people.events import moment
from propagation.profiles.groups import Group
from propagation.profiles.setup import Setup
from recommender.coldstart.knowledge import knowledge_of
from recommender.community.exporting import Interest, PersonProfile, write_profiles

# Each person's id, with the id, label and interest of some concepts.
Ranked = Iterable[tuple[str, Iterable[tuple[str, str, float]]]]


def write_rdf(output: IO[bytes], ontology: Ontology, profiles: Ranked, at: datetime, syntax: str) -> None:
    """Interests of 0 are left out, and so are people who have no other."""
    network, topic_iris = knowledge_of(copy(ontology))  # it would move `feedback` on to the present
    own_iris, keys = (
        dict(ontology.concepts.exclude(iri="").values_list("key", "iri")),
        snapshot_of(ontology).index,
    )

    @cache
    def iri_of(concept: str) -> str:
        return topic_iris.get(keys[concept]) or own_iris.get(keys[concept]) or plain_iri(concept)

    def described() -> Iterator[PersonProfile]:
        for ident, values in profiles:
            if interests := [
                Interest(iri_of(concept), label, value)
                for concept, label, value in values
                if abs(value) > 1e-12
            ]:
                yield PersonProfile(
                    ident, interests, network.iris.get(ident, ""), network.names.get(ident, "")
                )

    write_profiles(output, described(), at, syntax)


def export_person(setup: Setup, person: Person, top: int, syntax: str) -> bytes:
    keys, values = (row[0].tolist() for row in setup.model.top(Group(setup, person).evidence, 0, top))
    ids, labels = setup.snapshot.ids, setup.snapshot.labels
    interests = [(ids[key], labels[key], value) for key, value in zip(keys, values, strict=True)]
    write_rdf(output := io.BytesIO(), setup.ontology, [(person.ident, interests)], moment(setup.at), syntax)
    return output.getvalue()
