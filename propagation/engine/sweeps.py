"""What every node receives from weighted sources when no distance is too long.

Attenuation is a product of link factors. A tree has one way between two nodes, so its sources travel
as a single sum. Only in the core, where ways compete, does each source need a column of its own.
"""

import numpy as np

from .arrays import Floats, Ints, kernel, vector_kernel
from .layout import Layout

BLOCK = 32  # sources swept through the core together


def spread(layout: Layout, weight: Floats, factors: Floats, climb: bool, descend: bool) -> Floats:
    """For each node, the sum over all other nodes of `weight` times the best product of factors.

    Both arrays have a spare last entry, which stays zero.
    """
    core = layout.core
    tree_parent = layout.parent[layout.parent_start[core] :]
    below, received = np.zeros(len(weight)), np.zeros(len(weight))
    if climb:
        _climb_trees(tree_parent, layout.tier, factors, weight, below)
    sent = weight[:core] + below[:core]
    sources = sent.nonzero()[0]
    _cross_core(
        layout.parent_start, layout.parent, factors[layout.tier[:core]],
        sources, sent[sources], climb, descend, received,
    )  # fmt: skip
    if descend:
        _descend_trees(tree_parent, layout.tier, factors, weight, below, received)
    received += below
    return received


@kernel
def _climb_trees(tree_parent: Ints, tier: Ints, factors: Floats, weight: Floats, below: Floats) -> None:
    """Fill `below` with what each node receives from the tree under it."""
    core = len(tier) - len(tree_parent)
    for node in range(len(tier) - 1, core - 1, -1):
        sent = weight[node] + below[node]
        if sent:
            parent = tree_parent[node - core]
            below[parent] += factors[tier[parent]] * sent


@kernel
def _descend_trees(
    tree_parent: Ints, tier: Ints, factors: Floats, weight: Floats, below: Floats, received: Floats
) -> None:
    """Hand each tree node all that reaches its parent, except what came up through the node itself."""
    core = len(tier) - len(tree_parent)
    for node in range(core, len(tier)):
        parent = tree_parent[node - core]
        factor = factors[tier[parent]]
        siblings = below[parent] - factor * (weight[node] + below[node]) if below[parent] else 0.0
        received[node] = factor * (received[parent] + weight[parent] + siblings)


@vector_kernel
def _cross_core(
    start: Ints, parent: Ints, factor: Floats, sources: Ints, weights: Floats,
    climb: bool, descend: bool, received: Floats,
) -> None:  # fmt: skip
    core = len(factor)
    rows = np.empty((core, BLOCK))
    touched = np.empty(core, np.bool_)
    weight = np.empty(BLOCK)
    for first in range(0, len(sources), BLOCK):
        block = sources[first : first + BLOCK]
        touched[:] = False
        weight[:] = 0.0
        for column, node in enumerate(block):
            rows[node] = 0.0
            rows[node, column] = 1.0
            weight[column] = weights[first + column]
            touched[node] = True
        for node in range(block[-1] if climb else -1, -1, -1):
            if touched[node]:
                for link in range(start[node], start[node + 1]):
                    above = parent[link]
                    if not touched[above]:
                        rows[above] = 0.0
                        touched[above] = True
                    for column in range(BLOCK):
                        rows[above, column] = max(rows[above, column], rows[node, column] * factor[above])
        own = 0
        for node in range(core):
            for link in range(start[node], start[node + 1] if descend else 0):
                above = parent[link]
                if touched[above]:
                    if not touched[node]:
                        rows[node] = 0.0
                        touched[node] = True
                    for column in range(BLOCK):
                        rows[node, column] = max(rows[node, column], rows[above, column] * factor[above])
            if touched[node]:
                is_source = own < len(block) and block[own] == node
                if is_source:
                    rows[node, own] = 0.0
                total = 0.0
                for column in range(BLOCK):
                    total += rows[node, column] * weight[column]
                received[node] += total
                if is_source:
                    rows[node, own] = 1.0
                    own += 1
