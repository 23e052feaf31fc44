"""Rows from formats whose cells have types: spreadsheets and JSON Lines."""

import io
import json
import re
import zipfile
import zlib
from collections.abc import Collection, Iterator
from typing import Any

from python_calamine import CalamineError, CalamineWorkbook, CellError, SheetTypeEnum, SheetVisibleEnum

from core.errors import InputError
from core.files import check_unpacked_size
from core.tables.table import HEADER_SEARCH_ROWS, BadRow, Row, count_known

SHEET_CELLS = 50_000_000
JSON_KEYS = 1000


def cell_text(value: Any) -> str:
    """A typed value as a CSV file would hold it."""
    if isinstance(value, str):
        return value
    if value is None:
        return ""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float):
        return str(int(value)) if value.is_integer() and abs(value) < 1e16 else repr(float(value))
    if isinstance(value, CellError):
        return value.value
    if isinstance(value, list) and not any(isinstance(part, list | dict) for part in value):
        return "; ".join(map(cell_text, value))
    if isinstance(value, list | dict):
        return json.dumps(value, ensure_ascii=False)
    return value.isoformat() if hasattr(value, "isoformat") else str(value)


def read_sheet(name: str, data: bytes, known: Collection[str]) -> Iterator[Row]:
    """The rows of the first visible sheet that has the most known headers."""
    try:
        if data.startswith(b"PK"):
            _check_archive(name, data)
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        sheets = [
            book.get_sheet_by_name(sheet.name, load_merged_cells=False)
            for sheet in book.sheets_metadata
            if sheet.visible == SheetVisibleEnum.Visible and sheet.typ == SheetTypeEnum.WorkSheet
        ]
    except (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise InputError(
            f"{name} is not a readable spreadsheet ({error}). Save it as xlsx or CSV."
        ) from error

    def named(sheet: Any) -> int:
        top = sheet.to_python(nrows=HEADER_SEARCH_ROWS)
        return max(count_known([cell_text(value) for value in row], known) for row in top)

    sheet: Any = max((sheet for sheet in sheets if sheet.height), key=named, default=None)
    if sheet is not None and sheet.start is not None:
        rows: list[list[Any]] = sheet.to_python(preserve_errors=True)
        for line, row in enumerate(rows, sheet.start[0] + 1):
            yield line, [cell_text(value) for value in row]


def _check_archive(name: str, data: bytes) -> None:
    """Calamine allocates a sheet's whole rectangle, so one far-off cell could exhaust memory."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        check_unpacked_size(name, len(data), sum(member.file_size for member in archive.infolist()))
        for member in archive.namelist():
            if "worksheets/" not in member:
                continue
            xml = archive.read(member)
            if far := set(re.findall(rb"""r=["']([A-Z]{2,3})\d""", xml)):
                width = max(sum((letter - 64) * 26**i for i, letter in enumerate(c[::-1])) for c in far)
                height = max(map(int, re.findall(rb"""r=["'][A-Z]*(\d{1,9})""", xml)))
                if width * height > SHEET_CELLS:
                    raise InputError(
                        f"{name} has a sheet that spans more than {SHEET_CELLS:,} cells. "
                        "Delete the stray cells far from the table, or save it as CSV."
                    )


def read_json_lines(name: str, text: str, bad_rows: list[BadRow]) -> tuple[list[str], list[Row]]:
    """The keys in order of appearance, and a row for each object. Other lines go to `bad_rows`."""
    parse = json.JSONDecoder(parse_int=str).decode
    places: dict[str, int] = {}
    rows = []
    for line, source in enumerate(re.split(r"\r\n?|\n", text), 1):
        if not source.strip() or source.startswith(("#", "//")):
            continue
        try:
            record = parse(source)
        except (ValueError, RecursionError):
            record = None
        if not isinstance(record, dict):
            bad_rows.append(BadRow(line, "JSON Lines needs one whole object on each line", [source[:200]]))
            continue
        if not record.keys() <= places.keys():
            _add_keys(name, line, record, places)
        cells = [""] * len(places)
        for key, value in record.items():
            cells[places[key]] = cell_text(value)
        rows.append((line, cells))
    return list(places), rows


def _add_keys(name: str, line: int, record: dict[str, Any], places: dict[str, int]) -> None:
    for key in record:
        places.setdefault(key, len(places))
    if len(places) > JSON_KEYS:
        raise InputError(f"{name}, line {line}: the objects have more than {JSON_KEYS:,} different keys.")
