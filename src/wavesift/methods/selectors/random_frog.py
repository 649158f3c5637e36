"""Random frog."""

from dataclasses import dataclass

import numpy as np

from wavesift.arrays import Index, Vector
from wavesift.methods.selectors.selector import Selection, Selector
from wavesift.methods.selectors.shortlist import TIE, best_leading, keeping, strongest
from wavesift.methods.settings import Count
from wavesift.pls.problem import Problem
from wavesift.pls.subsets import Search

# The paper's theta, omega and eta
SIZE_SPREAD = 0.3  # the sd of a proposed size, as a share of the present one
OVERSAMPLING = 3  # newcomers that are tried for each new place
TOLERANCE = 0.1  # the most chance that a worse subset has of being accepted


@dataclass(eq=False, repr=False)
class RandomFrog(Selector):
    """Walk among subsets of changing size; a score is the share of the steps that held the channel.

    After Li, Xu and Liang, Analytica Chimica Acta 740:20, 2012, with the RMSECV in place of their
    misclassification rate, as in their libPLS. That walks 10,000 steps from two channels and leaves
    the cut to the user; here cross-validation says how many of the most probable to keep.

    Parameters
    ----------
    max_components : int
        The most that any model has.
    n_iterations : int
        Steps of the walk.
    n_initial : int
        Channels in the random first subset.
    """

    max_components: Count = 10
    n_iterations: Count = 2000
    n_initial: Count = 10

    measure = "Share of steps held"

    def choose(self, problem: Problem) -> Selection:
        search = Search.of(problem, self.max_components)
        scores = self.walk(search.once(), problem.rng())
        return keeping(problem, best_leading(search, scores), scores, self.max_components)

    def walk(self, search: Search, rng: np.random.Generator) -> Vector:
        """Return each channel's selection probability."""
        p = search.X.shape[1]

        def pruned(channels: Index, size: int) -> Index:
            return strongest(channels, search.coefficients(channels, search.n_components), size)

        present = np.sort(rng.permutation(p)[: self.n_initial])
        error, visits = search.error(present), np.zeros(p)
        jumps, lots = rng.standard_normal(self.n_iterations), rng.random(self.n_iterations)
        for jump, lot in zip(jumps.tolist(), lots.tolist(), strict=True):
            size = min(max(round(len(present) * (1 + SIZE_SPREAD * jump)), 2), p)
            if size != len(present):
                pool = _with_newcomers(present, OVERSAMPLING * (size - len(present)), p, rng)
                proposed = pruned(pool, size)
                new_error = search.error(proposed)
                if new_error <= error * (1 + TIE) or lot < TOLERANCE * error / new_error:
                    present, error = proposed, new_error
            visits[present] += 1
        return visits / self.n_iterations


def _with_newcomers(present: Index, count: int, p: int, rng: np.random.Generator) -> Index:
    """Return the present channels, and after them up to `count` others drawn at random."""
    if count <= 0:
        return present
    ranks = rng.choice(p - len(present), min(count, p - len(present)), replace=False)
    # The outsider of rank r lies past every member that has at most r outsiders below it.
    skipped = (present - np.arange(len(present))).searchsorted(ranks, side="right")
    return np.concatenate([present, ranks + skipped])
