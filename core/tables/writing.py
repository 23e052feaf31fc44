"""Writing tables that are safe to open in a spreadsheet and that read back as they were."""

import csv
import io
import math
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import datetime
from itertools import chain
from numbers import Real
from pathlib import Path
from typing import IO, Any

import orjson
lazy import xlsxwriter

from core.errors import InputError
from core.tables.typed import cell_text, float_text

Rows = Iterable[Sequence[Any]]

CONTENT_TYPES = {
    "csv": "text/csv; charset=utf-8",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
}
# Text that a spreadsheet would run, after any apostrophes: guarding those too makes it reversible.
FORMULA = re.compile(r"'*\s*[=+\-@]")
NEGATIVE_NUMBER = re.compile(r"-\d+(\.\d+)?(e[+-]?\d+)?")
SHEET_ROWS = 1_048_576
SHEET_COLUMNS = 16_384
SHEET_CELL_CHARACTERS = 32_767


def guard_formula(text: str) -> str:
    return "'" + text if FORMULA.match(text) and not NEGATIVE_NUMBER.fullmatch(text) else text


def unguard_formula(text: str) -> str:
    return text[1:] if text.startswith("'") and FORMULA.match(text) else text


def write_table(header: Sequence[str], rows: Rows, as_format: str = "csv") -> bytes:
    """A CSV or xlsx file. Cells may be text, numbers, dates or None; equal content gives equal bytes."""
    if as_format == "csv":
        return "".join(csv_lines(header, rows)).encode()
    if as_format == "xlsx":
        write_workbook(output := io.BytesIO(), {"Sheet1": (header, rows)})
        return output.getvalue()
    raise InputError(f"Tables are written as {' or '.join(CONTENT_TYPES)}, not as “{as_format}”.")


class _Echo:
    def write(self, line: str) -> str:
        return line


def csv_lines(header: Sequence[str], rows: Rows) -> Iterator[str]:
    """CSV line by line, for streaming."""
    writer = csv.writer(_Echo())  # with its default line end, the writer quotes both \r and \n
    yield writer.writerow(map(_csv_cell, header))[:-2] + "\n"
    if len(header) == 1:  # with no comma in the file, a cell's semicolon would pass for the separator
        writer = csv.writer(_Echo(), quoting=csv.QUOTE_ALL)
    for row in rows:
        cells = [
            cell
            if cell is None or (type(cell) is str and cell[:1].isalnum())
            else _QUICK_TEXTS.get(type(cell), _csv_cell)(cell)
            for cell in row
        ]
        yield writer.writerow(cells)[:-2] + "\n"


_QUICK_TEXTS: dict[type, Callable[[Any], str]] = {
    float: float_text,
    int: str,
    bool: ("false", "true").__getitem__,
}


def _csv_cell(cell: Any) -> str:
    is_number = isinstance(cell, (float, int, Real))  # the first two are far quicker to test
    return cell_text(cell) if is_number else guard_formula(cell_text(cell))


def json_lines(header: Sequence[str], rows: Rows) -> Iterator[bytes]:
    """An object for each row. A repeated header is numbered, so that no cell is lost."""
    keys: dict[str, None] = {}
    for name in header:
        numbered = (f"{name} ({number})" for number in range(2, len(header) + 2))
        keys[next(key for key in chain([name], numbered) if key not in keys)] = None
    options = orjson.OPT_APPEND_NEWLINE | orjson.OPT_SERIALIZE_NUMPY
    return (orjson.dumps(dict(zip(keys, row, strict=True)), option=options) for row in rows)


def check_sheet_size(columns: int, rows: int) -> None:
    """`rows` does not count the header."""
    for count, most, what in (rows, SHEET_ROWS - 1, "rows"), (columns, SHEET_COLUMNS, "columns"):
        if count > most:
            raise InputError(
                f"An xlsx sheet holds at most {most:,} {what}, and this table has more. Choose CSV."
            )


def write_workbook(
    output: IO[bytes], sheets: dict[str, tuple[Sequence[str], Rows]], scratch: Path | None = None
) -> None:
    """With a `scratch` folder, the rows wait there and not in memory."""
    options = {"constant_memory": True, "tmpdir": str(scratch)} if scratch else {"in_memory": True}
    book = xlsxwriter.Workbook(output, options | {"use_zip64": True})
    book.set_properties({"created": datetime(2000, 1, 1)})
    try:
        for title, (header, rows) in sheets.items():
            _fill(book.add_worksheet(title), book.add_format({"bold": True}), header, rows)
    except BaseException:
        for sheet in book.worksheets():  # closing the book would first pack all that was written
            if sheet.row_data_fh:
                sheet.row_data_fh.close()
        raise
    book.close()


def _fill(sheet: Any, bold: Any, header: Sequence[str], rows: Rows) -> None:
    check_sheet_size(len(header), 0)
    sheet.freeze_panes(1, 0)
    sheet.set_row(0, None, bold)
    sheet.set_column(0, max(len(header) - 1, 0), 20)
    for line, row in enumerate(chain([header], rows)):
        if line >= SHEET_ROWS:
            check_sheet_size(len(header), line)
        for place, cell in enumerate(row):
            if cell is not None:
                _write_cell(sheet, line, place, cell)


class _Exact(float):
    """XlsxWriter formats numbers to 16 digits, and a float can need 17."""

    def __format__(self, _spec: str) -> str:
        return cell_text(float(self))


def _write_cell(sheet: Any, line: int, place: int, cell: Any) -> None:
    is_number = not isinstance(cell, str | bool) and isinstance(cell, Real)
    if is_number and math.isfinite(cell) and float(cell) == cell:
        sheet.write_number(line, place, _Exact(cell))
    elif text := cell_text(cell):
        if len(text) > SHEET_CELL_CHARACTERS:
            raise InputError(
                f"Row {line + 1:,} has a text that is too long for an xlsx cell, which holds "
                f"{SHEET_CELL_CHARACTERS:,} characters. Choose CSV."
            )
        if text.startswith("<r>") and text.endswith("</r>"):  # XlsxWriter would take this for markup
            sheet.write_rich_string(line, place, text[:1], text[1:2], text[2:])
        else:
            sheet.write_string(line, place, text)
