"""Rows of text separated by commas, tabs, semicolons or pipes."""

import csv
import io
import re
from collections import Counter
from collections.abc import Collection, Iterator
from itertools import islice

from core import limits
from core.errors import InputError
from core.tables.table import HEADER_SEARCH_ROWS, Row, count_known

SEPARATORS = ",\t;|"
SEPARATOR_LINE = re.compile(r'"?sep=(.)"?[,;\t]*(?=[\r\n])', re.IGNORECASE)
SAMPLE_CHARACTERS = 200_000

csv.field_size_limit(limits.ROW_CHARACTERS)


def read_delimited(name: str, text: str, known: Collection[str]) -> tuple[str, Iterator[Row]]:
    """The separator and the rows."""
    if declared := SEPARATOR_LINE.match(text):
        separator, text = declared[1], text[declared.end() :]
    else:
        sample = text[:SAMPLE_CHARACTERS]
        separator = max(SEPARATORS, key=lambda candidate: _fit(sample, candidate, known))
    if separator in '" ':
        raise InputError(f"{name}, line 1: use a comma, tab, semicolon or pipe between columns.")
    return separator, _rows(name, text, separator)


def _fit(sample: str, separator: str, known: Collection[str]) -> tuple[int, int]:
    """How many known headers a separator reveals, then how many rows it gives one width."""
    reader = csv.reader(io.StringIO(sample, newline=""), delimiter=separator, skipinitialspace=True)
    rows = list(islice(filter(None, reader), HEADER_SEARCH_ROWS))
    widths = Counter(len(row) for row in rows if len(row) > 1)
    named = max((count_known(row, known) for row in rows), default=0)
    return named if named > 1 else 0, max(widths.values(), default=0)


def _rows(name: str, text: str, separator: str) -> Iterator[Row]:
    quoted = separator != "\t" or _quotes_are_markup(text)
    reader = csv.reader(
        _lines(text),
        delimiter=separator,
        skipinitialspace=True,
        strict=True,
        quoting=csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE,
    )
    line = 1
    try:
        for cells in reader:
            if len(cells) > limits.TABLE_COLUMNS:
                raise InputError(f"{name}, line {line}: it has more than {limits.TABLE_COLUMNS:,} columns.")
            if cells:
                yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        if "field limit" in str(error):
            raise InputError(
                f"{name}, line {line}: a cell is longer than {limits.ROW_CHARACTERS:,} characters. "
                "Look for a quotation mark that is not closed."
            ) from error
        raise InputError(
            f"{name}, line {line}: a quotation mark opens a cell and is not closed at the cell's end. "
            'Close it, and write a quotation mark inside a quoted cell twice ("").'
        ) from error


def _lines(text: str) -> Iterator[str]:
    # StringIO would hold four bytes for each character.
    return io.TextIOWrapper(io.BytesIO(text.encode()), encoding="utf-8", newline="")


def _quotes_are_markup(text: str) -> bool:
    """Plain TSV has no quoting, so there a cell such as `"Heroes" (album)` is just text."""
    return (
        not re.search(r'(?:^|\t)"(?:[^"\t\r\n]|"")*+"[^\t\r\n]', text, re.MULTILINE) if '"' in text else True
    )
