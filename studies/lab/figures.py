"""Plotly figures of a result, for both the run's page and its report. They hold none of the users' text."""

from collections.abc import Callable
from typing import Any

import numpy as np

from studies.evaluation.summary import HISTOGRAM_CENTRES, Result
from studies.evaluation.sweeps import AXES
from studies.evaluation.wording import PARAMETER_NAMES, number, setting

Figure = dict[str, Any]

COLOURS = {
    "tuned": "#d45d9b",
    "chosen": "#6259d9",
    "anisotropic": "#a65fd1",
    "published": "#a38b1f",
    "vertical": "#4a97d9",
    "uniform": "#a9805f",
    "none": "#8a8d9c",
    "decay": "#5f8796",
    "ranked": "#6259d9",
    "quickstep": "#4a97d9",
    "foxtrot": "#d45d9b",
    "neighbours": "#2f9e8f",
    "popularity": "#e8833a",
    "calibrated": "#2f9e8f",
}
PROMINENT = ("tuned", "chosen", "ranked", "popularity", "calibrated")
LABELLED_CELLS = 150


def colour_of(contender: dict[str, Any]) -> str:
    return COLOURS.get(contender["key"], COLOURS["none"])


def distribution(result: Result) -> Figure:
    traces = [
        _line(each, HISTOGRAM_CENTRES.tolist(), each["histogram"], ".1%") for each in result["contenders"]
    ]
    for trace, contender in zip(traces, result["contenders"], strict=True):
        if not contender["measures"]["coverage"]["mean"] and contender["key"] not in PROMINENT:
            trace["visible"] = "legendonly"  # its one spike at zero would flatten all the others
    y_axis = {"tickformat": ".0%", "rangemode": "tozero"}
    return _lines(traces, _axis("Spearman ρ of one person", dtick=0.2), _axis("Share of people", **y_axis))


def cold_start(result: Result, measure: str, unit: str) -> Figure:
    amounts = [str(amount or "all") for amount in result["curve_amounts"]]
    traces = [_line(each, amounts, each["curve"], ".3f") for each in result["contenders"]]
    return _lines(traces, _axis(f"{unit} shown per person, at most", type="category"), _axis(measure))


def landscape(search: dict[str, Any], across: str, up: str, link: Callable[[dict[str, Any]], str]) -> Figure:
    """Each cell is the best over the two axes that are not drawn, and links to those settings."""
    grid, base = search["grid"], search["base"]
    order = [up, across, *(name for name in AXES if name not in (up, across))]
    values = np.array(search["values"]).transpose([AXES.index(name) for name in order])
    # Among equal values, prefer the settings that the search started from.
    unchanged = [np.array([value == base[name] for value in grid[name]]) for name in order[2:]]
    ranked = values + 1e-10 * np.add.outer(unchanged[0] + 0.0, unchanged[1])

    def settings_at(row: int, column: int) -> dict[str, Any]:
        place = (row, column, *np.unravel_index(ranked[row, column].argmax(), values.shape[2:]))
        return {**base, **{name: grid[name][at] for name, at in zip(order, place, strict=True)}}

    heights = values.max(axis=(2, 3))
    cells = [[settings_at(row, column) for column in range(heights.shape[1])] for row in range(len(heights))]
    x, y = ([setting(name, value) for value in grid[name]] for name in (across, up))
    row, column = map(int, np.unravel_index(ranked.max(axis=(2, 3)).argmax(), heights.shape))
    floor = float(np.quantile(heights, 0.1))  # so that a few hopeless cells do not use up the colours
    trace = {
        "type": "heatmap", "x": x, "y": y, "z": heights.tolist(), "xgap": 2, "ygap": 2,
        "zmin": floor, "zmax": max(float(heights.max()), floor + 1e-3),
        "colorscale": [[0, "#f0f0f4"], [1, "#a9a4ff"]], "colorbar": {"thickness": 10, "outlinewidth": 0},
        "text": [[number(height) for height in line] for line in heights.tolist()],
        "texttemplate": "%{text}" if heights.size <= LABELLED_CELLS else "",
        "customdata": [[[_label(cell), link(cell)] for cell in line] for line in cells],
        "hovertemplate": "<b>%{text}</b><br>%{customdata[0]}<extra></extra>",
    }  # fmt: skip
    frame = {"type": "rect", "x0": column - 0.5, "x1": column + 0.5, "y0": row - 0.5, "y1": row + 0.5}
    axes = {
        f"{letter}axis": _axis(PARAMETER_NAMES.get(name, name), type="category", showgrid=False)
        for letter, name in (("x", across), ("y", up))
    }
    return {
        "data": [trace],
        "layout": {**axes, "shapes": [frame | {"line": {"color": COLOURS["tuned"], "width": 3}}]},
    }


def _label(settings: dict[str, Any]) -> str:
    return ", ".join(f"{PARAMETER_NAMES.get(name, name)} {setting(name, settings[name])}" for name in AXES)


def _line(contender: dict[str, Any], x: list[Any], y: list[float], digits: str) -> dict[str, Any]:
    is_prominent = contender["key"] in PROMINENT
    line = {"color": colour_of(contender), "width": 2.5 if is_prominent else 1.3}
    return {
        "type": "scatter", "mode": "lines+markers", "name": contender["title"], "x": x, "y": y,
        "line": line | {"dash": "solid" if is_prominent else "dot"},
        "marker": {"size": 6 if is_prominent else 4},
        "hovertemplate": f"%{{y:{digits}}}",
    }  # fmt: skip


def _axis(title: str, **options: Any) -> dict[str, Any]:
    return {"title": {"text": title}, "automargin": True, "fixedrange": True, **options}


def _lines(traces: list[dict[str, Any]], x_axis: dict[str, Any], y_axis: dict[str, Any]) -> Figure:
    legend = {"orientation": "h", "x": 0, "y": 1.02, "yanchor": "bottom", "font": {"size": 11}}
    return {
        "data": traces,
        "layout": {"xaxis": x_axis, "yaxis": y_axis, "legend": legend, "hovermode": "x unified"},
    }
