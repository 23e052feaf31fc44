"""What the commands on plain files share: their options, and loading a hierarchy with its feedback."""

import argparse
import os
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import compress

import numpy as np

from core.errors import InputError
from core.tables import BadRow, Table
from ontology_admin.formats import read_files
from ontology_admin.formats.names import NameIndex
from ontology_admin.formats.reading import load_files
from propagation.engine import (
    AS_PUBLISHED,
    CHOICES,
    DEFAULT_WEIGHTS,
    EventLog,
    Hierarchy,
    Parameters,
    Scope,
    Tags,
)
from propagation.engine.arrays import ints, numbered
from propagation.reading import FeedbackRows, Interpretation, interpret, open_table, read_feedback, read_items
from propagation.reading.interpretation import DATE_ORDERS, fold_action
from propagation.reading.numbers import parse_number
from propagation.reading.rows import quoted
from propagation.reading.times import TimeParser

REMEDIES = {
    "columns": "Rename the column, or name it as in --column person=customer.",
    "date_order": "Add --day-first or --month-first.",
    "decimal": "Add --decimal . or --decimal ,",
    "scale": "Add --scale LOW HIGH.",
    "time_format": "Add --time-format spreadsheet or --time-format unix.",
}
MODEL_HELP = {
    "model": "default: anisotropic",
    "k": "how quickly interest fades with distance (default 1)",
    "c": "how many times shorter each level's links are (default: from the depth, at most 3)",
    "max_p": "the distance at which propagation stops (default: none)",
    "sigma": "the share of a concept's own feedback in its interest (default 0.5)",
    "direction": "which concepts receive from a source (default: all)",
    "combine": "what the sum over sources is divided by (default: mean)",
    "sensing": "how feedback becomes strength (default: adaptive)",
    "ratings": "whether low ratings count against a concept (default: centred, so they do)",
    "inference": "the share that the decay model passes to a parent (default 0.5)",
}


def add_shared_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("hierarchy", metavar="HIERARCHY", help="an ontology or hierarchy table")
    parser.add_argument("feedback", metavar="FEEDBACK", help="a table of actions or ratings")
    parser.add_argument("--items", metavar="FILE", help="the concepts of the items that the feedback names")
    parser.add_argument("--person", metavar="ID", action="append", help="report only this person; repeatable")
    parser.add_argument("--top", metavar="N", type=int, help="only each person's N highest concepts")
    parser.add_argument("--at", metavar="TIME", help="leave out later events (default: the newest event)")

    add = parser.add_argument_group("the model").add_argument
    for name, text in MODEL_HELP.items():
        add(f"--{name.replace('_', '-')}", metavar="|".join(CHOICES.get(name, "X")), help=text)
    add("--as-published", action="store_true", help="start from the settings of Cena et al.")
    add("--surface", metavar="ID[=SPECIFICITY]", action="append", help="a top of the context; repeatable")
    add("--weight", metavar="ACTION=W", action="append", help="an action's weight; repeatable")

    group = parser.add_argument_group("reading the feedback")
    add = group.add_argument
    add("--scale", nargs=2, type=float, metavar=("LOW", "HIGH"), help="default: the file's extreme ratings")
    orders = group.add_mutually_exclusive_group()
    for order, day in zip(DATE_ORDERS, ("1 February 2003", "2 January 2003", "3 February 2001"), strict=True):
        text = f"01-02-03 is {day}"
        orders.add_argument(f"--{order}", dest="date_order", action="store_const", const=order, help=text)
    add("--time-format", metavar="FORMAT", help="unix, spreadsheet, or a pattern such as %%d.%%m.%%Y")
    add("--zone", default=os.environ.get("OBUM_TIME_ZONE"), help="of times that name none (default UTC)")
    add("--decimal", choices=[".", ","], metavar="MARK", help="the decimal mark, . or ,")
    add("--column", metavar="FIELD=HEADER", action="append", help="a column with another name; repeatable")
    add("--skip-bad-rows", action="store_true", help="count unusable rows instead of stopping at them")


