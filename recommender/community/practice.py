"""Communities of practice, by breadth-first spreading activation (after ONTOCOPI, Alani et al. 2003)."""

from collections import Counter, defaultdict
from itertools import combinations

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from .network import Network

BLOCK = 128  # people whose activation is held at once


def communities(
    network: Network, people: NDArray[np.int64], hops: int, size: int, among: NDArray[np.bool_] | None = None
) -> csr_array:
    """`people` × everyone: the confidence, up to 1, of each one's `size` most activated others (in `among`).

    A person starts with 1. A node passes on what it holds once, in the step after it is first reached, and
    goes on collecting. A hop is one link, so a co-author is two hops away. Ties go to the earlier id.
    """
    start, columns, confidences = [0], [np.empty(0, int)], [np.empty(0)]
    for first in range(0, len(people), BLOCK):
        block = people[first : first + BLOCK]
        total = _activation(network, block, hops)
        for row, person in enumerate(block):
            span = slice(total.indptr[row], total.indptr[row + 1])
            others = total.indices[span] != person
            if among is not None:
                others &= among[total.indices[span]]
            found, values = total.indices[span][others], total.data[span][others]
            values = (values / values.max(initial=0)).round(12)
            floor = np.partition(values, -size)[-size] if len(values) > size else 0
            near = np.flatnonzero((values >= floor) & (values > 0))
            best = near[np.lexsort((found[near], -values[near]))[:size]]
            columns.append(found[best])
            confidences.append(values[best])
            start.append(start[-1] + len(best))
    return csr_array(
        (np.concatenate(confidences), np.concatenate(columns), start), (len(people), len(network.people))
    )


def _activation(network: Network, people: NDArray[np.int64], hops: int) -> csr_array:
    front = csr_array((np.ones(len(people)), (np.arange(len(people)), people)), (len(people), network.size))
    total = front
    for _ in range(hops):
        arrived = front @ network.flow
        front = arrived - arrived.multiply(total.astype(bool))
        total = total + arrived
    return total[:, : len(network.people)]


def ties(network: Network, people: list[int]) -> dict[tuple[int, int], Counter[str]]:
    """For pairs of these people, the lower number first: their direct links and shared things, by kind."""
    links, chosen = network.both_ways, set(people)
    found: dict[tuple[int, int], Counter[str]] = defaultdict(Counter)
    sharing: dict[int, dict[int, int]] = defaultdict(dict)
    for start, end, kind, _, _ in links[np.isin(links["start"], people)].tolist():
        if end >= len(network.people):
            sharing[end][start] = kind
        elif start < end and end in chosen:
            found[start, end][network.kinds[kind]] += 1
    for members in sharing.values():
        for one, other in combinations(sorted(members), 2):
            found[one, other][network.kinds[max(members[one], members[other])]] += 1
    return dict(found)
