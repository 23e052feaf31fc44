"""Searching for the anisotropic model's best settings on one half of the people, and testing on the other."""

import dataclasses
import itertools
import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from core import limits
from core.errors import InputError
from propagation.engine import CHOICES, RANGES, Parameters, Scope
from propagation.engine.arrays import Floats, Ints

from .contenders import Contender, OwnFeedback, line_up
from .data import History, random_for
from .design import Design
from .experiment import Experiment
from .measures import Answers
from .running import NOBODY_SCORED, Outcome, Progress, score, unreported

AXES = ("k", "c", "max_p", "sigma")
SEARCH_SPLITS = 3  # all settings meet the same splits, so a few suffice to tell them apart
SEARCH_CELLS = 400_000  # of the people × concepts that each setting is scored on
FEWEST_SEARCHED = 50
WORTHWHILE = 2e-4  # a smaller gain does not move a setting

Grid = dict[str, list[float | None]]


def make_grid(scope: Scope, start: Parameters, given: Mapping[str, Sequence[Any]] | None = None) -> Grid:
    """The values of each axis in rising order: those given, or a spread that includes the one in `start`."""
    shortest, longest = scope.distance_range(start.c)
    spread: dict[str, Sequence[Any]] = {
        "k": (0.1, 0.25, 0.5, 1, 1.5, 2, 3, 5, 10, 20),
        "c": (1, 1.25, 1.5, 2, 3, 5),
        "max_p": (*map(_tidy, np.geomspace(2.5 * shortest, max(longest, 3 * shortest), 5)[:-1]), None),
        "sigma": (0.05, 0.25, 0.5, 0.75, 0.95),
    }
    grid, given = {}, given or {}
    if strangers := set(given) - set(AXES):
        raise InputError(f"A sweep has no axis “{min(strangers)}”. There are: {', '.join(AXES)}.")
    for name in AXES:
        values = given.get(name) or (*spread[name], getattr(start, name))
        if any(value == "" or (value is None and name in ("k", "sigma")) for value in values):
            raise InputError(f"One of the values of {name} is empty.")
        checked = {getattr(Parameters.from_mapping({name: value}), name) for value in values}
        if name == "c":
            checked = {_tidy(scope.default_c) if value is None else value for value in checked}
        grid[name] = sorted(checked, key=lambda value: math.inf if value is None else value)
    if (size := math.prod(map(len, grid.values()))) > limits.SWEEP_SETTINGS:
        raise InputError(f"A sweep tries at most {limits.SWEEP_SETTINGS:,} settings, not {size:,}.")
    return grid


class Landscape:
    """The deciding measure as a function of the settings, for fixed people and splits."""

    def __init__(self, experiment: Experiment) -> None:
        self._headline = experiment.design.headline
        self._blocks = [*blocks for blocks in experiment.whole_blocks[:SEARCH_SPLITS]]
        self._count = sum(int(block.answers[""].scorable.sum()) for block in self._blocks)
        if not self._count:
            raise InputError(NOBODY_SCORED)
        self._own: dict[Parameters, list[Floats | None]] = {}

    def at(self, parameters: Parameters) -> float:
        return self.along_sigma(parameters, [parameters.sigma])[0]

    def along_sigma(self, parameters: Parameters, sigmas: Sequence[Any]) -> list[float]:
        """Interest is linear in sigma, so one propagation serves all its values."""
        totals = np.zeros(len(sigmas))
        spreading = OwnFeedback(parameters.replace(sigma=0))
        for block, own in zip(self._blocks, self._own_parts(parameters), strict=True):
            received, answers = block.scores(spreading), block.answers[""]
            if own is None:  # then sigma scales a whole list, and only 1 changes its order
                total = np.nansum(answers.measure(self._headline, received))
                totals += [total if sigma < 1 else self._flat(answers, received) for sigma in sigmas]
            else:
                mixes = (sigma * own + (1 - sigma) * received for sigma in sigmas)
                totals += [np.nansum(answers.measure(self._headline, mix)) for mix in mixes]
        return (totals / self._count).round(9).tolist()

    @property
    def sigma_matters(self) -> bool:
        return any(own is not None for parts in self._own.values() for own in parts)

    def _flat(self, answers: Answers, received: Floats) -> float:
        return float(np.nansum(answers.measure(self._headline, received * 0)))

    def _own_parts(self, parameters: Parameters) -> list[Floats | None]:
        """None for a block in which no held-out concept has feedback of its own."""
        key = Parameters(sigma=1, direction="none", sensing=parameters.sensing, ratings=parameters.ratings)
        if key not in self._own:
            parts = [(block.scores(OwnFeedback(key)), block.answers[""].truth) for block in self._blocks]
            self._own[key] = [own if np.nan_to_num(own[~np.isnan(t)]).any() else None for own, t in parts]
        return self._own[key]


