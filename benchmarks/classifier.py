"""The classifier's accuracy, calibration and speed, beside the published method and a linear SVM.

    python -m benchmarks.classifier FOLDER [--examples 1 7 all] [--splits 3] [--text-only] [--no-peers]

FOLDER holds concepts.csv and items.csv. Three first authors in ten are held out with all their items, or
three items in ten where there are no authors. Any of an item's concepts counts as right.
"""

import argparse
import csv
import warnings
from collections import defaultdict
from pathlib import Path

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.svm import LinearSVC

from benchmarks.clocks import stopwatch
from ontology_admin.formats import read_files
from ontology_admin.formats.labels import display_label
from propagation.engine import Hierarchy
from recommender.classifier import Document, Task, classify
from recommender.classifier.measures import calibration_error

HELD_OUT = 0.3


class Library:
    def __init__(self, folder: Path) -> None:
        records = list(read_files([str(folder / "concepts.csv")]).concepts.values())
        self.hierarchy = Hierarchy.from_records(records)
        self.labels = list(map(display_label, records))
        self.documents: dict[str, Document] = {}
        self.concepts: dict[str, set[int]] = defaultdict(set)
        with (folder / "items.csv").open(encoding="utf-8", newline="") as file:
            for row in csv.DictReader(file):
                if row["concept"]:
                    self.documents[row["item"]] = Document(*(row.get(name, "") for name in Document._fields))
                    self.concepts[row["item"]].add(self.hierarchy.index[row["concept"]])

    def split(self, seed: int, examples: int | None) -> tuple[list[str], list[str]]:
        """The items to learn from, at most `examples` for each concept, and those held out."""
        random = np.random.default_rng(seed)
        draws: dict[str, float] = defaultdict(random.random)
        taught, asked = [], []
        room: dict[int, float] = defaultdict(lambda: examples or np.inf)
        for item in random.permutation(list(self.documents)).tolist():
            if draws[self.documents[item].authors.partition(";")[0] or item] < HELD_OUT:
                asked.append(item)
            elif all(room[concept] > 0 for concept in self.concepts[item]):
                taught.append(item)
                for concept in self.concepts[item]:
                    room[concept] -= 1
        return taught, asked

    def task(self, taught: list[str], asked: list[str], text_only: bool) -> Task:
        documents = [self.documents[item] for item in taught + asked]
        if text_only:
            documents = [document._replace(authors="") for document in documents]
        examples = [(row, concept) for row, item in enumerate(taught) for concept in self.concepts[item]]
        return Task.of(documents, examples, self.hierarchy, self.labels)


def predict(task: Task, method: str) -> tuple[np.ndarray, np.ndarray | None]:
    """The concept of each document that is no example (-1: none), and the confidence if there is one."""
    if method != "linear SVM":
        classes, confidence = classify(task, method).guesses
        return np.where(classes[:, 0] < 0, -1, task.concepts[classes[:, 0]]), confidence[:, 0]
    vectorizer = TfidfVectorizer(sublinear_tf=True, stop_words="english")
    vectors = vectorizer.fit_transform(f"{document.title} {document.text}" for document in task.documents)
    pairs = task.truth.tocoo()
    with warnings.catch_warnings(action="ignore"):  # that there are as many classes as examples
        model = LinearSVC(C=0.5).fit(vectors[pairs.row], pairs.col)
    return task.concepts[model.predict(vectors[len(task.examples) :])], None


def measure(library: Library, method: str, examples: int | None, seed: int, text_only: bool) -> list[float]:
    taught, asked = library.split(seed, examples)
    elapsed = stopwatch()
    concepts, confidence = predict(library.task(taught, asked, text_only), method)
    seconds = elapsed()
    right = np.array([one in library.concepts[item] for item, one in zip(asked, concepts, strict=True)])
    if confidence is None:
        return [right.mean(), np.nan, np.nan, *seconds]
    return [right.mean(), confidence.mean(), calibration_error(confidence, right), *seconds]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--examples", nargs="+", default=["1", "7", "all"], help="for each concept")
    parser.add_argument("--splits", type=int, default=3)
    parser.add_argument("--text-only", action="store_true", help="hide the authors from the classifier")
    parser.add_argument("--no-peers", action="store_true")
    options = parser.parse_args()
    library = Library(options.folder)
    print("examples  method        accuracy (range)   confidence  calibration error  seconds  CPU seconds")
    for examples in options.examples:
        for method in ["blend"] if options.no_peers else ["blend", "boosted-knn", "linear SVM"]:
            count = None if examples == "all" else int(examples)
            runs = np.array(
                [measure(library, method, count, s, options.text_only) for s in range(options.splits)]
            )
            accuracy, confidence, error, seconds, cpu = runs.mean(axis=0)
            print(
                f"{examples:>8}  {method:12}  {accuracy:.3f} ({runs[:, 0].min():.3f}–{runs[:, 0].max():.3f})"
                f"  {confidence:9.3f}  {error:17.3f}  {seconds:7.1f}  {cpu:11.1f}",
                flush=True,
            )


if __name__ == "__main__":
    main()
