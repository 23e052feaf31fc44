"""Builds the graph of an edited ontology from its sources."""

from collections import Counter
from collections.abc import Callable, Collection, Mapping
from dataclasses import replace

from ..ids import OWN_ONTOLOGY, PLAIN_IDS, obo_iri, plain_id, plain_iri
from ..labels import local_name
from ..obo.logic import add_logic
from ..records import ConceptRecord, OntologyDocument, ReadOptions
from ..sources import Sources
from ..wording import counted, examples
from . import vocabulary as v
from .editing import GraphEditor
from .graph import Graph, Literal
from .patching import Concepts, Patcher, concepts_in
from .style import Style, style_of

_PLAIN_SKOS = Style(
    v.CONCEPT, v.PREF_LABEL, replacement=v.IS_REPLACED_BY, scheme=OWN_ONTOLOGY, same=v.SKOS + "exactMatch"
)


def edited_graph(
    document: OntologyDocument, sources: Sources, options: ReadOptions, merged: Mapping[str, str]
) -> tuple[Graph, dict[str, str], list[str]]:
    """The sources' graph (changed in place) with the edits applied, each concept's IRI, and notes."""
    graph = sources.graph
    is_new = not graph.about
    if is_new:
        _add_header(graph, v.ONTOLOGY, document.title)
    add_logic(graph, sources.obo)
    present = concepts_in(graph, options)
    iri_of = _namer(document, present, from_obo=bool(sources.obo))
    iris = _distinct_iris(document, iri_of)
    wanted = _by_iri(document, iris)
    style, editor = style_of(graph, present), GraphEditor(graph)
    if gone := present.keys() - wanted.keys():
        targets = {iri_of(old): iris[new] for old, new in merged.items()}
        for iri in sorted(gone & targets.keys()):
            editor.redirect(iri, targets[iri])
        for iri in sorted(gone - targets.keys()):
            editor.forget(iri)
        present = concepts_in(graph, options)
    Patcher(editor, wanted, style, options).apply(present)
    _mark_short_ids(graph, iris)
    if is_new:
        _declare_annotations(graph)
    return graph, iris, _notes(editor, wanted, concepts_in(graph, options))


def is_skos(sources: Sources, options: ReadOptions) -> bool:
    """Whether the sources are a thesaurus, so that SKOS is their own family."""
    typed = sources.graph.of_type(v.CONCEPT)
    return bool(typed) and not sources.obo and 2 * len(typed) > len(concepts_in(sources.graph, options))


def skos_graph(document: OntologyDocument, from_obo: bool) -> tuple[Graph, list[str]]:
    """A new thesaurus with the document's concepts."""
    graph = Graph()
    _add_header(graph, v.SCHEME, document.title)
    iris = _distinct_iris(document, _namer(document, (), from_obo))
    records = _by_iri(document, iris)
    wanted = {iri: replace(record, kind="class") for iri, record in records.items()}
    Patcher(GraphEditor(graph), wanted, _PLAIN_SKOS, ReadOptions()).apply({})
    _mark_short_ids(graph, iris)
    notes = []
    if instances := sum(record.kind == "instance" for record in records.values()):
        notes.append(f"SKOS has no instances: {counted(instances, 'instance')} became ordinary concepts.")
    if pairs := sum(len(record.equivalents) for record in records.values()) // 2:
        notes.append(f"{counted(pairs, 'equivalence')} became skos:exactMatch, which is not read back.")
    if derived := sum(
        origin == "derived" for record in records.values() for origin in record.parents.values()
    ):
        notes.append(f"{counted(derived, 'derived link')} became asserted.")
    return graph, notes


def _namer(document: OntologyDocument, present: Collection[str], from_obo: bool) -> Callable[[str], str]:
    known = {plain_id(iri): iri for iri in present}

    def iri_of(concept_id: str) -> str:
        record = document.concepts.get(concept_id)
        stated = (record and record.iri) or known.get(concept_id)
        return stated or (from_obo and obo_iri(concept_id, {})) or plain_iri(concept_id)

    return iri_of


def _distinct_iris(document: OntologyDocument, iri_of: Callable[[str], str]) -> dict[str, str]:
    """Concepts that claim one IRI would become one concept, so they are named by their ids instead."""
    iris = {concept_id: iri_of(concept_id) for concept_id in document.concepts}
    claims = Counter(iris.values())
    return {key: iri if claims[iri] == 1 else plain_iri(key) for key, iri in iris.items()}


def _by_iri(document: OntologyDocument, iris: Mapping[str, str]) -> dict[str, ConceptRecord]:
    return {
        iris[key]: replace(
            record,
            id=iris[key],
            iri="",
            parents={iris[parent]: origin for parent, origin in record.parents.items()},
            equivalents=sorted(iris[other] for other in record.equivalents),
            replaced_by=iris.get(record.replaced_by, ""),
            alt_ids=record.alt_ids + [key] * _is_short_id(key, iris[key]),
        )
        for key, record in document.concepts.items()
    }


def _is_short_id(concept_id: str, iri: str) -> bool:
    """Whether reading the IRI would not give the id back, so that the id must be stated."""
    return concept_id != iri and not iri.startswith(PLAIN_IDS)


def _mark_short_ids(graph: Graph, iris: Mapping[str, str]) -> None:
    """The patch states a short id as a former one; OBO tools expect oboInOwl:id."""
    for concept_id, iri in iris.items():
        if _is_short_id(concept_id, iri) and graph.discard(iri, v.ALT_ID, Literal(concept_id)):
            graph.add(iri, v.SHORT_ID, Literal(concept_id))


def _add_header(graph: Graph, kind: str, title: str) -> None:
    graph.add(OWN_ONTOLOGY, v.TYPE, kind)
    if title:
        graph.add(OWN_ONTOLOGY, v.DCTERMS + "title", Literal(title))


def _declare_annotations(graph: Graph) -> None:
    used = {*said for said in graph.about.values()}
    for predicate in sorted(used.difference(graph.about)):
        if not predicate.startswith((v.RDF, v.RDFS, v.OWL)):
            graph.add(predicate, v.TYPE, v.OWL + "AnnotationProperty")


def _notes(editor: GraphEditor, wanted: Concepts, written: Concepts) -> list[str]:
    """What the edits cost, and where the graph still reads differently from the document."""
    kept = [(record, written[iri]) for iri, record in sorted(wanted.items()) if iri in written]
    findings = {
        "Logical definitions that named a removed link or concept now only state superclasses": [
            iri for iri in editor.weakened if iri in wanted
        ],
        "Axioms that named a removed link or concept lost that part": [
            iri for iri in editor.dropped if iri in editor.graph.about
        ],
        "Instances without a class are written, but not read back as concepts": sorted(
            wanted.keys() - written.keys()
        ),
        "Derived links became asserted": [
            record.id for record, read in kept if record.parents != read.parents
        ],
        "Instances are read back as classes": [
            record.id for record, read in kept if record.kind != read.kind
        ],
        "Another comment is read back as the definition": [
            record.id for record, read in kept if record.definitions != read.definitions
        ],
    }
    return [
        f"{finding}, for {examples([local_name(iri) for iri in iris])}."
        for finding, iris in findings.items()
        if iris
    ]
