"""Why a concept has the value that is shown."""

from dataclasses import replace
from typing import Any

from ontology_admin.snapshot import Snapshot
from propagation.calibration.showing import spreads
from propagation.engine import TOP, Contribution
from propagation.explore.measure import Measure

TOP_LABEL = "All"
PROPAGATED = "propagated"


def why(measure: Measure, concept: int, limit: int, baseline_name: str = "") -> dict[str, Any]:
    """The amounts of `sources` and of `others` add up to `value`."""
    setup = measure.group.setup
    is_relevant = bool(setup.scope.relevant[concept])
    origin = int(measure.peaks[1][concept]) if measure.rollup == "strongest" and is_relevant else concept
    explanation = measure.group.explain(origin, limit)
    # The calibrated model's parts divide the concepts, not the sources.
    part = "total" if setup.crowd else measure.part
    whole = replace(measure, part=part).part_of(measure.group)[origin]
    sources = [
        source
        for source in explanation.contributions
        if part == "total" or (source.kind == PROPAGATED) == (part == PROPAGATED)
    ]
    rest = whole - sum(source.amount for source in sources)
    others = []
    if explanation.rest_count and abs(rest) > 1e-15:
        text = "Own feedback" if part == "sensed" else f"{explanation.rest_count:,} weaker sources"
        others.append({"text": text, "amount": rest})
    if outside := measure.part_of(measure.group)[origin] - whole:
        others.append({"text": f"Less what is not {measure.part}", "amount": outside})
    if measure.baseline:
        others.append({"text": f"Less {baseline_name}", "amount": -measure.part_of(measure.baseline)[origin]})
    if measure.rollup == "average" and setup.scope.child_count[concept]:
        shift = measure.values[concept] - measure.before_rollup[concept]
        others.append({"text": "Averaging over the branch", "amount": shift})
    is_interest = measure.part == "total" and not measure.baseline and measure.rollup != "average"
    spread = spreads(measure.group, [origin]) if is_relevant and is_interest else None
    return {
        **setup.snapshot.describe(concept),
        "value": measure.values[concept],
        "spread": spread and spread[0],
        "level": setup.scope.level[concept] if is_relevant else None,
        "children": setup.scope.child_count[concept],
        "taken_from": setup.snapshot.describe(origin) if origin != concept else None,
        "sources": [_source(setup.snapshot, source) for source in sources],
        "others": others,
    }


def _source(snapshot: Snapshot, source: Contribution) -> dict[str, Any]:
    return {
        **(snapshot.describe(source.source) if source.source != TOP else {"concept": None, "label": ""}),
        "kind": source.kind,
        "feedback": source.feedback,
        "distance": source.distance,
        "path": [TOP_LABEL if step == TOP else snapshot.labels[step] for step in source.path],
        "amount": source.amount,
    }
