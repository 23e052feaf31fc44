"""Cells that have types, and rows from JSON Lines."""

import json
import re
from typing import Any

from core import limits
from core.errors import InputError
from core.tables.table import BadRow, Row, check_size

NOTES = ("#", "//", "```")


def cell_text(value: Any) -> str:
    """A typed value as a CSV file would hold it."""
    if isinstance(value, str):
        return value
    if value is None:
        return ""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float):
        return float_text(value)
    if isinstance(value, list) and not any(isinstance(part, list | dict) for part in value):
        return "; ".join(map(cell_text, value))
    if isinstance(value, list | dict):
        return json.dumps(value, ensure_ascii=False)
    return value.isoformat() if hasattr(value, "isoformat") else str(value)


def float_text(value: float) -> str:
    return str(int(value)) if value.is_integer() and abs(value) < 1e16 else repr(float(value))


def read_json_lines(name: str, text: str, bad_rows: list[BadRow]) -> tuple[list[str], list[Row]]:
    """The keys in order of appearance, and a row for each object. Other lines go to `bad_rows`."""
    parse = json.JSONDecoder(parse_int=str).decode
    places: dict[str, int] = {}
    rows: list[Row] = []
    for line, source in enumerate(re.split(r"\r\n?|\n", text), 1):
        if not source.strip() or source.startswith(NOTES):
            continue
        try:
            record = parse(source)
            texts = list(map(cell_text, record.values()))
        except ValueError, AttributeError, RecursionError:
            bad_rows.append(BadRow(line, "JSON Lines needs one whole object on each line", [source[:200]]))
            check_size(name, len(rows) + len(bad_rows), 1, len(text))
            continue
        if not record.keys() <= places.keys():
            _add_keys(name, line, record, places)
        cells = [""] * len(places)
        for key, cell in zip(record, texts, strict=True):
            cells[places[key]] = cell
        rows.append((line, cells))
        check_size(name, len(rows) + len(bad_rows), len(places), len(text))
    return list(places), rows


def _add_keys(name: str, line: int, record: dict[str, Any], places: dict[str, int]) -> None:
    for key in record:
        places.setdefault(key, len(places))
    if len(places) > limits.JSON_KEYS:
        raise InputError(
            f"{name}, line {line}: the objects have more than {limits.JSON_KEYS:,} different keys."
        )