@dataclass(frozen=True)
class Inputs:
    """Everything that `gather` and `make_model` take."""

    scope: Scope
    parameters: Parameters
    weights: dict[str, float]
    log: EventLog
    tags: Tags
    at: float
    people: list[str]  # the id of each person in the log
    items: list[str]
    reported: list[int]  # the people chosen with --person, or all


def load_inputs(options: argparse.Namespace) -> Inputs:
    if options.top is not None and options.top < 1:
        raise InputError("--top must be at least 1.")
    given = {name: value for name, value in vars(options).items() if value is not None}
    parameters = Parameters.from_mapping(given, Parameters(**AS_PUBLISHED) if options.as_published else None)
    weights = DEFAULT_WEIGHTS | dict(map(_weight, options.weight or ()))
    chosen = _chosen_interpretation(options)
    records = list(read_files([options.hierarchy]).concepts.values())
    names = NameIndex.from_records(records)
    scope = Scope(Hierarchy.from_records(records), _surface(options.surface or (), names))
    items, tags = _load_items(options, names)
    rows, interpretation = _load_feedback(options, chosen, names, items)
    log, people = _event_log(rows)
    _require_weights(options.feedback, rows, weights)
    if strangers := [person for person in options.person or () if person not in people]:
        raise InputError(f"--person: {options.feedback} has no person {quoted(strangers[0])}.")
    reported = [people[person] for person in dict.fromkeys(options.person or people)]
    at = _as_of(options.at, interpretation, log)
    return Inputs(scope, parameters, weights, log, tags, at, list(people), list(items), reported)


