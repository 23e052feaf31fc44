"""Print the best concept for each unlabelled item as CSV, learning from a table of labelled items."""

import argparse
import sys
from typing import Any

from core.errors import InputError
from ontology_admin.formats import read_files
from ontology_admin.formats.labels import display_label
from ontology_admin.formats.names import NameIndex
from propagation.engine import Hierarchy
from propagation.file_commands import report_bad_rows, understood
from propagation.propagate_command import csv_cell
from propagation.reading import Interpretation, read_items
from recommender.classifier import METHODS, Document, Task, classify, validation


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("hierarchy", metavar="HIERARCHY", help="an ontology or hierarchy table")
    add("labelled", metavar="LABELLED", help="items with a concept, and a title or text")
    add("unlabelled", metavar="UNLABELLED", help="items with a title or text; their concepts are ignored")
    add("--method", choices=METHODS, default="blend", help="default: blend")
    add("--min-confidence", metavar="P", type=float, default=0.0, help="leave less certain concepts empty")
    add("--skip-bad-rows", action="store_true", help="count unusable rows instead of stopping at them")


def run(options: argparse.Namespace) -> None:
    if not 0 <= options.min_confidence <= 1:
        raise InputError("--min-confidence must be between 0 and 1.")
    ontology = read_files([options.hierarchy])
    records = list(ontology.concepts.values())
    names, hierarchy = NameIndex.from_records(records), Hierarchy.from_records(records)
    labelled = _read(options.labelled, names, options.skip_bad_rows, labelled=True)
    unlabelled = _read(options.unlabelled, names, options.skip_bad_rows, labelled=False)
    described = [*unlabelled.values(), *labelled.values()]
    task = Task.of(
        [Document(*(fields.get(name) or "" for name in Document._fields)) for fields in described],
        [(row, key) for row, fields in enumerate(described) for key in _certain(fields)],
        hierarchy,
        [display_label(record, "", ontology.language) for record in records],
    )
    if not len(task.examples):
        raise InputError(
            f"{options.labelled} has no example: a row with a title or text and a certain concept."
        )
    outcome = classify(task, options.method)
    print(_summary(task, validation(task, outcome, options.min_confidence)), file=sys.stderr)

    lines = ["item,concept,confidence\n"]
    best, confidences = (column[:, 0].tolist() for column in outcome.guesses)
    for item, guess, confidence in zip(unlabelled, best, confidences, strict=False):
        abstains = guess < 0 or confidence < options.min_confidence
        concept = "" if abstains else csv_cell(hierarchy.ids[task.concepts[guess]])
        lines.append(f"{csv_cell(item)},{concept},{confidence}\n")
    sys.stdout.buffer.write("".join(lines).encode())


def _read(path: str, names: NameIndex, skip: bool, *, labelled: bool) -> dict[str, dict[str, Any]]:
    table, interpretation = understood(path, Interpretation("items"))
    columns = interpretation.columns
    if not (columns.get("title") or columns.get("text")):
        raise InputError(f"{path}, line {table.header_line}: no column is called title or text.")
    if not labelled:
        columns |= {"concept": "", "confidence": ""}
    elif not columns["concept"]:
        raise InputError(f"{path}, line {table.header_line}: no column is called concept.")
    records = read_items(table, interpretation, names.resolve)
    report_bad_rows(path, records.bad_rows, skip)
    return records.fields


def _certain(fields: dict[str, Any]) -> list[int]:
    return [concept for concept, confidence in fields.get("tags", {}).items() if confidence == 1]


def _summary(task: Task, figures: dict[str, Any]) -> str:
    learned = f"Examples: {len(task.examples):,}. Concepts: {len(task.concepts):,}."
    if figures["accuracy"] is None:
        return learned
    return (
        f"{learned} Cross-validated accuracy {figures['accuracy']:.2f}, coverage {figures['coverage']:.2f}."
    )
