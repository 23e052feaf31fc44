"""What the engine works out: profiles, distances and recommendations."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from core.errors import InputError
from obum_site.exports.tables.source import Row, Source, Table, written
from propagation.engine import Evidence, rank
from propagation.people.branches import focus_on
from propagation.people.distances import outline
from propagation.profiles.groups import Group
from propagation.profiles.histories import gather_in_chunks
from propagation.profiles.setup import Setup
from recommender.recommending.daily import LIST_COLUMNS, everyones_lists
from recommender.recommending.rankers import usable_run

BLOCK_CELLS = 50_000
BLOCK_PEOPLE = 250
MATRIX_CONCEPTS = 10_000
READING_SHARE = 0.3  # of the progress bar
INTEREST_COLUMNS = ("rank", "concept", "label", "interest")


def profiles(source: Source) -> Table:
    width, size = _width(source), len(source.people)
    about = _about_profiles(source.setup)
    return Table(["person", *INTEREST_COLUMNS], _profile_rows(source, width), about, size * width)


def mean_profile(source: Source) -> Table:
    setup, width, people = source.setup, _width(source), source.people

    def rows() -> Iterator[Row]:
        if people:
            interest = setup.model.profile(_evidence(source), people).interest
            keys = rank(interest, setup.scope.hierarchy, setup.scope.relevant, width)
            yield from _ranked(setup, keys.tolist(), interest[keys].tolist())

    return Table(INTEREST_COLUMNS, rows(), _about_profiles(setup) | {"people": len(people)})


def distances(source: Source) -> Table:
    """A row and a column for each concept of the branch, in the order of the hierarchy."""
    setup = source.setup
    scope, ids, labels = setup.scope, setup.snapshot.ids, setup.snapshot.labels
    keys = [key for key, _ in outline(scope, focus_on(setup, source.options.branch), MATRIX_CONCEPTS + 1)]
    if len(keys) > MATRIX_CONCEPTS:
        raise InputError(
            f"A distance matrix has at most {MATRIX_CONCEPTS:,} concepts. Choose a smaller branch."
        )
    c = setup.parameters.c or scope.default_c

    def rows() -> Iterator[Row]:
        for block in source.blocks(keys, BLOCK_CELLS // max(len(keys), 1)):
            table = scope.distances(block, keys, c)
            cells = np.where(np.isinf(table), None, table).tolist()  # type: ignore[call-overload]
            yield from ([ids[key], labels[key], *row] for key, row in zip(block, cells, strict=True))

    about = {"context": source.setup.context and source.setup.context.name, "surface": dict(setup.surface)}
    return Table(["concept", "label", *(ids[key] for key in keys)], rows(), about | {"c": c}, len(keys))


def recommendations(source: Source) -> Table:
    """The lists of the latest daily run. Reading the rows raises if there has been none."""
    run = usable_run(source.ontology)
    about = {"computed": run.computed.isoformat(), "of_version": run.version} if run and run.computed else {}

    def rows() -> Iterator[Row]:
        yield from source.wanted(everyones_lists(source.ontology))

    return Table(LIST_COLUMNS, rows(), about)


def _width(source: Source) -> int:
    relevant = int(source.setup.scope.relevant.sum())
    return min(source.options.top or relevant, relevant)


def _about_profiles(setup: Setup) -> dict[str, Any]:
    return {
        "context": setup.context and setup.context.name,
        "as_of": written(setup.at),
        "surface": dict(setup.surface),
        "parameters": setup.parameters.as_dict(),
        "weights": dict(setup.weights),
        "tags_version": setup.ontology.feedback.tags_version,
    }


def _evidence(source: Source) -> Evidence:
    people = np.array(sorted(source.people), np.int64)
    return gather_in_chunks(source.setup, people, lambda done: source.progress(READING_SHARE * done))


def _profile_rows(source: Source, width: int) -> Iterator[Row]:
    if not source.people:
        return
    setup, names = source.setup, iter(source.names)
    evidence = Group(setup, source.person).evidence if source.person else _evidence(source)
    people, size = [0] if source.person else source.people, min(BLOCK_PEOPLE, BLOCK_CELLS // max(width, 1))
    for block in source.blocks(people, size, READING_SHARE):
        keys, values = setup.model.top(evidence, block, width)
        for own_keys, own_values in zip(keys.tolist(), values.tolist(), strict=True):
            name = next(names)
            yield from ((name, *row) for row in _ranked(setup, own_keys, own_values))


def _ranked(setup: Setup, keys: list[int], values: list[float]) -> Iterator[Row]:
    ids, labels = setup.snapshot.ids, setup.snapshot.labels
    for place, (key, value) in enumerate(zip(keys, values, strict=True), 1):
        yield place, ids[key], labels[key], value
