"""The classifier of Quickstep and Foxtrot (Middleton, Shadbolt and De Roure 2004), as a baseline.

Porter stems, a stop list and normalised term frequencies; AdaBoost.M1 over nearest neighbours.
"""

import numpy as np
from scipy.sparse import csr_array

from recommender.classifier.features import blocks, unit
from recommender.classifier.task import TEXT_LENGTH, Floats, Fold, Guesses, Ints, Progress, Task
from recommender.classifier.terms import Vocabulary, counted

NEIGHBOURS, ROUNDS = 5, 10


def guess(
    task: Task, folds: list[Fold], final: Fold, progress: Progress, top_terms: int | None = None
) -> tuple[Guesses, Guesses]:
    """The guesses for the folds' documents, in order, and for those of `final`."""
    progress(0.1, "Reading the texts")
    vocabulary = Vocabulary("porter")
    words = vocabulary.read(f"{document.title} {document.text}"[:TEXT_LENGTH] for document in task.documents)
    counts = counted(*words, (len(task.documents), len(vocabulary.stems) + 1))
    parts = []
    for number, fold in enumerate([*folds, final]):
        progress(
            0.2 + 0.7 * number / (len(folds) + 1), "Classifying" if fold is final else "Cross-validating"
        )
        parts.append(_guess_fold(task, counts, fold, top_terms))
    return Guesses(*map(np.concatenate, zip(*parts[:-1], strict=True))), parts[-1]


def _guess_fold(task: Task, counts: csr_array, fold: Fold, top_terms: int | None) -> Guesses:
    pairs = task.truth[fold.taught].tocoo()  # an example of two classes is two instances
    instances, classes = fold.taught[pairs.row], pairs.col.astype(np.int64)
    if not len(instances) or not len(fold.asked):
        return Guesses.best_of(np.full((len(fold.asked), ROUNDS), -1), np.zeros((len(fold.asked), ROUNDS)))
    vectors = unit(counts[:, _dimensions(task, counts, fold.taught, top_terms)], "l1")
    rounds = boost(_neighbours(vectors, instances, instances), classes)
    nearest = _neighbours(vectors, fold.asked, instances)
    votes, says = np.zeros((len(nearest), ROUNDS), np.int64), np.zeros((len(nearest), ROUNDS))
    for number, (weights, say) in enumerate(rounds):
        votes[:, number], says[:, number] = _vote(classes[nearest], weights[nearest]), say
    if len(rounds) == 1:  # a lone learner's say is always the whole, so its neighbours give the confidence
        votes[:, : nearest.shape[1]], says[:, : nearest.shape[1]] = classes[nearest], 1
    shares = _totals(votes, says) / says.sum(axis=1, keepdims=True)
    repeated = np.tril(votes[:, :, None] == votes[:, None, :], -1).any(axis=2)
    has_terms = np.diff(vectors.indptr)[fold.asked, None] > 0
    return Guesses.best_of(votes, shares * ~repeated * has_terms)


def boost(nearest: Ints, classes: Ints) -> list[tuple[Floats, float]]:
    """AdaBoost.M1. Each round gives the instances' weights and its say, log(1/β) with β = e/(1 − e).

    It ends at an error e of 0 or of a half or more, and keeps that round only if it is the first.
    """
    weights = np.full(len(classes), 1 / len(classes))
    rounds: list[tuple[Floats, float]] = []
    for _ in range(ROUNDS):
        wrong = _vote(classes[nearest], weights[nearest]) != classes
        error = weights[wrong].sum()
        if not 0 < error < 0.5 - 1e-9:
            return rounds or [(weights, 1.0)]
        beta = error / (1 - error)
        rounds.append((weights, float(np.log(1 / beta))))
        weights = np.where(wrong, weights, weights * beta)
        weights /= weights.sum()
    return rounds


def _dimensions(task: Task, counts: csr_array, taught: Ints, top_terms: int | None) -> Ints:
    """The examples' terms that occur twice or more, or each class's commonest by document frequency."""
    frequency = (task.truth[taught].T.tocsr() @ counts[taught].sign()).tocsr()
    chosen = []
    for start, end in zip(frequency.indptr[:-1], frequency.indptr[1:], strict=True):
        terms = frequency.indices[start:end]
        chosen.append(terms[np.lexsort((terms, -frequency.data[start:end]))[:top_terms]])
    return np.intersect1d(np.concatenate(chosen), np.flatnonzero(counts.sum(axis=0) >= 2))


def _neighbours(vectors: csr_array, rows: Ints, instances: Ints) -> Ints:
    """Positions in `instances`, nearest first by Euclidean distance."""
    known = vectors[instances].T.tocsr()
    lengths = known.power(2).sum(axis=0)
    count = min(NEIGHBOURS, len(instances))
    found = []
    for block in blocks(rows, len(instances)):
        distance = lengths - 2 * (vectors[block] @ known).toarray()  # less a constant for each row
        nearest = np.argpartition(distance, count - 1, axis=1)[:, :count]
        found.append(np.take_along_axis(nearest, np.take_along_axis(distance, nearest, 1).argsort(axis=1), 1))
    return np.concatenate(found)


def _totals(votes: Ints, weights: Floats) -> Floats:
    """For each vote, the weight of all in its row that agree with it."""
    return ((votes[:, :, None] == votes[:, None, :]) * weights[:, None, :]).sum(axis=2)


def _vote(classes: Ints, weights: Floats) -> Ints:
    """Each row's heaviest class. The nearer neighbour breaks a tie."""
    return classes[np.arange(len(classes)), _totals(classes, weights).argmax(axis=1)]
