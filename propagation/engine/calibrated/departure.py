"""How far the crowd's covariance of ratings departs from the hierarchy's, among the most rated concepts."""

from typing import NamedTuple

import numpy as np
from scipy.linalg import solve_triangular

from ..arrays import Floats, floats, owners
from .covariance import CELLS
from .observations import Rows
from .ratings import SCALE_PRIOR
from .solving import likelihood_slopes, misfit

MOST_DIRECTIONS = 100
LEAST_KEPT = 0.2  # of the hierarchy's variance, in any direction
FEWEST_TO_TUNE = 40  # people
JUDGED_RATINGS, JUDGED_EACH = 8000, 60  # held out to choose a recipe: in all, and per person
NEARLY_COMPLETE = 0.9  # share of all possible ratings, from which pairwise moments need no refining
MOST_REFINING = 3e10  # the sum over people of their number of ratings, cubed


class Moments(NamedTuple):
    """For each pair of concepts, the summed product of residuals and the people who rated both."""

    products: Floats
    counts: Floats

    @classmethod
    def of(cls, residuals: Rows, size: int) -> Moments:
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
        return cls(products, counts)


class Spectrum(NamedTuple):
    """Directions, orthonormal under the prior, and the relative change of variance along each."""

    directions: Floats
    gains: Floats
    chance: float  # about the largest gain that sampling alone would produce

    def shrunk(self, caution: float) -> Spectrum:
        """Gains well above `caution` × chance stay; those well below vanish."""
        size = np.abs(self.gains) + 1e-12
        gains = self.gains * size / (size + caution * self.chance)
        return self._replace(gains=np.maximum(gains, LEAST_KEPT - 1))

    def first(self, rank: int) -> Spectrum:
        return self._replace(directions=self.directions[:, :rank], gains=self.gains[:rank])


class Recipe(NamedTuple):
    trust: float = 60.0  # how many people the hierarchy's covariance is worth
    caution: float = 1.0
    rank: int = MOST_DIRECTIONS
    caution_after_refining: float | None = None  # None: no refining


class Slopes(NamedTuple):
    """Of the log likelihood: in the covariance (doubled) and the mean, and its curvature in the mean."""

    covariance: Floats
    mean: Floats
    precision: Floats


class Departure:
    def __init__(self, prior: Floats, noise: float) -> None:
        self.prior, self.noise = prior, noise
        self.expected = prior + noise * np.eye(len(prior))
        self.lower = np.linalg.cholesky(prior)
        self.whitening = solve_triangular(self.lower, np.eye(len(prior)), lower=True)

    def learn(
        self, residuals: Rows, moments: Moments, random: np.random.Generator
    ) -> tuple[Spectrum, Slopes | None]:
        recipe = self._tune(residuals, moments, random) if residuals.people >= FEWEST_TO_TUNE else Recipe()
        spectrum = self._pairwise(moments, recipe.trust).shrunk(recipe.caution).first(recipe.rank)
        if recipe.caution_after_refining is None:
            return spectrum, None
        spectrum, slopes = self._refined(spectrum, residuals, recipe.trust)
        return spectrum.shrunk(recipe.caution_after_refining), slopes

    def _tune(self, residuals: Rows, moments: Moments, random: np.random.Generator) -> Recipe:
        """The recipe under which people who were held out are most likely."""
        order = random.permutation(residuals.people)
        judged = np.cumsum(np.minimum(residuals.sizes[order], JUDGED_EACH)) <= JUDGED_RATINGS
        held, rest = (
            residuals.of(part) for part in np.split(order, [min(int(judged.sum()), len(order) // 4)])
        )
        theirs = Moments.of(held, len(self.prior))
        others = Moments(moments.products - theirs.products, moments.counts - theirs.counts)
        held = held.where(random.random(len(held.node)) * held.sizes[owners(held.start)] < JUDGED_EACH)

        def loss(spectrum: Spectrum) -> float:
            return misfit(self._table(spectrum), held.start, held.node, np.zeros(len(held.node)), held.value)

        spectra = {trust: self._pairwise(others, trust) for trust in (10.0, Recipe().trust)}

        def cooked(recipe: Recipe) -> Spectrum:
            return spectra[recipe.trust].shrunk(recipe.caution).first(recipe.rank)

        recipes = [Recipe(trust, caution) for trust in spectra for caution in (0.3, 1.0, 3.0)]
        losses = {recipe: loss(cooked(recipe)) for recipe in recipes}
        best = min(losses, key=losses.__getitem__)
        recipes = [Recipe(best.trust, caution, rank) for rank in (4, 16) for caution in (0.0, best.caution)]
        losses |= {recipe: loss(cooked(recipe)) for recipe in (*recipes, Recipe(rank=0))}
        best = min(losses, key=losses.__getitem__)
        has_gaps = len(residuals.node) < NEARLY_COMPLETE * residuals.people * len(self.prior)
        if has_gaps and np.sum(floats(residuals.sizes) ** 3) <= MOST_REFINING:
            refined, _ = self._refined(cooked(best), rest, best.trust)
            for caution in (0.1, 0.35):
                losses[best._replace(caution_after_refining=caution)] = loss(refined.shrunk(caution))
        return min(losses, key=losses.__getitem__)

    def _pairwise(self, moments: Moments, trust: float) -> Spectrum:
        """Each pair's covariance, moved from the prior as far as its number of raters warrants."""
        weight = 1 / (moments.counts + trust)
        chance = 2 * np.sqrt(np.sum(moments.counts * weight**2) / len(weight))
        return self._spectrum((moments.products - moments.counts * self.expected) * weight, chance)

    def _refined(self, spectrum: Spectrum, residuals: Rows, trust: float) -> tuple[Spectrum, Slopes]:
        """A step of expectation-maximisation, which mends pairs that were seen in different people."""
        table, people = self._table(spectrum), residuals.people
        slopes = Slopes(*likelihood_slopes(table, *residuals[:3], SCALE_PRIOR))
        gap = (people * (table - self.expected) + table @ slopes.covariance @ table) / (people + trust)
        return self._spectrum(gap, spectrum.chance), slopes

    def _spectrum(self, gap: Floats, chance: float) -> Spectrum:
        gains, directions = np.linalg.eigh(self.whitening @ gap @ self.whitening.T)
        order = np.argsort(-np.abs(gains), kind="stable")[:MOST_DIRECTIONS]
        return Spectrum(directions[:, order], gains[order], chance)

    def _table(self, spectrum: Spectrum) -> Floats:
        loadings = self.lower @ spectrum.directions
        return floats(self.expected + (loadings * spectrum.gains) @ loadings.T)
