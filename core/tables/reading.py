"""One reader for every table format."""

import re
from collections.abc import Collection, Iterable, Iterator
from itertools import batched, chain, islice

from core import limits
from core.errors import InputError
from core.files import decode, unpack
from core.tables.delimited import read_delimited
from core.tables.sheets import SPREADSHEET_STARTS, read_sheet
from core.tables.table import (
    HEADER_SEARCH_ROWS,
    BadRow,
    Row,
    Table,
    check_size,
    count_known,
    fold_header,
    locate_header,
)
from core.tables.typed import read_json_lines
from core.tables.writing import unguard_formula

JSON_START = re.compile(r'\s*+(?:(?:#|//|```).*+\s*+)*+(\[\s*)?\{\s*["}]')
BLOCK_ROWS = 500  # few enough that their lists die young, which keeps the garbage collector idle


def read_table(
    name: str,
    data: bytes,
    known_headers: Collection[str],
    *,
    keep_bad_rows: bool = False,
    max_rows: int | None = None,
) -> Table:
    """Read CSV, TSV, a spreadsheet or JSON Lines, perhaps gzipped, whatever the name's extension.

    `known_headers` tell the header from titles and comments above it. Empty rows are skipped and short
    rows padded. A row with more cells than the header is an error or, with `keep_bad_rows`, goes to
    `Table.bad_rows`. `max_rows` stops early, for a look at the top of a file.
    """
    known = {fold_header(header) for header in known_headers}
    content = unpack(name, data)[1]
    table, body = _open(name, content, known)
    repeatable_header = table.header if len(table.header) > 1 and count_known(table.header, known) else None
    rows = 0
    for block in batched(islice(body, max_rows), BLOCK_ROWS, strict=False):
        _append(table, block, repeatable_header)
        rows += len(block)
        check_size(name, rows, len(table.header), len(content))
    table.is_whole = next(body, None) is None
    if table.bad_rows and not keep_bad_rows:
        first = min(table.bad_rows)
        raise InputError(f"{name}, line {first.line}: {first.reason}.")
    return table


def _open(name: str, data: bytes, known: Collection[str]) -> tuple[Table, Iterator[Row]]:
    """An empty table with its header, and the rows below that."""
    if data.startswith(SPREADSHEET_STARTS):
        return _split_header(name, "xlsx", "", read_sheet(name, data, known), known)
    text = decode(name, data)
    _check_lines(name, text)
    if start := JSON_START.match(text):
        if start[1]:
            raise InputError(f"{name} is one JSON list. Save it as JSON Lines, with one object on each line.")
        bad_rows: list[BadRow] = []
        keys, records = read_json_lines(name, text, bad_rows)
        if not keys:
            raise InputError(f"{name}, line 1: JSON Lines needs one whole object on each line.")
        return Table(name, "jsonl", keys, [[] for _ in keys], bad_rows=bad_rows), iter(records)
    separator, rows = read_delimited(name, text, known)
    return _split_header(name, "csv", separator, rows, known)


def _check_lines(name: str, text: str) -> None:
    most = limits.TABLE_ROWS
    if len(text) > most and max(text.count("\n"), text.count("\r")) > most:
        raise InputError(f"{name} has more than {most:,} lines. Split it into several files.")
    start = 0
    while (end := start + limits.ROW_CHARACTERS + 1) <= len(text):
        if (last := max(text.rfind("\n", start, end), text.rfind("\r", start, end))) < 0:
            line = text.count("\n", 0, start) + 1
            raise InputError(f"{name}, line {line}: it is longer than {limits.ROW_CHARACTERS:,} characters.")
        start = last + 1


def _split_header(
    name: str, table_format: str, separator: str, rows: Iterator[Row], known: Collection[str]
) -> tuple[Table, Iterator[Row]]:
    top = list(islice((row for row in rows if "".join(row[1]).strip()), HEADER_SEARCH_ROWS))
    if not top:
        raise InputError(f"{name} is empty.")
    place = locate_header(top, known)
    line, cells = top[place]
    header = [cell.strip() for cell in cells]
    if table_format == "csv":
        header = [unguard_formula(cell) for cell in header]
    table = Table(name, table_format, header, [[] for _ in header], header_line=line, separator=separator)
    return table, chain(top[place + 1 :], rows)


def _append(table: Table, block: Iterable[Row], header: list[str] | None) -> None:
    """Add rows to the columns, leaving out empty ones and the header that joined files repeat."""
    width = len(table.header)
    kept = [
        (line, cells)
        for line, cells in block
        if (len(cells) == width or _fit(table, line, cells)) and "".join(cells).strip() and cells != header
    ]
    if not kept:
        return
    lines, rows = zip(*kept, strict=True)
    table.lines.extend(lines)
    for column, raw in zip(table.columns, zip(*rows, strict=True), strict=True):
        texts = list(map(str.strip, raw))
        if table.format == "csv" and "'" in "".join(texts):
            texts = list(map(unguard_formula, texts))
        shared: dict[str, str] = {}  # equal cells share one string
        column.extend(map(shared.setdefault, texts, texts, strict=True))


def _fit(table: Table, line: int, cells: list[str]) -> bool:
    """Bring a row to the header's width, if it is data and that loses nothing."""
    width = len(table.header)
    if len(cells) == 1 and cells[0].startswith(("# ", "```")):
        return False
    if "".join(cells[width:]).strip():
        reason = (
            f"the row has {len(cells)} cells but the header has {width}; "
            f"put quotation marks around a cell that contains {table.separator!r}"
        )
        table.bad_rows.append(BadRow(line, reason, cells))
        return False
    if len(cells) < width and table.format == "csv" and "".join(cells).strip():
        table.short_lines.append(line)
    cells[width:] = [""] * (width - len(cells))
    return True
