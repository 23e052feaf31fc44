"""Interest from actions in inner concepts, which people seldom act on themselves."""

import numpy as np
from scipy.special import expit

from ..arrays import Floats, Ints, floats, ints, owners
from ..scope import Scope
from .actions import ActionFit, ActionModel, Parts
from .branch_means import BranchMeans
from .covariance import CELLS
from .observations import Rows


class ActionsWithContainers(ActionModel):
    """An inner node has at least the mean interest of its leaves, weighted by popularity, unless it is
    disliked. With no crowd, nearness already gives it its due."""

    def __init__(self, scope: Scope, fit: ActionFit | None) -> None:
        super().__init__(scope, fit)
        self.branches = BranchMeans(scope.layout, expit(self.popularity))

    def interest(self, actions: Rows, nodes: Ints) -> Floats:
        inner = np.flatnonzero(self.branches.is_inner[nodes])
        if not self.has_crowd or not len(inner):
            return super().interest(actions, nodes)
        is_needed = self.branches.shares(nodes[inner]) > 0
        is_needed[nodes] = True
        needed, result = np.flatnonzero(is_needed), np.empty((actions.people, len(nodes)))
        step = max(1, CELLS // (10 * len(is_needed)))
        for first in range(0, actions.people, step):
            people = np.arange(first, min(first + step, actions.people))
            table = super().interest(actions.of(people), needed)
            own = table[:, np.searchsorted(needed, nodes)]
            means = self.branches.means(table, needed, nodes[inner])
            own[:, inner] = np.where(own[:, inner] < 0, own[:, inner], np.maximum(own[:, inner], means))
            result[people] = own
        return result

    def parts(self, actions: Rows, node: int) -> Parts:
        """Where the leaves decide, those that a person acted on are sources, and the rest is the crowd's."""
        direct = super().parts(actions, node)
        if not self.has_crowd or not self.branches.is_inner[node]:
            return direct
        interest = self.interest(actions, ints(node))[:, 0]
        by_leaves = interest > super().interest(actions, ints(node))[:, 0] + 1e-12
        amounts = self.branches.shares(ints(node))[actions.node]
        for person in np.flatnonzero(by_leaves & (actions.totals(amounts) > 0)):
            own = actions.of(person)
            amounts[actions.start[person] : actions.start[person + 1]] *= super().interest(own, own.node)[0]
        return Parts(
            floats(np.where(by_leaves, interest - actions.totals(amounts), direct.crowd)),
            floats(np.where(by_leaves[owners(actions.start)], amounts, direct.entries)),
        )
