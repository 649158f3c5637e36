"""The successive projections algorithm."""

from dataclasses import dataclass

import numpy as np

from wavesift.methods.selectors.projections import best_chain, longest
from wavesift.methods.selectors.selector import Selection, Selector
from wavesift.methods.selectors.shortlist import keeping
from wavesift.methods.settings import Count
from wavesift.pls.problem import Problem
from wavesift.pls.subsets import Search


@dataclass(eq=False, repr=False)
class SPA(Selector):
    """Chain the channels that are least collinear; keep the chain and length that predict best.

    After Araujo et al., Chemometrics and Intelligent Laboratory Systems 57:65, 2001. The chains are
    judged by least squares, as there, but in cross-validation, and start from evenly spaced
    channels. The last phase of the authors' program, which prunes the best chain, is left out. The
    final model is PLS, which at its most components is least squares. The scores fall along the
    best chain, and are zero outside it.

    Parameters
    ----------
    max_channels : int
        The longest chain, but at most half the number of samples.
    n_starts : int
        Chains tried. The paper starts one from every channel.
    """

    max_channels: Count = 30
    n_starts: Count = 100

    measure = "How early it was picked"

    def choose(self, problem: Problem) -> Selection:
        p = problem.X.shape[1]
        count = min(self.n_starts, p)
        starts = (2 * np.arange(count) + 1) * p // (2 * count)
        search = Search.of(problem, longest(problem, self.max_channels)).once()
        kept, scores = best_chain(search, lambda squares, covariance: squares, starts)
        return keeping(problem, kept, scores, self.max_channels)
