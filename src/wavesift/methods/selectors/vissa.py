"""The variable iterative space shrinkage approach."""

from dataclasses import dataclass

import numpy as np

from wavesift.arrays import Vector
from wavesift.methods.selectors.selector import Selection, Selector
from wavesift.methods.selectors.shortlist import TIE, by_window
from wavesift.methods.settings import Count, Fraction, Resamples
from wavesift.pls.problem import Problem
from wavesift.pls.subsets import Search


@dataclass(eq=False, repr=False)
class VISSA(Selector):
    """Draw many submodels; draw the next ones with each channel as often as the best had it.

    After Deng, Yun, Liang and Yi, Analyst 139:4836, 2014: weighted binary matrix sampling, from
    weights of a half, until the best submodels stop improving. The scores are the last weights.
    The authors keep the best 5% of 5000 submodels, and the default here 10% of 500. Some weights
    stay between 0 and 1, so cross-validation says how many of the heaviest channels to keep.

    Parameters
    ----------
    max_components : int
        The most that any model has.
    n_submodels : int
        Drawn in each round.
    elite : float
        The share of them that sets the next weights.
    max_rounds : int
    max_windows : int
        With more channels than this, neighbours are averaged, and kept or dropped together.
    """

    max_components: Count = 10
    n_submodels: Resamples = 500
    elite: Fraction = 0.1
    max_rounds: Count = 30
    max_windows: Count = 1000

    measure = "Last sampling weight"

    def choose(self, problem: Problem) -> Selection:
        return by_window(problem, self.shrink, self.max_windows, self.max_components)

    def shrink(self, search: Search, rng: np.random.Generator) -> Vector:
        """Return the weights from the last round that improved."""
        n = self.n_submodels
        weights, record = np.full(search.X.shape[1], 0.5), np.inf
        for _ in range(self.max_rounds):
            columns = np.arange(n) < np.round(weights * n)[:, None]
            submodels = rng.permuted(columns, axis=1).T
            submodels = submodels[submodels.any(axis=1)]
            errors = search.errors(map(np.flatnonzero, submodels))
            elite = np.argsort(errors, kind="stable")[: max(1, round(self.elite * n))]
            if errors[elite].mean() >= record * (1 - TIE):
                break
            weights, record = submodels[elite].mean(axis=0), errors[elite].mean()
        return weights
