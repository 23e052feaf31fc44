"""Learns popularity and patterns from the crowd's actions, and the blend that best predicts later ones."""

import dataclasses

import numpy as np
from scipy.special import expit

from ..arrays import Floats, Ints, Mask, entries, floats, ints, owners
from ..scope import Scope
from .actions import BANDS, KNOTS, OWN, USUAL_BLEND, USUAL_BLENDS, ActionFit, ActionModel, knot_shares
from .covariance import CELLS
from .observations import Rows, Timeline, starts

MOST_JUDGES = 2000  # people whose later actions teach the blend
MOST_CELLS = 15_000_000  # of histories × concepts scored for that
MOST_CASES = 100_000  # of those cells, kept for the regression
LATER_SHARE = 0.25
RARE = 10.0  # people added to every concept's count, so that a rare concept cannot make a pattern
HOLD, SMOOTH = 3.0, 30.0  # penalties on leaving the usual blend, and on differences between knots


def fit_actions(timeline: Timeline, people: Ints, population: int, random: np.random.Generator) -> ActionFit:
    """Each of `people` has a liking action; `population` counts those with any feedback."""
    scope, order = timeline.scope, entries(timeline.start, people)
    actions = timeline.summed(starts(np.diff(timeline.start)[people]), timeline.order[order])
    liked = actions.where(actions.value > 0)
    whole = _crowd(scope, liked, population, random)
    repeating = random.permutation(np.flatnonzero(np.diff(timeline.start)[people] > 1))
    most = min(len(people) // 3, MOST_JUDGES, max(100, MOST_CELLS // (3 * scope.layout.size)))
    judges = repeating[:most]
    if len(judges) < 3:
        return whole
    others = _crowd(scope, liked.of(np.setdiff1d(np.arange(len(people)), judges)), population, random)
    earlier, later = _histories(timeline, people[judges], random)
    cases = _cases(ActionModel(scope, others), earlier, later, np.unique(liked.node), random)
    familiar = cases[0][:, OWN.start] > 0
    blends = [_regress(*(column[kind] for column in cases)) for kind in (~familiar, familiar)]
    return dataclasses.replace(whole, blend=np.array(blends))


def _crowd(scope: Scope, liked: Rows, population: int, random: np.random.Generator) -> ActionFit:
    nodes, place = np.unique(liked.node, return_inverse=True)
    counts = floats(np.bincount(place))
    patterns = _patterns(liked._replace(node=place), counts, random)
    return ActionFit(scope.concept[nodes], counts, patterns, floats([liked.people, population]), USUAL_BLENDS)


def _patterns(liked: Rows, counts: Floats, random: np.random.Generator) -> Floats:
    """Correspondence analysis by a randomised SVD.

    The product of two concepts' rows is how much more often than by chance they share a person.
    """
    strength = np.log1p(liked.value)
    by_person, by_node = liked.totals(strength), np.bincount(liked.node, strength)
    total = by_person.sum()
    row_scale = 1 / np.sqrt(by_person)
    column_scale = 1 / np.sqrt(by_node + RARE * strength.mean())
    table = liked.sparse(strength * row_scale[owners(liked.start)] * column_scale[liked.node], len(counts))
    left, right = by_person * row_scale, by_node * column_scale / total  # their product: chance alone
    basis = random.standard_normal((len(counts), min(BANDS[-1].stop + 8, len(counts), liked.people)))
    for _ in range(4):
        scores = table @ basis - np.outer(left, right @ basis)
        basis = np.linalg.qr(table.T @ scores - np.outer(right, left @ scores))[0]
    scores = table @ basis - np.outer(left, right @ basis)
    values, vectors = np.linalg.eigh(scores.T @ scores)
    patterns = basis @ (vectors * np.sqrt(np.maximum(values, 0)))[:, ::-1][:, : BANDS[-1].stop]
    return floats(patterns * (np.sqrt(total) * column_scale)[:, None])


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


def _cases(
    model: ActionModel, earlier: Rows, later: Rows, nodes: Ints, random: np.random.Generator
) -> tuple[Floats, Floats, Floats, Mask]:
    """Signals, knot shares, activity and outcome for a sample of cells that favours the top of a ranking."""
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
    return (
        np.concatenate(chosen)[kept],
        knot_shares(earlier)[history],
        (activity - activity.mean())[history],
        np.concatenate(outcomes).ravel()[kept],
    )


def _regress(signals: Floats, shares: Floats, activity: Floats, outcome: Mask) -> Floats:
    """Logistic regression by Newton's method. Knowing how active each person turned out to be keeps
    that out of the weights; predictions are for a person of average activity."""
    design = np.column_stack(
        [(shares[:, :, None] * signals[:, None, :]).reshape(-1, USUAL_BLENDS[0].size), activity]
    )
    usual = np.append(np.tile(USUAL_BLEND, len(KNOTS)), 0)
    steps = np.diff(np.eye(len(KNOTS)), axis=0)
    penalty = HOLD * np.eye(len(usual))
    penalty[:-1, :-1] += SMOOTH * np.kron(steps.T @ steps, np.eye(len(USUAL_BLEND)))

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
