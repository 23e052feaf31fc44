"""A JSON list from the API as a table, so that its rows pass the same checks as a file's."""

from collections import defaultdict
from itertools import compress
from typing import Any

from core import limits
from core.errors import InputError
from core.tables import BadRow, Table, fold_header
from core.tables.typed import cell_text
from propagation.reading.feedback import GUESS
from propagation.reading.interpretation import FIELDS, Interpretation

LIST_FIELDS = {"authors"}
NUMBER_TYPES = (int, float)


def table_of_objects(objects: Any, kind: str) -> tuple[Table, Interpretation]:
    """Line numbers are positions in the list. Nothing is guessed from one row for another."""
    if not isinstance(objects, list):
        raise InputError("Send a JSON list with one object for each row.")
    if len(objects) > limits.BATCH_ROWS:
        raise InputError(f"Send at most {limits.BATCH_ROWS:,} rows at a time, or import a file.")
    reasons = {
        index: "the row is not a JSON object" for index, row in enumerate(objects) if type(row) is not dict
    }
    rows: list[dict[str, Any]] = [{} if index in reasons else row for index, row in enumerate(objects)]
    keys = {*row for row in rows}
    spellings = _spellings(keys, kind)
    columns = [_column(rows, name, found, reasons) for name, found in spellings.items()]
    if kind == "feedback":
        marked = enumerate(rows if "estimated" in keys else ())
        reasons |= {index: GUESS for index, row in marked if row.get("estimated") in (True, "true")}
        _reject_blank_scores(rows, spellings, reasons)
    kept = [index not in reasons for index in range(len(rows))]
    usable = [list(compress(cells, kept)) for cells in columns]
    table = Table("The request", "jsonl", list(spellings), usable, list(compress(range(len(rows)), kept)))
    table.bad_rows = [BadRow(index, reason) for index, reason in reasons.items()]
    return table, Interpretation(kind, {name: name for name in spellings})


def _spellings(keys: set[str], kind: str) -> dict[str, list[str]]:
    """The keys that name each field, best first."""
    by_header = defaultdict(list)
    for key in sorted(keys):
        by_header[fold_header(key)].append(key)
    return {
        name: found
        for name, aliases in FIELDS[kind].items()
        if (found := [*by_header[fold_header(alias)] for alias in aliases])
    }


def _column(rows: list[dict[str, Any]], name: str, keys: list[str], reasons: dict[int, str]) -> list[str]:
    if len(keys) == 1:  # the usual case, and far quicker
        values: list[Any] = [row.get(keys[0], "") for row in rows]
        if (types := set(map(type, values))) <= {str, int}:
            return list(map(str.strip, map(str, values) if int in types else values))
    cells = [""] * len(rows)
    for key in reversed(keys):
        for index, row in enumerate(rows):
            value = row.get(key)
            if type(value) is str:
                cells[index] = value.strip() or cells[index]
            elif type(value) in NUMBER_TYPES or (name in LIST_FIELDS and type(value) is list):
                cells[index] = cell_text(value)
            elif value is not None:
                reasons.setdefault(index, f"the {name} must be text or a number")
    return cells


def _reject_blank_scores(
    rows: list[dict[str, Any]], spellings: dict[str, list[str]], reasons: dict[int, str]
) -> None:
    """`"rating": null` is a question left unanswered, and must not pass for a row that shows interest."""
    scores = [*spellings.get(name, ()) for name in ("rating", "quality")]
    telling = [*scores, *spellings.get("action", ()), *spellings.get("value", ())]
    for key in scores:
        for index, row in enumerate(rows):
            if (
                key in row
                and row[key] in (None, "")
                and all(row.get(other) in (None, "") for other in telling)
            ):
                reasons.setdefault(index, f"the {key} is missing")
