"""Ratings as a Gaussian draw around the crowd's mean, conditioned on what the person rated."""

import dataclasses
from typing import NamedTuple

import numpy as np
from scipy.linalg import solve_triangular

from ..arrays import Floats, Ints, floats, ints, owners
from ..scope import Scope
from .covariance import CELLS, Covariance, Kinship
from .observations import Rows, nodes_of
from .solving import MOST_DIRECT, explained_variance, solve

NEUTRAL = 0.5
NOISE_SHARE = 0.2  # of the variance that no other concept explains: what a second asking would change
SCALE_PRIOR = 8  # ratings after which a person's own variability counts as much as the crowd's
FAME_VARIANCE = 0.05  # beforehand, of the gap between the most and the least rated concepts' means
MOST_CANDIDATES = 1000


class Variances(NamedTuple):
    """A variance in three parts: common to all concepts, inherited (fading by `k`), and a concept's own."""

    k: float
    shared: float
    kin: float
    own: float

    @property
    def total(self) -> float:
        return self.shared + self.kin + self.own

    @property
    def noise(self) -> float:
        return NOISE_SHARE * self.own

    def covariance(self, scope: Scope) -> Covariance:
        return Covariance.prior(Kinship(scope, self.k), self.shared, self.kin, self.own - self.noise)


WITHOUT_CROWD = Variances(k=1.0, shared=0.012, kin=0.035, own=0.055)


@dataclasses.dataclass(frozen=True, eq=False)
class RatingFit:
    """What the crowd's ratings taught, by concept key, so that it outlives edits."""

    concepts: Ints  # all that were rated, with:
    counts: Floats
    averages: Floats  # corrected for how generous their raters are
    between_concepts: Floats  # the Variances of the crowd's means
    between_people: Floats  # the Variances of a person around those means
    core: Ints  # the most rated concepts, with:
    basis: Floats  # the directions in which the crowd departs from the hierarchy's covariance
    gains: Floats  # the relative change of variance along each, above -1


