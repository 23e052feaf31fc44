"""Run as a program: reads a spreadsheet from standard input, and writes its visible sheets to `result`.

Calamine allocates a sheet's whole rectangle and copies a shared text into each cell, so it gets a process
of its own. Each line of the result is a JSON list of numbered rows, and an empty line ends a sheet.
An empty cell is "", and null is a number that is not finite.
"""

import io
import sys
from collections.abc import Iterator
from itertools import batched
from pathlib import Path
from typing import Any

import orjson
from python_calamine import CalamineError, CalamineWorkbook, CellError, SheetTypeEnum, SheetVisibleEnum

BLOCK_ROWS = 500


def as_text(value: Any) -> str:
    return value.value if isinstance(value, CellError) else str(value)


def sheet_lines(sheet: Any) -> Iterator[bytes]:
    numbered = enumerate(sheet.to_python(preserve_errors=True), sheet.start[0] + 1)
    filled = ((line, row) for line, row in numbered if row.count("") < len(row))
    for block in batched(filled, BLOCK_ROWS, strict=False):
        yield orjson.dumps(block, as_text) + b"\n"


def lines(data: bytes) -> Iterator[bytes]:
    book = CalamineWorkbook.from_filelike(io.BytesIO(data))
    for about in book.sheets_metadata:
        if about.visible == SheetVisibleEnum.Visible and about.typ == SheetTypeEnum.WorkSheet:
            sheet = book.get_sheet_by_name(about.name, load_merged_cells=False)
            if sheet.height:
                yield from sheet_lines(sheet)
                yield b"\n"


if __name__ == "__main__":
    try:
        with Path("result").open("wb") as result:
            result.writelines(lines(sys.stdin.buffer.read()))
    except CalamineError as error:
        Path("result").write_bytes(orjson.dumps({"error": str(error)}))
