"""Selection by the selectivity ratio of the target projection."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from wavesift.arrays import Matrix, Vector
from wavesift.methods.selectors.selector import Selection, Selector, passing
from wavesift.methods.selectors.shortlist import best_leading, keeping
from wavesift.methods.settings import Count, CountOrAuto, Threshold
from wavesift.pls.components import count_components
from wavesift.pls.problem import Problem
from wavesift.pls.regression import fit_pls
from wavesift.pls.resampling import centred
from wavesift.pls.subsets import Search

ROUNDING = 1e-14  # of a channel's sum of squares


@dataclass(eq=False, repr=False)
class SelectivityRatio(Selector):
    """Keep the channels that vary most nearly in step with the PLS prediction.

    After Rajalahti et al., Chemometrics and Intelligent Laboratory Systems 95:35, 2009. A score is
    the channel's variance explained by the target projection, over the rest. The authors' F-test
    often passes no channel of overlapping bands, so by default cross-validation sets the cut.

    Parameters
    ----------
    n_components : int or "auto"
        Of the PLS model that is scored, and of the final one.
    threshold : float or "auto"
        The ratio that a channel must exceed.
    max_components : int
        The most that "auto" tries.
    """

    n_components: CountOrAuto = "auto"
    threshold: Threshold | Literal["auto"] = "auto"
    max_components: Count = 20

    measure = "Selectivity ratio"

    def choose(self, problem: Problem) -> Selection:
        count = count_components(problem, self.n_components, self.max_components)
        scores = selectivity_ratio(centred(problem.X), fit_pls(problem.X, problem.y, count).coef)
        if self.threshold == "auto":
            search = Search.of(
                problem, self.max_components if self.n_components == "auto" else count
            )
            kept = best_leading(search.once(), scores)
            return keeping(problem, kept, scores, self.max_components, self.n_components)
        passed, fallback = passing(scores, self.threshold)
        return keeping(problem, passed, scores, self.max_components, self.n_components, fallback)


def selectivity_ratio(X: Matrix, coef: Vector) -> Vector:
    """Return each channel's explained over its residual variance. X is centred."""
    target = X @ coef
    explained = (target @ X) ** 2 / (target @ target or 1.0)
    total = np.einsum("ij,ij->j", X, X)
    return explained / np.maximum(total - explained, ROUNDING * total)
