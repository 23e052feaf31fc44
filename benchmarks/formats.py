"""Times the readers beside their peers: `python -m benchmarks.formats [FOLDER]`.

FOLDER (by default $OBUM_SAMPLE_DATA/ontologies) holds hp.obo, physh.ttl and wordnet-nouns.tsv.
"""

import csv
import os
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import pronto
import rdflib

from ontology_admin.formats import read_files, write_ontology
from ontology_admin.formats.reading import load_files

RUNS = 3


def best_seconds(work: Callable[[], object]) -> float:
    times = []
    for _ in range(RUNS):
        start = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - start)
        del result
    return min(times)


def csv_rows(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as lines:
        return list(csv.DictReader(lines, delimiter="\t"))


# Each file's peer, how it reads, and the format of the file's own family.
CASES: dict[str, tuple[str, Callable[[Path], object], str]] = {
    "hp.obo": ("pronto", lambda path: pronto.Ontology(str(path), import_depth=0, encoding="utf-8"), "obo"),
    "physh.ttl": ("rdflib", lambda path: rdflib.Graph().parse(path), "turtle"),
    "wordnet-nouns.tsv": ("csv rows alone", csv_rows, "csv"),
}


def main() -> None:
    folder = Path(sys.argv[1]) if sys.argv[1:] else Path(os.environ["OBUM_SAMPLE_DATA"]) / "ontologies"
    print(f"Best of {RUNS} runs, in seconds")
    print(f"{'file':<20}{'read':>7}{'peer':>7}{'ratio':>7}  {'':<16}{'export':>7}")
    for name, (peer, read_with_peer, own_format) in CASES.items():
        path = folder / name
        ours, theirs = best_seconds(partial(read_files, [path])), best_seconds(partial(read_with_peer, path))
        export = best_seconds(partial(write_ontology, read_files([path]), own_format, load_files([path])))
        print(f"{name:<20}{ours:>7.2f}{theirs:>7.2f}{theirs / ours:>7.1f}  {peer:<16}{export:>7.2f}")


if __name__ == "__main__":
    main()
