"""The calibrated model: its speed, its accuracy on simulated data of many shapes, and adaptive questions.

    python -m benchmarks.calibrated speed hp.obo [--people 100000] [--each 50]
    python -m benchmarks.calibrated shapes
    python -m benchmarks.calibrated questions concepts.csv ratings.csv

`speed` and `shapes` simulate their people. Each figure stands beside a baseline from the same run.
"""

import argparse
import resource
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from scipy.stats import rankdata

from ontology_admin.formats import read_files
from propagation.engine import EventLog, Hierarchy, Parameters, Scope, gather, make_model
from propagation.engine.arrays import Floats, Ints
from propagation.engine.calibrated import CalibratedModel, fit, observe
from propagation.engine.calibrated.model import INTERVAL
from propagation.file_commands import add_shared_arguments, load_inputs
from tests.calibrated.simulating import Tastes, random_tree

CALIBRATED = Parameters(model="calibrated")
TESTED = 200
# Concepts, people, ratings of each, the scale's top, and how much of a taste follows the hierarchy.
SHAPES = {
    "few people": (100, 15, 30, 5, 0.5),
    "0 to 10": (100, 500, 30, 10, 0.5),
    "yes or no": (100, 500, 30, 1, 0.5),
    "six ratings each": (300, 3000, 6, 5, 0.5),
    "many concepts": (5000, 3000, 40, 5, 0.5),
    "many concepts, few people": (5000, 50, 40, 5, 0.5),
    "the hierarchy says nothing": (200, 500, 30, 5, 0.0),
    "the hierarchy says all": (200, 500, 30, 5, 1.0),
}


def speed(options: argparse.Namespace) -> None:
    scope = Scope(Hierarchy.from_records(read_files([options.hierarchy]).concepts.values()))
    tastes = Tastes(scope)
    for kind, simulate in (("ratings", tastes.ratings), ("actions", tastes.actions)):
        log = simulate(options.people, options.each)
        began = time.process_time()
        learnt = fit(observe(log, scope))
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
        print(
            f"{kind}: {len(log):,} events fitted in {time.process_time() - began:.1f} s, peak {peak:.0f} MB"
        )
        for name, own in (("usual", log.take(log.person == 0)), ("50,000 events", simulate(1, 50_000))):
            own = replace(own, people=1)
            ours, theirs = (
                _milliseconds(partial(_profile, scope, p, learnt, own)) for p in (CALIBRATED, Parameters())
            )
            print(f"  one profile, {name}: {ours:.1f} ms (anisotropic: {theirs:.1f} ms)")


def _profile(scope: Scope, parameters: Parameters, learnt: Any, log: EventLog) -> None:
    make_model(scope, parameters, learnt).profile(gather(log, scope, parameters), 0)


def _milliseconds(work: Callable[[], None]) -> float:
    times = []
    for _ in range(7):
        began = time.process_time()
        work()
        times.append(time.process_time() - began)
    return 1000 * float(np.median(times))


def shapes(options: argparse.Namespace) -> None:
    print(f"{'Mean Spearman':28} calibrated  average  anisotropic  in 90% interval  fit")
    for name, (concepts, people, each, top, inherited) in SHAPES.items():
        scope = random_tree(concepts)
        log = Tastes(scope, inherited=inherited).ratings(people + TESTED, each, top)
        hidden = (log.person < TESTED) & (np.arange(len(log)) % 2 == 0)
        shown, truth = log.take(~hidden), _table(log.take(hidden), scope)[:TESTED]
        evidence, tested, asked = observe(shown, scope), np.arange(TESTED), np.arange(concepts)
        began = time.process_time()
        model = CalibratedModel(scope, CALIBRATED, fit(evidence, np.arange(TESTED, log.people)))
        seconds = time.process_time() - began
        mean, deviation = model.predict_ratings(evidence, tested, asked)
        held = np.mean((np.abs(mean - truth) <= INTERVAL * deviation)[~np.isnan(truth)])
        crowd = _table(shown, scope)[TESTED:]
        average = (np.nansum(crowd, 0) + np.nanmean(crowd)) / (np.sum(~np.isnan(crowd), 0) + 1)
        plain = make_model(scope, Parameters()).matrix(gather(shown, scope, Parameters()), tested, asked)
        scores = [_spearman(each, truth) for each in (model.matrix(evidence, tested, asked), average, plain)]
        print(f"{name:28} {scores[0]:10.3f} {scores[1]:8.3f} {scores[2]:12.3f} {held:16.1%} {seconds:4.1f} s")


