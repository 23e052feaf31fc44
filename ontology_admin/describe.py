"""Summarise ontology files, read as one ontology."""

import argparse
import sys

import orjson

from .formats import OntologyDocument, ReadOptions, read_ontology
from .formats.labels import display_label
from .formats.reading import load_files
from .formats.reasoner import Reasoning, reason
from .formats.summary import SUMMARY_TITLES, summarise


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "files", nargs="+", metavar="FILE", help="an ontology or hierarchy table, or its gzip"
    )
    parser.add_argument("--reason", action="store_true", help="add the links that HermiT infers")
    parser.add_argument("--json", action="store_true", help="print every concept and link as JSON")
    parser.add_argument("--part-of", action="store_true", help="also treat part-of as hierarchy")
    parser.add_argument("--no-instances", action="store_true", help="leave instances out")


def run(options: argparse.Namespace) -> None:
    files = load_files(options.files)
    read_options = ReadOptions(part_of=options.part_of, instances=not options.no_instances)
    document = read_ontology(files, read_options)
    if options.reason:
        _add_inferences(document, reason(document, files, read_options))
    if options.json:
        sys.stdout.buffer.write(orjson.dumps(_as_json(document), option=orjson.OPT_APPEND_NEWLINE))
        return
    sys.stdout.buffer.write(f"{_as_text(document)}\n".encode())
    sys.stdout.flush()
    for warning in document.warnings:
        print(warning, file=sys.stderr)


def _add_inferences(document: OntologyDocument, reasoning: Reasoning) -> None:
    for child, parent in reasoning.inferred:
        document.concepts[child].parents[parent] = "inferred"
    for one, other in reasoning.equivalents:
        document.concepts[one].equivalents.append(other)
        document.concepts[other].equivalents.append(one)
    document.warnings += reasoning.messages


def _as_json(document: OntologyDocument) -> dict[str, object]:
    records = document.concepts.values()
    return {
        "format": document.format,
        "concepts": [
            {
                "id": record.id,
                "label": display_label(record, "", document.language),
                "kind": record.kind,
                "deprecated": record.deprecated,
            }
            for record in records
        ],
        "links": [
            {"child": record.id, "parent": parent, "origin": origin}
            for record in records
            for parent, origin in record.parents.items()
        ],
        "equivalents": [
            [record.id, other] for record in records for other in record.equivalents if record.id < other
        ],
        "warnings": document.warnings,
    }


def _as_text(document: OntologyDocument) -> str:
    facts = {"Title": document.title, "Format": document.format, "Language": document.language}
    counts = summarise(document.concepts.values())
    facts |= {SUMMARY_TITLES[key]: f"{number:,}" for key, number in counts.items() if number}
    width = max(map(len, facts))
    return "\n".join(f"{title:<{width}}  {value}" for title, value in facts.items() if value)
