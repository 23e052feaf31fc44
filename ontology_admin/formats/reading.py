"""Reads files of any supported format as one ontology."""

from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from core.errors import InputError
from core.files import load_file

from .collector import collector_paused
from .draft import Draft
from .extent import check_extent
from .ids import PLAIN_IDS, plain_id
from .labels import local_name
from .obo import concepts as obo
from .rdf import concepts as rdf
from .rdf import vocabulary as v
from .records import OntologyDocument, ReadOptions
from .sources import Files, Sources, parse_sources
from .tabular import concepts as tabular
from .tabular.paths import add_paths
from .wording import counted, examples

DEFAULT_OPTIONS = ReadOptions()


@collector_paused()
def read_ontology(
    files: Files, options: ReadOptions = DEFAULT_OPTIONS, *, stored: bool = False
) -> OntologyDocument:
    """Reads (name, bytes) pairs, each perhaps gzipped. Nothing that a file names is fetched.

    Files that are `stored` as an ontology's sources may be of any depth.
    """
    if not files:
        raise InputError("Give at least one ontology file.")
    sources = parse_sources(files)
    draft = Draft(names={name for name, _ in files})
    obo.add_concepts(draft, sources.obo, options)
    for table in sources.tables:
        tabular.add_concepts(draft, table, options)
    for name, entries in sources.paths:
        add_paths(draft, name, entries)
    if sources.graph.about:
        short_ids = {record.iri: record.id for record in draft.concepts.values() if record.iri}
        rdf.add_concepts(draft, sources.graph, options)
        named = {iri for key, record in draft.concepts.items() for iri in (key, *record.parents)}
        draft.rename({iri: plain_id(iri) for iri in named if iri.startswith(PLAIN_IDS)} | short_ids)
    format_name = " and ".join(dict.fromkeys(sources.formats))
    if not draft.concepts:
        names = " and ".join(name for name, _ in files)
        raise InputError(f"No concepts in {names} ({format_name}): {_contents(sources, draft)}")
    document = draft.finish(format_name)
    if not stored:
        check_extent(document)
    return document


def load_files(paths: Iterable[str | Path]) -> list[tuple[str, bytes]]:
    return [(str(path), load_file(path)) for path in paths]


def read_files(paths: Iterable[str | Path], options: ReadOptions = DEFAULT_OPTIONS) -> OntologyDocument:
    return read_ontology(load_files(paths), options)


def _contents(sources: Sources, draft: Draft) -> str:
    """What files without concepts do hold."""
    statements = list(sources.graph)
    if statements:
        types = Counter(local_name(str(value)) for _, predicate, value in statements if predicate == v.TYPE)
        typed = [f"{number:,} {name}" for name, number in types.most_common()]
        return (
            f"it has {counted(len(statements), 'statement')}{f' ({examples(typed)})' if typed else ''}, "
            "but no owl:Class, rdfs:Class, rdfs:subClassOf or skos:Concept."
            + (f" It imports {examples(draft.imports)}; add those files." if draft.imports else "")
        )
    if sources.obo:
        others = sum(len(parsed.stanzas) for parsed in sources.obo)
        return f"it has no [Term], and {counted(others, 'other stanza')}."
    return "it has a header but no rows." if sources.tables else "it has no statements."
