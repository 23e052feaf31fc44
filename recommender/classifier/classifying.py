"""Training a method, cross-validating it and classifying with it."""

from collections import Counter
from typing import NamedTuple

import numpy as np

from core.errors import InputError
from recommender.classifier.task import Fold, Guesses, Ints, Progress, Task
lazy from recommender.classifier import blend, boosted

METHODS = {
    "blend": "Blend",
    "boosted-knn": "Boosted nearest neighbours",
    "boosted-knn-50": "Boosted nearest neighbours, 50 terms a concept",
}
MANY_EXAMPLES = 3000
MOST_HELD_OUT = 20_000  # these give the accuracy to within 0.01
MOST_HELD_SCORES = 300_000_000  # each is scored against every class, so very many classes allow fewer


class Outcome(NamedTuple):
    rows: Ints  # the documents that are no example
    guesses: Guesses
    held_rows: Ints  # examples, each guessed by a model that had not seen it
    held_guesses: Guesses
    by_author: bool  # whether that model had not seen its first author either


def known_method(name: str) -> str:
    if name not in METHODS:
        raise InputError(f"There is no method “{name}”. There are: {', '.join(METHODS)}.")
    return name


def classify(task: Task, method: str = "blend", progress: Progress = lambda share, step: None) -> Outcome:
    known_method(method)
    examples = task.examples
    if not len(examples):
        raise InputError("There is no example to learn from: an item with a concept and a title or text.")
    final = Fold(examples, np.setdiff1d(np.arange(len(task.documents)), examples))
    authors = _authors_to_keep_together(task, final)
    folds = _folds(task, authors)
    if method == "blend":
        held, guesses = blend.guess(task, folds, final, progress)
    else:
        held, guesses = boosted.guess(task, folds, final, progress, 50 if method.endswith("50") else None)
    return Outcome(final.asked, guesses, np.concatenate([fold.asked for fold in folds]), held, bool(authors))


def _authors_to_keep_together(task: Task, final: Fold) -> dict[int, str]:
    """Each example's first author, if most documents to classify are by others than the examples are.

    An author's other work gives a document's class away, so validation may use it only if classifying can.
    """
    first = [next(iter(document.author_names), "") for document in task.documents]
    authors = {row: first[row] for row in final.taught.tolist() if first[row]}
    written = Counter(authors.values())
    familiar = sum(first[row] in written for row in final.asked.tolist())
    is_varied = max(written.values(), default=0) <= len(final.taught) / 10
    return authors if is_varied and familiar <= len(final.asked) / 2 else {}


def _folds(task: Task, authors: dict[int, str]) -> list[Fold]:
    """Deals each class's examples round the folds. Sole examples share one: their labels compete."""
    examples = task.examples
    count = 3 if len(examples) > MANY_EXAMPLES else 7
    classes = task.truth.indices[task.truth.indptr[examples]]
    is_sole = task.truth.sum(axis=0)[classes] == 1
    lot = np.random.default_rng(0).random(len(examples))
    held_out = min(MOST_HELD_OUT, MOST_HELD_SCORES // len(task.concepts))
    order, is_asked = np.lexsort((lot, classes)), lot.argsort().argsort() < held_out
    dealt: dict[str | int, int] = {}
    place = np.zeros(len(examples), np.int64)
    for position in order[~is_sole[order]].tolist():
        row = int(examples[position])
        place[position] = dealt.setdefault(authors.get(row, row), len(dealt) % count)
    folds = np.unique(place[is_asked])
    return [Fold(examples[place != fold], examples[is_asked & (place == fold)]) for fold in folds]
