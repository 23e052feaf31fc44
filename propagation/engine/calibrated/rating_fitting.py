"""Learns the crowd's mean ratings, and how far its covariance departs from the hierarchy's."""

import numpy as np
lazy from scipy.optimize import nnls

from ..arrays import Floats, floats, ints, owners
from ..scope import Scope
from .covariance import Kinship
from .departure import Departure, Moments
from .observations import Rows
from .ratings import NEUTRAL, WITHOUT_CROWD, RatingFit, Variances, crowd_mean
from .solving import misfit

MOST_CORE = 1000  # concepts whose covariance is observed; the others follow through the hierarchy
FADINGS = (0.25, 0.5, 1.0, 2.0)
PRIOR_PAIRS = 3000.0  # pairs of ratings that the default variances are worth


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
    moments = Moments.of(residuals, len(core))
    variances = _between_people(moments, kinships)
    departure = Departure(variances.covariance(scope).table(core, core), variances.noise)
    spectrum, slopes = departure.learn(residuals, moments, random)
    if slopes:  # a Newton step on the means: who rated a concept is told by all their other ratings
        held = np.linalg.inv(
            between.shared + between.kin * kinships[between.k] + between.own * np.eye(len(core))
        )
        pull = count[core] * (averages[core] - mean[core]) / within
        step = np.linalg.solve(slopes.precision + held, slopes.mean - pull)
        averages[core] += step + within / count[core] * (held @ step)
    return RatingFit(
        scope.concept[rated], count[rated], averages[rated], floats(between), floats(variances),
        scope.concept[core], floats(departure.whitening.T @ spectrum.directions), floats(spectrum.gains),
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

    def loss(each: Variances) -> float:
        table = each.shared + each.kin * kinships[each.k]
        return misfit(table, start, sample, each.own + noise[sample], lead)

    options = [(k, share) for k in (0.5, 1.0) for share in (0.15, 0.4, 0.65, 0.9)]
    return min((Variances(k, 0.02, spread * s, spread * (1 - s)) for k, s in options), key=loss)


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
