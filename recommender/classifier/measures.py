"""How well the held-out examples were classified."""

from collections import Counter
from typing import Any

import numpy as np

from recommender.classifier.classifying import Outcome
from recommender.classifier.task import Floats, Task

CONFUSIONS = 30
THRESHOLDS = np.arange(20) / 20


def validation(task: Task, outcome: Outcome, min_confidence: float) -> dict[str, Any]:
    """Accuracy is the share right of those classified, and coverage the share classified.

    Concepts are positions in the hierarchy. With one class accuracy means nothing, and is None.
    """
    rows, (classes, confidence) = outcome.held_rows, outcome.held_guesses
    best, sure = classes[:, 0], confidence[:, 0]
    right = task.is_right(rows, classes[:, :1])[:, 0]

    def figures(threshold: float) -> dict[str, float | None]:
        answered = (best >= 0) & (sure >= threshold)
        accuracy = float(right[answered].mean()) if answered.any() and len(task.concepts) > 1 else None
        return {"min_confidence": threshold, "accuracy": accuracy, "coverage": float(answered.mean())}

    truth = task.truth[rows].tocoo()
    wrong = ~right[truth.row] & (best[truth.row] >= 0)
    mistakes = task.concepts[np.column_stack([truth.col, best[truth.row]])[wrong]]
    counts = np.bincount(truth.col, minlength=len(task.concepts))
    found = np.bincount(truth.col, right[truth.row], len(task.concepts)).astype(int)
    return {
        **figures(min_confidence),
        "examples": len(rows),
        "by_author": outcome.by_author,
        "thresholds": [figures(threshold) for threshold in THRESHOLDS.tolist()],
        "concepts": np.column_stack([task.concepts, counts, found]).tolist(),
        "confusions": [
            [*pair, n] for pair, n in Counter(map(tuple, mistakes.tolist())).most_common(CONFUSIONS)
        ],
    }


def calibration_error(confidence: Floats, right: np.ndarray) -> float:
    """The gap between confidence and accuracy in ten equal bands of confidence, averaged over the items."""
    bands = np.minimum(confidence * 10, 9).astype(int)
    return float(np.abs(np.bincount(bands, confidence - right)).sum() / len(right))