def sweep(landscape: Landscape, base: Parameters, grid: Grid, progress: Progress = unreported) -> Floats:
    """The measure at every point of the grid, with its dimensions in the order of `AXES`."""
    points = list(itertools.product(grid["k"], grid["c"], grid["max_p"]))
    values = []
    for done, (k, c, max_p) in enumerate(points):
        progress(done / len(points), f"Trying {len(points) * len(grid['sigma']):,} settings")
        values.append(landscape.along_sigma(base.replace(k=k, c=c, max_p=max_p), grid["sigma"]))
    return np.reshape(values, [len(grid[name]) for name in AXES])


def halves(experiment: Experiment) -> tuple[Ints, Ints]:
    """The people who choose the settings, and the others, on whom they are tested."""
    if len(experiment.people) < 2:
        raise InputError(
            "Tuning needs at least two people: some to choose settings, and others to test them."
        )
    protocol = experiment.protocol
    lot = random_for(experiment.design.seed, "halves").random(protocol.data.log.people)
    people = experiment.people[np.argsort(lot[experiment.people])]
    affordable = SEARCH_CELLS // (protocol.width * min(SEARCH_SPLITS, protocol.split_count))
    choosing = min(len(people) // 2, max(FEWEST_SEARCHED, affordable))
    return np.sort(people[:choosing]), np.sort(people[choosing:])


def tune(
    data: History,
    design: Design,
    start: Parameters,
    axes: Mapping[str, Sequence[Any]] | None = None,
    progress: Progress = unreported,
) -> tuple[dict[str, Any], Outcome]:
    """What the search found, and the evaluation of its best settings on the people whom it never saw."""
    if design.on_items:
        raise InputError("Settings are tuned on concepts. Tune first, then test the result on items.")
    progress(0, "Holding feedback out")
    grid, experiment = make_grid(data.scope, start, axes), Experiment.plan(data, design)
    choosing, testing = halves(experiment)
    landscape = Landscape(experiment.only(choosing))
    base = _climb(landscape, start.replace(model="anisotropic"), _other_choices)
    values = sweep(landscape, base, grid, lambda fraction, step: progress(0.7 * fraction, step))
    progress(0.7, "Refining the best")
    best = _peak(base, grid, values)
    best = max(base, _climb(landscape, best, _nearby), key=landscape.at)
    tuned = Contender("tuned", "Tuned settings", "The best that the search found.", OwnFeedback(best))
    before, *baselines = line_up(start)
    before = before._replace(title="Before tuning", about="The settings that the search started from.")
    outcome = score(
        experiment.only(testing),
        [tuned, before, *baselines],
        lambda fraction, step: progress(0.75 + fraction / 4, "Testing on the other people"),
    )
    search = {
        "grid": grid,
        "values": values.tolist(),
        "base": dataclasses.asdict(base),
        "best": dataclasses.asdict(best),
        "best_when_choosing": landscape.at(best),
        "choosing": len(choosing),
        "sigma_matters": landscape.sigma_matters,
    }
    return search, outcome


def _peak(base: Parameters, grid: Grid, values: Floats) -> Parameters:
    """Among equally good points, the one that changes the fewest settings."""
    points = (
        {name: grid[name][at] for name, at in zip(AXES, place, strict=True)}
        for place in np.argwhere(values >= values.max() - 1e-9)
    )
    return base.replace(**min(points, key=lambda point: sum(point[n] != getattr(base, n) for n in AXES)))


def _climb(
    landscape: Landscape, best: Parameters, neighbours: Callable[[Parameters], Iterator[Parameters]]
) -> Parameters:
    """Moves to the best neighbour for as long as that is worthwhile."""
    height = landscape.at(best)
    while True:
        heights = {neighbour: landscape.at(neighbour) for neighbour in neighbours(best)}
        highest = max(heights, key=heights.__getitem__)
        if heights[highest] < height + WORTHWHILE:
            return best
        best, height = highest, heights[highest]


def _other_choices(parameters: Parameters) -> Iterator[Parameters]:
    for name in ("direction", "combine", "sensing", "ratings"):
        for choice in CHOICES[name]:
            if choice not in (getattr(parameters, name), "none"):  # "none" would leave nothing to sweep
                yield parameters.replace(**{name: choice})


def _nearby(parameters: Parameters) -> Iterator[Parameters]:
    for name, factor in itertools.product(AXES, (0.7, 0.9, 1.1, 1.4)):
        if (value := getattr(parameters, name)) is not None:
            yield parameters.replace(**{name: float(np.clip(_tidy(value * factor), *RANGES[name]))})


def _tidy(value: float) -> float:
    return float(f"{value:.3g}")