@contextmanager
def _blaming(prefix: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{prefix} {error}") from None


def _weight(text: str) -> tuple[str, float]:
    action, _, weight = text.rpartition("=")
    if not action.strip():
        raise InputError(f"--weight takes ACTION=W, such as click=0.2, not {quoted(text)}.")
    with _blaming(f"--weight {action}: {quoted(weight)}"):
        return fold_action(action), parse_number(weight.strip())


def _surface(texts: Iterable[str], names: NameIndex) -> dict[int, int]:
    surface: dict[int, int] = {}
    for text in texts:
        with _blaming(f"--surface {text}:"):
            concept, specificity = _surface_concept(text, names)
            if surface.setdefault(concept, specificity) != specificity:
                raise InputError("this concept was already given another specificity.")
    return surface


def _surface_concept(text: str, names: NameIndex) -> tuple[int, int]:
    try:
        return names.resolve(text), 0  # an IRI may itself contain "="
    except InputError:
        if "=" not in text:
            raise
    name, _, specificity = text.rpartition("=")
    try:
        whole = int(specificity)
    except ValueError:
        raise InputError("a specificity is a whole number.") from None
    return names.resolve(name), whole


def _chosen_interpretation(options: argparse.Namespace) -> Interpretation:
    choices = {
        name: getattr(options, name) for name in ("scale", "date_order", "time_format", "zone", "decimal")
    }
    choices |= {
        "kind": "feedback",
        "columns": dict(text.partition("=")[::2] for text in options.column or ()),
    }
    return Interpretation.from_json({name: choice for name, choice in choices.items() if choice})


def understood(path: str, chosen: Interpretation) -> tuple[Table, Interpretation]:
    table = open_table(*load_files([path])[0], chosen)
    interpretation, questions = interpret(table, chosen)
    for question in questions:
        renaming_only = question.about == "columns" and chosen.kind == "items"
        raise InputError(question.message(path, "Rename it." if renaming_only else REMEDIES[question.about]))
    if table.warning:
        print(f"{path}: {table.warning}", file=sys.stderr)
    return table, interpretation


def report_bad_rows(path: str, bad_rows: list[BadRow], skip: bool) -> None:
    if not bad_rows:
        return
    first = f"{path}, line {bad_rows[0].line}: {bad_rows[0].reason}."
    rows = "this row" if len(bad_rows) == 1 else f"this and {len(bad_rows) - 1:,} more unusable rows"
    if not skip:
        raise InputError(f"{first} Add --skip-bad-rows to go on without {rows}.")
    print(f"{first} Skipped {rows}.", file=sys.stderr)


def _load_items(options: argparse.Namespace, names: NameIndex) -> tuple[dict[str, int], Tags]:
    described = {}
    if options.items:
        table, interpretation = understood(
            options.items, Interpretation("items", decimal=options.decimal or "")
        )
        if not interpretation.columns["concept"]:
            raise InputError(f"{options.items}, line {table.header_line}: no column is called concept.")
        records = read_items(table, interpretation, names.resolve)
        report_bad_rows(options.items, records.bad_rows, options.skip_bad_rows)
        described = records.fields
    tags = [(item, *tag) for item, fields in enumerate(described.values()) for tag in fields["tags"].items()]
    return _places(described), Tags(*np.array(tags, float).reshape(-1, 3).T)


def _load_feedback(
    options: argparse.Namespace, chosen: Interpretation, names: NameIndex, items: dict[str, int]
) -> tuple[FeedbackRows, Interpretation]:
    def find_item(item: str) -> int:
        if item not in items:
            cause = f"is not in {options.items}" if options.items else "has no concepts; add --items FILE"
            raise InputError(f"the item {quoted(item)} {cause}")
        return items[item]

    table, interpretation = understood(options.feedback, chosen)
    rows = read_feedback(table, interpretation, names.resolve, find_item)
    report_bad_rows(options.feedback, rows.bad_rows, options.skip_bad_rows)
    if not rows:
        raise InputError(f"{options.feedback} has no usable row below its header.")
    return rows, interpretation


def _places(names: Iterable[str]) -> dict[str, int]:
    return {name: number for number, name in enumerate(dict.fromkeys(names))}


def _event_log(rows: FeedbackRows) -> tuple[EventLog, dict[str, int]]:
    """The actions and ratings, each id once, and the people's numbers."""
    value, rating, low, high, moment, concept, item = (
        np.array(column, float)
        for column in (rows.value, rows.rating, rows.low, rows.high, rows.time, rows.concept, rows.item)
    )
    kept = ~(np.isnan(value) & np.isnan(rating))  # a quality score alone never enters a profile
    if any(rows.id):
        first: dict[str, int] = {}
        kept &= [not name or first.setdefault(name, row) == row for row, name in enumerate(rows.id)]
    people = _places(compress(rows.person, kept))
    actions, codes = numbered(action or "" for action in rows.action)
    log = EventLog(
        person=np.array([people.get(person, 0) for person in rows.person]),
        concept=np.nan_to_num(concept, nan=-1).astype(int),
        item=np.nan_to_num(item, nan=-1).astype(int),
        action=ints(codes),
        actions=actions,
        value=value,
        rating=rating,
        low=low,
        high=high,
        time=moment,
        people=len(people),
    )
    return log.take(kept), people


def _require_weights(path: str, rows: FeedbackRows, weights: dict[str, float]) -> None:
    if unknown := [action for action in dict.fromkeys(rows.action) if action and action not in weights]:
        line, shown = rows.lines[rows.action.index(unknown[0])], unknown[:10]
        raise InputError(
            f"{path}, line {line}: no weight is known for the action {' or '.join(map(quoted, shown))}. "
            f"Add {' '.join(f'--weight {action}=W' for action in shown)}, where a like is 1 and a view 0.1."
        )


def _as_of(text: str | None, interpretation: Interpretation, log: EventLog) -> float:
    if text:
        with _blaming(f"--at {quoted(text)}"):
            like_file = Interpretation(date_order=interpretation.date_order, zone=interpretation.zone)
            return TimeParser(like_file)(text.strip())
    now, times = time.time(), log.time[~np.isnan(log.time)]
    if future := int((times > now).sum()):
        print(
            f"Events dated in the future are left out ({future:,}). Add --at to count them.", file=sys.stderr
        )
    return min(now, float(times.max())) if len(times) else now
