"""The kinds of evidence that a document is in a class, each a number for every document and class."""

import warnings
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array
from sklearn.linear_model import LogisticRegression

from recommender.classifier.features import Features, blocks, unit
from recommender.classifier.task import Floats, Fold, Ints, Task

# What each kind weighs until held-out examples say otherwise, in the order of `Shortlist.evidence`.
WEIGHTS = {"terms": 8, "topics": 4, "label": 5, "siblings": 1, "nearest": 2, "ridge": 3, "logistic": 0.4}
LABEL_EXAMPLES = 1.5  # a class's label counts as this many examples
SHORTLIST = 24
RIDGE, RIDGE_STEPS = 1.5, 10
LOGISTIC_C, LOGISTIC_STEPS = 3, 40
# With thousands of classes the two regressions cost too much, and are left out.
MOST_WORK, MOST_CELLS = 1_500_000_000, 60_000_000

Scorer = Callable[[Ints], Floats]


class Shortlist(NamedTuple):
    """For each document, the classes that are worth weighing."""

    rows: Ints
    classes: Ints  # documents × places
    evidence: Floats  # documents × places × kinds

    def kind(self, name: str) -> Floats:
        return self.evidence[:, :, list(WEIGHTS).index(name)]

    @classmethod
    def joined(cls, parts: list[Shortlist]) -> Shortlist:
        return cls(*map(np.concatenate, zip(*parts, strict=True)))


def shortlist(task: Task, features: Features, fold: Fold, log_prior: Floats) -> Shortlist:
    """Learn from the fold's taught documents, and gather the evidence on those asked."""
    scorers = _scorers(task, features, fold.taught)
    size = len(task.concepts)
    places = min(SHORTLIST, size)
    parts = []
    for rows in blocks(fold.asked, size * len(WEIGHTS)):
        scores = [scorers[name](rows) for name in WEIGHTS]
        blend = log_prior + sum(
            weight * score for weight, score in zip(WEIGHTS.values(), scores, strict=True)
        )
        classes = np.argpartition(-blend, places - 1, axis=1)[:, :places].copy()  # a view would keep it all
        evidence = np.stack([np.take_along_axis(score, classes, 1) for score in scores], axis=2)
        parts.append(Shortlist(rows, classes, evidence.astype(np.float32)))
    return Shortlist.joined(parts)


def _scorers(task: Task, features: Features, taught: Ints) -> dict[str, Scorer]:
    terms, topics = features.terms, features.topics
    truth = task.truth[taught]
    members = truth.T.tocsr()
    term_centres = unit(members @ terms[taught] + LABEL_EXAMPLES * features.label_terms).T.tocsr()
    topic_centres = unit(members @ topics[taught] + LABEL_EXAMPLES * features.label_topics)
    family_centres = unit(task.parents @ unit(task.parents.T @ topic_centres))
    labels = features.label_terms.T.tocsr()
    regress = len(np.unique(truth.indices)) > 1 and _affords_regressions(task, features)

    def nothing(rows: Ints) -> Floats:
        return np.zeros((len(rows), truth.shape[1]), np.float32)

    return {
        "terms": lambda rows: (terms[rows] @ term_centres).toarray(),
        "topics": lambda rows: topics[rows] @ topic_centres.T,
        "label": lambda rows: (terms[rows] @ labels).toarray(),
        "siblings": lambda rows: topics[rows] @ family_centres.T,
        "nearest": lambda rows: _nearest(features.likeness[rows][:, taught], truth),
        "ridge": _ridge(terms, taught, truth) if regress else nothing,
        "logistic": _logistic(topics, taught, truth) if regress else nothing,
    }


def _nearest(likeness: csr_array, truth: csr_array) -> Floats:
    """A soft maximum of the likeness to each class's examples."""
    return (likeness.power(4) @ truth).power(0.25).toarray()


def _affords_regressions(task: Task, features: Features) -> bool:
    terms, classes = features.terms[task.examples], len(task.concepts)
    work = max(terms.nnz, terms.shape[0] * features.topics.shape[1]) * classes
    return work <= MOST_WORK and max(terms.shape[0], min(terms.shape[1], terms.nnz)) * classes <= MOST_CELLS


def _logistic(topics: Floats, taught: Ints, truth: csr_array) -> Scorer:
    """How much likelier logistic regression on the latent topics makes each class than its share does."""
    pairs = truth.tocoo()
    with warnings.catch_warnings(action="ignore"):  # that it stopped early, or that classes are many
        model = LogisticRegression(C=LOGISTIC_C, max_iter=LOGISTIC_STEPS).fit(
            topics[taught[pairs.row]], pairs.col
        )
    shares = np.bincount(pairs.col)[model.classes_] / pairs.nnz

    def score(rows: Ints) -> Floats:
        scores = np.zeros((len(rows), truth.shape[1]), np.float32)
        scores[:, model.classes_] = np.log((model.predict_proba(topics[rows]) + 1e-9) / shares)
        return scores

    return score


def _ridge(all_terms: csr_array, taught: Ints, truth: csr_array) -> Scorer:
    """Ridge regression of each class on the terms.

    Conjugate gradients on the dual problem. Solving all classes in each pass over the examples is several
    times faster than scikit-learn's Ridge, which takes them one by one.
    """
    terms = all_terms[taught]
    used = np.flatnonzero(np.bincount(terms.indices, minlength=terms.shape[1]))
    terms = terms[:, used]
    by_term = terms.T.tocsr()
    residual = truth.toarray()
    dual, direction = np.zeros_like(residual), residual.copy()
    error = (residual**2).sum(axis=0)
    for _ in range(RIDGE_STEPS):
        image = terms @ (by_term @ direction) + RIDGE * direction
        step = error / ((direction * image).sum(axis=0) + 1e-12)
        dual += step * direction
        residual -= step * image
        error, before = (residual**2).sum(axis=0), error
        direction = residual + error / (before + 1e-12) * direction
    weights = by_term @ dual
    return lambda rows: all_terms[rows][:, used] @ weights
