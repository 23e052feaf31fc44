"""A context's geometry: what is relevant, how deep it lies and how far apart."""

import sys
from collections.abc import Mapping
from functools import cached_property
from typing import Any

import numpy as np

from core.errors import InputError

from . import branches, distances
from .arrays import Floats, Ints, Mask, entries, floats, group_by, ints, owners
from .hierarchy import Hierarchy
from .layout import SPECIFICITY_LIMIT, Layout

TOP = -1  # the implicit top, wherever a concept is expected


class Scope:
    """A hierarchy seen from a surface, given as {concept: specificity}.

    Per-concept arrays have one entry for every concept of the hierarchy. Wherever `c` is asked for,
    None stands for `default_c`. `node` maps concepts to the nodes of `layout` (-1: irrelevant), and
    `concept` maps each node to its first concept.
    """

    def __init__(self, hierarchy: Hierarchy, surface: Mapping[int, int] | None = None) -> None:
        self.hierarchy = hierarchy
        children, parents = hierarchy.group_links
        declared = _surface_groups(hierarchy, surface or {})
        roots = _root_groups(hierarchy) if not declared else ints([])
        self.has_implicit_top = len(roots) > 1
        if self.has_implicit_top:
            declared = {0: 0}
            children = np.concatenate([roots, children])
            parents = np.concatenate([np.zeros_like(roots), parents])
        elif len(roots):
            declared = {int(roots[0]): 0}
        on_surface = np.zeros(hierarchy.group_count, bool)
        on_surface[list(declared)] = True
        specificity = np.zeros(hierarchy.group_count, np.int64)
        specificity[list(declared)] = list(declared.values())
        cut = on_surface[children]
        self.layout = layout = Layout(children[~cut], parents[~cut], on_surface, specificity)

        self.node: Ints = layout.node_of_group[hierarchy.group]
        self._member_start, self._member = group_by(self.node, layout.size)
        self._member_count = np.diff(self._member_start)
        self.concept: Ints = np.where(self._member_count > 0, self._member[self._member_start[:-1]], TOP)
        self.relevant: Mask = self.node >= 0
        self.level: Ints = self._per_concept(layout.level, -1)
        self.is_surface: Mask = self.level == 0
        self.deepest = int(layout.level.max(initial=0))
        self.default_c = min(3.0, 27 ** (1 / (self.deepest - 1))) if self.deepest > 1 else 3.0
        self.tops: Ints = np.flatnonzero(self.level == int(self.has_implicit_top))
        below_another = children[cut][layout.node_of_group[parents[cut]] >= 0]
        self.islands: Ints = self.members(np.unique(layout.node_of_group[below_another]))

    @cached_property
    def specificity(self) -> Ints:
        return self._per_concept(self.layout.tier - SPECIFICITY_LIMIT, 0)

    @cached_property
    def child_count(self) -> Ints:
        layout = self.layout
        counts = np.bincount(owners(layout.child_start), self._member_count[layout.child], layout.size)
        return self._per_concept(ints(counts), 0)

    @cached_property
    def is_leaf(self) -> Mask:
        return self.relevant & (self.child_count == 0)

    @cached_property
    def leaf_count(self) -> Floats:
        """Leaves below each concept, counted once per path; 1 for a leaf."""
        layout = self.layout
        return self._per_concept(
            branches.leaf_counts(layout.child_start, layout.child, self._member_count), 0
        )

    def members(self, nodes: Ints) -> Ints:
        """The concepts of distinct nodes, in rising order."""
        return np.sort(self._member[entries(self._member_start, nodes)])

    def children(self, concept: int) -> Ints:
        if concept == TOP:
            return self.tops
        return self.members(self.layout.children(self.node[concept])) if self.relevant[concept] else ints([])

    def parents(self, concept: int) -> Ints:
        """Empty for each of `tops`: the implicit top is never listed."""
        listed = concept != TOP and self.relevant[concept]
        return self.members(self.layout.parents(self.node[concept])) if listed else ints([])

    def lengths(self, c: float | None) -> Floats:
        """Link lengths by the layout's tiers."""
        return self.layout.lengths(self.default_c if c is None else c)

    def link_length(self, parent: Any, c: float | None = None) -> Any:
        """The length of the links below `parent`: a concept, `TOP`, or an array of them."""
        specificity = np.where(np.equal(parent, TOP), 0, self.specificity[parent])
        length = float(self.default_c if c is None else c) ** -specificity
        return length if np.ndim(parent) else float(length)

    def distances(self, rows: Any, columns: Any, c: float | None = None, direction: str = "all") -> Floats:
        """From each of `rows` to each of `columns`; infinite where there is no way in that direction."""
        origins, ends = self.node[ints(rows)], self.node[ints(columns)]
        return distances.between(self.layout, origins, ends, self.lengths(c), direction)

    def path(self, a: int, b: int, c: float | None = None, direction: str = "all") -> list[int]:
        """A shortest way from `a` to `b`, both included; empty if there is none."""
        a, b = int(a), int(b)
        origin, end = int(self.node[a]), int(self.node[b])
        if origin < 0 or end < 0:
            return []
        if origin == end:
            return [a] if a == b else [a, b]
        way = distances.shortest_way(self.layout, origin, end, self.lengths(c), direction)
        return [a, *self.concept[way[1:-1]].tolist(), b] if way else []

    def crossing_distance(self, c: float | None = None) -> float | None:
        """The shortest way from one child of a surface concept (or the implicit top) to another."""
        layout = self.layout
        forks = (layout.level == 0) & (np.diff(layout.child_start) > 1)
        return 2 * float(self.lengths(c)[layout.tier[forks].max()]) if forks.any() else None

    def distance_range(self, c: float | None = None) -> tuple[float, float]:
        """The shortest link and a bound on every finite distance. Both are positive: (1, 1) with no links."""
        layout, lengths = self.layout, self.lengths(c)
        if not len(layout.parent):
            return 1.0, 1.0
        shortest, longest = distances.heights(layout.parent_start, layout.parent, layout.tier, lengths)
        one_top = np.count_nonzero(layout.level == 0) == 1  # then every pair can meet there
        bound = max(2 * (shortest if one_top else longest).max(), longest.max())
        return max(float(lengths[layout.tier[layout.parent].max()]), sys.float_info.min), float(bound)

    def branch(self, concept: int) -> Ints:
        """The concept, its equivalents and its distinct relevant descendants."""
        if concept == TOP:
            return np.flatnonzero(self.relevant)
        if not self.relevant[concept]:
            return ints([])
        layout = self.layout
        seen, found = np.zeros(layout.size, bool), np.empty(layout.size, np.int64)
        origin = self.node[concept]
        count = branches.descendants(layout.child_start, layout.child, origin, layout.size, seen, found)
        return self.members(found[:count])

    def branch_mean(self, values: Floats, concepts: Any) -> Floats:
        """For each of `concepts`, the mean of `values` over its branch; 0 if it is irrelevant."""
        layout, concepts = self.layout, ints(concepts)
        sums = floats(np.bincount(self.node + 1, values, layout.size + 1)[1:])
        means = branches.means(
            layout.child_start, layout.child, layout.first_child, layout.core,
            sums, floats(self._member_count), self.node[concepts],
        )  # fmt: skip
        if TOP in concepts:
            means[concepts == TOP] = values[self.relevant].mean()
        return means

    def branch_peak(self, values: Floats) -> tuple[Floats, Ints]:
        """For every concept, the value furthest from zero in its branch and the concept that has it."""
        values = floats(values)
        best = branches.peaks(self.layout.child_start, self.layout.child, self.node, np.abs(values))
        origin = self._per_concept(best, -1)
        return np.where(self.relevant, values[origin], 0.0), origin

    def _per_concept(self, per_node: Any, elsewhere: int) -> Any:
        return np.append(per_node, elsewhere)[self.node]


