"""Learns popularity and patterns from the crowd's actions, and the blend that best predicts later ones."""

import dataclasses
from typing import NamedTuple

import numpy as np
from scipy.sparse.linalg import LinearOperator, aslinearoperator
from scipy.special import expit

from ..arrays import Floats, Ints, Mask, floats, ints, owners
from .actions import (
    BANDS,
    KNOTS,
    OWN,
    TOGETHER,
    USUAL_BLENDS,
    USUAL_FAMILIAR,
    USUAL_NEW,
    ActionFit,
    ActionModel,
    knot_shares,
)
from .covariance import CELLS
from .observations import NOTHING, Rows, Timeline, starts

FEWEST_JUDGES, MOST_JUDGES = 8, 2000  # people whose later actions teach the blend
MOST_CELLS = 15_000_000  # of histories × concepts scored for that
MOST_CASES = 150_000  # of those cells, kept for the regression
COMPANY_RANK, COMPANY_BOOST = 64, 5.0
LATER_SHARE = 0.25
LATEST_SHARE = 0.15  # of the crowd's actions, which show the trend
RARE = 10.0  # people added to every concept's count, so that a rare concept cannot make a pattern
HOLD, SMOOTH = 3.0, 30.0  # penalties on leaving the usual blend, and on differences between knots


class Cases(NamedTuple):
    """Cells of a histories × concepts table, and whether the person later acted on the concept."""

    signals: Floats
    shares: Floats  # of each knot
    activity: Floats  # how much more than usual the person did later, as a logarithm
    outcome: Mask

    def where(self, kept: Mask) -> Cases:
        return Cases(self.signals[kept], self.shares[kept], self.activity[kept], self.outcome[kept])


