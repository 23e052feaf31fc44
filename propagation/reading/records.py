"""Tables that describe things: items with their concepts, and people with their attributes."""

from dataclasses import dataclass
from typing import Any

from core import limits
from core.errors import InputError
from core.tables import BadRow, Table
from propagation.reading.interpretation import Interpretation
from propagation.reading.numbers import readings
from propagation.reading.rows import MISSING, NOT_TEXT, Checker, Finder, checked_text


@dataclass(slots=True)
class Records:
    """What the usable rows say about each id. A field that the table lacks is absent, not empty."""

    fields: dict[str, dict[str, Any]]
    bad_rows: list[BadRow]

    def __len__(self) -> int:
        return len(self.fields)


def read_items(table: Table, interpretation: Interpretation, find_concept: Finder) -> Records:
    """Rows of one item are merged. Its `tags` map each concept, as found, to a confidence."""
    check = Checker(table, interpretation)
    ids = check.ids("item", required=True)
    concepts, confidences = check.found("concept", find_concept), check.numbers("confidence")
    check.reject((not 0 <= (c or 0) <= 1 for c in confidences), "the confidence is not between 0 and 1")
    parsers: dict[str, Any] = {"title": checked_text, "text": checked_text, "url": checked_text}
    parsers |= {"authors": _authors, "year": _year}
    columns = {
        name: check.parse(name, parse, check.cells(name), MISSING if name == "year" else ())
        for name, parse in parsers.items()
        if check.has(name)
    }
    items = _merge(check, ids, columns)
    if check.has("concept"):
        for item, concept, confidence in check.usable(list(zip(ids, concepts, confidences, strict=True))):
            tags = items[item or ""].setdefault("tags", {})
            if concept is not None:
                tags[concept] = max(tags.get(concept, 0.0), 1.0 if confidence is None else confidence)
    return Records(items, check.bad_rows())


def read_people(table: Table, interpretation: Interpretation) -> Records:
    """Every named column but the person's is an attribute."""
    check = Checker(table, interpretation)
    ids = check.ids("person", required=True)
    names = [header for header in table.header if header and header != interpretation.columns["person"]]
    if len(names) > limits.ATTRIBUTES or any(map(NOT_TEXT.search, names)):
        raise InputError(
            f"{table.name}: a people table has at most {limits.ATTRIBUTES} columns, named in plain text."
        )
    columns = {name: check.parse(name, checked_text, table.column(name) or []) for name in names}
    return Records(_merge(check, ids, columns), check.bad_rows())


def _merge(check: Checker, ids: list[str | None], columns: dict[str, list[Any]]) -> dict[str, dict[str, Any]]:
    """Where rows of one id disagree, the last filled cell wins."""
    records: dict[str, dict[str, Any]] = {}
    for record_id, *values in check.usable(list(zip(ids, *columns.values(), strict=True))):
        record = records.setdefault(record_id, dict.fromkeys(columns))
        record.update((name, value) for name, value in zip(columns, values, strict=True) if value is not None)
    return records


def _authors(text: str) -> str:
    return "; ".join(name.strip() for name in checked_text(text).split(";") if name.strip())


def _year(text: str) -> int:
    for number in readings(text).values():
        if number.is_integer() and 0 < number < 3000:
            return int(number)
    raise InputError("is not a year")
