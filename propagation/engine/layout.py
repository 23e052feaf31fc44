"""The relevant part of a hierarchy, numbered for fast sweeps."""

import numpy as np

from . import graph
from .arrays import Floats, Ints, Mask, adjacency, group_by, owners

SPECIFICITY_LIMIT = 10


class Layout:
    """Nodes (groups of equivalent concepts) numbered so that parents come before their children.

    The first `core` nodes are the surface, the nodes with several parents, and their ancestors. All others
    form trees that hang from one core node each. They are numbered breadth first, so the tree children of
    nodes `low:high` are the nodes `first_child[low]:first_child[high]`.

    Tables from `lengths` are indexed by `tier[parent]`; inside a tree, each step down adds one to the tier.
    """

    def __init__(self, children: Ints, parents: Ints, surface: Mask, specificity: Ints) -> None:
        """Takes links between groups, sorted by child, and the specificity of each surface group."""
        level = np.where(surface, 0, -1)
        specificity = specificity.copy()
        graph.descend_levels(children, parents, level, specificity)
        used = level[parents] >= 0
        children, parents = children[used], parents[used]

        in_core = surface.copy()
        graph.mark_core(children, parents, in_core)
        core = np.flatnonzero(in_core)
        start, tree_links = group_by(np.where(in_core[children], -1, parents), len(surface))
        order, self.first_child = graph.breadth_first(core, start, children[tree_links])

        self.core = len(core)
        self.size = len(order)
        self.node_of_group = np.full(len(surface) + 1, -1)  # the extra entry maps -1 to -1
        self.node_of_group[order] = np.arange(self.size)
        self.level: Ints = level[order]
        self.tier: Ints = specificity[order] + SPECIFICITY_LIMIT
        self.tier_count = int(self.tier.max(initial=0)) + 1
        children, parents = self.node_of_group[children], self.node_of_group[parents]
        self.parent_start, self.parent = adjacency(children, parents, self.size)
        self.child_start, self.child = adjacency(self.parent, owners(self.parent_start), self.size)

    def lengths(self, c: float) -> Floats:
        """The length of a link below each tier. Very deep links round to zero."""
        with np.errstate(under="ignore"):
            return float(c) ** (SPECIFICITY_LIMIT - np.arange(self.tier_count, dtype=np.float64))

    def parents(self, node: int) -> Ints:
        return self.parent[self.parent_start[node] : self.parent_start[node + 1]]

    def children(self, node: int) -> Ints:
        return self.child[self.child_start[node] : self.child_start[node + 1]]
