"""Simulated people whose tastes mix a few general traits with branches that they like."""

import numpy as np

from propagation.engine import EventLog, Hierarchy, Scope

TRAITS, BRANCH_TRAITS = 4, 60
PEOPLE_AT_ONCE = 2000


def random_tree(size, seed=0, second_parents=0.0):
    """Concept n has the same parent whatever the size, so a larger tree is an edit of a smaller one."""
    lots = np.random.default_rng(seed).random((size, 3))
    links = [(n, int(n / 5 * (0.5 + lots[n, 0] / 2))) for n in range(1, size)]
    links += [(n, int(n * lots[n, 1])) for n in range(1, size) if lots[n, 2] < second_parents]
    return Scope(Hierarchy([f"c{n}" for n in range(size)], links))


class Tastes:
    def __init__(self, scope, *, inherited=0.5, seed=0):
        self.random = random = np.random.default_rng(seed)
        self.leaves = np.flatnonzero(scope.is_leaf)
        layout, nodes = scope.layout, scope.node[self.leaves]
        branches = random.standard_normal((layout.size, BRANCH_TRAITS))
        for node in range(layout.size):
            if len(parents := layout.parents(node)):
                branches[node] = 0.85 * branches[parents].mean(0) + 0.5 * branches[node]
        general = random.standard_normal((len(nodes), TRAITS)) * np.sqrt((1 - inherited) / TRAITS)
        self.traits = np.hstack([general, branches[nodes] * np.sqrt(inherited / BRANCH_TRAITS)])
        self.usual = 0.5 * random.standard_normal(len(nodes))
        fame = 1 / (10 + random.permutation(len(nodes)))
        self.fame = fame / fame.sum()

    def ratings(self, people, each, top=5):
        """Whole numbers from 0 to `top`, on up to `each` distinct leaves, famous ones more often."""
        parts = []
        for person, leaf, taste in self._meetings(people, each):
            _, first = np.unique(person * len(self.leaves) + leaf, return_index=True)
            felt = (self.usual[leaf] + taste + 0.6 * self.random.standard_normal(taste.shape)).ravel()
            rating = np.rint(top * (0.55 + 0.22 * felt)).clip(0, top)
            parts.append(np.array([person.ravel(), leaf.ravel(), rating])[:, first])
        return self._log(people, *np.hstack(parts), top)

    def actions(self, people, each):
        """Of eight leaves that a person comes across, they act on the one that they like best."""
        parts = []
        for person, leaf, taste in self._meetings(people, 8 * each):
            best = taste.reshape(-1, 8).argmax(1) + np.arange(0, taste.size, 8)
            parts.append([person.ravel()[best], leaf.ravel()[best]])
        person, leaf = np.hstack(parts)
        return self._log(people, person, leaf, np.full(len(leaf), np.nan), 1)

    def _meetings(self, people, each):
        step = max(1, 50 * PEOPLE_AT_ONCE // each)
        for first in range(0, people, step):
            person = np.arange(first, min(first + step, people))
            leaf = self.random.choice(len(self.leaves), (len(person), each), p=self.fame)
            own = self.random.standard_normal((len(person), self.traits.shape[1], 1))
            generosity = 0.4 * self.random.standard_normal((len(person), 1))
            taste = (self.traits[leaf] @ own)[..., 0] + generosity
            yield np.broadcast_to(person[:, None], leaf.shape), leaf, taste

    def _log(self, people, person, leaf, rating, top):
        def all_(value):
            return np.full(len(person), value)

        return EventLog(
            person, self.leaves[leaf.astype(int)], all_(-1), all_(-1), [], all_(np.nan),
            rating, all_(0.0), all_(top), self.random.random(len(person)) * 1e7, people,
        )  # fmt: skip
