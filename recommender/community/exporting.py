"""Profiles as RDF, in FOAF and the Weighted Interests vocabulary."""

from collections.abc import Iterable, Iterator
from datetime import datetime
from itertools import count
from typing import IO, NamedTuple
from urllib.parse import quote

from ontology_admin.formats.ids import is_iri
from ontology_admin.formats.rdf import vocabulary as v
from ontology_admin.formats.rdf.graph import Literal, Term
from ontology_admin.formats.rdf.serialising import stream

FOAF = "http://xmlns.com/foaf/0.1/"
WI = "http://purl.org/ontology/wi/core#"
WO = "http://purl.org/ontology/wo/core#"
PREFIXES = {"foaf": FOAF, "wi": WI, "wo": WO, "dcterms": v.DCTERMS, "rdfs": v.RDFS, "xsd": v.XSD}
PLAIN_PEOPLE = "https://obum.invalid/person/"
SYNTAXES = {  # the extension and media type of each
    "turtle": ("ttl", "text/turtle"),
    "rdfxml": ("rdf", "application/rdf+xml"),
    "ntriples": ("nt", "application/n-triples"),
    "jsonld": ("jsonld", "application/ld+json"),
}


class Interest(NamedTuple):
    topic: str  # an IRI
    label: str
    value: float


class PersonProfile(NamedTuple):
    id: str
    interests: Iterable[Interest]
    iri: str = ""
    name: str = ""


def write_profiles(output: IO[bytes], profiles: Iterable[PersonProfile], at: datetime, syntax: str) -> None:
    """Any profiles, one at a time. A person without an IRI gets one made from their id."""
    stream(output, _statements(profiles, at), syntax, PREFIXES)


def _statements(profiles: Iterable[PersonProfile], at: datetime) -> Iterator[tuple[str, str, Term]]:
    date = Literal(at.replace(microsecond=0).isoformat(), datatype=v.XSD + "dateTime")
    labels: dict[str, str] = {}
    numbers = count(1)
    for profile in profiles:
        person = profile.iri or (
            profile.id if is_iri(profile.id) else PLAIN_PEOPLE + quote(profile.id, safe="")
        )
        interests = {next(numbers): interest for interest in profile.interests}
        yield person, v.TYPE, FOAF + "Person"
        yield person, v.DCTERMS + "identifier", Literal(profile.id)
        yield person, v.DCTERMS + "modified", date
        if profile.name:
            yield person, FOAF + "name", Literal(profile.name)
        yield from ((person, WI + "preference", f"_:i{number}") for number in interests)
        for number, (topic, label, value) in interests.items():
            interest, weight, labels[topic] = f"_:i{number}", f"_:w{number}", label
            yield interest, v.TYPE, WI + "WeightedInterest"
            yield interest, WI + "topic", topic
            yield interest, WO + "weight", weight
            yield weight, WO + "weight_value", Literal(f"{value:.12f}", datatype=v.XSD + "decimal")
    yield from ((topic, v.LABEL, Literal(label)) for topic, label in labels.items())
