"""Covariance selection."""

from dataclasses import dataclass

import numpy as np

from wavesift.methods.selectors.projections import best_chain, longest
from wavesift.methods.selectors.selector import Selection, Selector
from wavesift.methods.selectors.shortlist import keeping
from wavesift.methods.settings import Count
from wavesift.pls.problem import Problem
from wavesift.pls.subsets import Search


@dataclass(eq=False, repr=False)
class CovSel(Selector):
    """Pick the channel that covaries most with y, take it out of X and y, and pick again.

    After Roger, Palagos, Bertrand and Fernandez-Ahumada, Chemometrics and Intelligent Laboratory
    Systems 106:216, 2011. Cross-validated least squares says how many to keep. The final model is
    PLS, which at its most components is least squares. The scores fall in the order of picking.

    Parameters
    ----------
    max_channels : int
        The most that are picked, but at most half the number of samples.
    """

    max_channels: Count = 30

    measure = "How early it was picked"

    def choose(self, problem: Problem) -> Selection:
        search = Search.of(problem, longest(problem, self.max_channels))
        kept, scores = best_chain(search, lambda squares, covariance: np.abs(covariance))
        return keeping(problem, kept, scores, self.max_channels)
