"""Reads a table of relations between people, or between people and things such as projects."""

from collections import defaultdict
from collections.abc import Container
from typing import Any

from core import limits
from core.errors import InputError
from core.tables import Table, read_table
from ontology_admin.formats.names import fold_name
from propagation.reading.numbers import evident_mark, parse_number
from propagation.reading.rows import MISSING, checked_id

from .facts import Facts, Relation, checked_weight, year_in
from .rdf_source import Choices

COLUMNS = {
    "person": ("person", "user", "from", "source", "subject"),
    "other": ("other", "to", "target", "object", "with", "project", "group"),
    "relation": ("relation", "type", "kind", "predicate", "property"),
    "weight": ("weight", "strength"),
    "year": ("year", "since", "date"),
}
UNNAMED = "related"


def read_relations(name: str, data: bytes) -> list[Relation]:
    """Every row, or an InputError that names the first line at fault."""
    table = read_table(name, data, [*headers for headers in COLUMNS.values()])
    table.pop_total()
    people, others, kinds, weights, years = (_column(table, field) for field in COLUMNS)
    decimal = evident_mark(weights)
    relations = []
    for line, *cells in zip(table.lines, people, kinds, others, weights, years, strict=True):
        try:
            relations.append(_relation(cells, decimal))
        except InputError as error:
            raise InputError(f"{name}, line {line}: {str(error).rstrip('.')}.") from None
    if not relations:
        raise InputError(f"{name} has a header but no rows.")
    return relations


def _column(table: Table, field: str) -> list[str]:
    cells = table.column(*COLUMNS[field])
    if cells is None and field in ("person", "other"):
        found = ", ".join(header[:40] for header in table.header[:12])
        raise InputError(
            f"{table.name} has no column “{field}”. A table of relations has person and other, and may "
            f"have relation, weight and year. This one has: {found}."
        )
    return cells or [""] * len(table)


def _relation(cells: list[str], decimal: str) -> Relation:
    person, kind, other, weight, date = cells
    for field, text in ("person", person), ("other", other), ("relation", kind or UNNAMED):
        try:
            if not text:
                raise InputError("is empty")
            checked_id(text)
        except InputError as error:
            raise InputError(f"the {field} column {error}") from None
    try:
        number = 1.0 if _is_blank(weight) else parse_number(weight, decimal)
    except InputError as error:
        raise InputError(f"the weight “{weight[:40]}” {error}") from None
    year = year_in(date)
    if year is None and not _is_blank(date):
        raise InputError(f"“{date[:40]}” has no year of four digits")
    kind = fold_name(kind) or UNNAMED
    return person, kind, other, checked_weight(number, kind), year


def _is_blank(text: str) -> bool:
    return not text or text in MISSING


def survey_relations(relations: list[Relation]) -> list[dict[str, Any]]:
    """The kinds of relation, in the form in which an RDF file's properties are listed."""
    kinds: dict[str, list[str]] = defaultdict(list)
    for person, kind, other, _, _ in relations:
        kinds[kind].append(f"{person} → {other}")
    if len(kinds) > limits.SOURCE_PROPERTIES:
        raise InputError(
            f"The table has {len(kinds):,} kinds of relation; the limit is {limits.SOURCE_PROPERTIES:,}."
        )
    usual = {"role": "relation", "weight": 1.0}
    return [
        {"property": kind, "label": kind, "count": len(rows), "examples": rows[:2], **usual}
        for kind, rows in sorted(kinds.items(), key=lambda pair: -len(pair[1]))
    ]


def relation_facts(relations: list[Relation], choices: Choices, known: Container[str] = ()) -> Facts:
    """A row's own weight is multiplied by that of its kind."""
    factors = {
        kind: checked_weight(choice.get("weight", 1), kind)
        for kind, choice in choices.items()
        if choice.get("role") == "relation"
    }
    kept = [
        (a, kind, b, weight * factors[kind], year)
        for a, kind, b, weight, year in relations
        if kind in factors
    ]
    if not kept:
        raise InputError("No kind of relation is chosen. Choose at least one.")
    return Facts(
        relations=kept, people=sorted({row[0] for row in kept} | {row[2] for row in kept if row[2] in known})
    )
