"""Kernels that summarise the branch below a node."""

import numpy as np

from .arrays import Floats, Ints, Mask, kernel

MOST_LEAVES = 1e15  # counts per path double with every diamond, and would overflow


@kernel
def descendants(start: Ints, child: Ints, origin: int, below: int, seen: Mask, found: Ints) -> int:
    """Fill `found` with `origin` and its distinct descendants numbered under `below`; return their count."""
    found[0] = origin
    count, position = 1, 0
    while position < count:
        for link in range(start[found[position]], start[found[position] + 1]):
            if child[link] >= below:  # children are sorted
                break
            if not seen[child[link]]:
                seen[child[link]] = True
                found[count] = child[link]
                count += 1
        position += 1
    for position in range(1, count):
        seen[found[position]] = False
    return count


@kernel
def means(
    start: Ints, child: Ints, first_child: Ints, core: int, sums: Floats, counts: Floats, origins: Ints
) -> Floats:
    """Each origin's mean over its branch. Trees are folded into `sums` and `counts`; the core is walked."""
    for node in range(len(sums) - 1, -1, -1):
        for below in range(first_child[node], first_child[node + 1]):
            sums[node] += sums[below]
            counts[node] += counts[below]
    result = np.zeros(len(origins))
    seen = np.zeros(core, np.bool_)
    found = np.empty(core + 1, np.int64)
    for position, origin in enumerate(origins):
        if origin >= 0:
            total = count = 0.0
            for node in found[: descendants(start, child, origin, core, seen, found)]:
                total += sums[node]
                count += counts[node]
            result[position] = total / count
    return result


@kernel
def peaks(start: Ints, child: Ints, node_of: Ints, sizes: Floats) -> Ints:
    """For each node, the concept of largest size in its branch; at a tie, its own."""
    best = np.full(len(start) - 1, -1)
    for concept, node in enumerate(node_of):
        if node >= 0 and (best[node] < 0 or sizes[concept] > sizes[best[node]]):
            best[node] = concept
    for node in range(len(best) - 1, -1, -1):
        for link in range(start[node], start[node + 1]):
            rival = best[child[link]]
            if best[node] < 0 or sizes[rival] > sizes[best[node]]:
                best[node] = rival
    return best


@kernel
def leaf_counts(start: Ints, child: Ints, members: Ints) -> Floats:
    leaves = np.ones(len(members))
    for node in range(len(members) - 1, -1, -1):
        total = 0.0
        for link in range(start[node], start[node + 1]):
            total += leaves[child[link]] * members[child[link]]
        leaves[node] = min(max(total, 1.0), MOST_LEAVES)
    return leaves
