"""Rows from spreadsheets."""

import io
import zipfile
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

import orjson

from core import limits
from core.confined import python_program, run_parser
from core.errors import InputError
from core.files import check_unpacked_size
from core.tables.table import HEADER_SEARCH_ROWS, Row, count_known
from core.tables.typed import cell_text

SPREADSHEET_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
MAIN_PARTS = ("[content_types].xml", "workbook.xml", "workbook.bin", "content.xml")
ADVICE = "The spreadsheet may be damaged, or have stray cells far from the table. Save it as CSV."


def read_sheet(name: str, data: bytes, known: Collection[str]) -> Iterator[Row]:
    """The rows of the first visible sheet that has the most known headers."""
    program = python_program(Path(__file__).with_name("sheet_process.py"))
    result = run_parser(name, program, data, _unpacked_size(name, data), ADVICE)
    if result.startswith(b"{"):
        raise _unreadable(name, orjson.loads(result)["error"])

    def named(blocks: list[bytes]) -> int:
        top = list(_rows(blocks[:1]))[:HEADER_SEARCH_ROWS]
        return max(count_known(cells, known) for _, cells in top)

    sheets = (sheet.strip().splitlines() for sheet in result.split(b"\n\n"))
    chosen: list[bytes] = max(filter(None, sheets), key=named, default=[])
    return _rows(chosen)


def _rows(blocks: Iterable[bytes]) -> Iterator[Row]:
    for block in blocks:
        for line, values in orjson.loads(block):
            yield line, ["NaN" if value is None else cell_text(value) for value in values]


def _unpacked_size(name: str, data: bytes) -> int:
    """As the archive states it. One that understates it gets too small an allowance."""
    if not data.startswith(b"PK"):
        return len(data)
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            size = sum(member.file_size for member in archive.infolist())
            is_spreadsheet = any(part.lower().endswith(MAIN_PARTS) for part in archive.namelist())
    except (zipfile.BadZipFile, ValueError, NotImplementedError) as error:
        raise _unreadable(name, str(error)) from error
    check_unpacked_size(name, len(data), size)
    if not is_spreadsheet:
        raise InputError(f"{name} is a zip file, but no spreadsheet. Unpack it first.")
    return size


def _unreadable(name: str, cause: str) -> InputError:
    if "Cell limit exceeded" in cause:
        return InputError(
            f"{name} has a sheet that spans more than {limits.SHEET_CELLS:,} cells. "
            "Delete the stray cells far from the table, or save it as CSV."
        )
    return InputError(f"{name} is not a readable spreadsheet ({cause[:200]}). Save it as xlsx or CSV.")
