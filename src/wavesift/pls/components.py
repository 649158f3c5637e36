"""Choosing the number of PLS components from cross-validated errors."""

from collections.abc import Callable

import numpy as np

from wavesift.arrays import Vector
from wavesift.pls.problem import Problem

Rule = Callable[[Vector, int], int]  # (mean squared error by count, independent samples) -> count
EXACT = 1e-20  # squared errors this small beside the variance of y are rounding, and tie


def likeliest(mse: Vector, n_samples: int) -> int:
    """Return the mean count, each weighted by the likelihood of its held-out errors.

    The lowest point of a flat curve jumps about with the folds; its centre does not. The
    likelihood is taken to the power 1/2 because the folds share their training samples.
    """
    return mean_count(_likelihoods(mse, n_samples))


def mean_count(shares: Vector) -> int:
    return round(float(shares @ np.arange(1, len(shares) + 1)))


def count_shares(mse: Vector, problem: Problem) -> Vector:
    """Return the share that each count gets in an average of predictions.

    An average risks less than a single count does, so it can afford flatter weights.
    """
    return _likelihoods(_evidence(mse, problem), problem.n_groups / 2)


def sparing(mse: Vector, n_samples: int) -> int:
    """Return the count with the lowest error after Akaike's penalty of 2 / n a component.

    For fits whose coefficients are judged: a marginal component makes all of them unsteady.
    """
    return int(np.argmin(np.log(np.maximum(mse, EXACT)) + 2 * np.arange(len(mse)) / n_samples)) + 1


def count_components(
    problem: Problem, n_components: int | str, max_components: int, rule: Rule = likeliest
) -> int:
    """Return `n_components` cut to what the data allows, or for "auto" the rule's choice."""
    if isinstance(n_components, int):
        return min(n_components, len(problem.y) - 1, problem.X.shape[1])
    return count_from(problem.mse(max_components), problem, rule)


def count_from(mse: Vector, problem: Problem, rule: Rule = likeliest) -> int:
    """Return the rule's choice, given the problem's mean squared error by component count."""
    return rule(_evidence(mse, problem), problem.n_groups)


def _likelihoods(mse: Vector, n_samples: float) -> Vector:
    if mse.min() <= EXACT:
        return np.eye(len(mse))[np.argmax(mse <= EXACT)]
    weights = (mse / mse.min()) ** (-n_samples / 4)
    return weights / weights.sum()


def _evidence(mse: Vector, problem: Problem) -> Vector:
    """Return the errors as shares of the variance of y."""
    # Past the rank of the data the curve repeats its last value, which is no further evidence.
    distinct = np.flatnonzero(np.r_[True, mse[1:] != mse[:-1]])[-1] + 1
    return mse[:distinct] / (problem.y.var() or 1.0)
