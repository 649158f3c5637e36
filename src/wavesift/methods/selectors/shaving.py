"""Backward elimination, a share of the channels at a time."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from wavesift.arrays import Index, Vector
from wavesift.methods.selectors.selectivity_ratio import selectivity_ratio
from wavesift.methods.selectors.selector import Selection, Selector
from wavesift.methods.selectors.shortlist import best_subset, keeping, strongest, survival
from wavesift.methods.settings import Count, Fraction
from wavesift.pls.components import count_components
from wavesift.pls.problem import Problem
from wavesift.pls.regression import fit_pls
from wavesift.pls.resampling import centred
from wavesift.pls.subsets import Search


@dataclass(eq=False, repr=False)
class Shaving(Selector):
    """Fit, drop the least important channels, and fit again; keep the best subset on the way.

    Backward variable elimination as reviewed by Mehmood, Liland, Snipen and Saebo, Chemometrics and
    Intelligent Laboratory Systems 118:62, 2012, in the form of `shaving` in their R package
    plsVarSel. That ranks by selectivity ratio by default, and counts the components again in each
    round; here the fits that rank use the count of the full spectrum. A score is the share of the
    rounds that the channel survived.

    Parameters
    ----------
    max_components : int
        The most that any model has.
    fraction : float
        Of the remaining channels, dropped in each round.
    criterion : "coefficient", "vip" or "sr"
        What ranks the channels.
    """

    max_components: Count = 20
    fraction: Fraction = 0.2
    criterion: Literal["coefficient", "vip", "sr"] = "coefficient"

    measure = "Share of rounds survived"

    def choose(self, problem: Problem) -> Selection:
        search = Search.of(problem, self.max_components)
        n_components = count_components(problem, "auto", self.max_components)

        def importance(channels: Index) -> Vector:
            if self.criterion == "coefficient":
                return search.coefficients(channels, n_components)
            X = centred(problem.X[:, channels])
            pls = fit_pls(X, problem.y, n_components)
            return pls.vip if self.criterion == "vip" else selectivity_ratio(X, pls.coef)

        path = [np.arange(problem.X.shape[1])]
        while len(channels := path[-1]) > 1:
            count = len(channels) - max(1, int(self.fraction * len(channels)))
            path.append(strongest(channels, importance(channels), count))
        scores = survival(path, problem.X.shape[1])
        return keeping(problem, best_subset(search.once(), path), scores, self.max_components)
