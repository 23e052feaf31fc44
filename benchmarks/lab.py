"""Times evaluation and tuning: `python -m benchmarks.lab [FOLDER]`.

FOLDER (by default $OBUM_SAMPLE_DATA/people) holds young-people and complete-journey. Reading the files is not
timed, and compiled code is loaded first. The baseline is SciPy's Spearman, called once for each list.
"""

import os
import sys
from collections.abc import Callable
from pathlib import Path

import numpy as np
from scipy.stats import spearmanr

from benchmarks.accuracy import DEFAULTS, evaluate, load
from benchmarks.clocks import stopwatch
from studies.evaluation.contenders import OwnFeedback
from studies.evaluation.data import History
from studies.evaluation.design import Design
from studies.evaluation.experiment import Experiment
from studies.evaluation.running import headline_of
from studies.evaluation.sweeps import tune

# A thousand settings that all need a propagation of their own.
THOUSAND = {
    "k": np.geomspace(0.1, 20, 10).tolist(),
    "c": np.geomspace(1, 10, 10).tolist(),
    "max_p": [*np.geomspace(0.2, 4, 9).tolist(), None],
    "sigma": [0.5],
}


def with_scipy(data: History) -> None:
    experiment = Experiment.plan(data, Design("leaf", others=0))
    for split in experiment.splits:
        for block in experiment.blocks(split, experiment.people):
            for truth, scores in zip(
                block.answers[""].truth, block.scores(OwnFeedback(DEFAULTS)), strict=True
            ):
                listed = ~np.isnan(truth)
                if np.ptp(truth[listed]) and np.ptp(scores[listed]):
                    spearmanr(truth[listed], scores[listed])


def report(title: str, work: Callable[[], object]) -> None:
    elapsed = stopwatch()
    work()
    wall, cpu = elapsed()
    print(f"{title:<66}{wall:>7.2f}{cpu:>7.2f}", flush=True)


def main() -> None:
    folder = Path(sys.argv[1]) if sys.argv[1:] else Path(os.environ["OBUM_SAMPLE_DATA"]) / "people"
    young, journey = load(folder / "young-people"), load(folder / "complete-journey")
    leaf, temporal = Design("leaf"), Design("temporal")
    evaluate(young, Design("leaf", sample=20, others=50))
    evaluate(journey, Design("temporal", sample=20, others=50))
    print(f"{'Seconds':<66}{'wall':>7}{'CPU':>7}")
    report("young-people, one model, ten splits, Spearman by SciPy", lambda: with_scipy(young))
    alone = Experiment.plan(young, Design("leaf", others=0))
    report(
        "young-people, one model, ten splits, Spearman by OBUM",
        lambda: headline_of(alone, OwnFeedback(DEFAULTS)),
    )
    report("young-people, whole evaluation with all baselines", lambda: evaluate(young, leaf))
    report(
        "young-people, 1,000 settings, then the test of the best",
        lambda: tune(young, leaf, DEFAULTS, THOUSAND),
    )
    report("complete-journey, whole temporal evaluation", lambda: evaluate(journey, temporal))
    report(
        "complete-journey, default sweep, then the test of the best",
        lambda: tune(journey, temporal, DEFAULTS),
    )


if __name__ == "__main__":
    main()
