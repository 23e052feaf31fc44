"""All sources as one graph of people, publications and other things."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, diags_array

from core.errors import InputError
from ontology_admin.formats.ids import is_iri
from ontology_admin.formats.labels import local_name
from ontology_admin.formats.names import fold_name

from .facts import AUTHORSHIP, Facts, Publication

UNDATED_AGE = 10
LINK = np.dtype([("start", int), ("end", int), ("kind", int), ("weight", float), ("year", float)])


@dataclass(frozen=True, eq=False)
class Network:
    """Nodes are people in the order of their ids, then publications, then other things.

    A link of kind 0 goes from an author to a publication. An unknown year is NaN.
    """

    people: list[str]
    publications: list[Publication]
    size: int
    links: NDArray[Any]
    kinds: list[str]
    topics: csr_array  # publications × concepts
    names: dict[str, str]
    iris: dict[str, str]

    @cached_property
    def index(self) -> dict[str, int]:
        return {ident: number for number, ident in enumerate(self.people)}

    @cached_property
    def authorships(self) -> NDArray[Any]:
        return self.links[self.links["kind"] == 0]

    @cached_property
    def years(self) -> NDArray[np.int64]:
        """Those with a publication, rising."""
        years = self.authorships["year"]
        return np.unique(years[~np.isnan(years)]).astype(np.int64)

    def until(self, year: int, *, undated: bool) -> Network:
        """What was known by the end of a year, with or without the links that have no date."""
        years = self.links["year"]
        return replace(self, links=self.links[~(years > year) if undated else years <= year])

    def authored(self, year: int, since: float = -np.inf) -> csr_array:
        """People × publications: 1 / age in `year`, for those published from `since` until then."""
        links = self.authorships
        links = links[~(links["year"] > year) & ~(links["year"] < since)]
        weights = 1 / np.nan_to_num(1 + year - links["year"], nan=UNDATED_AGE)
        shape = len(self.people), len(self.publications)
        return csr_array((weights, (links["start"], links["end"] - len(self.people))), shape=shape)

    @cached_property
    def both_ways(self) -> NDArray[Any]:
        links = self.links[self.links["weight"] > 0]
        back = links.copy()
        back["start"], back["end"] = links["end"], links["start"]
        return np.concatenate([links, back])

    @cached_property
    def flow(self) -> csr_array:
        """What a node hands to each neighbour: the link's weight over the node's number of links."""
        links = self.both_ways
        weights = csr_array((links["weight"], (links["start"], links["end"])), shape=(self.size, self.size))
        return diags_array(1 / np.maximum(np.bincount(links["start"], minlength=self.size), 1)) @ weights


class Topics:
    """Finds the live concept for a key or a name, and remembers the names that it has met."""

    def __init__(self, resolve: Callable[[str], int], target: NDArray[np.int64]) -> None:
        self.resolve, self.target = resolve, target.tolist()
        self.keys: dict[str, int] = {}
        self.unknown: Counter[str] = Counter()
        self.iris: dict[int, str] = {}

    def of(self, publication: Publication, labels: dict[str, str]) -> dict[int, float]:
        found: dict[int, float] = {}
        for name, confidence in publication.topics.items():
            key = self._named(name, labels) if isinstance(name, str) else self.target[name]
            if key >= 0 and confidence > found.get(key, 0):
                found[key] = confidence
        return found

    def _named(self, name: str, labels: dict[str, str]) -> int:
        if name not in self.keys:
            self.keys[name] = key = self._look_up([name, local_name(name), labels.get(name, "")])
            if key >= 0 and is_iri(name):
                self.iris.setdefault(key, name)
        if self.keys[name] < 0:
            self.unknown[name] += 1
        return self.keys[name]

    def _look_up(self, spellings: list[str]) -> int:
        for spelling in filter(None, spellings):
            try:
                return self.target[self.resolve(spelling)]
            except InputError:
                continue
        return -1


def merged_publications(sources: Sequence[Facts]) -> tuple[list[Publication], dict[str, int]]:
    """Each publication once, and the position for each id.

    One that an earlier source has too adds its authors, and its topics and year if those are lacking.
    """
    merged: list[Publication] = []
    by_id: dict[str, int] = {}
    for facts in sources:
        titles = [fold_name(each.title) for each in merged] if facts.publications else []
        uses = Counter(titles)
        by_title = {title: at for at, title in enumerate(titles) if title and uses[title] == 1}
        for new in facts.publications:
            at = by_id.get(new.id, _twin(new, merged, by_id, by_title) if titles else None)
            by_id[new.id] = len(merged) if at is None else at
            if at is None:
                merged.append(new)
                continue
            old = merged[at]
            authors, item = list(dict.fromkeys(old.authors + new.authors)), old.item * bool(old.topics)
            merged[at] = Publication(
                old.id, authors, old.topics or new.topics, old.year or new.year, old.title, item
            )
    return merged, by_id


def _twin(
    new: Publication, merged: list[Publication], by_id: dict[str, int], by_title: dict[str, int]
) -> int | None:
    """One of no other year that has the same title, or an author in common and the local name as its id."""
    at = by_id.get(local_name(new.id))
    if at is None or set(new.authors).isdisjoint(merged[at].authors):
        at = by_title.get(fold_name(new.title))
    return at if at is not None and len({new.year, merged[at].year} - {None}) < 2 else None


def build_network(sources: Sequence[Facts], topics: Topics) -> Network:
    people = sorted(set().union(*(facts.everyone() for facts in sources)))
    publications, positions = merged_publications(sources)
    person = {ident: number for number, ident in enumerate(people)}
    node = {ident: len(people) + at for ident, at in positions.items()} | person
    size = len(people) + len(publications)
    links: dict[tuple[int, int, int], tuple[float, int | None]] = {
        (person[author], len(people) + at, 0): (1.0, each.year)
        for at, each in enumerate(publications)
        for author in each.authors
    }
    kinds: dict[str, int] = {}
    relations = [*facts.relations for facts in sources]
    # A relation that is stated twice counts once, as it was first known.
    for start, kind, end, weight, year in sorted(relations, key=lambda row: row[4] or np.inf):
        for ident in start, end:
            if ident not in node:
                node[ident], size = size, size + 1
        if start != end:
            low, high = sorted((node[start], node[end]))
            links.setdefault((low, high, kinds.setdefault(kind, len(kinds) + 1)), (weight, year))
    names = {ident: name for facts in sources for ident, name in facts.names.items()}
    tags = [(at, *tag) for at, each in enumerate(publications) for tag in topics.of(each, names).items()]
    rows, keys, confidences = np.array(tags).reshape(-1, 3).T
    return Network(
        people,
        publications,
        size,
        np.array([(*ends, weight, year or np.nan) for ends, (weight, year) in links.items()], LINK),
        [AUTHORSHIP, *kinds],
        csr_array(
            (confidences, (rows.astype(int), keys.astype(int))), (len(publications), len(topics.target))
        ),
        names,
        {ident: iri for facts in sources for ident, iri in facts.iris.items()},
    )
