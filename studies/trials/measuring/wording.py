"""The comparison in plain sentences."""

from collections.abc import Mapping, Sequence
from typing import Any

from studies.evaluation.statistics import FEWEST_TO_DECIDE

from .measures import MEASURES


def finding(measure: Mapping[str, Any], names: Sequence[str]) -> dict[str, str]:
    """The `state` is "different", "alike", "undecided" or "empty"."""
    if not any(group["overall"] for group in measure["groups"]):
        return {"state": "empty", "text": "No data yet."}
    if not measure["differences"]:
        return {"state": "undecided", "text": "Too few people to tell."}
    if clear := [pair for pair in measure["differences"] if pair["differs"]]:
        return {"state": "different", "text": " ".join(_lead(pair, names) for pair in clear)}
    reach = max(max(-pair["low"], pair["high"]) for pair in measure["differences"])
    text = f"No clear difference, though one of up to {100 * reach:.1f} points is possible."
    return {"state": "alike", "text": text}


def verdict(findings: Mapping[str, Mapping[str, str]]) -> dict[str, str]:
    """Over all measures."""
    states = [found["state"] for found in findings.values()]
    compared = states.count("different") + states.count("alike")
    among = f"of the {compared} measures compared" if compared > 1 else "measure compared"
    if titles := [MEASURES[name].title.lower() for name, f in findings.items() if f["state"] == "different"]:
        text = f"They do so on {len(titles)} {among}: {'; '.join(titles)}."
        return {"state": "different", "title": "The groups differ.", "text": text}
    if compared:
        text = "Chance alone could explain every gap so far. A small effect may need more people to show."
        return {"state": "alike", "title": "No clear difference between the groups.", "text": text}
    text = f"A comparison needs {FEWEST_TO_DECIDE} active people in each of two groups."
    return {"state": "undecided", "title": "Too early to tell whether the groups differ.", "text": text}


def _lead(pair: Mapping[str, Any], names: Sequence[str]) -> str:
    ahead, behind = (pair["second"], pair["first"])[:: 1 if pair["difference"] > 0 else -1]
    low, high = sorted(100 * abs(pair[end]) for end in ("low", "high"))
    lead = f"{100 * abs(pair['difference']):.1f} points ({low:.1f} to {high:.1f})"
    return f"“{names[ahead]}” is above “{names[behind]}” by {lead}."
