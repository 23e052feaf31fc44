"""Rows of feedback, from a file or the API, as checked columns."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, cast

from core import limits
from core.errors import InputError
from core.tables import BadRow, Table
from propagation.reading.interpretation import Interpretation, fold_action
from propagation.reading.rows import MISSING, Checker, Finder, checked_id
from propagation.reading.times import TimeParser

Numbers = list[float | None]

GUESS = "the row is marked as estimated, and a guess is not feedback; run the cold start instead"


@dataclass(slots=True)
class FeedbackRows:
    """The usable rows, by column; None is an empty cell. A row is an action if it has a value."""

    lines: list[int]
    person: list[Any]
    concept: list[Any]  # as the finders gave them; each row has a concept or an item
    item: list[Any]
    action: list[str | None]
    value: Numbers
    rating: Numbers
    low: Numbers
    high: Numbers
    quality: Numbers
    time: Numbers  # seconds since 1970
    id: list[str | None]
    bad_rows: list[BadRow]

    def __len__(self) -> int:
        return len(self.lines)


def read_feedback(
    table: Table, interpretation: Interpretation, find_concept: Finder, find_item: Finder
) -> FeedbackRows:
    check = Checker(table, interpretation)
    person = check.ids("person", required=True)
    _require_one_target(check)
    _reject_guesses(check)
    concept, item = check.found("concept", find_concept), check.found("item", find_item)
    action = check.parse("action", lambda text: _action(text, interpretation), check.cells("action"))
    rating, quality = check.numbers("rating"), check.numbers("quality")
    low, high = _scales(check, rating)
    value = _values(check, action, rating, quality)
    if check.has("quality"):
        misplaced = (score is not None and on is None for score, on in zip(quality, item, strict=True))
        check.reject(misplaced, "a quality score belongs to an item, not a concept")
    columns: list[list[Any]] = [table.lines, person, concept, item, action, value, rating, low, high, quality]
    columns += [_times(check), check.ids("id")]
    return FeedbackRows(*map(check.usable, columns), bad_rows=check.bad_rows())  # type: ignore[misc]


def _require_one_target(check: Checker) -> None:
    named = [bool(a) + bool(b) for a, b in zip(check.cells("concept"), check.cells("item"), strict=True)]
    if 0 in named:
        check.reject((count == 0 for count in named), "the row names neither a concept nor an item")
    if 2 in named:
        check.reject((count == 2 for count in named), "the row names both a concept and an item; keep one")


def _reject_guesses(check: Checker) -> None:
    """An export marks them. Stored as feedback, they would be tested and fitted on."""
    if marks := check.table.column("estimated"):
        check.reject((mark.lower() == "true" for mark in marks), GUESS)


def _action(text: str, interpretation: Interpretation) -> str:
    action = fold_action(checked_id(text))
    action = interpretation.actions.get(action) or action
    if len(action) > limits.ACTION_LENGTH:
        raise InputError(f"is longer than {limits.ACTION_LENGTH} characters")
    return action


def _scales(check: Checker, ratings: Numbers) -> tuple[Numbers, Numbers]:
    """Each rating's own `low` and `high`, or else the table's scale."""
    if not check.has("rating"):
        return ratings, ratings
    lows, highs = check.numbers("low"), check.numbers("high")
    table_low, table_high = check.interpretation.scale or (None, None)
    for row, (rating, low, high) in enumerate(zip(ratings, lows, highs, strict=True)):
        if rating is None:
            lows[row] = highs[row] = None
            continue
        lows[row] = low = table_low if low is None else low
        highs[row] = high = table_high if high is None else high
        if low is None or high is None or low >= high:
            check.reasons.setdefault(row, "the rating needs a scale whose low is below its high")
        elif not low <= rating <= high:
            check.reasons.setdefault(row, f"the rating {rating:g} is outside the scale {low:g} to {high:g}")
    return lows, highs


def _values(check: Checker, actions: Sequence[str | None], ratings: Numbers, qualities: Numbers) -> Numbers:
    """An action counts once unless it has a value. So does a row that says nothing but who and what."""
    values = [
        1.0 if value is None and (action or (rating is None and quality is None)) else value
        for value, action, rating, quality in zip(
            check.numbers("value"), actions, ratings, qualities, strict=True
        )
    ]
    scores = [field for field in ("rating", "quality") if check.has(field)]
    if scores and not (check.has("action") or check.has("value")) and check.table.format != "jsonl":
        # In a table of ratings a blank is a question left unanswered, not a sign of interest.
        check.reject(values, f"the {scores[0]} is missing")
    return values


def _times(check: Checker) -> Numbers:
    cells = check.cells("time")
    if check.has("clock"):
        cells = [f"{day} {clock}".strip() for day, clock in zip(cells, check.cells("clock"), strict=True)]
    parser = TimeParser(check.interpretation)
    return cast("Numbers", parser.all_at_once(cells)) or check.parse("time", parser, cells, MISSING)
