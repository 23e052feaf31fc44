"""The default method: several kinds of evidence, weighed and calibrated on held-out examples."""

from typing import Any

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, logit, softmax

from recommender.classifier.evidence import WEIGHTS, Shortlist, shortlist
from recommender.classifier.features import features_of
from recommender.classifier.task import Floats, Fold, Guesses, Progress, Task

USUAL_WEIGHTS = np.array([*WEIGHTS.values(), 1.0])  # the last is that of the log of the class's share
# How firmly the fits hold to the usual weights, to the plain probabilities and to the examples' shares.
WEIGHT_STIFFNESS, CALIBRATION_STIFFNESS, SHARE_STIFFNESS = 8.0, 2.0, 0.3
SHARE_ROUNDS, NEARNESS_BANDS = 6, 6
FAINT_SHARE, FAINT_RESEMBLANCE = 0.2, 0.2  # the cosine stands in while examples are too few for the quantile
FITTED_ROWS = 20_000


def guess(task: Task, folds: list[Fold], final: Fold, progress: Progress) -> tuple[Guesses, Guesses]:
    """The guesses for the folds' documents, in order, and for those of `final`."""
    progress(0.1, "Reading the texts")
    features = features_of(task)
    counts = task.truth.sum(axis=0)
    shares = counts / counts.sum()
    lists = []
    for number, fold in enumerate([*folds, final]):
        progress(
            0.4 + 0.5 * number / (len(folds) + 1), "Classifying" if fold is final else "Cross-validating"
        )
        if len(fold.asked):
            lists.append(shortlist(task, features, fold, np.log(shares)))
    held = Shortlist.joined(lists[: len(folds)])
    unknown = lists[-1] if len(final.asked) else Shortlist._make(column[:0] for column in held)
    if len(shares) == 1:
        return _resemblance(held, held), _resemblance(unknown, held)

    return _weigh(task, held, unknown)


def _weigh(task: Task, held: Shortlist, unknown: Shortlist) -> tuple[Guesses, Guesses]:
    counts = task.truth.sum(axis=0)
    right = task.is_right(held.rows, held.classes)
    # A held-out example must not vouch for its own class's share.
    held_evidence = np.dstack([held.evidence, np.log((counts[held.classes] - right).clip(1))])
    alike = _as_near_as(held, unknown)
    weights = _fit_weights(held_evidence, right, alike)
    held_scores = held_evidence @ weights
    scores = np.dstack([unknown.evidence, np.log(counts)[unknown.classes]]) @ weights

    shift = _share_shift(unknown, scores, counts / counts.sum())
    truth = task.truth[held.rows]
    typical = alike * (truth @ np.exp(shift)) / truth.sum(axis=1)
    as_among_examples = _fit_calibration(held, held_scores, right, np.ones(len(right)))
    as_in_library = _fit_calibration(held, held_scores + shift[held.classes], right, typical / typical.mean())
    classes, confidence = _guesses(unknown, scores + shift[unknown.classes], as_in_library)
    belongs = 1 - task.unexampled * _strangeness(held, unknown)
    return _guesses(held, held_scores, as_among_examples), Guesses.best_of(
        classes, confidence * belongs[:, None]
    )


def _strangeness(held: Shortlist, unknown: Shortlist) -> Floats:
    """The chance that each document is in none of the classes, which matters while leaves lack examples.

    It rises as a document resembles every class less than nearly all held-out examples do, and as the
    library has more such documents than chance explains.
    """
    known, found = (listed.kind("terms").max(axis=1) for listed in (held, unknown))
    faint = np.quantile(known, FAINT_SHARE) if len(known) >= 1 / FAINT_SHARE else FAINT_RESEMBLANCE
    if not faint or not (found < faint).any():
        return np.zeros(len(found))
    excess = max(0, 1 - FAINT_SHARE / (found < faint).mean())
    return excess * (1 - (found / faint).clip(0, 1) ** 2)


def _as_near_as(held: Shortlist, unknown: Shortlist) -> Floats:
    """Weights under which the held-out examples lie as near to other examples as the unknown documents do.

    Examples often come in runs of near copies, which would make every fit too sure of itself.
    """
    nearness = [listed.kind("nearest").max(axis=1) for listed in (held, unknown)]
    edges = np.quantile(nearness[0], np.linspace(0, 1, NEARNESS_BANDS + 1)[1:-1])
    bands = [np.searchsorted(edges, values) for values in nearness]
    among_held, among_unknown = (np.bincount(band, minlength=NEARNESS_BANDS) for band in bands)
    weights = (among_unknown[bands[0]] + 10) / (among_held[bands[0]] + 10)
    return weights / weights.mean()


