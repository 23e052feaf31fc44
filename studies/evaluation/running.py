"""Scoring contenders in an experiment."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from core.errors import InputError

from .contenders import Contender, Fitted, Method, OwnFeedback, Scorer
from .experiment import Block, Experiment, Tally
from .splits import Split

Progress = Callable[[float, str], None]

CURVE_AMOUNTS = (1, 2, 5, 10, 20, 50, 100)
EXTRA_SPLITS = 2  # the cold-start curve and the check of intervals use the first splits only
NINETY_PERCENT = 1.6448536269514722  # standard deviations either side of the mean
NOBODY_SCORED = (
    "Nobody could be scored: each person's held-out answers are fewer than two or all alike, "
    "so there is no order to predict."
)


@dataclass
class Outcome:
    experiment: Experiment
    contenders: Sequence[Contender]
    tallies: dict[Method, dict[str, Tally]] = field(default_factory=dict)  # by measure
    curves: dict[Method, dict[int | None, Tally]] = field(default_factory=dict)  # by amount; None is all
    crowd_sizes: list[int] = field(default_factory=list)
    within_interval: int = 0
    with_interval: int = 0


def unreported(fraction: float, step: str) -> None:
    """Progress that nobody follows."""


def score(
    experiment: Experiment, contenders: Sequence[Contender], progress: Progress = unreported
) -> Outcome:
    """Every measure and the cold-start curve. Each method learns once per fold."""
    if not len(experiment.people):
        raise InputError("None of the people asked for has feedback that this protocol holds out.")
    progress(0, "Holding feedback out")
    outcome, splits, size = Outcome(experiment, contenders), experiment.splits, len(experiment.people)
    methods = list(dict.fromkeys(contender.method for contender in contenders))
    limited = [_cold_starts(split, experiment) for split in splits[:EXTRA_SPLITS]]
    for method in methods:
        outcome.tallies[method] = defaultdict(lambda: Tally(len(splits), size))
        outcome.curves[method] = defaultdict(lambda: Tally(len(limited), size))
    done = 0
    for people, crowd in experiment.crowds():
        progress(done / (size * len(splits)), "Learning from other people")
        outcome.crowd_sizes.append(len(np.unique(crowd.log.person)))
        scorers = {method: method.learn(crowd, experiment.design) for method in methods}
        for number, split in enumerate(splits):
            for block in experiment.blocks(split, people):
                for method, scorer in scorers.items():
                    progress(done / (size * len(splits)), "Predicting held-out feedback")
                    _measure(outcome.tallies[method], number, block, scorer)
                    if number < len(limited):
                        _follow_curve(outcome, method, number, block, scorer, limited[number])
                        _check_intervals(outcome, block, scorer)
                done += len(block.people)
    if outcome.tallies[methods[0]][experiment.design.headline].mean is None:
        raise InputError(NOBODY_SCORED)
    return outcome


def headline_of(experiment: Experiment, method: Method) -> Tally:
    """The deciding measure alone, for one method."""
    tally = Tally(len(experiment.splits), len(experiment.people))
    for number, block, scorer in _cases(experiment, method):
        values = block.answers[""].measure(experiment.design.headline, block.scores(scorer))
        tally.values[number, block.rows] = values
    if tally.mean is None:
        raise InputError(NOBODY_SCORED)
    return tally


def _cases(experiment: Experiment, method: Method) -> Iterator[tuple[int, Block, Scorer]]:
    if isinstance(method, OwnFeedback):
        for number, blocks in enumerate(experiment.whole_blocks):
            yield from ((number, block, method) for block in blocks)
        return
    for people, crowd in experiment.crowds():
        scorer = method.learn(crowd, experiment.design)
        for number, split in enumerate(experiment.splits):
            yield from ((number, block, scorer) for block in experiment.blocks(split, people))


def _cold_starts(split: Split, experiment: Experiment) -> dict[int, Split]:
    """The split with less and less shown. An amount counts if a tenth of the people have more."""
    plenty = np.quantile(experiment.splits[0].amounts[experiment.people], 0.9)
    return {amount: split.limited(amount) for amount in CURVE_AMOUNTS if amount < plenty}


def _measure(tallies: dict[str, Tally], number: int, block: Block, scorer: Scorer) -> None:
    scores = block.scores(scorer)
    for prefix, answers in block.answers.items():
        for name, values in answers.measures(scores).items():
            tallies[prefix + name].values[number, block.rows] = values


def _follow_curve(
    outcome: Outcome, method: Method, number: int, block: Block, scorer: Scorer, limited: dict[int, Split]
) -> None:
    curve, headline, cells = outcome.curves[method], outcome.experiment.design.headline, (number, block.rows)
    for amount, split in limited.items():
        curve[amount].values[cells] = block.answers[""].measure(headline, block.scores(scorer, split.shown))
    curve[None].values[cells] = outcome.tallies[method][headline].values[cells]


def _check_intervals(outcome: Outcome, block: Block, scorer: Scorer) -> None:
    if isinstance(scorer, Fitted) and block.protocol.predicts_concept_ratings:
        mean, deviation = scorer.ratings(block.split.shown, block.people, block.question.concepts)
        truth = block.answers[""].truth
        outcome.within_interval += int((np.abs(truth - mean) <= NINETY_PERCENT * deviation).sum())
        outcome.with_interval += int((~np.isnan(truth)).sum())