def _root_groups(hierarchy: Hierarchy) -> Ints:
    is_root = np.zeros(hierarchy.group_count, bool)
    is_root[hierarchy.group[hierarchy.live]] = True
    is_root[hierarchy.group_links[0]] = False
    return np.flatnonzero(is_root)


def _surface_groups(hierarchy: Hierarchy, surface: Mapping[int, int]) -> dict[int, int]:
    """The specificity of each surface group. A concept named itself overrules one that was replaced by it."""
    named: dict[int, int] = {}
    inherited: dict[int, int] = {}
    for concept, specificity in sorted(surface.items()):
        if not 0 <= concept < len(hierarchy):
            raise InputError(f"The surface names position {concept}, which is not a concept.")
        if specificity not in range(-SPECIFICITY_LIMIT, SPECIFICITY_LIMIT + 1):
            raise InputError(
                f"The specificity of “{hierarchy.ids[concept]}” must be a whole number "
                f"from {-SPECIFICITY_LIMIT} to {SPECIFICITY_LIMIT}, not {specificity}."
            )
        if hierarchy.target[concept] < 0:
            continue
        group = int(hierarchy.group[hierarchy.target[concept]])
        first = (named if hierarchy.live[concept] else inherited).setdefault(group, concept)
        if hierarchy.live[concept] and surface[first] != specificity:
            raise InputError(
                f"“{hierarchy.ids[first]}” and “{hierarchy.ids[concept]}” are equivalent, "
                "so they need the same specificity."
            )
    return {group: int(surface[concept]) for group, concept in (inherited | named).items()}
