"""Simulated hierarchies, items, people and events, as the tables that users would import."""

import csv
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

ACTIONS = np.array(["view"] * 6 + ["like"] * 2 + ["buy", "dislike"])
REGIONS = 10
TASTES = 200
YEAR = 365 * 86_400
START = 1_704_067_200  # 2024
EVENTS_PER_FILE = 1_000_000
BUSY_PERSON = "busy"


def write_csv(path: Path, header: Sequence[str], rows: Iterable[Sequence[Any]]) -> Path:
    with path.open("w", newline="") as file:
        table = csv.writer(file)
        table.writerow(header)
        table.writerows(rows)
    return path


def links(shape: str, size: int) -> Iterator[tuple[str, str]]:
    """Child and parent. `wide` has one parent, `deep` chains of 500, and `tangled` several for half."""
    random = np.random.default_rng(0)
    yield "c0", ""
    for child in range(1, size):
        usual = (child - 1) // 8
        parents = {
            "even": {usual},
            "wide": {0},
            "deep": {child - 1 if child % 500 else 0},
            "tangled": {usual, *random.integers(usual // 2, usual + 1, size=2 * (child % 2)).tolist()},
        }[shape]
        yield from ((f"c{child}", f"c{parent}") for parent in sorted(parents))


@dataclass(frozen=True)
class Crowd:
    """People of a few tastes, who mostly keep to their taste's stretch of the items."""

    people: int
    events: int
    items: int
    busy_events: int = 0  # of one further person

    def write_tables(self, folder: Path, concepts: Sequence[str], labels: Sequence[str]) -> list[Path]:
        people = ((f"p{n}", f"region {n % REGIONS}") for n in range(self.people))
        tables = [
            write_csv(folder / "people.csv", ["person", "region"], people),
            write_csv(
                folder / "items.csv", ["item", "concept", "title", "year"], self._items(concepts, labels)
            ),
        ]
        header = ["person", "concept", "item", "action", "time"]
        for first in range(0, self.events, EVENTS_PER_FILE):
            rows = self._events(concepts, first, min(first + EVENTS_PER_FILE, self.events))
            tables.append(write_csv(folder / f"events-{first}.csv", header, rows))
        if self.busy_events:
            rows = ((BUSY_PERSON, *row[1:]) for row in self._events(concepts, 0, self.busy_events))
            tables.append(write_csv(folder / "busy.csv", header, rows))
        return tables

    def _items(self, concepts: Sequence[str], labels: Sequence[str]) -> Iterator[tuple[Any, ...]]:
        others = np.random.default_rng(1).integers(len(labels), size=(self.items, 3))
        for item, words in enumerate(others.tolist()):
            topic = item * len(concepts) // self.items
            yield f"i{item}", concepts[topic], " ".join(labels[n] for n in [topic, *words]), 1990 + item % 35

    def _events(self, concepts: Sequence[str], first: int, last: int) -> Iterator[tuple[Any, ...]]:
        """In order of time. One event in five is on a concept, and the others are on items."""
        random, count = np.random.default_rng(first), last - first
        person = random.integers(self.people, size=count)
        taste = np.where(random.random(count) < 0.8, person % TASTES, random.integers(TASTES, size=count))
        place = (taste + random.random(count) ** 3) / TASTES
        times = START + np.arange(first, last) * YEAR // self.events
        actions = ACTIONS[random.integers(len(ACTIONS), size=count)]
        columns = (person, place, random.random(count) < 0.2, actions, times)
        for who, where, on_concept, action, time in zip(*(c.tolist() for c in columns), strict=True):
            concept, item = concepts[int(where * len(concepts))], f"i{int(where * self.items)}"
            yield f"p{who}", concept if on_concept else "", "" if on_concept else item, action, time
