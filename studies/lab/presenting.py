"""Runs as the templates show them."""

import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

from django.contrib.staticfiles import finders
from django.template.loader import render_to_string
from django.urls import reverse

from studies.evaluation import wording
from studies.evaluation.design import OPTIONS, PROTOCOLS, Design
from studies.evaluation.statistics import Interval, direction_of
from studies.evaluation.summary import Result
from studies.evaluation.sweeps import AXES
from studies.lab import figures
from studies.lab.results import paired_difference, parameters_of, result_of
from studies.models import Run

BADGES = {1: ("success", "better"), 0: ("", "no clear difference"), -1: ("error", "worse")}
REPORT_ASSETS = {
    "styles": ("css/obum.css", "css/lab.css"),
    "scripts": ("plotly/plotly.min.js", "js/lab/report.js"),
}


def present(run: Run, query: Mapping[str, str]) -> dict[str, Any]:
    """`query` may choose the `measure`, whom to compare `against`, and the landscape's `x` and `y`."""
    result = result_of(run)
    design, contenders = Design(**result["design"]), result["contenders"]
    measures = {key: wording.describe_measure(key, design) for key in result["measures"]}
    measure = _choice(query.get("measure"), [design.headline, *measures])
    against = _choice(query.get("against"), [each["key"] for each in contenders])
    headline = measures[design.headline].title
    winners = [each["key"] for each in wording.standing(result)[-1]]
    shown: dict[str, Any] = {
        "run": run,
        "protocol": PROTOCOLS[design.protocol],
        "design": design,
        "headline": headline,
        "verdict": wording.verdict(result),
        "loses": bool(winners),
        "calibrated_wins": "calibrated" in winners,
        "notes": wording.method_notes(result) + _fairness_notes(run),
        "settings": wording.settings_of(parameters_of(run, "chosen")),
        "options": options_of(run),
        "measures": measures,
        "contenders": contenders,
        "against": next(each for each in contenders if each["key"] == against),
        "ranking": ranking(result, measure, against),
        "all_measures": _all_measures(result),
        "share_titles": wording.SHARES.values(),
        "shares": _shares(result, against) if design.uses_ratings else None,
        "figures": {
            **({} if design.on_items else {"distribution": figures.distribution(result)}),
            "curve": figures.cold_start(
                result, headline, "Ratings" if design.uses_ratings else "Latest events"
            ),
        },
    }
    if run.is_sweep:
        across = _choice(query.get("x"), AXES)
        up = _choice(query.get("y"), [name for name in ("c", *AXES) if name != across])
        shown["search"] = _search(run, result) | {"x": across, "y": up}
        landscape = figures.landscape(
            result["search"], across, up, lambda settings: explore_url(run, settings)
        )
        shown["figures"]["landscape"] = landscape
    return shown


def report_html(run: Run) -> str:
    """One file that needs no network, and names no person."""
    shown = present(run, {})
    result = result_of(run)
    others = [key for key in result["measures"] if key != result["headline"]]
    rankings = [ranking(result, key, shown["against"]["key"]) for key in others]
    assets = {
        kind: [Path(str(finders.find(name))).read_text("utf-8") for name in names]
        for kind, names in REPORT_ASSETS.items()
    }
    return render_to_string(
        "lab/report.html", {**shown, **assets, "is_report": True, "other_rankings": rankings}
    )


def explore_url(run: Run, parameters: Mapping[str, Any]) -> str:
    query = {name: wording.setting(name, value) for name, value in parameters.items()}
    context = {"context": run.context.name} if run.context else {}
    return f"{reverse('explore:explore', args=[run.ontology.slug])}?{urlencode(context | query)}"


def ranking(result: Result, measure: str, against: str) -> dict[str, Any]:
    """The contenders, best first, each with a bar and its difference from one of them."""
    intervals = {each["key"]: each["measures"][measure] for each in result["contenders"]}
    ends = [interval[end] for interval in intervals.values() if interval for end in ("low", "high")]
    low, high = min([0, *ends]), max([0.01, *ends])

    def stretch(*values: float) -> str:
        left, right = sorted((value - low) / (high - low) for value in values)
        return f"left: {left:.2%}; width: {right - left:.2%}"

    rows = []
    for each in sorted(result["contenders"], key=lambda each: -_mean(each["measures"][measure], -2)):
        interval, gap = intervals[each["key"]], each["differences"].get(against, {}).get(measure)
        rows.append(
            {
                "contender": each,
                "colour": figures.colour_of(each),
                "figure": _figure(interval),
                "bar": interval and stretch(0, interval["mean"]),
                "whisker": interval and stretch(interval["low"], interval["high"]),
                "gap": gap and _gap(gap, direction_of(gap, result["facts"]["scored"])),
            }
        )
    return {
        "key": measure,
        "measure": wording.describe_measure(measure, Design(**result["design"])),
        "rows": rows,
    }


def options_of(run: Run) -> dict[str, str]:
    """The seed, and the options that differ from their defaults."""
    usual = Design("leaf")
    changed = [name for name in OPTIONS if name == "seed" or run.design[name] != getattr(usual, name)]
    options = {OPTIONS[name].title: str(run.design[name]) for name in changed}
    if run.questionnaire_id:
        options["People"] = f"respondents of questionnaire {run.questionnaire_id}"
    options |= {"Predicted": "items"} if run.design.get("on_items") else {}
    return options | ({"Flat answers": "left out"} if run.design["drop_flat"] else {})


