"""Distances and ways between chosen nodes. Only their ancestors are visited."""

import heapq
import math

import numpy as np

from .arrays import Floats, Ints, kernel
from .layout import Layout

BLOCK = 32
# Each direction is one or two kinds of way, given as (may climb, may descend).
WAYS = {
    "all": ((True, True),),
    "vertical": ((True, False), (False, True)),
    "up": ((True, False),),
    "down": ((False, True),),
    "none": (),
}


def between(layout: Layout, origins: Ints, ends: Ints, lengths: Floats, direction: str) -> Floats:
    """The origins × ends matrix of distances. Node -1 is infinitely far from everything."""
    flipped = len(ends) < len(origins)  # a sweep carries the smaller set, walking each way backward
    few, many = (ends, origins) if flipped else (origins, ends)
    result = np.full((len(many), len(few)), np.inf)
    for way in WAYS[direction] or ((False, False),):
        climb, descend = way[::-1] if flipped else way
        _sweep(layout.parent_start, layout.parent, layout.tier, lengths, few, many, climb, descend, result)
    return result if flipped else result.T


@kernel
def _ancestors(start: Ints, parent: Ints, first: Ints, second: Ints) -> tuple[Ints, Ints]:
    """Both sets with their ancestors, parents first, and each node's place in that list."""
    place = np.zeros(len(start), np.int64)
    for chosen in (first, second):
        for node in chosen:
            place[node] = 1
    count = 0
    for node in range(len(start) - 2, -1, -1):
        if place[node]:
            count += 1
            for link in range(start[node], start[node + 1]):
                place[parent[link]] = 1
    nodes = np.empty(count, np.int64)
    count = 0
    for node in range(len(start) - 1):
        if place[node]:
            place[node] = count
            nodes[count] = node
            count += 1
    return nodes, place


@kernel
def _sweep(
    start: Ints, parent: Ints, tier: Ints, lengths: Floats, origins: Ints, ends: Ints,
    climb: bool, descend: bool, result: Floats,
) -> None:  # fmt: skip
    """Lower `result[end, origin]` to the shortest way of the given kind."""
    nodes, place = _ancestors(start, parent, origins, ends)
    for first in range(0, len(origins), BLOCK):
        width = min(BLOCK, len(origins) - first)
        rows = np.full((len(nodes), width), np.inf)
        for column in range(width):
            if origins[first + column] >= 0:
                rows[place[origins[first + column]], column] = 0.0
        for row in range(len(nodes) - 1 if climb else -1, -1, -1):
            for link in range(start[nodes[row]], start[nodes[row] + 1]):
                _shorten(rows[place[parent[link]]], rows[row], lengths[tier[parent[link]]])
        for row in range(len(nodes) if descend else 0):
            for link in range(start[nodes[row]], start[nodes[row] + 1]):
                _shorten(rows[row], rows[place[parent[link]]], lengths[tier[parent[link]]])
        for row, end in enumerate(ends):
            if end >= 0:
                _shorten(result[row][first : first + width], rows[place[end]], 0.0)


@kernel
def _shorten(known: Floats, other: Floats, length: float) -> None:
    for column in range(len(known)):
        known[column] = min(known[column], other[column] + length)


@kernel
def heights(start: Ints, parent: Ints, tier: Ints, lengths: Floats) -> tuple[Floats, Floats]:
    """The shortest and the longest climb from each node to the surface."""
    shortest = np.zeros(len(tier))
    longest = np.zeros(len(tier))
    for node in range(len(tier)):
        for link in range(start[node], start[node + 1]):
            above = parent[link]
            climb = shortest[above] + lengths[tier[above]]
            shortest[node] = climb if link == start[node] else min(shortest[node], climb)
            longest[node] = max(longest[node], longest[above] + lengths[tier[above]])
    return shortest, longest


def shortest_way(layout: Layout, origin: int, end: int, lengths: Floats, direction: str) -> list[int]:
    """The nodes on a shortest way from `origin` to `end`; empty if there is none."""
    rising, falling = _climb(layout, origin, lengths), _climb(layout, end, lengths)
    turns = [
        node
        for node in rising.keys() & falling.keys()
        if any((climb or node == origin) and (descend or node == end) for climb, descend in WAYS[direction])
    ]
    if not turns:
        return []
    turn = min(turns, key=lambda node: (rising[node][0] + falling[node][0], -node))
    return _way_down(rising, turn)[::-1] + _way_down(falling, turn)[1:]


def _climb(layout: Layout, origin: int, lengths: Floats) -> dict[int, tuple[float, int]]:
    """For each ancestor, its distance and the child through which it is reached."""
    reached = {origin: (0.0, -1)}
    waiting = [-origin]
    while waiting:
        node = -heapq.heappop(waiting)  # children first, so its distance is final
        for parent in layout.parents(node).tolist():
            if parent not in reached:
                heapq.heappush(waiting, -parent)
            way = (reached[node][0] + float(lengths[layout.tier[parent]]), node)
            reached[parent] = min(way, reached.get(parent, (math.inf, -1)))
    return reached


def _way_down(reached: dict[int, tuple[float, int]], node: int) -> list[int]:
    way = []
    while node >= 0:
        way.append(node)
        node = reached[node][1]
    return way
