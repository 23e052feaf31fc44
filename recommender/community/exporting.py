"""Profiles as RDF, in FOAF and the Weighted Interests vocabulary."""

from collections.abc import Iterable
from datetime import UTC, datetime
from typing import NamedTuple
from urllib.parse import quote

from ontology_admin.formats.collector import collector_paused
from ontology_admin.formats.ids import is_iri
from ontology_admin.formats.rdf import vocabulary as v
from ontology_admin.formats.rdf.graph import Graph, Literal
from ontology_admin.formats.rdf.serialising import serialise

FOAF = "http://xmlns.com/foaf/0.1/"
WI = "http://purl.org/ontology/wi/core#"
WO = "http://purl.org/ontology/wo/core#"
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


@collector_paused()
def profiles_as_rdf(profiles: Iterable[PersonProfile], at: float, syntax: str = "turtle") -> bytes:
    """Any profiles, as of the time `at`. A person without an IRI gets one made from their id."""
    graph = Graph()
    graph.prefixes = {"foaf": FOAF, "wi": WI, "wo": WO}
    date = Literal(datetime.fromtimestamp(int(at), UTC).isoformat(), datatype=v.XSD + "dateTime")
    for profile in profiles:
        person = profile.iri or (
            profile.id if is_iri(profile.id) else PLAIN_PEOPLE + quote(profile.id, safe="")
        )
        graph.add(person, v.TYPE, FOAF + "Person")
        graph.add(person, v.DCTERMS + "identifier", Literal(profile.id))
        graph.add(person, v.DCTERMS + "modified", date)
        if profile.name:
            graph.add(person, FOAF + "name", Literal(profile.name))
        for topic, label, value in profile.interests:
            interest, weight = graph.blank(), graph.blank()
            graph.add(person, WI + "preference", interest)
            graph.add(interest, v.TYPE, WI + "WeightedInterest")
            graph.add(interest, WI + "topic", topic)
            graph.add(interest, WO + "weight", weight)
            graph.add(weight, WO + "weight_value", Literal(f"{value:.12f}", datatype=v.XSD + "decimal"))
            graph.add(topic, v.LABEL, Literal(label))
    return serialise(graph, syntax)[0]
