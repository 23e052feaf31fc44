"""From each person's scores to the figures of a report, as plain JSON values."""

import dataclasses
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from propagation.engine.arrays import Floats

from .contenders import Contender
from .running import Outcome
from .statistics import chi_square, interval_of, resampled_means, share_interval

Result = dict[str, Any]

BANDS = (0, 0.5, 0.7)  # the edges between the paper's bands of Spearman's ρ
HISTOGRAM_CENTRES = np.linspace(-1, 1, 11).round(1)


def summarise(outcome: Outcome) -> Result:
    experiment, contenders = outcome.experiment, outcome.contenders
    design, first = experiment.design, contenders[0].method
    measures = list(outcome.tallies[first])
    arrays = per_person(outcome)
    totals = arrays["totals"]
    means = resampled_means(np.vstack(totals), np.tile(arrays["counts"], (len(totals), 1)), design.seed)
    means = means.reshape(len(contenders), len(measures), -1)
    scored = experiment.people[outcome.tallies[first][design.headline].counts > 0]
    bands = [_counts(outcome, contender, BANDS) for contender in contenders if not design.on_items]

    def figures(rows: Floats) -> dict[str, Any]:
        return {name: interval_of(row) for name, row in zip(measures, rows, strict=True)}

    def describe(at: int, contender: Contender) -> dict[str, Any]:
        others = [(number, other.key) for number, other in enumerate(contenders) if number != at]
        described = {
            **{name: getattr(contender, name) for name in ("key", "title", "about")},
            "measures": figures(means[at]),
            "differences": {key: figures(means[at] - means[number]) for number, key in others},
            "curve": [round(tally.mean or 0, 9) for tally in outcome.curves[contender.method].values()],
        }
        if design.on_items:  # a short list of items has no Spearman's ρ
            return described
        histogram = _counts(outcome, contender, (HISTOGRAM_CENTRES[:-1] + 0.1).round(1))
        return described | {
            "shares": _shares(bands[at]),
            "chi_square": {key: chi_square(bands[at], bands[number]) for number, key in others},
            "histogram": (histogram / histogram.sum()).round(9).tolist(),
        }

    return {
        "design": dataclasses.asdict(design),
        "headline": design.headline,
        "measures": measures,
        "contenders": [describe(at, contender) for at, contender in enumerate(contenders)],
        "curve_amounts": list(outcome.curves[first]),
        "interval_coverage": outcome.within_interval / outcome.with_interval
        if outcome.with_interval
        else None,
        "facts": {
            **experiment.protocol.facts,
            "eligible": len(experiment.protocol.eligible),
            "drawn_from": experiment.drawn_from,
            "drawn": experiment.drawn,
            "scored": len(scored),
            "left_out": len(experiment.people) - len(scored),
            "nothing_shown": int((experiment.splits[0].amounts[scored] == 0).sum()),
            "typically_shown": float(np.median(experiment.splits[0].amounts[scored])),
            "splits": len(experiment.splits),
            "folds": len(experiment.folds),
            "others": round(float(np.mean(outcome.crowd_sizes))),
        },
    }


def per_person(outcome: Outcome) -> dict[str, Any]:
    """`totals` over the splits, as contenders × measures × people, and `counts` as measures × people."""
    tallies = [list(outcome.tallies[contender.method].values()) for contender in outcome.contenders]
    return {
        "people": outcome.experiment.people,
        "totals": np.array([[tally.totals for tally in row] for row in tallies]),
        "counts": np.array([tally.counts for tally in tallies[0]]),
    }


def person_table(
    result: Result, arrays: Mapping[str, Any], names: Sequence[str | None]
) -> tuple[list[str], Iterator[list[Any]]]:
    """A header, and a row for each contender and each scored person. `names` goes with `arrays["people"]`."""
    counts = arrays["counts"]
    splits = counts[result["measures"].index(result["headline"])]
    with np.errstate(invalid="ignore"):
        means = (arrays["totals"] / counts).transpose(2, 0, 1)
    rows = (
        [name, contender["key"], int(count), *(None if np.isnan(value) else value for value in row)]
        for name, count, table in zip(names, splits, means, strict=True)
        if name is not None and count
        for contender, row in zip(result["contenders"], table.tolist(), strict=True)
    )
    return ["person", "contender", "splits", *result["measures"]], rows


def _counts(outcome: Outcome, contender: Contender, edges: Any) -> Floats:
    """How many people have their ρ between the edges, in the average split."""
    values = outcome.tallies[contender.method]["spearman"].values
    band = np.searchsorted(edges, values[~np.isnan(values)], side="right")
    return np.bincount(band, minlength=len(edges) + 1) / len(values)


def _shares(bands: Floats) -> dict[str, Any]:
    parts = {"below_0": bands[0], "from_05": bands[2:].sum(), "from_07": bands[3]}
    return {name: share_interval(min(1, count / bands.sum()), bands.sum()) for name, count in parts.items()}
