"""One linear system per person: the covariance among the concepts they rated, plus noise."""

from itertools import pairwise

import numpy as np
from scipy.sparse.linalg import LinearOperator, cg

from ..arrays import Floats, Ints, floats, ints, vector_kernel
from .covariance import Covariance

MOST_DIRECT = 400  # a person with more ratings is solved by iteration, in linear time and memory
MOST_SHARED = 1000  # distinct nodes up to which people share one table


def solve(covariance: Covariance, start: Ints, node: Ints, noise: Floats, right: Floats) -> Floats:
    """For each compressed row, (covariance + diag(noise))⁻¹ · right."""
    distinct, place = np.unique(node, return_inverse=True)
    sizes = np.diff(start)
    if not len(node):
        return np.zeros(0)
    worth_sharing = len(distinct) <= MOST_SHARED and len(distinct) ** 2 <= np.sum(sizes**2 + 2500)
    if worth_sharing and sizes.max() <= MOST_DIRECT:
        table = covariance.table(distinct, distinct)
        return floats(solve_within(table, start, ints(place), floats(noise), floats(right))[0])
    if len(sizes) == 1:
        return _iterate(covariance, node, noise, right)
    rows = (slice(low, high) for low, high in pairwise(start))
    return np.concatenate(
        [
            solve(covariance, ints([0, row.stop - row.start]), node[row], noise[row], right[row])
            for row in rows
        ]
    )


def _iterate(covariance: Covariance, node: Ints, noise: Floats, right: Floats) -> Floats:
    def times(vector: Floats) -> Floats:
        return covariance.times(node, node, vector[:, None])[:, 0] + noise * vector

    shape, diagonal = (len(node), len(node)), covariance.own[node] + noise
    scaling = LinearOperator(shape, lambda vector: vector / diagonal, dtype=float)
    return floats(
        cg(LinearOperator(shape, times, dtype=float), right, rtol=1e-10, M=scaling, maxiter=2000)[0]
    )


def misfit(table: Floats, start: Ints, place: Ints, noise: Floats, values: Floats) -> float:
    """Minus twice the log likelihood of the rows of `values`, but for a constant."""
    weights, log_determinant = solve_within(floats(table), start, ints(place), floats(noise), floats(values))
    return float(weights @ values + log_determinant)


@vector_kernel
def solve_within(
    table: Floats, start: Ints, place: Ints, noise: Floats, right: Floats
) -> tuple[Floats, float]:
    """The solutions, and the summed log determinants, where the covariance is `table[place, place]`."""
    result, log_determinant = right.copy(), 0.0
    for person in range(len(start) - 1):
        row = slice(start[person], start[person + 1])
        lower = _cholesky(table, place[row], noise[row])
        _substitute(lower, result[row])
        for at in range(len(lower)):
            log_determinant += 2 * np.log(lower[at, at])
    return result, log_determinant


@vector_kernel
def explained_variance(among: Floats, across: Floats, start: Ints, place: Ints, noise: Floats) -> Floats:
    """People × columns of `across`: how much of that column's variance each row of ratings settles."""
    width = across.shape[1]
    result = np.zeros((len(start) - 1, width))
    for person in range(len(result)):
        row = slice(start[person], start[person + 1])
        lower, solved = _cholesky(among, place[row], noise[row]), across[place[row]]
        for i in range(len(lower)):
            for k in range(i):
                factor = lower[i, k]
                for column in range(width):
                    solved[i, column] -= factor * solved[k, column]
            for column in range(width):
                solved[i, column] /= lower[i, i]
                result[person, column] += solved[i, column] ** 2
    return result


@vector_kernel
def likelihood_slopes(
    table: Floats, start: Ints, place: Ints, values: Floats, freedom: int
) -> tuple[Floats, Floats, Floats]:
    """Sums over people of aaᵀ - P, of a and of P, with P their precision and a = P · values.

    As in a Student's t distribution, a person with unusually large values counts for less in the first.
    """
    outer, precision, mean = np.zeros_like(table), np.zeros_like(table), np.zeros(len(table))
    for person in range(len(start) - 1):
        own, seen = place[start[person] : start[person + 1]], values[start[person] : start[person + 1]]
        lower, solved = _cholesky(table, own, np.zeros(len(own))), seen.copy()
        _substitute(lower, solved)
        weight = (freedom + len(own)) / (freedom + np.sum(solved * seen))
        inverse = _inverse_transposed(lower)
        for i in range(len(own)):
            mean[own[i]] += solved[i]
            for j in range(i + 1):
                entry, half = 0.0, 0.5 if i == j else 1.0
                left, right = inverse[i, i:], inverse[j, i:]
                for k in range(len(left)):
                    entry += left[k] * right[k]
                precision[own[i], own[j]] += half * entry
                outer[own[i], own[j]] += half * weight * solved[i] * solved[j]
    precision = precision + precision.T
    return outer + outer.T - precision, mean, precision


@vector_kernel
def _inverse_transposed(lower: Floats) -> Floats:
    upper = np.zeros_like(lower)
    for j in range(len(lower)):
        for i in range(j, len(lower)):
            rest, left, right = 1.0 if i == j else 0.0, lower[i, j:i], upper[j, j:i]
            for k in range(len(left)):
                rest -= left[k] * right[k]
            upper[j, i] = rest / lower[i, i]
    return upper


@vector_kernel
def _cholesky(table: Floats, place: Ints, noise: Floats) -> Floats:
    lower = np.empty((len(place), len(place)))
    for i in range(len(place)):
        for j in range(i + 1):
            rest = table[place[i], place[j]]
            for k in range(np.uint64(j)):  # an unsigned index needs no test for counting from the end
                rest -= lower[i, k] * lower[j, k]
            lower[i, j] = rest / lower[j, j] if j < i else np.sqrt(max(rest, 0.0) + noise[i])
    return lower


@vector_kernel
def _substitute(lower: Floats, vector: Floats) -> None:
    for i in range(len(vector)):
        rest = vector[i]
        for k in range(np.uint64(i)):
            rest -= lower[i, k] * vector[k]
        vector[i] = rest / lower[i, i]
    for i in range(len(vector) - 1, -1, -1):
        vector[i] /= lower[i, i]
        solved = vector[i]
        for k in range(np.uint64(i)):
            vector[k] -= lower[i, k] * solved
