"""Checking a table column by column, while remembering what is wrong with each row."""

import re
from collections.abc import Callable, Iterable, Sequence
from itertools import compress
from typing import Any

from core import limits
from core.errors import InputError
from core.tables import BadRow, Table
from propagation.reading.interpretation import Interpretation
from propagation.reading.numbers import parse_number

Finder = Callable[[str], Any]  # a name to whatever stands for it; raises InputError with the whole reason

NOT_TEXT = re.compile("[\0\ud800-\udfff]")
NOT_IN_IDS = re.compile("[\0-\x1f\ud800-\udfff]")
# What R, pandas and databases write for a missing number or time. As an id, each is just an id.
MISSING = {"NA", "NULL", "null", "None", "\\N"}


def cells_of(table: Table, interpretation: Interpretation, field: str) -> list[str] | None:
    header = interpretation.columns.get(field)
    return table.column(header) if header else None


def quoted(text: str) -> str:
    return "“" + NOT_IN_IDS.sub("�", text[:80]) + ("…”" if len(text) > 80 else "”")


def checked_id(text: str) -> str:
    if len(text) > limits.ID_LENGTH:
        raise InputError(f"is longer than {limits.ID_LENGTH} characters")
    if NOT_IN_IDS.search(text):
        raise InputError("contains a line break or control character")
    return text


def checked_text(text: str) -> str:
    if NOT_TEXT.search(text):
        raise InputError("contains a character that is not text")
    return text


class Checker:
    """Parses each distinct cell of a column once. A row keeps the first reason given against it."""

    def __init__(self, table: Table, interpretation: Interpretation) -> None:
        self.table = table
        self.interpretation = interpretation
        self.reasons: dict[int, str] = {}

    def has(self, field: str) -> bool:
        return bool(self.interpretation.columns.get(field))

    def cells(self, field: str) -> list[str]:
        return cells_of(self.table, self.interpretation, field) or [""] * len(self.table)

    def blanks(self) -> list[Any]:
        return [None] * len(self.table)

    def parse[T](
        self, label: str, parse: Callable[[str], T], cells: Sequence[str], blanks: Iterable[str] = ()
    ) -> list[T | None]:
        """None for an empty or unusable cell. With a label, a reason starts with it and the cell."""
        distinct = dict.fromkeys(cells)  # in file order, which is kinder to the processor's cache than a set
        for blank in ("", *blanks):
            distinct.pop(blank, None)
        values: dict[str, T] = {}
        reasons = {}
        for text in distinct:
            try:
                values[text] = parse(text)
            except InputError as error:
                reasons[text] = f"the {label} {quoted(text)} {error}" if label else str(error).rstrip(".")
        if reasons:
            for row in compress(range(len(cells)), map(reasons.__contains__, cells)):
                self.reasons.setdefault(row, reasons[cells[row]])
        return list(map(values.get, cells)) if values else [None] * len(cells)

    def ids(self, field: str, *, required: bool = False) -> list[str | None]:
        if not (required or self.has(field)):
            return self.blanks()
        cells = self.cells(field)
        if required and "" in cells:
            self.reject((not cell for cell in cells), f"the {field} is missing")
        if max(map(len, cells), default=0) <= limits.ID_LENGTH and "".join(cells).isprintable():
            return [cell or None for cell in cells]
        return self.parse(field, checked_id, cells)

    def found(self, field: str, find: Finder) -> list[Any]:
        def find_checked(name: str) -> Any:
            if NOT_IN_IDS.search(name):
                raise InputError(f"the {field} {quoted(name)} contains a line break or control character")
            return find(name)

        return self.parse("", find_checked, self.cells(field)) if self.has(field) else self.blanks()

    def numbers(self, field: str) -> list[float | None]:
        if not self.has(field):
            return self.blanks()
        decimal = self.interpretation.decimal
        return self.parse(field, lambda text: parse_number(text, decimal), self.cells(field), MISSING)

    def reject(self, flags: Iterable[Any], reason: str) -> None:
        for row in compress(range(len(self.table)), flags):
            self.reasons.setdefault(row, reason)

    def usable[T](self, column: list[T]) -> list[T]:
        if not self.reasons:
            return column
        return [value for row, value in enumerate(column) if row not in self.reasons]

    def bad_rows(self) -> list[BadRow]:
        table = self.table
        own = [BadRow(table.lines[row], reason, table.cells(row)) for row, reason in self.reasons.items()]
        return sorted(table.bad_rows + own)
