"""The models and baselines that are tested side by side.

A method learns from a crowd, which never includes the people under test, and then scores concepts for those
people from the feedback that they show.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple, Protocol

import numpy as np

from propagation.engine import AS_PUBLISHED, Evidence, Parameters, make_model
from propagation.engine.arrays import Floats, Ints, floats
from propagation.engine.calibrated import CalibratedModel, fit

from .data import History, Weights
from .design import Design

CALIBRATED = Parameters(model="calibrated")

FrozenWeights = frozenset[tuple[str, float]] | None


class Scorer(Protocol):
    def scores(self, shown: History, people: Ints, concepts: Ints) -> Floats:
        """People × concepts. A row of NaN is no prediction."""


class Method(Protocol):
    """Hashable: contenders with equal methods are computed once."""

    def __hash__(self) -> int: ...

    def learn(self, crowd: History, design: Design) -> Scorer: ...


class Contender(NamedTuple):
    key: str
    title: str
    about: str
    method: Method


@dataclass(frozen=True)
class OwnFeedback:
    """A model of the papers, which looks at nobody but the person."""

    parameters: Parameters
    weights: FrozenWeights = None

    def learn(self, crowd: History, design: Design) -> Scorer:
        return self

    def scores(self, shown: History, people: Ints, concepts: Ints) -> Floats:
        evidence = _weighted(shown, self.weights).evidence(self.parameters)
        scores = make_model(shown.scope, self.parameters).matrix(evidence, people, concepts)
        scores[evidence.start[people + 1] == evidence.start[people]] = np.nan
        return scores


@dataclass(frozen=True)
class Popularity:
    """For ratings, the crowd's mean rating, against its mean over all concepts. For logs, how many acted."""

    def learn(self, crowd: History, design: Design) -> Scorer:
        size = len(crowd.scope.node)
        if not len(crowd.log):
            return SameForAll(np.full(size, np.nan))
        if not design.uses_ratings:
            evidence = crowd.evidence()
            return SameForAll(floats(np.bincount(evidence.concept, evidence.feedback > 0, size)))
        log, count = crowd.log, len(crowd.log)
        share = (log.rating - log.low) / (log.high - log.low)
        # As values of actions, ratings reach the concepts of items and are summed as they are.
        as_actions = replace(log, rating=np.full(count, np.nan))
        sums, counts = (
            _totals(crowd.with_log(replace(as_actions, value=value)).evidence(), size)
            for value in (share - share.mean(), np.ones(count))
        )
        return SameForAll(np.divide(sums, counts, out=np.zeros(size), where=counts > 0))


@dataclass(frozen=True, eq=False)
class SameForAll:
    by_concept: Floats

    def scores(self, shown: History, people: Ints, concepts: Ints) -> Floats:
        return np.tile(self.by_concept[concepts], (len(people), 1))


@dataclass(frozen=True)
class Calibrated:
    weights: FrozenWeights = None

    def learn(self, crowd: History, design: Design) -> Scorer:
        learned = fit(_observed(crowd, self.weights), np.unique(crowd.log.person), seed=design.seed)
        return Fitted(CalibratedModel(crowd.scope, CALIBRATED, learned), self.weights)


@dataclass(frozen=True, eq=False)
class Fitted:
    model: CalibratedModel
    weights: FrozenWeights

    def scores(self, shown: History, people: Ints, concepts: Ints) -> Floats:
        return self.model.matrix(_observed(shown, self.weights), people, concepts)

    def ratings(self, shown: History, people: Ints, concepts: Ints) -> tuple[Floats, Floats]:
        """The mean and standard deviation of each rating, from 0 to 1."""
        return self.model.predict_ratings(_observed(shown, self.weights), people, concepts)


def method_for(parameters: Parameters, weights: Weights | None = None) -> Method:
    """`weights` replace the context's for this method's input. What counts as a hit stays the same."""
    frozen = None if weights is None else frozenset(weights.items())
    return Calibrated(frozen) if parameters.model == "calibrated" else OwnFeedback(parameters, frozen)


def line_up(chosen: Parameters) -> list[Contender]:
    """The chosen settings first, then every baseline."""
    base = chosen.replace(model="anisotropic")
    variants = [
        ("anisotropic", "Anisotropic", "The same parameters with the anisotropic model.", base),
        ("published", "As published", "Cena et al.: c = 3, and every rating is positive.",
         Parameters(**AS_PUBLISHED)),
        ("vertical", "Vertical only", "Reaches ancestors and descendants, not siblings.",
         base.replace(direction="vertical")),
        ("uniform", "Uniform distances", "Every link has the same length: c = 1.", base.replace(c=1)),
        ("none", "No propagation", "Only the concepts that the person gave feedback on.",
         base.replace(direction="none", sigma=1)),
        ("decay", "Time decay", "Middleton et al.: fades with age, passes upward.",
         chosen.replace(model="decay")),
    ]  # fmt: skip
    if chosen.model == "anisotropic":
        del variants[0]
    return [
        Contender("chosen", "Chosen settings", "The model and parameters under test.", method_for(chosen)),
        *(Contender(key, title, about, OwnFeedback(each)) for key, title, about, each in variants),
        Contender("popularity", "Popularity", "The same list for all: what other people like.", Popularity()),
        Contender(
            "calibrated", "Calibrated", "Own feedback, read with what others like together.", Calibrated()
        ),
    ]


def _totals(evidence: Evidence, size: int) -> Floats:
    return floats(np.bincount(evidence.concept, evidence.feedback, size))


def _weighted(history: History, weights: FrozenWeights) -> History:
    return history.with_weights(None if weights is None else dict(weights))


def _observed(history: History, weights: FrozenWeights) -> Evidence:
    return _weighted(history, weights).evidence(CALIBRATED)
