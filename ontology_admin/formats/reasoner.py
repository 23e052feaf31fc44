"""Finds the links and equivalences that follow from an ontology's logic."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from . import hermit
from .labels import display_label
from .rdf import vocabulary as v
from .rdf.exporting import edited_graph
from .rdf.graph import Graph, Literal
from .rdf.serialising import serialise
from .reading import DEFAULT_OPTIONS
from .records import OntologyDocument, ReadOptions
from .sources import Files, parse_sources
from .wording import counted, examples
from .writing import NO_MERGES, as_stated, final_merges

SECONDS = 600
MEGABYTES = 2048

_RESULT = re.compile(r"^(SubClassOf|EquivalentClasses|Type)\( <(.*)> \)\s*$", re.MULTILINE)
_TEXTS = {*v.LABELS, *v.SYNONYMS, *v.DEFINITIONS}
_INCONSISTENT = (
    "The ontology is inconsistent: its statements contradict each other, so nothing was inferred. "
    "A usual cause is an instance that belongs to two disjoint classes."
)


@dataclass(slots=True)
class Reasoning:
    inferred: list[tuple[str, str]] = field(default_factory=list)  # direct (child, parent) links that are new
    equivalents: list[tuple[str, str]] = field(default_factory=list)  # pairs that are new
    unsatisfiable: list[str] = field(default_factory=list)
    inconsistent: bool = False
    messages: list[str] = field(default_factory=list)


def reason(
    document: OntologyDocument,
    sources: Files = (),
    options: ReadOptions = DEFAULT_OPTIONS,
    merged: Mapping[str, str] = NO_MERGES,
    *,
    seconds: float = SECONDS,
    megabytes: int = MEGABYTES,
    should_stop: Callable[[], bool] = lambda: False,
) -> Reasoning:
    """Classifies the edited ontology. Links already marked as inferred are ignored and found afresh.

    Raises InputError without Java or past a limit, and its subclass ReasoningStopped once told to stop.
    """
    document = as_stated(document)
    graph, iris, _ = edited_graph(document, parse_sources(sources), options, final_merges(document, merged))
    try:
        output = hermit.classify(
            serialise(_logic_only(graph), "ntriples")[0],
            instances=any(record.kind == "instance" for record in document.concepts.values()),
            seconds=seconds,
            megabytes=megabytes,
            should_stop=should_stop,
        )
    except hermit.Inconsistent:
        return Reasoning(inconsistent=True, messages=[_INCONSISTENT])
    live = {iri: key for key, iri in iris.items() if not document.concepts[key].deprecated}
    reasoning = _interpret(output, live, document)
    reasoning.messages = _messages(reasoning, document)
    return reasoning


def _logic_only(graph: Graph) -> Graph:
    """Without texts, and without imports, which HermiT would fetch. DAML's are followed too."""
    logic = Graph()
    for subject, predicate, value in graph:
        if not predicate.endswith("#imports") and not (predicate in _TEXTS and isinstance(value, Literal)):
            logic.add(subject, predicate, value)
    return logic


def _interpret(output: str, ids: Mapping[str, str], document: OntologyDocument) -> Reasoning:
    results = [(relation, named.split("> <")) for relation, named in _RESULT.findall(output)]
    reasoning = Reasoning()
    same: dict[str, list[str]] = {}
    for relation, iris in results:
        if relation != "EquivalentClasses":
            continue
        group = sorted(ids[iri] for iri in iris if iri in ids)
        if v.NOTHING in iris:
            reasoning.unsatisfiable += group
            continue
        same |= dict.fromkeys(iris, group)
        known = document.concepts[group[0]].equivalents if group else []
        reasoning.equivalents += [(group[0], other) for other in group[1:] if other not in known]
    links = set()
    for relation, iris in results:
        if relation == "EquivalentClasses" or len(iris) != 2:
            continue
        children, parents = (same.get(iri, [ids[iri]] if iri in ids else []) for iri in iris)
        records = [document.concepts[child] for child in children]
        if not (records and parents) or (relation == "Type") != (records[0].kind == "instance"):
            continue  # the second: a class that is also used as an individual
        if not any(parent in record.parents for record in records for parent in parents):
            links.add((children[0], parents[0]))
    reasoning.inferred = sorted(link for link in links if link[0] not in reasoning.unsatisfiable)
    reasoning.equivalents.sort()
    return reasoning


def _messages(reasoning: Reasoning, document: OntologyDocument) -> list[str]:
    messages = [
        f"The reasoner found {counted(len(reasoning.inferred), 'new link')} and "
        f"{counted(len(reasoning.equivalents), 'new equivalence')}."
    ]
    if reasoning.unsatisfiable:
        labels = [
            display_label(document.concepts[key], "", document.language) for key in reasoning.unsatisfiable
        ]
        messages.append(
            f"Unsatisfiable: {examples(labels, 20)}. Nothing can belong to such a class, because what is "
            "said of it is contradictory: look for disjoint classes among its ancestors and restrictions."
        )
    if document.missing_imports:
        messages.append(
            f"What follows from {examples(document.missing_imports)} is missing: it was not uploaded."
        )
    return messages
