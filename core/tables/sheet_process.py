"""Run as a program: reads a spreadsheet from standard input, and writes its visible sheets to `result`.

Calamine allocates a sheet's whole rectangle and copies a shared text into each cell, so it gets a process
of its own. Each line of the result is a JSON list of numbered rows, and an empty line ends a sheet.
"""

import io
import json
import sys
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from python_calamine import CalamineError, CalamineWorkbook, CellError, SheetTypeEnum, SheetVisibleEnum

BLOCK_ROWS = 500


def as_text(value: Any) -> str:
    if isinstance(value, CellError):
        return value.value
    return value.isoformat() if hasattr(value, "isoformat") else str(value)


def sheet_lines(sheet: Any) -> Iterator[str]:
    numbered = enumerate(sheet.to_python(preserve_errors=True), sheet.start[0] + 1)
    filled = ((line, row) for line, row in numbered if row.count("") < len(row))
    while block := list(islice(filled, BLOCK_ROWS)):
        yield json.dumps(block, default=as_text, separators=(",", ":")) + "\n"


def lines(data: bytes) -> Iterator[str]:
    book = CalamineWorkbook.from_filelike(io.BytesIO(data))
    for about in book.sheets_metadata:
        if about.visible == SheetVisibleEnum.Visible and about.typ == SheetTypeEnum.WorkSheet:
            sheet = book.get_sheet_by_name(about.name, load_merged_cells=False)
            if sheet.height:
                yield from sheet_lines(sheet)
                yield "\n"


if __name__ == "__main__":
    try:
        with Path("result").open("w") as result:
            result.writelines(lines(sys.stdin.buffer.read()))
    except CalamineError as error:
        Path("result").write_text(json.dumps({"error": str(error)}))