def questions(options: argparse.Namespace) -> None:
    """Replays questionnaires. A person's concepts are split at random: two thirds may be asked, and the
    other third, the same for both orders, is predicted after each answer."""
    inputs = load_inputs(options)
    scope, log, random = inputs.scope, inputs.log, np.random.default_rng(0)
    ratings = _table(log.take(scope.is_leaf[log.concept]), scope)
    tested, others = np.split(random.permutation(log.people), [log.people // 3])
    model = CalibratedModel(scope, CALIBRATED, fit(observe(log, scope), others))
    ratings, concepts = ratings[tested], np.arange(len(scope.node))
    kept_back = random.random(ratings.shape) < 1 / 3
    wanted = np.flatnonzero(~np.isnan(ratings).all(0))

    def adaptive(evidence: Any, person: int, open_: Ints) -> int:
        return model.most_informative(evidence, person, open_, about=wanted)

    curves: dict[str, list[float]] = {}
    for name, choose in {"adaptive": adaptive, "random": lambda _, __, open_: random.choice(open_)}.items():
        answers, curves[name] = np.full(ratings.shape, np.nan), []
        for _ in range(options.questions + 1):
            evidence = observe(_log(answers), scope)
            predicted = model.matrix(evidence, np.arange(len(tested)), concepts)
            curves[name].append(_spearman(predicted, np.where(kept_back, ratings, np.nan)))
            for person, is_open in enumerate(np.isnan(answers) & ~np.isnan(ratings) & ~kept_back):
                if is_open.any():
                    concept = choose(evidence, person, np.flatnonzero(is_open))
                    answers[person, concept] = ratings[person, concept]
    print("Questions  adaptive  random  questions that random order needs for as much")
    best_so_far = np.maximum.accumulate(curves["random"])
    for count, (ours, theirs) in enumerate(zip(*curves.values(), strict=True)):
        needed = (
            f"{np.interp(ours, best_so_far, range(len(best_so_far))):.1f}"
            if ours <= best_so_far[-1]
            else "more"
        )
        print(f"{count:9} {ours:9.3f} {theirs:7.3f}  {needed}")


def _table(log: EventLog, scope: Scope) -> Floats:
    """People × concepts: ratings from 0 to 1, NaN where there is none."""
    table = np.full((log.people, len(scope.node)), np.nan)
    table[log.person, log.concept] = (log.rating - log.low) / (log.high - log.low)
    return table


def _log(table: Floats) -> EventLog:
    cells = np.argwhere(~np.isnan(table)).tolist()
    rows = ({"person": p, "concept": c, "rating": table[p, c], "low": 0, "high": 1} for p, c in cells)
    return EventLog.from_rows(rows, len(table))


def _spearman(scores: Floats, truth: Floats) -> float:
    """The mean over the people whose known ratings differ."""
    known = ~np.isnan(truth)
    middle = (known.sum(1, keepdims=True) + 1) / 2
    a, b = (
        known * (rankdata(np.where(known, x, np.inf), axis=1) - middle) for x in (scores.round(12), truth)
    )
    norms = np.sqrt(np.maximum((a * a).sum(1) * (b * b).sum(1), 1e-12))
    return float(((a * b).sum(1) / norms)[b.any(1)].mean())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parts = parser.add_subparsers(required=True)
    commands = {work: parts.add_parser(work.__name__) for work in (speed, shapes, questions)}
    for work, command in commands.items():
        command.set_defaults(work=work)
    commands[speed].add_argument("hierarchy")
    commands[speed].add_argument("--people", type=int, default=100_000)
    commands[speed].add_argument("--each", type=int, default=50, help="events of each person")
    add_shared_arguments(commands[questions])
    commands[questions].add_argument("--questions", type=int, default=30)
    options = parser.parse_args()
    options.work(options)


if __name__ == "__main__":
    main()
