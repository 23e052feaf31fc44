"""A table in memory, and how its header is told from the titles above it."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from core import limits
from core.errors import InputError

Row = tuple[int, list[str]]  # the line on which a row starts, and its cells

HEADER_SEARCH_ROWS = 50
TOTAL = re.compile(r"(?:grand\s)?totals?:?", re.IGNORECASE)
FIGURE = re.compile(r"[\d\s.,'’%+−-]*")


class BadRow(NamedTuple):
    """A row that cannot be used."""

    line: int
    reason: str
    cells: Sequence[str] = ()


@dataclass(slots=True)
class Table:
    """Cells as trimmed text, kept by column. `lines[i]` is where row `i` starts in the file."""

    name: str
    format: str  # "csv", "xlsx" or "jsonl"
    header: list[str]  # as written
    columns: list[list[str]]
    lines: list[int] = field(default_factory=list)
    header_line: int = 1
    separator: str = ""
    bad_rows: list[BadRow] = field(default_factory=list)
    short_lines: list[int] = field(default_factory=list)  # of the rows that were padded
    is_whole: bool = True  # false if reading stopped early

    def __len__(self) -> int:
        return len(self.lines)

    @property
    def warning(self) -> str:
        """Short rows are usual in files typed by hand, but may also have lost a cell or been cut off."""
        if not self.short_lines:
            return ""
        first, more = self.short_lines[0], len(self.short_lines) - 1
        rows = f"Line {first} and {more:,} more have" if more else f"Line {first} has"
        return f"{rows} fewer cells than the header. The last columns are read as empty there."

    def find(self, *names: str) -> int | None:
        """The position of the first of these headers that the table has, in any case or spacing."""
        folded = [fold_header(cell) for cell in self.header]
        for name in map(fold_header, names):
            places = [place for place, cell in enumerate(folded) if cell == name]
            if any(self.columns[place] != self.columns[places[0]] for place in places[1:]):
                raise InputError(
                    f"{self.name}, line {self.header_line}: {len(places)} columns are called "
                    f"“{self.header[places[0]]}”. Rename or remove all but one."
                )
            if places:
                return places[0]
        return None

    def column(self, *names: str) -> list[str] | None:
        place = self.find(*names)
        return None if place is None else self.columns[place]

    def rows(self) -> Iterator[tuple[int, tuple[str, ...]]]:
        """Each row's line number and cells. Every row is as wide as the header."""
        return zip(self.lines, zip(*self.columns, strict=True), strict=True)

    def cells(self, row: int) -> list[str]:
        return [column[row] for column in self.columns]

    def pop_total(self) -> BadRow | None:
        """Take out a last row that holds only “Total” and figures, unless other rows use that word too."""
        cells = self.cells(-1) if self.is_whole and len(self) > 1 else []
        words = [cell for cell in cells if not FIGURE.fullmatch(cell)]
        if len(words) != 1 or words[0] != next(filter(None, cells)) or not TOTAL.fullmatch(words[0]):
            return None
        if sum(column.count(words[0]) for column in self.columns) > 1:
            return None
        for column in self.columns:
            column.pop()
        return BadRow(self.lines.pop(), "the row is a total of the rows above", cells)


def check_size(name: str, rows: int, columns: int, size: int) -> None:
    """Short rows are padded, so a wide header could make a huge table of a small file of `size` bytes."""
    if rows > limits.TABLE_ROWS:
        raise InputError(f"{name} has more than {limits.TABLE_ROWS:,} rows. Split it into several files.")
    if rows * columns <= limits.ALWAYS_READ_CELLS:
        return
    allowed = min(limits.TABLE_CELLS, max(limits.ALWAYS_READ_CELLS, limits.CELLS_PER_BYTE * size))
    if rows * columns > allowed:
        raise InputError(
            f"{name} has more than {allowed:,} cells, the limit for a file of its size. "
            f"Remove those of its {columns:,} columns that are not needed, or split it."
        )


def fold_header(text: str) -> str:
    """`User_ID`, `user id` and `userId` are one header."""
    return re.sub(r"[\W_]+", "", text.casefold())


def count_known(cells: Sequence[str], known: Collection[str]) -> int:
    return len({fold_header(cell) for cell in cells if len(cell) < 100}.intersection(known))


def locate_header(rows: Sequence[Row], known: Collection[str]) -> int:
    """Which of a table's first rows is its header: the first with the most known names.

    If no row has any, it is the first row of the usual width that is no comment.
    """
    filled = [sum(1 for cell in cells if cell.strip()) for _, cells in rows]
    scores = [count_known(cells, known) for _, cells in rows]
    widths = Counter(count for count in filled if count)
    usual = widths.most_common(1)[0][0] if widths else 0
    plain = (
        place
        for place, (_, cells) in enumerate(rows)
        if filled[place] >= max(1, min(usual, 2)) and not cells[0].startswith("#")
    )
    first_plain = next(plain, 0)
    best = max(scores, default=0)
    if best > 1:
        return scores.index(best)
    # One known word may be a title, or a value far below a header that we do not know.
    full = [place for place, score in enumerate(scores) if score and filled[place] >= usual]
    return full[0] if full and all(count < usual for count in filled[: full[0]]) else first_plain
