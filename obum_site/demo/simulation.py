"""Simulated people and a year of their feedback. The same seed always gives the same rows."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from propagation.engine import Hierarchy, Scope

YEAR_START = datetime(2025, 1, 1, tzinfo=UTC)
MONTHS = np.arange(12)
TYPICAL_ACTIONS = 36
ITEM_SHARE = 0.1
TYPICAL_READS = 7
WRITERS = 30
WRITING_YEARS = range(2017, YEAR_START.year)
RATED_LEAVES, RATED_INNER = 12, 6
# How far a person strays from their cohort at each concept, and so in the whole branch below it.
INDIVIDUALITY = 0.42
ACTIONS = {"view": 0.42, "buy": 0.22, "like": 0.18, "bookmark": 0.1, "comment": 0.08}

Floats = NDArray[np.float64]


class SimulatedPerson(NamedTuple):
    person: str
    taste: str
    region: str


class SimulatedEvent(NamedTuple):
    time: str
    person: str
    concept: str = ""
    item: str = ""
    action: str = ""
    rating: int | str = ""


@dataclass
class Simulation:
    """`tastes` is tastes.toml, parsed. `items` gives each item's concepts."""

    hierarchy: Hierarchy
    tastes: Mapping[str, Any]
    items: Mapping[str, Sequence[str]]
    seed: int = 2013

    def __post_init__(self) -> None:
        self.random = np.random.default_rng(self.seed)
        self.likings: dict[str, Floats] = {}
        scope, size = Scope(self.hierarchy), len(self.hierarchy)
        self.leaves = np.flatnonzero(scope.is_leaf)
        self.inner = np.flatnonzero(~scope.is_leaf & (scope.level > 1))
        # Row c marks c and all below it, so `leanings @ branches` hands each leaning down.
        self.branches = np.array([np.isin(np.arange(size), scope.branch(c)) for c in range(size)], float)
        leaves_below = self.branches * scope.is_leaf
        self.leaf_mean = leaves_below / leaves_below.sum(axis=1, keepdims=True)
        self.item_mean = np.array([self._vector(dict.fromkeys(c, 1 / len(c))) for c in self.items.values()])
        self.in_season = sum(
            np.outer(np.cos((MONTHS + 1 - month) * np.pi / 6), self._vector({concept: 0.9}))
            for concept, month in self.tastes["season"].items()
        )

    def people(self) -> list[SimulatedPerson]:
        tastes = [name for name, taste in self.tastes["taste"].items() for _ in range(taste["people"])]
        regions = self.random.choice(list(self.tastes["region"]), len(tastes)).tolist()
        pairs = zip(self.random.permutation(tastes).tolist(), regions, strict=True)
        return [SimulatedPerson(f"sim-{number:03}", *pair) for number, pair in enumerate(pairs, 1)]

    def events(self, person: SimulatedPerson) -> Iterator[SimulatedEvent]:
        liking = self.likings[person.person] = self._liking(person)
        yield from self._actions(person.person, liking)
        yield from self._dislikes(person.person, liking)
        yield from self._ratings(person.person, liking)

    def reading(self, articles: Mapping[str, str]) -> Iterator[SimulatedEvent]:
        """Reading by all whose events were drawn. Each article has a concept, and an appeal of its own."""
        names, concepts = list(articles), [self.hierarchy.position(about) for about in articles.values()]
        appeal = self.random.normal(0, 0.6, len(names))
        for person, liking in self.likings.items():
            months = self.random.integers(12, size=2 + self.random.poisson(TYPICAL_READS))
            chosen = self._draw(1.3 * liking[months][:, concepts] + appeal)
            for article, month in dict(zip(chosen, months, strict=True)).items():
                yield SimulatedEvent(self._time_in(month), person, item=names[article], action="browse")

    def bylines(self, articles: Mapping[str, str]) -> Iterator[tuple[str, int]]:
        """Each article's authors and year. The writers give no feedback, so they need a cold start."""
        tastes = [self._vector(taste["leanings"]) for taste in self.tastes["taste"].values()]
        leanings = np.resize(tastes, (WRITERS, len(self.hierarchy)))
        liking = (leanings + self.random.normal(0, INDIVIDUALITY, leanings.shape)) @ self.branches
        for about in articles.values():
            keenness = 3 * liking[:, self.hierarchy.position(about)]
            writers = np.unique(self._draw(np.tile(keenness, (3, 1))))
            authors = "; ".join(f"sim-writer-{writer + 1:02}" for writer in writers)
            yield authors, int(self.random.choice(WRITING_YEARS))

    def _liking(self, person: SimulatedPerson) -> Floats:
        """Months × concepts. An inner concept is liked as much as its leaves are on average."""
        taste = self.tastes["taste"][person.taste]
        steady = self._vector(taste["leanings"]) + self._vector(self.tastes["region"][person.region])
        steady += self.random.normal(0, INDIVIDUALITY, len(steady))
        drift = self._vector(taste["drift"]) * self.random.uniform(0.3, 1.7)
        drift[self.random.choice(self.inner)] += 1.5  # a discovery of their own
        leanings = steady + np.outer(MONTHS / 11, drift) + self.in_season
        liking = leanings @ self.branches @ self.leaf_mean.T
        return liking - liking[:, self.leaves].mean()

    def _actions(self, person: str, liking: Floats) -> Iterator[SimulatedEvent]:
        count = 6 + int(self.random.lognormal(np.log(TYPICAL_ACTIONS), 0.5))
        months = self.random.integers(12, size=count)
        actions = self.random.choice(list(ACTIONS), count, p=list(ACTIONS.values())).tolist()
        leaves = self.leaves[self._draw(liking[months][:, self.leaves])]
        browsed = self.inner[self._draw(liking[months][:, self.inner])]
        items, item_names = self._draw(liking[months] @ self.item_mean.T), list(self.items)
        for at, chance in enumerate(self.random.random(count)):
            time, action = self._time_in(months[at]), actions[at]
            if chance < ITEM_SHARE:
                yield SimulatedEvent(time, person, item=item_names[items[at]], action=action)
            else:
                concept = browsed[at] if action == "view" and chance > 0.7 else leaves[at]
                yield SimulatedEvent(time, person, self.hierarchy.ids[concept], action=action)

    def _dislikes(self, person: str, liking: Floats) -> Iterator[SimulatedEvent]:
        months = self.random.integers(12, size=self.random.integers(2, 7))
        disliked = self.leaves[self._draw(-1.5 * liking[months][:, self.leaves])]
        for month, concept in zip(months, disliked, strict=True):
            yield SimulatedEvent(self._time_in(month), person, self.hierarchy.ids[concept], action="dislike")

    def _ratings(self, person: str, liking: Floats) -> Iterator[SimulatedEvent]:
        usual = self.random.normal(3.1, 0.25)
        for among, count in ((self.leaves, RATED_LEAVES), (self.inner, RATED_INNER)):
            for concept in self.random.choice(among, count, replace=False):
                month = int(self.random.integers(12))
                stars = round(usual + 0.8 * liking[month, concept] + self.random.normal(0, 0.4))
                rating = min(max(stars, 1), 5)
                yield SimulatedEvent(self._time_in(month), person, self.hierarchy.ids[concept], rating=rating)

    def _draw(self, scores: Floats) -> NDArray[np.intp]:
        """A column for each row, with chances in proportion to exp(score)."""
        return np.argmax(scores + self.random.gumbel(size=scores.shape), axis=1)

    def _time_in(self, month: int) -> str:
        minutes = int((month + self.random.random()) / 12 * 365 * 24 * 60)
        return (YEAR_START + timedelta(minutes=minutes)).isoformat()

    def _vector(self, by_concept: Mapping[str, float]) -> Floats:
        vector = np.zeros(len(self.hierarchy))
        vector[[self.hierarchy.position(concept) for concept in by_concept]] = list(by_concept.values())
        return vector
