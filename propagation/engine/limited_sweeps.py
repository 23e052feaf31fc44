"""What every node receives from weighted sources that lie nearer than a limit.

A product of factors cannot tell a distance when k is 0 or when it underflows, so these sweeps carry
distances too. All nodes at one depth of a tree, a *layer*, are equally far from everything outside that
tree, so layers send and receive as one.
"""

import numpy as np

from .arrays import Floats, Ints, kernel, vector_kernel
from .layout import Layout

BLOCK = 32  # layers swept through the core together


def spread(
    layout: Layout, weight: Floats, lengths: Floats, factors: Floats, limit: float, climb: bool, descend: bool
) -> Floats:
    """Like `sweeps.spread`, counting only the sources at a distance below `limit`."""
    received = np.zeros(len(weight))
    trees = layout.first_child, layout.tier, lengths, factors, limit
    anchors, depths, sent = _within_trees(*trees, layout.core, weight, climb, descend, received)
    layer_start, layer_depth = _layers(*trees, layout.core, descend)
    tier = layout.tier[: layout.core]
    sums = _cross_core(
        layout.parent_start, layout.parent, lengths[tier], factors[tier], limit,
        anchors, depths, sent, climb, descend, layer_start, layer_depth,
    )  # fmt: skip
    _fill_layers(layout.first_child, layout.tier, factors, layer_start, sums, received)
    return received


@kernel
def _total(values: Floats, low: int, high: int) -> float:
    """Summed in order, so that a layer minus its only weighted part is exactly zero."""
    total = 0.0
    for position in range(low, high):
        total += values[position]
    return total


@kernel
def _within_trees(
    first_child: Ints, tier: Ints, lengths: Floats, factors: Floats, limit: float, core: int,
    weight: Floats, climb: bool, descend: bool, received: Floats,
) -> tuple[Ints, Floats, Floats]:  # fmt: skip
    """Add the ways that stay inside one tree. Return the layers that send into the core: the node that
    each hangs from (rising), its distance from it, and its weight on arrival there."""
    has_source = weight != 0
    anchors = np.empty(has_source.sum(), np.int64)
    depths, sent = np.empty(len(anchors)), np.empty(len(anchors))
    count = len(anchors)
    depth, fade, mass = np.zeros(len(lengths) + 1), np.ones(len(lengths) + 1), np.empty(len(lengths) + 1)
    arriving = np.empty(len(lengths) + 1)
    for node in range(len(tier) - 1, -1, -1):
        for child in range(first_child[node], first_child[node + 1] if climb else 0):
            has_source[node] |= has_source[child]
        if not has_source[node]:
            continue
        low, high, layers = node, node + 1, 0
        while low < high and depth[layers] < limit:
            mass[layers] = _total(weight, low, high) if climb or not layers else 0.0
            if layers:
                received[node] += mass[layers] * fade[layers]
            if node < core and mass[layers]:
                count -= 1
                anchors[count], depths[count], sent[count] = node, depth[layers], mass[layers] * fade[layers]
            depth[layers + 1] = depth[layers] + lengths[tier[node] + layers]
            fade[layers + 1] = fade[layers] * factors[tier[node] + layers]
            low, high, layers = first_child[low], first_child[high], layers + 1
        for child in range(first_child[node], first_child[node + 1] if descend and layers > 1 else 0):
            # What arrives at the node from its first so many layers, not counting this child's branch.
            arriving[0] = mass[0]
            low, high = child, child + 1
            for layer in range(1, layers):
                others = mass[layer] - _total(weight, low, high) if mass[layer] or climb else 0.0
                arriving[layer] = arriving[layer - 1] + others * fade[layer]
                low, high = first_child[low], first_child[high]
            low, high, furthest = child, child + 1, layers - 1
            for layer in range(1, layers):
                while depth[furthest] + depth[layer] >= limit:
                    furthest -= 1
                if low == high:
                    break
                for receiver in range(low, high):
                    received[receiver] += arriving[furthest] * fade[layer]
                low, high = first_child[low], first_child[high]
    return anchors[count:], depths[count:], sent[count:]


