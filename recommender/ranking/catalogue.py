"""The items that a context can recommend, grouped by topic."""

from typing import Any

import numpy as np

from propagation.engine import Scope, Tags, rank
from propagation.engine.arrays import Floats, Ints, Mask, entries, floats, group_by, ints, places_in

TOP_TOPICS = 3


class Catalogue:
    """Callers know an item by its key, and arrays here by its place in `keys`.

    An entry is one item under one concept. Those of `concepts[n]` are `start[n]:start[n + 1]`, and the
    entries of one concept are in the order of their items. `years` pairs item keys with their years.
    """

    def __init__(self, scope: Scope, tags: Tags, years: tuple[Any, Any] = ((), ())) -> None:
        self.scope = scope
        key, concept, confidence = _resolved(scope, tags)
        self.keys, item = np.unique(key, return_inverse=True)
        self.item, self.concept, self.confidence = ints(item), ints(concept), floats(confidence)
        self.concepts, first = np.unique(concept, return_index=True)
        self.start: Ints = np.append(first, len(concept))
        self._item_start, self._by_item = group_by(self.item, len(self.keys))
        # An item's shares make a vector no longer than 1, so that many tags are no advantage in themselves.
        self.share = floats(confidence / np.sqrt(np.bincount(item, confidence**2).clip(1))[item])
        self.is_topic: Mask = np.zeros(len(scope.node), bool)
        self.is_topic[self.concepts] = ~scope.is_surface[self.concepts]
        self.year: Floats = np.full(len(self.keys), np.nan)
        dated = self.places(years[0])
        self.year[dated[dated >= 0]] = floats(years[1])[dated >= 0]

    def __len__(self) -> int:
        return len(self.keys)

    def places(self, keys: Any) -> Ints:
        return places_in(self.keys, keys)

    def entries_under(self, concepts: Any) -> Ints:
        rows = places_in(self.concepts, concepts)
        return entries(self.start, rows[rows >= 0])

    def entries_of(self, place: int) -> Ints:
        return self._by_item[self._item_start[place] : self._item_start[place + 1]]

    def top_topics(self, interest: Floats, count: int = TOP_TOPICS) -> Ints:
        """The most interesting concepts that have items of their own. The surface is no topic."""
        return rank(interest, self.scope.hierarchy, self.is_topic & (interest > 0), count)


def _resolved(scope: Scope, tags: Tags) -> tuple[Ints, Ints, Floats]:
    """The tags on relevant concepts, sorted by concept and item. Of two that meet, the surer one stays."""
    known = (tags.concept >= 0) & (tags.concept < len(scope.node)) & (tags.confidence > 0)
    target = scope.hierarchy.target[tags.concept[known]]
    node = np.where(target >= 0, scope.node[target], -1)
    item, confidence = tags.item[known][node >= 0], tags.confidence[known][node >= 0]
    concept = scope.concept[node[node >= 0]]
    order = np.lexsort((-confidence, item, concept))
    item, concept, confidence = item[order], concept[order], confidence[order]
    first = (np.diff(item, prepend=-1) != 0) | (np.diff(concept, prepend=-1) != 0)
    return item[first], concept[first], confidence[first]
