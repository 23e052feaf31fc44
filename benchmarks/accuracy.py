"""Prints the tables of docs/accuracy.md: `python -m benchmarks.accuracy [FOLDER] [--no-tuning]`.

FOLDER (by default $OBUM_SAMPLE_DATA/people) has a folder for each data set, with concepts.csv, perhaps
concepts_source.csv, and either ratings.csv or events.csv with items.csv.
"""

import argparse
import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from propagation.engine import Parameters
from propagation.file_commands import add_shared_arguments, load_inputs
from studies.evaluate_command import history_of
from studies.evaluation import wording
from studies.evaluation.contenders import line_up
from studies.evaluation.data import History
from studies.evaluation.design import Design
from studies.evaluation.experiment import Experiment
from studies.evaluation.protocols import obstacles
from studies.evaluation.running import score
from studies.evaluation.statistics import direction_of
from studies.evaluation.summary import Result, summarise
from studies.evaluation.sweeps import tune

DEFAULTS = Parameters()
TITLES = ["Anisotropic", *(contender.title for contender in line_up(DEFAULTS)[1:])]
MAIN = ("tuned", "chosen", "popularity", "calibrated")
DataSets = dict[str, History]


def load(folder: Path, hierarchy: str = "concepts.csv") -> History:
    parser = argparse.ArgumentParser()
    add_shared_arguments(parser)
    is_log = (folder / "events.csv").exists()
    feedback = (
        [folder / "events.csv", "--items", folder / "items.csv"] if is_log else [folder / "ratings.csv"]
    )
    return history_of(load_inputs(parser.parse_args([str(word) for word in (folder / hierarchy, *feedback)])))


def evaluate(data: History, design: Design) -> Result:
    return summarise(score(Experiment.plan(data, design), line_up(DEFAULTS)))


def cells(result: Result, measure: str, keys: Sequence[str] = ()) -> list[str]:
    """Of the contenders with these keys, or of all. Bold: the best, and all that cannot be told from it."""
    contenders, people = result["contenders"], result["facts"]["scored"]
    contenders = [each for each in contenders if not keys or each["key"] in keys]
    best = max(contenders, key=lambda each: each["measures"][measure]["mean"])
    texts = []
    for each in contenders:
        text = wording.number(each["measures"][measure]["mean"])
        is_behind = direction_of(best["differences"].get(each["key"], {}).get(measure), people)
        texts.append(text if is_behind else f"**{text}**")
    return [f"{people:,}", *texts]


def table(title: str, header: Sequence[str], rows: Iterator[Sequence[str]]) -> None:
    print(f"\n### {title}\n\n| {' | '.join(header)} |\n|{'---|' * len(header)}")
    for row in rows:
        print(f"| {' | '.join(row)} |", flush=True)


def rating_rows(data_sets: DataSets) -> Iterator[list[str]]:
    for name, data in data_sets.items():
        for protocol in (protocol for protocol, obstacle in obstacles(data).items() if not obstacle):
            result = evaluate(data, Design(protocol))
            yield [name, protocol, *cells(result, "spearman"), f"{result['interval_coverage']:.1%}"]


def crowd_rows(data_sets: DataSets) -> Iterator[list[str]]:
    for name, data in data_sets.items():
        for others in (600, 10, 0):
            result = evaluate(data, Design("leaf", others=others))
            figures = cells(result, "spearman", MAIN)
            yield [name, str(others), *figures, f"{result['interval_coverage']:.1%}"]


def log_tables(data_sets: DataSets) -> None:
    results = {
        (name, f"last {history}" if history else "all"): evaluate(data, Design("temporal", history=history))
        for name, data in data_sets.items()
        for history in (5, 20, None)
        if history is None or name == "complete-journey"
    }
    if journey := data_sets.get("complete-journey"):
        for history in (5, 20, None):
            key = "complete-journey, every third", f"last {history}" if history else "all"
            results[key] = evaluate(journey, Design("temporal", history=history, every=3))
    for title, measure in (("all concepts", "ndcg"), ("concepts new to the person", "new_ndcg")):
        rows = ([*key, *cells(result, measure)] for key, result in results.items())
        table(f"Logs: nDCG@10 on {title}", ["Data", "History", "People", *TITLES], rows)


def tuning_rows(data_sets: DataSets, ratings: DataSets) -> Iterator[list[str]]:
    for name, data in data_sets.items():
        design = Design("leaf" if name in ratings else "temporal")
        search, outcome = tune(data, design, DEFAULTS)
        people, tuned, before, popularity, calibrated = cells(summarise(outcome), design.headline, MAIN)
        usual = wording.settings_of(DEFAULTS.as_dict())
        changes = [
            f"{key} {value}"
            for key, value in wording.settings_of(search["best"]).items()
            if value != usual[key]
        ]
        yield [name, people, before, tuned, popularity, calibrated, ", ".join(changes) or "none"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path)
    parser.add_argument("--no-tuning", action="store_true", help="leave out the slowest table")
    options = parser.parse_args()
    ratings, logs = {}, {}
    for path in sorted(
        (options.folder or Path(os.environ["OBUM_SAMPLE_DATA"]) / "people").glob("*/concepts*.csv")
    ):
        name = path.parent.name + ("" if path.stem == "concepts" else ", source tree")
        (ratings if (path.parent / "ratings.csv").exists() else logs)[name] = load(path.parent, path.name)
    held = "In the 90% interval"
    table("Ratings: mean Spearman ρ", ["Data", "Protocol", "People", *TITLES, held], rating_rows(ratings))
    header = ["Data", "Other people", "People", TITLES[0], *TITLES[-2:], held]
    table("Ratings: the size of the crowd, leaf protocol", header, crowd_rows(ratings))
    log_tables(logs)
    if not options.no_tuning:
        header = ["Data", "People", "Defaults", "Tuned", *TITLES[-2:], "Changes"]
        table(
            "Tuning: Spearman ρ for ratings, nDCG@10 for logs", header, tuning_rows(ratings | logs, ratings)
        )


if __name__ == "__main__":
    main()
