"""Prints the cold-start tables of docs/accuracy.md: `python -m benchmarks.coldstart [FOLDER] [--start YEAR]`.

FOLDER (by default $OBUM_SAMPLE_DATA/people/nber) has concepts.csv, and items.csv with authors and year.
"""

import argparse
import os
import time
from pathlib import Path

import numpy as np

from ontology_admin.formats.names import NameIndex
from ontology_admin.formats.reading import read_files
from propagation.reading import Interpretation, interpret, open_table, read_items
from recommender.community.experiment import MEASURES, SERIES, Design, run_experiment
from recommender.community.facts import Facts, Publication
from recommender.community.network import Network, Topics, build_network
from recommender.community.practice import communities
from recommender.community.profiles import Method


def load(folder: Path) -> Network:
    concepts = list(read_files([folder / "concepts.csv"]).concepts.values())
    resolve, chosen = NameIndex.from_records(concepts).resolve, Interpretation("items")
    table = open_table("items.csv", (folder / "items.csv").read_bytes(), chosen)
    items = read_items(table, interpret(table, chosen)[0], resolve).fields
    publications = [
        Publication(ident, item["authors"].split("; "), item["tags"], item["year"])
        for ident, item in items.items()
        if item["authors"]
    ]
    return build_network([Facts(publications)], Topics(resolve, np.arange(len(concepts))))


def report(network: Network, design: Design) -> None:
    began = time.process_time()
    result = run_experiment(network, design, Method())
    print(f"\n{result['design']}: {result['people']:,} people, {result['unknown_people']:,} unknown before")
    print(f"{time.process_time() - began:.2f} s of CPU\n")
    steps = sorted({0, 1, min(3, result["design"]["years"]), result["design"]["years"]})
    print(f"| After {' / '.join(map(str, steps))} years | {' | '.join(MEASURES.values())} |\n|{'---|' * 5}")
    for name, measures in result["series"].items():
        cells = (" / ".join(f"{each['mean'][step]:.2f}" for step in steps) for each in measures.values())
        print(f"| {SERIES[name]} | {' | '.join(cells)} |")
    margins = (max(each["margin"]) for measures in result["series"].values() for each in measures.values())
    print(f"\nEvery 95% interval is within ±{max(margins):.3f}.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    usual = Path(os.environ.get("OBUM_SAMPLE_DATA", "."), "people", "nber")
    parser.add_argument("folder", nargs="?", type=Path, default=usual)
    parser.add_argument("--start", type=int)
    arguments = parser.parse_args()
    network = load(arguments.folder)
    for most in None, 2:
        report(network, Design(arguments.start, most_publications=most))
    for count in 1, len(network.people):
        began = time.process_time()
        communities(network, np.arange(count), Method.hops, Method.similar)
        print(f"Communities of {count:,}: {time.process_time() - began:.3f} s of CPU")


if __name__ == "__main__":
    main()
