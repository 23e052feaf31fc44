"""Test models against held-out feedback, from a hierarchy and a feedback table."""

import argparse
import json
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from core.errors import InputError
from core.tables import write_table
from propagation.file_commands import Inputs, add_shared_arguments, load_inputs
from studies.evaluation import wording
from studies.evaluation.data import History
from studies.evaluation.design import FLAT_HELP, ITEMS_HELP, OPTIONS, PROTOCOLS, Design
from studies.evaluation.experiment import Experiment
from studies.evaluation.protocols import fitting_protocol, obstacles
from studies.evaluation.recommenders import score_all
from studies.evaluation.running import Outcome
from studies.evaluation.summary import Result, per_person, person_table, summarise
from studies.evaluation.sweeps import tune
from studies.item_years import read_years


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_shared_arguments(parser)
    add = parser.add_argument_group(
        "the evaluation (--top is the n of nDCG, precision and recall)"
    ).add_argument
    add("--protocol", choices=list(PROTOCOLS), help="default: leaf for ratings, temporal for logs")
    for name, option in OPTIONS.items():
        if name != "top":
            kind, metavar = (float, "SHARE") if name == "cut" else (int, "N")
            add(f"--{name}", type=kind, metavar=metavar, help=f"{option.title}. {option.about}")
    add("--drop-flat", action="store_true", help=FLAT_HELP)
    add("--on-items", action="store_true", help=ITEMS_HELP)
    add("--tune", action="store_true", help="search for settings on half the people, and test on the others")
    add("--per-person", metavar="FILE", type=Path, help="also write each person's results as CSV")
    add("--json", action="store_true", help="print every figure as JSON")


def run(options: argparse.Namespace) -> None:
    if options.tune and options.person:
        raise InputError("--tune chooses whom to test, so it cannot go with --person.")
    inputs = load_inputs(options)
    data = history_of(inputs)
    if options.on_items:
        if not options.items:
            raise InputError("--on-items needs --items FILE.")
        data = replace(data, years=read_years(options.items, inputs.items))
        options.protocol = options.protocol or "temporal"
    design = Design.from_mapping(
        vars(options) | {"protocol": options.protocol or fitting_protocol(obstacles(data))}
    )
    result: Result = {"parameters": inputs.parameters.as_dict()}
    if options.tune:
        result["search"], outcome = tune(data, design, inputs.parameters)
    else:
        experiment = Experiment.plan(data, design)
        if options.person:
            experiment = experiment.only(np.array(inputs.reported))
        outcome = score_all(experiment, inputs.parameters)
    result |= summarise(outcome)
    if options.per_person:
        _write_people(options.per_person, result, outcome, inputs)
    print(json.dumps(result, allow_nan=False) if options.json else "\n".join(_lines(result)))


def history_of(inputs: Inputs) -> History:
    return History(inputs.scope, inputs.log, inputs.tags, inputs.weights, inputs.at)


def _write_people(path: Path, result: Result, outcome: Outcome, inputs: Inputs) -> None:
    names = [inputs.people[person] for person in outcome.experiment.people]
    try:
        path.write_bytes(write_table(*person_table(result, per_person(outcome), names)))
    except OSError as error:
        raise InputError(f"--per-person: cannot write {path}: {error.strerror}.") from None


def _lines(result: Result) -> Iterator[str]:
    design, contenders = Design(**result["design"]), result["contenders"]
    first = contenders[0]
    yield f"Chosen settings: {wording.settings_line(result['parameters'])}"
    if search := result.get("search"):
        best = wording.settings_line(search["best"])
        yield f"Tuned settings, found on {search['choosing']:,} other people: {best}"
    yield from wording.method_notes(result)
    for deciding in (name for name in result["measures"] if name.removeprefix("new_") == design.headline):
        rest = [
            n
            for n in result["measures"]
            if n != deciding and n.startswith("new_") == deciding.startswith("new_")
        ]
        titles = [
            wording.describe_measure(name.removeprefix("new_"), design).title for name in (deciding, *rest)
        ]
        corner = "New concepts" if deciding.startswith("new_") else ""
        rows = [[corner, titles[0], "95% interval", f"Against {first['key']}", "95% interval", *titles[1:]]]
        for each in contenders:
            own, gap = each["measures"], each["differences"].get(first["key"], {}).get(deciding)
            means = [wording.number(own[name] and own[name]["mean"]) for name in (deciding, *rest)]
            gaps = wording.number(gap and gap["mean"], signed=True), wording.span(gap, signed=True)
            rows.append([each["title"], means[0], wording.span(own[deciding]), *gaps, *means[1:]])
        yield from _table(rows)
    if design.uses_ratings:
        rows = [["", *wording.SHARES.values(), "Chi-square p"]]
        for each in contenders:
            shares = [each["shares"][name] for name in wording.SHARES]
            texts = [f"{share['mean']:.1%} ({wording.share_span(share)})" for share in shares]
            rows.append([each["title"], *texts, wording.p_value(each["chi_square"].get(first["key"]))])
        yield from _table(rows)
    amounts = [str(amount or "all") for amount in result["curve_amounts"]]
    curves = [[each["title"], *map(wording.number, each["curve"])] for each in contenders]
    yield from _table([["Feedback shown", *amounts], *curves])
    yield f"\n{wording.verdict(result)}"


def _table(rows: Sequence[Sequence[str]]) -> Iterator[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    yield ""
    for name, *cells in rows:
        yield "  ".join([name.ljust(widths[0]), *map(str.rjust, cells, widths[1:], strict=True)])
