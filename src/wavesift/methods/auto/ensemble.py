"""The `auto` methods: learn channel weights in several views of the spectra, and average."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
from msgspec import Meta

from wavesift.arrays import Vector
from wavesift.dataset.analyses import Analyses
from wavesift.dataset.dataset import Dataset
from wavesift.dataset.folds import at_most
from wavesift.methods.auto.blended_fit import BlendedFit, Member
from wavesift.methods.auto.evidence import Learned
from wavesift.methods.auto.lessons import learn_parts
from wavesift.methods.auto.noise import Noise
from wavesift.methods.auto.kernel_ridge import fit_ridge
from wavesift.methods.auto.views import View, views
from wavesift.methods.training import Training
from wavesift.model.predictor import Predictor, Term
from wavesift.model.radial import Radial, RadialTerm
from wavesift.preprocessing import chain

MOST_LEARNED_FROM = 1000  # samples: plenty for some forty weights, and the cost is cubic
MOST_CENTRES = 1500  # spectra that a non-linear model stores
SHARE_POWER = 6  # a view whose error is an eighth larger gets half the share
LEAST_SHARE = 0.05  # of the largest; a smaller one is not worth its time in every prediction


@dataclass(eq=False, repr=False)
class Auto:
    """Gaussian process regression on spectra whose log weights are linear between `n_knots`."""

    nonlinear: bool = True
    n_knots: Annotated[int, Meta(ge=1, le=1000)] = 40

    def train(self, training: Training) -> BlendedFit:
        """Learn in each view, and blend. A chain given by the user is the only view."""
        data, spec, seed = training.data, training.preprocess, training.seed
        given = None if spec == "auto" else [View.learn(chain.parse(spec), data)]
        tried = [view for view in given or views(data) if len(view.channels)]
        analyses = Analyses(data, training.response.values)
        if not tried or np.ptp(analyses.y) == 0:
            return self._mean_only(training)

        parts = learn_parts(data, analyses, tried, self.n_knots, self.nonlinear, seed)
        parts.sort(key=lambda part: -part.share)
        learned = [part.learned for part in parts if part.scan_share == 1] or [parts[0].learned]
        gain = max(e.log_evidence for e in learned) - max(e.log_evidence_linear for e in learned)
        return BlendedFit.of(
            _average(data, analyses, parts, seed),
            tuple(_member(data, *part[:3]) for part in parts),
            float(gain) if self.nonlinear else None,
        )

    def _mean_only(self, training: Training) -> BlendedFit:
        """Return the model for spectra or references that never vary."""
        axis, mean = training.data.axis, float(training.response.values.mean())
        zeros = np.zeros(len(axis))
        return BlendedFit.of(
            Predictor(axis, mean, (Term((), zeros),)),
            (Member("none", 1.0, zeros, nonlinear=False),),
            0.0 if self.nonlinear else None,
        )


def _member(data: Dataset, view: View, learned: Learned, share: float) -> Member:
    # Times the spread, or a channel that hardly varies would look important at no cost.
    learned_weights = learned.kernel.weights * view.of(data).std(axis=0)
    weights = np.interp(np.arange(len(data.axis)), view.channels, learned_weights)
    weights[np.ptp(data.X, axis=0) == 0] = 0
    weights /= np.sqrt(np.mean(weights**2))
    return Member(chain.spell(view.steps), share, weights, bool(learned.kernel.radial_variance))


def _average(
    data: Dataset, analyses: Analyses, parts: list[tuple[View, Learned, float]], seed: int
) -> Predictor:
    """Fit each view to every scan, so that it also learns to ignore how replicates differ."""
    n_channels, trust = len(data.axis), 1 / analyses.n_scans[analyses.of_row]
    centres = at_most(MOST_CENTRES, np.ones(len(data), dtype=bool), seed)
    intercept, linear, radial = 0.0, [], []
    for view, learned, share, scan_share in parts:
        kernel = learned.kernel
        ridge = fit_ridge(kernel, view.of(data), analyses.y[analyses.of_row], trust, centres, Noise(analyses.of_row, scan_share))
        intercept += share * ridge.intercept
        linear.append(Term(view.steps, view.widen(share * ridge.coef, n_channels)))
        if kernel.radial_variance:
            weights = view.widen(kernel.weights / kernel.reach, n_channels)
            radial.append(RadialTerm(view.steps, weights, share * ridge.heights))
    bends = Radial(data.X[centres], tuple(radial)) if radial else None
    return Predictor(data.axis, intercept, tuple(linear), bends)
