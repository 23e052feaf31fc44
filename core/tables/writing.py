"""Writing tables that are safe to open in a spreadsheet and that read back as they were."""

import csv
import io
import math
import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from itertools import chain
from numbers import Real
from typing import Any

from core.errors import InputError
from core.tables.typed import cell_text

CONTENT_TYPES = {
    "csv": "text/csv; charset=utf-8",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
}
# Text that a spreadsheet would run, after any apostrophes: guarding those too makes it reversible.
FORMULA = re.compile(r"'*\s*[=+\-@]")
NEGATIVE_NUMBER = re.compile(r"-\d+(\.\d+)?(e[+-]?\d+)?")
SHEET_ROWS = 1_048_576
SHEET_CELL_CHARACTERS = 32_767


def guard_formula(text: str) -> str:
    return "'" + text if FORMULA.match(text) and not NEGATIVE_NUMBER.fullmatch(text) else text


def unguard_formula(text: str) -> str:
    return text[1:] if text.startswith("'") and FORMULA.match(text) else text


def write_table(header: Sequence[str], rows: Iterable[Sequence[Any]], as_format: str = "csv") -> bytes:
    """A CSV or xlsx file. Cells may be text, numbers, dates or None; equal content gives equal bytes."""
    if as_format == "csv":
        return "".join(csv_lines(header, rows)).encode()
    if as_format == "xlsx":
        return _workbook(header, rows)
    raise InputError(f"Tables are written as {' or '.join(CONTENT_TYPES)}, not as “{as_format}”.")


class _Echo:
    def write(self, line: str) -> str:
        return line


def csv_lines(header: Sequence[str], rows: Iterable[Sequence[Any]]) -> Iterator[str]:
    """CSV line by line, for streaming."""
    writer = csv.writer(_Echo())  # with its default line end, the writer quotes both \r and \n
    for row in chain([header], rows):
        cells = [
            cell_text(cell) if isinstance(cell, Real) else guard_formula(cell_text(cell)) for cell in row
        ]
        yield writer.writerow(cells)[:-2] + "\n"


class _Exact(float):
    """XlsxWriter formats numbers to 16 digits, and a float can need 17."""

    def __format__(self, _spec: str) -> str:
        return cell_text(float(self))


def _workbook(header: Sequence[str], rows: Iterable[Sequence[Any]]) -> bytes:
    import xlsxwriter  # slow to import, and most callers only read

    output = io.BytesIO()
    with xlsxwriter.Workbook(output, {"in_memory": True}) as book:
        book.set_properties({"created": datetime(2000, 1, 1)})
        sheet = book.add_worksheet()
        sheet.freeze_panes(1, 0)
        sheet.set_row(0, None, book.add_format({"bold": True}))
        sheet.set_column(0, max(len(header) - 1, 0), 20)
        for line, row in enumerate(chain([header], rows)):
            if line >= SHEET_ROWS:
                raise InputError(f"An xlsx sheet holds at most {SHEET_ROWS:,} rows. Choose CSV.")
            for place, cell in enumerate(row):
                _write_cell(sheet, line, place, cell)
    return output.getvalue()


def _write_cell(sheet: Any, line: int, place: int, cell: Any) -> None:
    if isinstance(cell, Real) and not isinstance(cell, bool) and math.isfinite(cell) and float(cell) == cell:
        sheet.write_number(line, place, _Exact(cell))
    elif text := cell_text(cell):
        if len(text) > SHEET_CELL_CHARACTERS:
            raise InputError(f"Row {line + 1} has a text that is too long for an xlsx cell. Choose CSV.")
        if text.startswith("<r>") and text.endswith("</r>"):  # XlsxWriter would take this for markup
            sheet.write_rich_string(line, place, text[:1], text[1:2], text[2:])
        else:
            sheet.write_string(line, place, text)
