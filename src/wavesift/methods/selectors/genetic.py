"""A genetic algorithm for spectra."""

from dataclasses import dataclass

import numpy as np

from wavesift.arrays import Mask, Vector
from wavesift.methods.selectors.selector import Selection, Selector
from wavesift.methods.selectors.shortlist import by_window
from wavesift.methods.settings import Count, Fraction, Resamples
from wavesift.pls.problem import Problem
from wavesift.pls.subsets import Search

FIRST_GENES, MOST_GENES = 5, 30  # on average in a first chromosome; at most in any


@dataclass(eq=False, repr=False)
class GA(Selector):
    """Breed small subsets in many short runs; a score is the share of the runs' winners with it.

    After Leardi, J. Chemometrics 14:643, 2000: runs are kept short because a long one fits the
    noise, and cross-validation says how many of the most frequent channels to keep. His program
    makes 100 runs on autoscaled channels, each started from the smoothed frequencies so far, and
    breeds a pair at a time by roulette. Here the channels are only centred, the runs are
    independent, a whole generation is bred at once from parents chosen by tournament, and there is
    no smoothing, backward elimination or removal of chromosomes that contain a better one.

    Parameters
    ----------
    max_components : int
        The most that any model has.
    n_runs : int
    n_generations : int
        In each run, after the random first one.
    population : int
        Chromosomes in a run.
    mutation : float
        The chance that a gene flips.
    max_windows : int
        With more channels than this, neighbours are averaged, and kept or dropped together.
    """

    max_components: Count = 15
    n_runs: Count = 50
    n_generations: Count = 6
    population: Resamples = 30
    mutation: Fraction = 0.01
    max_windows: Count = 200

    measure = "Share of winning subsets"

    def choose(self, problem: Problem) -> Selection:
        return by_window(problem, self.frequencies, self.max_windows, self.max_components)

    def frequencies(self, search: Search, rng: np.random.Generator) -> Vector:
        return np.mean([self._winner(search, rng) for _ in range(self.n_runs)], axis=0)

    def _winner(self, search: Search, rng: np.random.Generator) -> Mask:
        shape = self.population, search.X.shape[1]
        known: dict[bytes, float] = {}

        def fittest(chromosomes: Mask) -> Mask:
            """Return the best distinct ones, best first; ties go to fewer genes."""
            distinct = {genes.tobytes(): genes for genes in chromosomes}
            new = [key for key in distinct if key not in known]
            errors = search.errors(distinct[key].nonzero()[0] for key in new)
            known.update(zip(new, errors.tolist(), strict=True))
            errors = np.array([known[key] for key in distinct])
            order = np.lexsort((np.sum([*distinct.values()], axis=1), errors))
            return np.array([*distinct.values()])[order[: self.population]]

        lots = rng.random(shape)
        share = min(FIRST_GENES / shape[1], 0.5)
        alive = fittest((lots < share) | (lots == lots.min(axis=1, keepdims=True)))  # none is empty
        for _ in range(self.n_generations):
            mothers, fathers = alive[rng.integers(len(alive), size=(2, 2, shape[0])).min(axis=0)]
            children = np.where(rng.random(shape) < 0.5, mothers, fathers)
            children ^= rng.random(shape) < self.mutation
            sizes = children.sum(axis=1)
            alive = fittest(np.concatenate([alive, children[(sizes > 0) & (sizes <= MOST_GENES)]]))
        return alive[0]