def fit_actions(
    timeline: Timeline, people: Ints, liked: Rows, population: int, random: np.random.Generator
) -> ActionFit:
    """`liked` has a row, never empty, for each of `people`. `population` counts those with any feedback."""
    scope = timeline.scope
    whole = _crowd(timeline, people, liked, population, random)
    repeating = random.permutation(np.flatnonzero(np.diff(timeline.start)[people] > 1))
    most = min(len(people) // 3, MOST_JUDGES, max(100, MOST_CELLS // (3 * scope.layout.size)))
    judges = repeating[:most]
    if len(judges) < FEWEST_JUDGES:
        return whole
    rest = np.setdiff1d(np.arange(len(people)), judges)
    others = _crowd(timeline, people[rest], liked.of(rest), population, random)
    earlier, later = _histories(timeline, people[judges], random)
    cases = _cases(ActionModel(scope, others), earlier, later, np.unique(liked.node), random)
    return dataclasses.replace(whole, blend=_blends(cases))


def _crowd(
    timeline: Timeline, people: Ints, liked: Rows, population: int, random: np.random.Generator
) -> ActionFit:
    nodes, place = np.unique(liked.node, return_inverse=True)
    counts = floats(np.bincount(place))
    occasions, latest = (
        floats(np.bincount(rows.node, np.maximum(rows.occasions, 0), timeline.scope.layout.size))[nodes]
        for rows in (liked, timeline.latest(people, LATEST_SHARE))
    )
    traits = np.column_stack([_lift(occasions, counts), _lift(latest, occasions)])
    liked, sizes = liked._replace(node=place), floats([liked.people, population])
    patterns, company = _patterns(liked, counts, random), _company(liked, counts, random)
    return ActionFit(timeline.scope.concept[nodes], counts, traits, patterns, company, sizes, USUAL_BLENDS)


def _lift(amounts: Floats, bases: Floats) -> Floats:
    """The logarithm of each amount against its share by `bases`. It stays near 0 where those are small."""
    usual = (amounts.sum() + NOTHING) / (bases.sum() + NOTHING)
    return floats(np.log((amounts / usual + RARE) / (bases + RARE)))


def _patterns(liked: Rows, counts: Floats, random: np.random.Generator) -> Floats:
    """Correspondence analysis.

    The product of two concepts' rows is how much more often than by chance they share a person.
    """
    strength = np.log1p(liked.value)
    by_person, by_node = liked.totals(strength), np.bincount(liked.node, strength)
    total = by_person.sum()
    row_scale = 1 / np.sqrt(by_person)
    column_scale = 1 / np.sqrt(by_node + RARE * strength.mean())
    table = liked.sparse(strength * row_scale[owners(liked.start)] * column_scale[liked.node], len(counts))
    by_chance = aslinearoperator((by_person * row_scale)[:, None]) @ aslinearoperator(
        (by_node * column_scale / total)[None, :]
    )
    vectors, squares = _principal(aslinearoperator(table) - by_chance, BANDS[-1].stop, random)
    return floats(vectors * np.sqrt(squares * total) * column_scale[:, None])


def _company(liked: Rows, counts: Floats, random: np.random.Generator) -> Floats:
    """A ridge regression of each concept on the others (Steck's EASE), in low rank."""
    table = liked.sparse(np.tanh(2 * liked.value), len(counts))
    vectors, squares = _principal(aslinearoperator(table), COMPANY_RANK, random)
    return floats(vectors * np.sqrt(squares / (squares + squares[:16][-1] + RARE)))


def _principal(table: LinearOperator, rank: int, random: np.random.Generator) -> tuple[Floats, Floats]:
    """The leading right singular vectors and squared singular values, by randomised subspace iteration."""
    basis = random.standard_normal((table.shape[1], min(rank + 8, *table.shape)))
    for _ in range(3):
        basis = np.linalg.qr(table.T @ (table @ basis))[0]
    scores = table @ basis
    squares, vectors = np.linalg.eigh(scores.T @ scores)
    return basis @ vectors[:, ::-1][:, :rank], np.maximum(squares[::-1][:rank], 0)


def _histories(timeline: Timeline, people: Ints, random: np.random.Generator) -> tuple[Rows, Rows]:
    """Each person's actions cut in two, the earlier part also shortened to look like a newcomer's."""
    earlier, later = [], []
    for person in people:
        rows = random.permutation(timeline.order[timeline.start[person] : timeline.start[person + 1]])
        rows = rows[np.argsort(timeline.time[rows], kind="stable")]  # the order of a file says nothing
        time = timeline.time[rows]
        cut = min(int(len(rows) * (1 - LATER_SHARE)), len(rows) - 1)
        between_times = np.flatnonzero(np.diff(time)) + 1
        if len(between_times):
            cut = between_times[np.abs(between_times - cut).argmin()]
        lengths = {cut, *(int(cut ** ((third + random.random()) / 3)) for third in range(2))}
        for length in sorted(lengths):
            earlier.append(rows[cut - length : cut])
            later.append(rows[cut:])
    sums = [
        timeline.summed(starts([len(run) for run in runs]), np.concatenate(runs)) for runs in (earlier, later)
    ]
    return sums[0].where(sums[0].value > 0), sums[1].where(sums[1].value > 0)


def _cases(model: ActionModel, earlier: Rows, later: Rows, nodes: Ints, random: np.random.Generator) -> Cases:
    """A sample of cells that favours the top of a ranking."""
    each = min(len(nodes), max(20, MOST_CASES // earlier.people))
    step = max(1, CELLS // (4 * len(nodes)))
    chosen, outcomes = [], []
    for first in range(0, earlier.people, step):
        people = np.arange(first, min(first + step, earlier.people))
        signals = model.signals(earlier.of(people), nodes)
        familiar = signals[OWN.start] > 0
        promise = np.tensordot(model.blend[0, 0], signals, 1).clip(max=0) + random.gumbel(size=familiar.shape)
        crowded = familiar.sum(1, keepdims=True) * random.random(familiar.shape) > each / 3
        promise[familiar & crowded] = -np.inf
        cells = np.arange(len(people))[:, None], np.argpartition(-promise, each - 1, axis=1)[:, :each]
        chosen.append(signals[:, *cells].reshape(len(signals), -1).T)
        future = later.of(people)
        outcomes.append(future.sparse(future.value, len(model.popularity))[:, nodes].toarray()[cells] > 0)
    history = np.repeat(ints(np.arange(earlier.people)), each)
    activity = np.log(np.maximum(later.sizes, 1))
    kept = later.sizes[history] > 0
    history = history[kept]
    return Cases(
        np.concatenate(chosen)[kept],
        knot_shares(earlier)[history],
        (activity - activity.mean())[history],
        np.concatenate(outcomes).ravel()[kept],
    )


def _blends(cases: Cases) -> Floats:
    """The weights for concepts that are new to a person, and for familiar ones.

    Likelihood is decided by the many unlikely concepts, and undervalues what orders the few at the top.
    So among new concepts `TOGETHER` gets more weight, and the odds are then scaled back to honest chances.
    """
    is_familiar = cases.signals[:, OWN.start] > 0
    new = cases.where(~is_familiar)
    blend = _regress(new, USUAL_NEW)
    blend[:, TOGETHER.stop - 1] += COMPANY_BOOST * len(new.outcome) / (len(new.outcome) + 1000)
    odds = np.sum(new.shares @ blend * new.signals, axis=1)
    shift, scale = _regress(new._replace(signals=np.vander(odds, 2, increasing=True)), floats([0, 1])).T
    blend *= np.maximum(scale, 0.1)[:, None]
    blend[:, 0] += shift
    return np.array([blend, _regress(cases.where(is_familiar), USUAL_FAMILIAR)])


def _regress(cases: Cases, usual: Floats) -> Floats:
    """Knots × signals, by logistic regression. Knowing how active each person turned out to be keeps
    that out of the weights; predictions are for a person of average activity."""
    width, outcome = len(usual), cases.outcome
    at_knots = (cases.shares[:, :, None] * cases.signals[:, None, :]).reshape(-1, len(KNOTS) * width)
    design, usual = np.column_stack([at_knots, cases.activity]), np.append(np.tile(usual, len(KNOTS)), 0)
    steps = np.diff(np.eye(len(KNOTS)), axis=0)
    penalty = HOLD * np.eye(len(usual))
    penalty[:-1, :-1] += SMOOTH * np.kron(steps.T @ steps, np.eye(width))

    def loss(weights: Floats) -> float:
        odds, away = design @ weights, weights - usual
        return float(np.logaddexp(0, odds).sum() - odds[outcome].sum() + away @ penalty @ away / 2)

    weights, current = usual, loss(usual)
    for _ in range(20):
        chance = expit(design @ weights)
        slope = design.T @ (chance - outcome) + penalty @ (weights - usual)
        scaled = design * np.sqrt(chance * (1 - chance))[:, None]
        step = np.linalg.solve(scaled.T @ scaled + penalty, slope)
        if step @ slope < 0.5:
            break
        while (reached := loss(weights - step)) > current:
            step /= 2
        weights, current = weights - step, reached
    return floats(weights[:-1].reshape(len(KNOTS), -1))
