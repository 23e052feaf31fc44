"""The accuracy of what-if settings beside the saved ones, quickly enough to follow a slider."""

from dataclasses import replace
from typing import Any

import numpy as np

from core.errors import InputError
from core.memo import Memo
from propagation.profiles.setup import Setup
from studies.evaluation.contenders import method_for
from studies.evaluation.design import PROTOCOLS, Design
from studies.evaluation.experiment import Experiment, Tally
from studies.evaluation.protocols import fitting_protocol
from studies.evaluation.running import headline_of
from studies.evaluation.statistics import direction_of, interval_of, resampled_means
from studies.evaluation.wording import describe_measure
from studies.lab.sampling import Sample, sample_for

SPLITS = 3
OTHERS = 1000
EFFORT = 0.03  # of a full evaluation's limit on size
MANY_LEAVES, PEOPLE_FOR_MANY_LEAVES = 30_000, 80  # each person's list ranks every leaf

_experiments: Memo[Experiment] = Memo(size=2)
_tallies: Memo[Tally] = Memo(size=64)


def live_accuracy(saved: Setup, current: Setup) -> dict[str, Any]:
    """The saved weights decide what counts as a hit, so that both are held to the same answers."""
    sample = sample_for(saved)
    try:
        design = Design(fitting_protocol(sample.obstacles), splits=SPLITS, others=OTHERS)
        if not design.uses_ratings and saved.scope.is_leaf.sum() > MANY_LEAVES:
            design = replace(design, sample=PEOPLE_FOR_MANY_LEAVES)
        experiment = _experiments.get(sample.token, lambda: Experiment.plan(sample.history, design, EFFORT))
        tallies = [_tally(sample, experiment, setup) for setup in (current, saved)]
    except InputError as error:
        where = f"In a sample of the {sample.drawn_from:,} people: " if sample.drawn_from else ""
        return {"available": False, "reason": f"{where}{error}"}
    totals, counts = np.array([[tally.totals, tally.counts] for tally in tallies]).transpose(1, 0, 2)
    means, scored = resampled_means(totals, counts, design.seed), int((counts[0] > 0).sum())
    difference = interval_of(means[0] - means[1])
    pool = experiment.drawn_from if len(experiment.people) < experiment.drawn_from else None
    return {
        "available": True,
        "protocol": design.protocol,
        "protocol_about": PROTOCOLS[design.protocol].about,
        "measure": describe_measure(design.headline, design)._asdict(),
        "current": tallies[0].mean,
        "saved": tallies[1].mean,
        "difference": difference,
        "direction": direction_of(difference, scored),
        "people": scored,
        "sampled_from": sample.drawn_from or pool,
    }


def _tally(sample: Sample, experiment: Experiment, setup: Setup) -> Tally:
    method = method_for(setup.parameters, setup.weights)
    return _tallies.get((sample.token, method), lambda: headline_of(experiment, method))