def listed(run: Run) -> dict[str, Any]:
    """A row of the list of runs."""
    row: dict[str, Any] = {
        "run": run,
        "protocol": PROTOCOLS.get(run.design["protocol"]),
        "options": options_of(run),
    }
    if not (result := run.result):
        return row
    contenders, measure = result["contenders"], result["headline"]
    best = max(contenders, key=lambda each: each["measures"][measure]["mean"])
    return row | {
        "settings": wording.settings_line(parameters_of(run)),
        "measure": wording.describe_measure(measure, Design(**result["design"])).title,
        "mean": _figure(contenders[0]["measures"][measure])["mean"],
        "best": f"{best['title']} {_figure(best['measures'][measure])['mean']}",
    }


def comparison(runs: Sequence[Run]) -> dict[str, Any]:
    """Runs as columns: what they were given, and what each contender reached."""
    given, reached = [], []
    for run in runs:
        result = result_of(run)
        facts = {
            "Protocol": PROTOCOLS[run.design["protocol"]].title,
            "Measure": listed(run)["measure"],
            "Context": run.context_name,
            "Revision": run.data["revision"],
            "Data version": run.data["version"],
            "People scored": f"{result['facts']['scored']:,}",
        }
        if erased := run.people_erased:
            facts["People erased since"] = f"{erased:,}"
        given.append(facts | options_of(run) | wording.settings_of(parameters_of(run)))
        first, *others = result["contenders"]
        figures_by_title = {each["title"]: _figure(each["measures"][result["headline"]]) for each in others}
        reached.append(
            {"Settings under test": _figure(first["measures"][result["headline"]]), **figures_by_title}
        )
    gaps = [paired_difference(run, runs[0]) for run in runs[1:]]
    return {
        "runs": runs,
        "with_erased": [
            run for run, facts in zip(runs, given, strict=True) if "People erased since" in facts
        ],
        "given": _as_rows(given),
        "reached": _as_rows(reached),
        "gaps": [gap and _gap(gap, gap["direction"]) | {"people": gap["people"]} for gap in gaps],
    }


def _as_rows(columns: Sequence[Mapping[str, Any]]) -> list[dict[str, Any]]:
    titles = dict.fromkeys(*column for column in columns)
    cells = {title: [column.get(title) for column in columns] for title in titles}
    return [
        {"title": title, "cells": row, "differs": row.count(row[0]) < len(row)}
        for title, row in cells.items()
    ]


def _choice(given: str | None, allowed: Sequence[str]) -> str:
    return given if given and given in allowed else allowed[0]


def _mean(interval: Interval | None, otherwise: float) -> float:
    return interval["mean"] if interval else otherwise


def _figure(interval: Interval | None, signed: bool = False) -> dict[str, str]:
    return {
        "mean": wording.number(interval["mean"] if interval else None, signed),
        "span": wording.span(interval, signed),
    }


def _gap(gap: Interval, direction: int) -> dict[str, Any]:
    return {**_figure(gap, signed=True), "badge": BADGES[direction][0], "word": BADGES[direction][1]}


def _all_measures(result: Result) -> list[dict[str, Any]]:
    contenders = result["contenders"]
    best = {key: max(_mean(each["measures"][key], -2) for each in contenders) for key in result["measures"]}
    return [
        {
            "title": each["title"],
            "cells": [
                {**_figure(each["measures"][key]), "is_best": _mean(each["measures"][key], -3) == top}
                for key, top in best.items()
            ],
        }
        for each in contenders
    ]


def _shares(result: Result, against: str) -> list[dict[str, Any]]:
    return [
        {
            "title": each["title"],
            "cells": [
                (f"{each['shares'][name]['mean']:.1%}", wording.share_span(each["shares"][name]))
                for name in wording.SHARES
            ],
            "p": wording.p_value(each["chi_square"].get(against)),
        }
        for each in result["contenders"]
    ]


def _search(run: Run, result: Result) -> dict[str, Any]:
    search, measure = result["search"], result["headline"]
    by_key = {each["key"]: each for each in result["contenders"]}
    before, after = (wording.settings_of(each) for each in (parameters_of(run, "chosen"), search["best"]))
    gain, scored = by_key["tuned"]["differences"]["chosen"][measure], result["facts"]["scored"]
    return {
        "settings": [(name, before.get(name), value) for name, value in after.items()],
        "explore_url": explore_url(run, search["best"]),
        "tried": math.prod(map(len, search["grid"].values())),
        "choosing": search["choosing"],
        "testing": scored,
        "when_choosing": wording.number(search["best_when_choosing"]),
        **{key: _figure(by_key[key]["measures"][measure]) for key in ("tuned", "chosen")},
        "gain": _gap(gain, direction_of(gain, scored)),
        "sigma_matters": search["sigma_matters"],
        "axes": {name: wording.PARAMETER_NAMES.get(name, name) for name in AXES},
    }


def _fairness_notes(run: Run) -> list[str]:
    """An evaluation of everybody includes the people on whom its settings were tuned."""
    sweeps = Run.objects.filter(ontology=run.ontology, kind=Run.Kind.SWEEP, pk__lt=run.pk)
    for pk, start, best in sweeps.values_list("pk", "parameters", "result__search__best"):
        if not run.is_sweep and best == run.parameters != start:
            return [f"These settings were tuned on some of these people. Tuning {pk} has their fair figure."]
    return []
