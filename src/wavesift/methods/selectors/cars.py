"""Competitive adaptive reweighted sampling."""

from dataclasses import dataclass

import numpy as np

from wavesift.arrays import Index
from wavesift.dataset.folds import draw
from wavesift.methods.selectors.selector import Selection, Selector, best
from wavesift.methods.selectors.shortlist import best_subset, keeping, survival
from wavesift.methods.settings import Count, Fraction, Resamples
from wavesift.pls.components import count_components
from wavesift.pls.problem import Problem
from wavesift.pls.resampling import centred
from wavesift.pls.subsets import Search, coefficients


@dataclass(eq=False, repr=False)
class CARS(Selector):
    """Let channels compete by the size of their coefficients; keep the best subset on the way.

    After Li, Liang, Xu and Cao, Analytica Chimica Acta 648:77, 2009. Each run fits a random share
    of the samples, cuts the channels to a number that falls exponentially from all to two, and
    resamples the rest in proportion to abs(coefficient). Every run's subset is cross-validated.
    The paper leaves the runs' component count to the user; here it is that of the full spectrum.
    A score is the share of the runs that the channel survived.

    Parameters
    ----------
    max_components : int
        The most that any model has.
    n_iterations : int
        Sampling runs.
    subsample : float
        The fraction of the samples in each run. The authors' libPLS takes 0.9.
    """

    max_components: Count = 20
    n_iterations: Resamples = 50
    subsample: Fraction = 0.8

    measure = "Share of rounds survived"

    def choose(self, problem: Problem) -> Selection:
        path = self.path(problem, count_components(problem, "auto", self.max_components))
        kept = best_subset(Search.of(problem, self.max_components).once(), path)
        return keeping(problem, kept, survival(path, problem.X.shape[1]), self.max_components)

    def path(self, problem: Problem, n_components: int) -> list[Index]:
        """Return the channels left after each run."""
        X, y, rng = centred(problem.X), centred(problem.y), problem.rng()
        p = X.shape[1]
        draws = draw(problem.groups, self.n_iterations, self.subsample, rng).astype(float)
        channels, path = np.arange(p), []
        for rows, quota in zip(draws, np.geomspace(p, 2, self.n_iterations), strict=True):
            weights = np.abs(coefficients(X, y, rows[None], channels, n_components))
            shares = np.cumsum(weights * best(weights, round(quota)))
            lots = rng.random(p)
            if shares[-1] > 0:  # else y is constant in these rows, and nothing was learned
                drawn = np.searchsorted(shares, np.sort(lots) * shares[-1], side="right")
                channels = channels[np.bincount(drawn, minlength=len(channels)) > 0]
            path.append(channels)
        return path