@kernel
def _layers(
    first_child: Ints, tier: Ints, lengths: Floats, factors: Floats, limit: float, core: int, descend: bool
) -> tuple[Ints, Floats]:
    """For each core node, the depths of the layers that can receive through it, itself first."""
    start = np.zeros(core + 1, np.int64)
    depths = np.empty(len(tier))
    count = 0
    for node in range(core):
        low, high, depth = node, node + 1, 0.0
        while low < high and depth < limit and (descend or low == node):
            depths[count] = depth
            depth += lengths[tier[low]]
            low, high, count = first_child[low], first_child[high], count + 1
        start[node + 1] = count
    return start, depths[:count]


@kernel
def _fill_layers(
    first_child: Ints, tier: Ints, factors: Floats, layer_start: Ints, sums: Floats, received: Floats
) -> None:
    for node in range(len(layer_start) - 1):
        low, high, fade = node, node + 1, 1.0
        for layer in range(layer_start[node], layer_start[node + 1]):
            for receiver in range(low, high):
                received[receiver] += sums[layer] * fade
            fade *= factors[tier[low]]
            low, high = first_child[low], first_child[high]


@vector_kernel
def _cross_core(
    start: Ints, parent: Ints, length: Floats, factor: Floats, limit: float,
    anchors: Ints, depths: Floats, weights: Floats, climb: bool, descend: bool,
    layer_start: Ints, layer_depth: Floats,
) -> Floats:  # fmt: skip
    """For each layer, what arrives at its core node from other trees and can still reach the layer."""
    core = len(factor)
    sums = np.zeros(len(layer_depth))
    far, kept = np.empty((core, BLOCK)), np.empty((core, BLOCK))
    nearest = np.empty(core)
    weight, arriving = np.empty(BLOCK), np.empty(BLOCK)
    anchor = np.empty(BLOCK, np.int64)
    for first in range(0, len(anchors), BLOCK):
        nearest[:] = np.inf
        weight[:] = 0.0
        for column in range(min(BLOCK, len(anchors) - first)):
            node = anchor[column] = anchors[first + column]
            if nearest[node] == np.inf:
                far[node], kept[node] = np.inf, 0.0
            far[node, column], kept[node, column] = depths[first + column], 1.0
            nearest[node] = min(nearest[node], depths[first + column])
            weight[column] = weights[first + column]
        for node in range(core - 1 if climb else -1, -1, -1):
            for link in range(start[node], start[node + 1] if nearest[node] < limit else 0):
                above = parent[link]
                _relax(far, kept, nearest, above, node, length[above], factor[above])
        for node in range(core):
            for link in range(start[node], start[node + 1] if descend else 0):
                above = parent[link]
                if nearest[above] + length[above] < limit:
                    _relax(far, kept, nearest, node, above, length[above], factor[above])
            if nearest[node] >= limit:
                continue
            for column in range(BLOCK):
                arriving[column] = kept[node, column] * weight[column] if anchor[column] != node else 0.0
            for layer in range(layer_start[node], layer_start[node + 1]):
                total, left = 0.0, limit - layer_depth[layer]
                for column in range(BLOCK):
                    total += arriving[column] if far[node, column] < left else 0.0
                sums[layer] += total
    return sums


@vector_kernel
def _relax(
    far: Floats, kept: Floats, nearest: Floats, to: int, origin: int, length: float, factor: float
) -> None:
    if nearest[to] == np.inf:
        far[to], kept[to] = np.inf, 0.0
    nearest[to] = min(nearest[to], nearest[origin] + length)
    for column in range(BLOCK):
        far[to, column] = min(far[to, column], far[origin, column] + length)
        kept[to, column] = max(kept[to, column], kept[origin, column] * factor)
