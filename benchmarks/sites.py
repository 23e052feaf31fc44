"""The installations that are measured. Each holds one ontology, and is filled by OBUM's own commands."""

import os
from collections.abc import Callable
from pathlib import Path

from benchmarks.simulated import Crowd, links, write_csv
from ontology_admin.formats import read_files

SLUG = "demo"  # on every site, so that addresses are alike
SHAPE_CONCEPTS = 100_000
SHAPE_CROWD = Crowd(people=5_000, events=200_000, items=10_000, busy_events=50_000)

# A site's files, given a folder for those that must be written: the hierarchy, then the tables.
Files = Callable[[Path], list[Path]]


def _real(*names: str) -> Path:
    return Path(os.environ["OBUM_SAMPLE_DATA"]).joinpath(*names)


def _real_people(name: str) -> Files:
    return lambda _: [_real("people", name, f"{table}.csv") for table in ("concepts", "items", "events")]


def _with_crowd(hierarchy: Path, crowd: Crowd, folder: Path) -> list[Path]:
    live = [concept for concept in read_files([hierarchy]).concepts.values() if not concept.deprecated]
    labels = [next(iter(concept.labels.values()), concept.id) for concept in live]
    return [hierarchy, *crowd.write_tables(folder, [concept.id for concept in live], labels)]


def _real_hierarchy(name: str, crowd: Crowd) -> Files:
    return lambda folder: _with_crowd(_real("ontologies", name), crowd, folder)


def _shape(shape: str) -> Files:
    def files(folder: Path) -> list[Path]:
        hierarchy = write_csv(folder / f"{shape}.csv", ["id", "parent"], links(shape, SHAPE_CONCEPTS))
        return _with_crowd(hierarchy, SHAPE_CROWD, folder)

    return files


SITES: dict[str, Files | None] = {
    "demo": None,
    "hp": _real_hierarchy("hp.obo", Crowd(people=10_000, events=200_000, items=10_000)),
    "journey": _real_people("complete-journey"),
    "arxiv": _real_people("arxiv-cs"),
    "wide": _shape("wide"),
    "deep": _shape("deep"),
    "tangled": _shape("tangled"),
    "tenth": _real_hierarchy("wordnet-nouns.tsv", Crowd(10_000, 1_000_000, 10_000, busy_events=5_000)),
    "large": _real_hierarchy("wordnet-nouns.tsv", Crowd(100_000, 10_000_000, 100_000, busy_events=50_000)),
}
