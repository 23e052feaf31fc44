"""Weighted means over the leaves below inner nodes, by sweeps. A node is shared out among its parents."""

import numpy as np

from ..arrays import Floats, Ints, Mask, floats, kernel
from ..layout import Layout


class BranchMeans:
    def __init__(self, layout: Layout, weight: Floats) -> None:
        self.links = layout.parent_start, layout.parent
        self.is_inner: Mask = np.diff(layout.child_start) > 0
        self.weight = np.where(self.is_inner, 0, weight)
        self.total = np.maximum(_sum_up(*self.links, self.weight[:, None].copy())[:, 0], 1e-300)

    def shares(self, nodes: Ints) -> Floats:
        """What each leaf counts for in the means of `nodes`, summed. It is 0 outside their branches."""
        asked = np.zeros(len(self.weight))
        asked[nodes] = 1 / self.total[nodes]
        return floats(self.weight * _share_down(*self.links, asked))

    def means(self, table: Floats, columns: Ints, nodes: Ints) -> Floats:
        """Rows × nodes, from a table whose `columns` include all leaves below `nodes`."""
        sums = np.zeros((len(self.weight), len(table)))
        sums[columns] = (table * self.weight[columns]).T
        return floats(_sum_up(*self.links, sums)[nodes].T / self.total[nodes])


@kernel
def _sum_up(start: Ints, parent: Ints, sums: Floats) -> Floats:
    for node in range(len(sums) - 1, -1, -1):
        for link in range(start[node], start[node + 1]):
            share = 1 / (start[node + 1] - start[node])
            for column in range(sums.shape[1]):
                sums[parent[link], column] += share * sums[node, column]
    return sums


@kernel
def _share_down(start: Ints, parent: Ints, values: Floats) -> Floats:
    for node in range(len(values)):
        for link in range(start[node], start[node + 1]):
            values[node] += values[parent[link]] / (start[node + 1] - start[node])
    return values
