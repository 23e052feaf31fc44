"""How a table would be understood, without storing anything."""

from collections import Counter
from contextlib import suppress
from dataclasses import asdict
from datetime import datetime
from typing import Any
from zoneinfo import ZoneInfo

from core.errors import InputError
from core.tables import Table
from ontology_admin.models import Ontology
from ontology_admin.snapshot import snapshot_of
from propagation.engine import DEFAULT_WEIGHTS
from propagation.imports.checking import check_feedback, concept_finder, interpret_for
from propagation.imports.writer import summarise_rejections
from propagation.models import Batch
from propagation.reading import Interpretation, open_table, read_items, read_people
from propagation.reading.guessing import NUMBER_FIELDS
from propagation.reading.interpretation import fold_action
from propagation.reading.numbers import parse_number
from propagation.reading.rows import NOT_TEXT, cells_of
from propagation.reading.times import TimeParser

PREVIEW_ROWS = 50_000
SAMPLE_ROWS = 5
ACTIONS_SHOWN = 30


def preview(
    ontology: Ontology, name: str, data: bytes, chosen: Interpretation, *, whole: bool = False
) -> dict[str, Any]:
    """Looks at the top of a long file, and at all of it only if the top leaves a value in doubt."""
    table = open_table(name, data, chosen, None if whole else PREVIEW_ROWS)
    interpretation, questions = interpret_for(ontology, table, chosen)
    if not table.is_whole and any(question.about not in ("kind", "columns") for question in questions):
        return preview(ontology, name, data, chosen, whole=True)
    result = {
        "interpretation": interpretation.to_json(),
        "questions": [asdict(question) for question in questions],
        "header": [_shown(header) for header in table.header],
        "sample": _sample(ontology, table, interpretation),
        "rows": len(table) + len(table.bad_rows),
        "is_whole": table.is_whole,
        "warning": table.warning,
    }
    return result if questions else result | _outcome(ontology, table, interpretation)


def _shown(text: str) -> str:
    return NOT_TEXT.sub("�", text[:200])


def _outcome(ontology: Ontology, table: Table, interpretation: Interpretation) -> dict[str, Any]:
    outcome: dict[str, Any] = {}
    if interpretation.kind == "feedback":
        coming = ontology.batches.filter(kind="items", state__in=[Batch.State.STAGED, Batch.State.IMPORTING])
        awaits_items = bool(interpretation.columns["item"]) and coming.exists()
        rows, _ = check_feedback(ontology, table, interpretation, any_item=awaits_items)
        bad_rows = rows.bad_rows
        outcome = {"awaits_items": awaits_items, "actions": _actions(ontology, table, interpretation)}
    elif interpretation.kind == "items":
        bad_rows = read_items(table, interpretation, concept_finder(ontology)).bad_rows
    else:
        bad_rows = read_people(table, interpretation).bad_rows
    return outcome | {"rejected": len(bad_rows), "rejections": summarise_rejections(bad_rows)}


def _actions(ontology: Ontology, table: Table, interpretation: Interpretation) -> list[dict[str, Any]]:
    counts: Counter[str] = Counter()
    for text, count in Counter(filter(None, cells_of(table, interpretation, "action") or ())).items():
        counts[fold_action(_shown(text))] += count
    context = ontology.contexts.first()
    weights = DEFAULT_WEIGHTS | (context.weights if context else {})
    return [
        {"name": name, "count": count, "stored_as": stored, "weight": weights.get(stored)}
        for name, count in counts.most_common(ACTIONS_SHOWN)
        for stored in [interpretation.actions.get(name) or name]
    ]


def _sample(ontology: Ontology, table: Table, interpretation: Interpretation) -> list[list[dict[str, str]]]:
    """The first rows. A cell has its text and, where that says more, what it was taken to mean."""
    field_of = {header: field for field, header in interpretation.columns.items() if header}
    sample = []
    for row in range(min(SAMPLE_ROWS, len(table))):
        cells = []
        for header, text in zip(table.header, table.cells(row), strict=True):
            meaning = ""
            with suppress(InputError):
                meaning = _meaning(ontology, interpretation, field_of.get(header, ""), text) if text else ""
            cells.append({"text": _shown(text), "meaning": "" if meaning == text else meaning})
        sample.append(cells)
    return sample


def _meaning(ontology: Ontology, interpretation: Interpretation, field: str, text: str) -> str:
    if field == "concept":
        snapshot = snapshot_of(ontology)
        return snapshot.labels[snapshot.names.resolve(text)]
    if field == "time":
        moment = datetime.fromtimestamp(TimeParser(interpretation)(text), ZoneInfo(interpretation.zone))
        return f"{moment.day} {moment:%b %Y}" + (
            "" if interpretation.columns["clock"] else f"{moment:, %H:%M %Z}"
        )
    if field in NUMBER_FIELDS:
        return f"{parse_number(text, interpretation.decimal):.12g}"
    return ""
