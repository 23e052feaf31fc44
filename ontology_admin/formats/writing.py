"""Exports an edited ontology in any supported format."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from types import MappingProxyType

from core.errors import InputError
from core.tables import CONTENT_TYPES

from . import unmodelled
from .collector import collector_paused
from .obo.exporting import write_obo
from .obo.logic import LOGIC_TAGS
from .rdf.exporting import edited_graph, is_skos, skos_graph
from .rdf.serialising import serialise
from .reading import DEFAULT_OPTIONS
from .records import OntologyDocument, ReadOptions
from .sources import Files, Sources, parse_sources
from .tabular.exporting import write_hierarchy
from .wording import counted

_FORMATS = {  # title, extension, media type
    "turtle": ("Turtle", "ttl", "text/turtle; charset=utf-8"),
    "rdfxml": ("RDF/XML", "rdf", "application/rdf+xml"),
    "ntriples": ("N-Triples", "nt", "application/n-triples"),
    "jsonld": ("JSON-LD", "jsonld", "application/ld+json"),
    "skos": ("SKOS (Turtle)", "ttl", "text/turtle; charset=utf-8"),
    "obo": ("OBO", "obo", "text/plain; charset=utf-8"),
    "csv": ("CSV", "csv", CONTENT_TYPES["csv"]),
    "xlsx": ("Excel", "xlsx", CONTENT_TYPES["xlsx"]),
}
EXPORT_FORMATS = {name: title for name, (title, _, _) in _FORMATS.items()}
NO_MERGES: Mapping[str, str] = MappingProxyType({})


@dataclass(frozen=True, slots=True)
class Export:
    content: bytes
    extension: str  # without the dot
    media_type: str
    left_out: list[str]  # what this file does not hold, in sentences


@collector_paused()
def write_ontology(
    document: OntologyDocument,
    as_format: str,
    sources: Files = (),
    options: ReadOptions = DEFAULT_OPTIONS,
    merged: Mapping[str, str] = NO_MERGES,
) -> Export:
    """Exports the document, keeping whatever else its source files say if the format is of their family.

    `options` are those the sources were read with. `merged` maps a merged id to the one that absorbed it.
    """
    if as_format not in _FORMATS:
        raise InputError(f"There is no export format “{as_format}”. Choose from {', '.join(_FORMATS)}.")
    parsed = parse_sources(sources)
    content, left_out = _write(
        as_stated(document), as_format, parsed, options, final_merges(document, merged)
    )
    origins = [*record.parents.values() for record in document.concepts.values()]
    if inferred := origins.count("inferred"):
        left_out.append(f"{counted(inferred, 'inferred link')}, which a reasoner can find again.")
    left_out += unmodelled.beyond_concepts_in_tables(parsed.tables)
    return Export(content, *_FORMATS[as_format][1:], left_out)


def as_stated(document: OntologyDocument) -> OntologyDocument:
    """A copy without inferred links or references to absent concepts, with equivalences on both sides."""
    concepts = document.concepts
    partners: dict[str, set[str]] = {}
    for record in concepts.values():
        for other in record.equivalents:
            if other in concepts and other != record.id:
                partners.setdefault(record.id, set()).add(other)
                partners.setdefault(other, set()).add(record.id)
    stated = {
        key: replace(
            record,
            parents={
                parent: origin
                for parent, origin in record.parents.items()
                if origin != "inferred" and parent in concepts
            },
            equivalents=sorted(partners.get(key, ())),
            replaced_by=record.replaced_by if record.replaced_by in concepts else "",
        )
        for key, record in concepts.items()
    }
    return replace(document, concepts=stated)


def final_merges(document: OntologyDocument, merged: Mapping[str, str]) -> dict[str, str]:
    """Follows merges of merges. One that ends at no concept counts as a removal."""
    final = {}
    for old in merged.keys() - document.concepts.keys():
        new, seen = old, set()
        while new in merged and new not in document.concepts and new not in seen:
            seen.add(new)
            new = merged[new]
        if new in document.concepts:
            final[old] = new
    return final


def _write(
    document: OntologyDocument,
    as_format: str,
    sources: Sources,
    options: ReadOptions,
    merged: Mapping[str, str],
) -> tuple[bytes, list[str]]:
    if as_format == "obo":
        content, notes = write_obo(document, sources.obo, options, merged)
        return content, notes + _beyond_concepts_in_rdf(document, sources)
    if as_format in CONTENT_TYPES:
        content, notes = write_hierarchy(document, as_format), []
    elif as_format == "skos" and not is_skos(sources, options):
        graph, notes = skos_graph(document, from_obo=bool(sources.obo))
        content, repairs = serialise(graph, "turtle")
        notes += repairs
    else:
        graph, _, notes = edited_graph(document, sources, options, merged)
        content, repairs = serialise(graph, "turtle" if as_format == "skos" else as_format)
        return content, notes + repairs + unmodelled.beyond_concepts_in_obo(sources.obo, LOGIC_TAGS)
    notes += _beyond_concepts_in_rdf(document, sources) + unmodelled.beyond_concepts_in_obo(sources.obo)
    return content, notes


def _beyond_concepts_in_rdf(document: OntologyDocument, sources: Sources) -> list[str]:
    if not sources.graph.about:
        return []
    records = document.concepts.values()
    texts = {
        text
        for record in records
        for group in (
            record.labels.values(),
            record.definitions.values(),
            record.alt_ids,
            *record.synonyms.values(),
        )
        for text in group
    }
    return unmodelled.beyond_concepts_in_rdf(
        sources.graph, {record.iri or record.id for record in records}, texts
    )
