"""Completing an interpretation from a table's content, and asking where the content leaves a choice."""

from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass, field
from datetime import date

from core.errors import InputError
from core.tables import Table, fold_header, read_table
from propagation.reading import numbers, times
from propagation.reading.interpretation import FIELDS, KNOWN_HEADERS, Interpretation
from propagation.reading.rows import cells_of

NUMBER_FIELDS = ("value", "rating", "low", "high", "quality", "confidence")


@dataclass(slots=True)
class Question:
    """Something that must be settled before the table can be read."""

    about: str  # the attribute of Interpretation that answers it
    text: str
    line: int
    choices: dict[str, str] = field(default_factory=dict)  # answer to wording

    def message(self, file_name: str, remedy: str = "") -> str:
        answers = f" to one of: {' '.join(self.choices)}" if self.choices else "."
        remedy = remedy or f"Set the interpretation's “{self.about}”{answers}"
        return f"{file_name}, line {self.line}: {self.text} {remedy}"


def open_table(
    name: str, data: bytes, chosen: Interpretation | None = None, rows: int | None = None
) -> Table:
    known = KNOWN_HEADERS.union(filter(None, chosen.columns.values()) if chosen else ())
    table = read_table(name, data, known, keep_bad_rows=True, max_rows=rows)
    if total := table.pop_total():
        table.bad_rows.append(total)
    return table


def table_kind(name: str, data: bytes) -> str | None:
    """“feedback”, “items” or “people”; None for a hierarchy and for anything that is no such table."""
    try:
        return _kind(open_table(name, data, rows=1)) or None
    except InputError:
        return None


def _kind(table: Table, chosen: dict[str, str] | None = None) -> str:
    headers = set(map(fold_header, table.header))
    present = {name for name, header in (chosen or {}).items() if header} | {
        name
        for kind in FIELDS.values()
        for name, aliases in kind.items()
        if headers.intersection(map(fold_header, aliases))
    }
    if "person" in present:
        return "feedback" if present & {"concept", "item", "action", "rating"} else "people"
    if "parent" in headers:
        return ""
    if present & {"concept", "item"} and present & {"action", "rating", "time"} and "title" not in present:
        return "feedback"
    described = present & {"concept", "title", "text", "url", "authors", "year"}
    return "items" if "item" in present and (described or len(headers) == 1) else ""


def interpret(
    table: Table, chosen: Interpretation | None = None, usual_scale: tuple[float, float] | None = None
) -> tuple[Interpretation, list[Question]]:
    """Fill in what `chosen` leaves open. Ratings that all fit `usual_scale` are taken to be on it."""
    result = deepcopy(chosen) if chosen else Interpretation()
    result.kind = result.kind or _kind(table, result.columns)
    if not result.kind:
        text = f"The columns ({_listed(table)}) do not say whether this is feedback, items or people."
        return result, [Question("kind", text, table.header_line, {kind: kind.title() for kind in FIELDS})]
    _assign_columns(table, result)
    questions = [
        _missing_column(table, result),
        _settle_decimal(table, result),
        _settle_times(table, result),
        _settle_scale(table, result, usual_scale),
    ]
    return result, [question for question in questions if question]


def _listed(table: Table) -> str:
    return ", ".join(header[:40] for header in table.header[:12] if header)


def _assign_columns(table: Table, result: Interpretation) -> None:
    wanted = FIELDS[result.kind]
    for name, header in result.columns.items():
        if name not in wanted:
            raise InputError(f"A table of {result.kind} has no field “{name}”. It has {', '.join(wanted)}.")
        if header and (place := table.find(header)) is None:
            raise InputError(f"{table.name} has no column “{header}”. It has {_listed(table)}.")
        result.columns[name] = table.header[place] if header and place is not None else ""
    if "time" in wanted and "time" not in result.columns and table.find("date") is not None:
        first = next((cell for cell in table.column("time") or [] if cell), "")
        if times.CLOCK.fullmatch(first):
            result.columns = {"time": "date", "clock": "time"} | result.columns
            return _assign_columns(table, result)
    taken = set(result.columns.values())
    for name, aliases in wanted.items():
        if name not in result.columns:
            place = table.find(*aliases)
            header = "" if place is None else table.header[place]
            result.columns[name] = "" if header in taken else header
    return None


def _missing_column(table: Table, result: Interpretation) -> Question | None:
    needs = {"feedback": [["person"], ["concept", "item"]], "items": [["item"]], "people": [["person"]]}
    for names in needs[result.kind]:
        if not any(result.columns[name] for name in names):
            text = f"No column is called {' or '.join(names)}; the columns are {_listed(table)}."
            return Question("columns", text, table.header_line)
    return None


def _settle_decimal(table: Table, result: Interpretation) -> Question | None:
    if result.decimal:
        return None
    columns = [cells for name in NUMBER_FIELDS if (cells := cells_of(table, result, name))]
    texts = set().union(*columns)
    points_are_decimal = table.separator in ("", ",")
    if points_are_decimal and not any("," in text for text in texts):
        return None
    result.decimal = numbers.evident_mark(texts)
    doubtful = {text for text in texts if numbers.is_ambiguous(text)}
    if result.decimal or not doubtful:
        return None
    row, text = min((row, text) for cells in columns for row, text in enumerate(cells) if text in doubtful)
    found = numbers.readings(text)
    choices = {".": f"{found['.']:g} (decimal point)", ",": f"{found[',']:g} (decimal comma)"}
    return Question(
        "decimal", f"“{text}” could be {' or '.join(choices.values())}.", table.lines[row], choices
    )


def _settle_times(table: Table, result: Interpretation) -> Question | None:
    cells = cells_of(table, result, "time")
    if not cells or result.time_format or result.date_order:
        return None
    texts = dict.fromkeys(filter(None, cells))
    if times.may_be_spreadsheet_days(texts):
        row = next(row for row, cell in enumerate(cells) if cell)
        choices = {"spreadsheet": "days, as spreadsheets count them", "unix": "seconds since 1970"}
        text = f"The time “{cells[row]}” could be {' or '.join(choices.values())}."
        return Question("time_format", text, table.lines[row], choices)
    result.date_order, doubtful = times.evident_order(texts)
    if not doubtful:
        return None
    choices = {}
    for order, day in times.possible_orders(doubtful).items():
        with suppress(ValueError):
            choices[order] = f"{date.fromisoformat(day):%d %B %Y}".lstrip("0")
    text = f"The date in “{doubtful.string}” could be {' or '.join(choices.values())}."
    return Question("date_order", text, table.lines[cells.index(doubtful.string)], choices)


def _settle_scale(table: Table, result: Interpretation, usual: tuple[float, float] | None) -> Question | None:
    cells = cells_of(table, result, "rating")
    if not cells or result.scale:
        return None
    if (lows := cells_of(table, result, "low")) and (highs := cells_of(table, result, "high")):
        cells = [
            cell if not (low and high) else "" for cell, low, high in zip(cells, lows, highs, strict=True)
        ]
    ratings = set()
    for text in set(cells):
        with suppress(InputError):
            ratings.add(numbers.parse_number(text, result.decimal))
    if not ratings:
        return None
    low, high = min(ratings), max(ratings)
    if usual and usual[0] <= low and high <= usual[1]:
        low, high = usual
    if low == high:
        line = next(line for line, cell in zip(table.lines, cells, strict=True) if cell)
        return Question("scale", f"Every rating is {low:g}, so the file does not show its scale.", line)
    result.scale = [low, high]
    return None