class RatingModel:
    """Works on nodes, and on the scale from 0 to 1."""

    def __init__(self, scope: Scope, fit: RatingFit | None) -> None:
        self.has_crowd = fit is not None
        variances = Variances(*fit.between_people) if fit else WITHOUT_CROWD
        self.noise, self.total = variances.noise, variances.total
        self.covariance = variances.covariance(scope)
        self.mean = np.full(scope.layout.size, NEUTRAL)
        if fit:
            rated = nodes_of(scope, fit.concepts)
            between = Variances(*fit.between_concepts)
            self.mean, doubt = crowd_mean(scope, rated, fit.counts, fit.averages, between, variances.total)
            self.covariance = dataclasses.replace(
                self.covariance,
                own=self.covariance.own + doubt,
                loadings=_loadings(self.covariance, nodes_of(scope, fit.core), fit.basis),
                gains=fit.gains,
            )

    def predict(self, ratings: Rows, nodes: Ints) -> Floats:
        """People × nodes."""
        result = np.tile(self.mean[nodes], (ratings.people, 1))
        weights = self._solve(ratings, self._surprise(ratings))
        step = max(1, CELLS // max(len(self.mean), 1))
        for first in range(0, ratings.people if len(weights) else 0, step):
            start = ratings.start[first : first + step + 1]
            part = slice(start[0], start[-1])
            distinct, place = np.unique(ratings.node[part], return_inverse=True)
            dense = np.zeros((len(distinct), len(start) - 1))
            dense[place, owners(start)] = weights[part]
            result[first : first + step] += self.covariance.times(nodes, distinct, dense).T
        return result

    def pulls(self, ratings: Rows, node: int) -> Floats:
        """How far each rating moves its person's prediction for `node` from the crowd's mean."""
        related = self.covariance.table(ratings.node, ints(node))[:, 0]
        return self._solve(ratings, related) * self._surprise(ratings)

    def variances(self, ratings: Rows, nodes: Ints) -> tuple[Floats, Floats]:
        """People × nodes for the taste, and a column for the noise that a rating adds to it."""
        surprise = self._surprise(ratings)
        unusual = ratings.totals(surprise * self._solve(ratings, surprise))
        scale = ((SCALE_PRIOR + unusual) / (SCALE_PRIOR + ratings.sizes))[:, None]
        left = self.covariance.variance[nodes] - self._settled(ratings, nodes)
        return scale * np.maximum(left, 0), scale * self.noise

    def information(self, ratings: Rows, nodes: Ints, targets: Ints) -> Floats:
        """For one person, how much rating each of `nodes` would settle the order of the other `targets`."""
        if len(nodes) > MOST_CANDIDATES:
            result = np.full(len(nodes), -1.0)
            widest = np.argsort(-self.variances(ratings, nodes)[0][0], kind="stable")[:MOST_CANDIDATES]
            result[widest] = self.information(ratings, nodes[widest], targets)
            return result
        both = np.concatenate([nodes, targets[:: len(targets) // MOST_CANDIDATES + 1]])
        explained = self._explained(ratings, both)
        unsettled = self.covariance.table(both, nodes) - explained.T @ explained[:, : len(nodes)]
        moved = (unsettled * (both[:, None] != nodes))[len(nodes) :]
        # A shift of all the others alike changes no order.
        reordering = np.sum(moved**2, axis=0) - moved.sum(0) ** 2 / max(len(moved), 2)
        return floats(reordering / (unsettled.diagonal() + self.noise))

    def _settled(self, ratings: Rows, nodes: Ints) -> Floats:
        """People × nodes: the variance that their ratings take away."""
        distinct, place = np.unique(ratings.node, return_inverse=True)
        if len(distinct) <= MOST_DIRECT and len(distinct) * len(nodes) <= CELLS:
            table = self.covariance.table(np.concatenate([distinct, nodes]), distinct)
            among, across = table[: len(distinct)], floats(table[len(distinct) :].T)
            return floats(explained_variance(among, across, ratings.start, ints(place), self._noise(ratings)))
        result = np.zeros((ratings.people, len(nodes)))
        for person in np.flatnonzero(ratings.sizes):
            own = ratings.of(person)
            step = CELLS // MOST_DIRECT if len(own.node) <= MOST_DIRECT else MOST_DIRECT // 2
            for first in range(0, len(nodes), step):
                part = slice(first, first + step)
                result[person, part] = np.sum(self._explained(own, nodes[part]) ** 2, axis=0)
        return result

    def _explained(self, ratings: Rows, nodes: Ints) -> Floats:
        """E such that one person's ratings take EᵀE off the covariance of `nodes`.

        Of very many ratings only the most related count, which can only overstate the uncertainty.
        """
        if not len(ratings.node):
            return np.zeros((0, len(nodes)))
        if len(ratings.node) > MOST_DIRECT:
            near = self.covariance.kinship.times(ratings.node, nodes, np.ones((len(nodes), 1)))[:, 0]
            order = np.lexsort((-near, ~np.isin(ratings.node, nodes)))
            ratings = ratings.where(np.argsort(order) < MOST_DIRECT)
        table = self.covariance.table(np.concatenate([ratings.node, nodes]), ratings.node)
        among, across = np.split(table, [len(ratings.node)])
        lower = np.linalg.cholesky(among + np.diag(self._noise(ratings)))
        return floats(solve_triangular(lower, across.T, lower=True, check_finite=False))

    def _surprise(self, ratings: Rows) -> Floats:
        return ratings.value - self.mean[ratings.node]

    def _noise(self, ratings: Rows) -> Floats:
        return floats(self.noise + self.total * (1 / ratings.weight - 1))

    def _solve(self, ratings: Rows, right: Floats) -> Floats:
        return solve(self.covariance, ratings.start, ratings.node, self._noise(ratings), right)


def crowd_mean(
    scope: Scope, nodes: Ints, counts: Floats, averages: Floats, between: Variances, within: float
) -> tuple[Floats, Floats]:
    """Every node's mean rating, and that mean's variance. Where few rated it, it leans on its relatives
    and on concepts with about as many raters, since people often choose to rate what they like."""
    size = scope.layout.size
    count = np.bincount(nodes + 1, counts, size + 1)[1:]
    rated = np.flatnonzero(count)
    lead = np.bincount(nodes + 1, counts * (averages - NEUTRAL), size + 1)[1:][rated] / count[rated]
    covariance = Covariance.prior(Kinship(scope, between.k), between.shared, between.kin, between.own)
    if len(rated):
        fame = np.where(count > 0, count - count[rated].mean(), 0) / count.max()
        covariance = dataclasses.replace(covariance, loadings=fame[:, None], gains=floats([FAME_VARIANCE]))
    weights = solve(covariance, ints([0, len(rated)]), rated, within / count[rated], lead)
    mean = NEUTRAL + covariance.times(np.arange(size), rated, weights[:, None])[:, 0]
    return mean, floats(1 / (1 / (between.own + between.kin / 2) + count / within))


def _loadings(prior: Covariance, core: Ints, basis: Floats) -> Floats:
    """The learnt directions, carried to every node by the hierarchy.

    They are made orthonormal under the prior, as they already are unless the hierarchy was edited.
    Then gains above -1 keep the covariance positive definite.
    """
    distinct, place = np.unique(core[core >= 0], return_inverse=True)
    merged = np.zeros((len(distinct), basis.shape[1]))
    np.add.at(merged, place, basis[core >= 0])
    loadings = prior.times(np.arange(len(prior.own)), distinct, merged)
    values, vectors = np.linalg.eigh(merged.T @ loadings[distinct])
    return floats(loadings @ (vectors / np.sqrt(np.maximum(values, 1e-6)) @ vectors.T))