def _has_evidence(listed: Shortlist) -> Any:
    """Whether each document shares a term with a class, or is near one in the latent topics."""
    return (listed.kind("terms") > 0).any(axis=1) | (listed.kind("topics") > 0.2).any(axis=1)


def _fit_weights(evidence: Floats, right: np.ndarray, importance: Floats) -> Floats:
    """The weights, none negative, under which the right classes are likeliest."""
    rows = np.flatnonzero(right.any(axis=1))
    rows = rows[:: len(rows) // FITTED_ROWS + 1]
    evidence, right, importance = evidence[rows] * USUAL_WEIGHTS, right[rows], importance[rows, None]

    def loss(factors: Floats) -> tuple[float, Floats]:
        chances = softmax(evidence @ factors, axis=1) + 1e-30
        hit = (chances * right).sum(axis=1, keepdims=True)
        slope = np.tensordot(importance * (chances - chances * right / hit), evidence, 2)
        strain = factors - 1
        misfit = -(importance * np.log(hit)).sum()
        return misfit + WEIGHT_STIFFNESS * strain @ strain, slope + 2 * WEIGHT_STIFFNESS * strain

    size = len(USUAL_WEIGHTS)
    return USUAL_WEIGHTS * minimize(loss, np.ones(size), jac=True, bounds=[(0, None)] * size).x


def _share_shift(unknown: Shortlist, scores: Floats, shares: Floats) -> Floats:
    """The log of how much commoner each class is in the library than among the examples.

    People pick a few examples of every concept, however rare. Expectation-maximisation undoes that.
    """
    informed = _has_evidence(unknown)
    classes, scores = unknown.classes[informed], scores[informed]
    imagined = SHARE_STIFFNESS * len(classes) + 5 * len(shares)
    shift = np.zeros(len(shares))
    for _ in range(SHARE_ROUNDS if len(classes) else 0):
        chances = softmax(scores + shift[classes], axis=1)
        found = np.bincount(classes.ravel(), chances.ravel(), len(shares))
        shift = np.log((found / shares + imagined) / (len(classes) + imagined))
    return shift


def _signs(listed: Shortlist, chances: Floats) -> Floats:
    """What tells whether the best class is right: its probability, and how near its examples are."""
    best = np.arange(len(chances)), chances.argmax(axis=1)
    odds = logit(chances[best].clip(1e-4, 1 - 1e-4))
    return np.column_stack([np.ones(len(odds)), odds, 4 * listed.kind("nearest")[best]])


def _fit_calibration(held: Shortlist, scores: Floats, right: np.ndarray, importance: Floats) -> Floats:
    """A logistic regression of being right on `_signs`, drawn towards leaving probabilities as they are."""
    chances = softmax(scores, axis=1)
    signs, hits = _signs(held, chances), right[np.arange(len(right)), chances.argmax(axis=1)]
    importance = importance * _has_evidence(held)
    plain = np.array([0.0, 1.0, 0.0])

    def loss(slopes: Floats) -> tuple[float, Floats]:
        odds, strain = signs @ slopes, slopes - plain
        misfit = importance @ (np.logaddexp(0, odds) - hits * odds)
        slope = signs.T @ (importance * (expit(odds) - hits))
        return misfit + CALIBRATION_STIFFNESS * strain @ strain, slope + 2 * CALIBRATION_STIFFNESS * strain

    return minimize(loss, plain, jac=True, bounds=[(None, None), (0.1, None), (0, None)]).x


def _guesses(listed: Shortlist, scores: Floats, calibration: Floats) -> Guesses:
    if not len(scores):
        return Guesses.best_of(listed.classes, scores)
    chances = softmax(scores, axis=1)
    best = chances.max(axis=1, keepdims=True)
    sure = expit(_signs(listed, chances) @ calibration)[:, None]
    confidence = chances * np.minimum((1 - sure) / (1 - best).clip(1e-9), sure / best)
    confidence[np.arange(len(scores)), chances.argmax(axis=1)] = sure[:, 0]
    return Guesses.best_of(listed.classes, confidence * _has_evidence(listed)[:, None])


def _resemblance(listed: Shortlist, held: Shortlist) -> Guesses:
    """With one class nothing competes, so a document is as sure as it is like a typical example."""
    known = held.kind("terms")[held.kind("terms") > 0]
    typical = np.median(known) if len(known) > 1 else 0.5
    ceiling = (len(held.rows) + 1) / (len(held.rows) + 2)
    return Guesses.best_of(listed.classes, ceiling * (listed.kind("terms") / typical).clip(0, 1))
