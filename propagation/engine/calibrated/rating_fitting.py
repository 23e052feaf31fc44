"""Learns the crowd's mean ratings, and how far its covariance departs from the hierarchy's."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.linalg import solve_triangular
from scipy.optimize import nnls

from ..arrays import Floats, floats, ints, owners
from ..scope import Scope
from .covariance import CELLS, Kinship
from .observations import Rows
from .ratings import NEUTRAL, WITHOUT_CROWD, RatingFit, Variances, crowd_mean
from .solving import solve_within

MOST_CORE = 1000  # concepts whose covariance is observed; the others follow through the hierarchy
RANKS = (3, 10, 30, 100)
FADINGS = (0.25, 0.5, 1.0, 2.0)
TRUSTS = (3.0, 10.0, 30.0, 100.0, 300.0)  # how many people the hierarchy's covariance is worth, per pair
USUAL_TRUST = 40.0
FEWEST_TO_TUNE = 40  # people
JUDGED_RATINGS, JUDGED_EACH = 8000, 80  # held out to choose trust and rank: in all, and per person
LEAST_KEPT = 0.1  # of the hierarchy's variance, in any direction
PRIOR_PAIRS = 300.0  # pairs of ratings that the default variances are worth


class Moments(NamedTuple):
    """For each pair of core concepts, the summed product of residuals and the people who rated both."""

    products: Floats
    counts: Floats


def fit_ratings(scope: Scope, ratings: Rows, random: np.random.Generator) -> RatingFit:
    """Every person in `ratings` has rated something."""
    count = floats(np.bincount(ratings.node, minlength=scope.layout.size))
    rated = np.flatnonzero(count)
    averages, within = _averages(ratings, count)
    by_count = rated[np.argsort(-count[rated], kind="stable")]
    core = np.sort(by_count[: min(MOST_CORE, max(150, ratings.people))])
    kinships = {k: Kinship(scope, k).times(core, core, np.eye(len(core))) for k in FADINGS}
    between = _between_concepts(averages[core], within / count[core], kinships)
    mean, _ = crowd_mean(scope, rated, count[rated], averages[rated], between, within)

    place = np.full(len(count), -1)
    place[core] = np.arange(len(core))
    residuals = ratings._replace(node=place[ratings.node], value=ratings.value - mean[ratings.node])
    residuals = residuals.where(residuals.node >= 0)
    moments = _moments(residuals, len(core))
    variances = _between_people(moments, kinships)
    departure = _Departure(variances.covariance(scope).table(core, core), variances.noise)
    trust, rank = _tune(departure, residuals, moments, random)
    directions, gains = departure.strongest(moments, trust)
    return RatingFit(
        scope.concept[rated], count[rated], averages[rated], floats(between), floats(variances),
        scope.concept[core], floats(departure.whitening.T @ directions[:, :rank]), floats(gains[:rank]),
    )  # fmt: skip


def _averages(ratings: Rows, count: Floats) -> tuple[Floats, float]:
    """Each node's average rating net of its raters' generosity, and the variance of a rating around it."""
    person, generosity = owners(ratings.start), np.zeros(ratings.people)
    overall = ratings.value.mean()
    for _ in range(4):
        sums = np.bincount(ratings.node, ratings.value - generosity[person], len(count))
        generosity = ratings.totals(ratings.value - ((sums + overall) / (count + 1))[ratings.node])
        generosity /= ratings.sizes + 4
    averages = sums / np.maximum(count, 1)
    squares = np.sum((ratings.value - generosity[person] - averages[ratings.node]) ** 2)
    freedom = len(person) - np.count_nonzero(count)
    return floats(averages), float((squares + 5 * WITHOUT_CROWD.total) / (freedom + 5))


def _between_concepts(averages: Floats, noise: Floats, kinships: dict[float, Floats]) -> Variances:
    """The most likely of a few ways in which the crowd's means could vary over the hierarchy."""
    spread = (len(averages) * max(averages.var() - noise.mean(), 0) + 5 * 0.02) / (len(averages) + 5)
    sample = np.arange(len(averages))[:: len(averages) // 300 + 1]
    start, lead = ints([0, len(sample)]), averages[sample] - NEUTRAL

    def misfit(each: Variances) -> float:
        table = each.shared + each.kin * kinships[each.k]
        weights, log_determinant = solve_within(table, start, ints(sample), each.own + noise[sample], lead)
        return float(weights @ lead + log_determinant)

    options = [(k, share) for k in (0.5, 1.0) for share in (0.15, 0.4, 0.65, 0.9)]
    return min((Variances(k, 0.02, spread * s, spread * (1 - s)) for k, s in options), key=misfit)


def _moments(residuals: Rows, size: int) -> Moments:
    products, counts = np.zeros((2, size, size))
    step = CELLS // size
    for first in range(0, residuals.people, step):
        part = residuals.of(np.arange(first, min(first + step, residuals.people)))
        for total, values in ((products, part.value), (counts, np.ones(len(part.node)))):
            table = part.sparse(values, size)
            if len(values) > 0.05 * part.people * size:
                dense = table.toarray()
                total += dense.T @ dense
            else:
                total += (table.T @ table).toarray()
    return Moments(products, counts)


def _between_people(moments: Moments, kinships: dict[float, Floats]) -> Variances:
    """The hierarchy's covariance that is nearest to the observed one, held to the default by a prior."""
    usual = WITHOUT_CROWD
    total = (moments.products.trace() + 5 * usual.total) / (moments.counts.trace() + 5)
    pairs = np.nonzero(np.triu(moments.counts, 1))
    root = np.sqrt(moments.counts[pairs])
    observed = moments.products[pairs] / root / total
    prior = np.sqrt(PRIOR_PAIRS) * np.diag([1, 0.3])
    wanted = np.append(observed, prior @ [usual.shared / usual.total, usual.kin / usual.total])
    options = []
    for k, kinship in kinships.items():
        design = np.vstack([np.column_stack([root, root * kinship[pairs]]), prior])
        shares, error = nnls(design, wanted)
        options.append((error**2 + 4 * np.log2(k / usual.k) ** 2, k, *shares))
    _, k, shared, kin = min(options)
    shared, kin = np.array([shared, max(kin, 0.02)]) / max(1, (shared + kin) / 0.9)
    return Variances(k, total * shared, total * kin, total * (1 - shared - kin))


class _Departure:
    """Splits the gap between an observed covariance and the prior into independent directions."""

    def __init__(self, prior: Floats, noise: float) -> None:
        self.prior, self.noise = prior, noise
        self.lower = np.linalg.cholesky(prior)
        self.whitening = solve_triangular(self.lower, np.eye(len(prior)), lower=True)

    def strongest(self, moments: Moments, trust: float) -> tuple[Floats, Floats]:
        """Orthonormal directions and their gains, the largest change first."""
        expected = self.prior + self.noise * np.eye(len(self.prior))
        gap = (moments.products - moments.counts * expected) / (moments.counts + trust)
        gains, directions = np.linalg.eigh(self.whitening @ gap @ self.whitening.T)
        order = np.argsort(-np.abs(gains), kind="stable")[: RANKS[-1]]
        return directions[:, order], np.maximum(gains[order], LEAST_KEPT - 1)

    def tables(self, moments: Moments, trust: float) -> Iterator[tuple[int, Floats]]:
        """The covariance at each rank."""
        directions, gains = self.strongest(moments, trust)
        loadings = self.lower @ directions
        for rank in sorted({min(rank, len(gains)) for rank in RANKS}):
            yield rank, self.prior + (loadings[:, :rank] * gains[:rank]) @ loadings[:, :rank].T


def _tune(
    departure: _Departure, residuals: Rows, moments: Moments, random: np.random.Generator
) -> tuple[float, int]:
    """The trust and rank under which people who were held out are most likely."""
    if residuals.people < FEWEST_TO_TUNE:
        return USUAL_TRUST, RANKS[-1]
    order = random.permutation(residuals.people)[: residuals.people // 4]
    held = residuals.of(order[np.cumsum(np.minimum(residuals.sizes[order], JUDGED_EACH)) <= JUDGED_RATINGS])
    theirs = _moments(held, len(departure.prior))
    others = Moments(moments.products - theirs.products, moments.counts - theirs.counts)
    held = held.where(random.random(len(held.node)) * held.sizes[owners(held.start)] < JUDGED_EACH)
    noise = np.full(len(held.node), departure.noise)

    def misfit(table: Floats) -> float:
        weights, log_determinant = solve_within(table, held.start, held.node, noise, held.value)
        return float(weights @ held.value + log_determinant)

    options = [(misfit(departure.prior), USUAL_TRUST, 0)]
    for trust in TRUSTS:
        options += [(misfit(table), trust, rank) for rank, table in departure.tables(others, trust)]
    return min(options)[1:]
