"""A result in plain words, the same on pages, in reports and on the command line."""

from collections.abc import Mapping
from datetime import UTC, datetime, timedelta
from typing import Any

from .design import PROTOCOLS, Described, Design
from .statistics import FEWEST_TO_DECIDE, Interval, direction_of
from .summary import Result

_MEASURES = {
    "spearman": Described(
        "Spearman ρ",
        "Whether the model puts a person's held-out concepts in the same order as the person did. "
        "1 is the same order, 0 is no better than chance, and −1 is the reverse.",
    ),
    "ndcg": Described(
        "nDCG@{n}",
        "How good the model's first {n} are, against the best possible {n}. Earlier places count for more, "
        "and 1 is perfect. Even a random order scores above 0.",
    ),
    "precision": Described("Precision@{n}", "The share of the model's first {n} that the person {liked}."),
    "recall": Described(
        "Recall@{n}", "Of all that the person {liked}, the share among the model's first {n}."
    ),
    "coverage": Described(
        "Coverage", "The share of held-out feedback on which the model has any opinion: a score other than 0."
    ),
}
SHARES = {"below_0": "Misleading, ρ < 0", "from_05": "Fair, ρ ≥ 0.5", "from_07": "Good, ρ ≥ 0.7"}
PARAMETER_NAMES = {"max_p": "maxP"}
_SETTINGS_OF = {
    "anisotropic": ("k", "c", "max_p", "sigma", "direction", "combine", "sensing", "ratings"),
    "decay": ("inference", "ratings"),
}


def describe_measure(key: str, design: Design) -> Described:
    title, about = _MEASURES[key.removeprefix("new_")]
    if key == "coverage" and design.on_items:
        about = "The share of the {n} places for which the method found an item."
    if key.startswith("new_"):
        title, about = f"{title}, new concepts", f"{about} Only concepts absent from the history shown count."
    liked = "rated above the middle of the scale" if design.uses_ratings else "went on to act on"
    return Described(*(text.format(n=design.list_length, liked=liked) for text in (title, about)))


def number(value: float | None, signed: bool = False) -> str:
    return "–" if value is None else f"{round(value, 3) + 0.0:{'+' if signed else ''}.3f}".replace("-", "−")


def span(interval: Interval | None, signed: bool = False) -> str:
    return f"{number(interval['low'], signed)} to {number(interval['high'], signed)}" if interval else "–"


def share_span(interval: Interval) -> str:
    return f"{100 * interval['low']:.1f}–{interval['high']:.1%}"


def p_value(p: float | None) -> str:
    return "–" if p is None else "< 0.001" if p < 0.001 else f"{p:.3f}"


def setting(name: str, value: Any) -> str:
    if value is None:
        return "auto" if name == "c" else "unlimited"
    return value if isinstance(value, str) else f"{value:g}"


def settings_of(parameters: Mapping[str, Any]) -> dict[str, str]:
    """The model, and those of its parameters that it uses."""
    names = ("model", *_SETTINGS_OF.get(parameters["model"], ()))
    return {PARAMETER_NAMES.get(name, name): setting(name, parameters[name]) for name in names}


def settings_line(parameters: Mapping[str, Any]) -> str:
    return ", ".join(f"{name} {value}" for name, value in settings_of(parameters).items())


def standing(result: Result) -> dict[int, list[dict[str, Any]]]:
    """The other contenders, best first, by whether the first beats them (1), loses (-1) or neither (0)."""
    first, *others = result["contenders"]
    measure = result["headline"]
    groups: dict[int, list[dict[str, Any]]] = {-1: [], 0: [], 1: []}
    for other in sorted(others, key=lambda other: -other["measures"][measure]["mean"]):
        groups[direction_of(first["differences"][other["key"]][measure], result["facts"]["scored"])].append(
            other
        )
    return groups


def verdict(result: Result) -> str:
    first, measure, groups = result["contenders"][0], result["headline"], standing(result)

    def named(contenders: list[dict[str, Any]]) -> str:
        *most, last = [
            f"{each['title']} ({number(each['measures'][measure]['mean'])})" for each in contenders
        ]
        return f"{', '.join(most)} and {last}" if most else last

    title = describe_measure(measure, Design(**result["design"])).title
    subject = (
        f"{first['title']} lists" if result["design"].get("on_items") else f"The {first['title'].lower()}"
    )
    opening = f"{subject} reach a mean {title} of {number(first['measures'][measure]['mean'])}."
    if result["facts"]["scored"] < FEWEST_TO_DECIDE:
        return f"{opening} With fewer than {FEWEST_TO_DECIDE} people, no difference can be told from luck."
    same = [each for each in groups[0] if each["measures"] == first["measures"]]
    sides = {
        "lose to": groups[-1],
        "score exactly like": same,
        "cannot be told from": [each for each in groups[0] if each not in same],
        "beat": groups[1],
    }
    return " ".join([opening, *(f"They {verb} {named(group)}." for verb, group in sides.items() if group)])


def method_notes(result: Result) -> list[str]:
    """Who was tested, who was left out, and what the contenders saw."""
    design, facts = Design(**result["design"]), result["facts"]
    unit = "ratings" if design.uses_ratings else "events"
    notes = [PROTOCOLS[design.protocol].about]
    if "cut" in facts:
        cut = datetime.fromtimestamp(0, UTC) + timedelta(seconds=facts["cut"])
        notes.append(
            f"The cut is at {cut:%Y-%m-%d %H:%M} UTC, after {facts['shown_share']:.0%} of the events."
        )
    splits = f" in {facts['splits']} random splits" if facts["splits"] > 1 else ""
    limit = f" (at most {design.history:,})" if design.history else ""
    notes.append(
        f"People scored: {facts['scored']:,}{splits}. {unit.capitalize()} shown for the median person: "
        f"{facts['typically_shown']:g}{limit}."
    )
    if design.every > 1:
        notes.append(f"One person in {design.every} was tested.")
    if facts["drawn"] < facts["drawn_from"]:
        notes.append(f"A random sample of {facts['drawn']:,} of {facts['drawn_from']:,} people was used.")
    left_out = {
        "gave nearly the same answer throughout": facts.get("flat", 0),
        "had too little to predict": facts["with_feedback"] - facts["eligible"] - facts.get("flat", 0),
        "had held-out answers that were all alike": facts["left_out"],
    }
    if reasons := [f"{count:,} who {reason}" for reason, count in left_out.items() if count]:
        notes.append(f"Left out: {'; '.join(reasons)}.")
    if facts["nothing_shown"]:
        notes.append(f"People with nothing to show: {facts['nothing_shown']:,}. No prediction counts as 0.")
    if design.on_items:
        notes.append(
            f"Candidates: all {facts['items']:,} items, whenever they appeared, but for those already seen. "
            f"Of the items taken after the cut, {facts['unread_share']:.0%} had no reader before it."
        )
    learners = "the methods" if design.on_items else "Popularity and Calibrated"
    notes.append(f"Other people that {learners} learned from: {facts['others']:,}.")
    if result["interval_coverage"] is not None:
        held = result["interval_coverage"]
        notes.append(f"The calibrated model's 90% intervals held {held:.1%} of the held-out ratings.")
    return notes
