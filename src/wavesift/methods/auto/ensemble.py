"""The `auto` methods: learn channel weights in several views of the spectra, and average."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
from msgspec import Meta

from wavesift.arrays import Mask, Vector
from wavesift.dataset.analyses import Specimens, at_most
from wavesift.dataset.dataset import Samples
from wavesift.methods.auto.evidence import Learned, learn_kernel
from wavesift.methods.auto.kernel_ridge import fit_ridge
from wavesift.methods.auto.views import View, views
from wavesift.methods.selectors.selector import Selection
from wavesift.model.predictor import Predictor, Term
from wavesift.model.radial import Radial, RadialTerm
from wavesift.preprocessing import chain

MOST_LEARNED_FROM = 1000  # samples: plenty for some forty weights, and the cost is cubic
MOST_CENTRES = 1500  # spectra that a non-linear model stores
SHARE_POWER = 6  # a view whose error is an eighth larger gets half the share
LEAST_SHARE = 0.05  # of the largest; a smaller one is not worth its time in every prediction
STRONG_EVIDENCE = 3.0  # in logs: odds of 20 to 1


@dataclass(frozen=True)
class Member:
    preprocess: str
    share: float  # of the prediction
    weights: Vector  # (channel,), per standard deviation of the channel; their mean square is 1
    nonlinear: bool


@dataclass(frozen=True, kw_only=True)
class Ensemble(Selection):
    """What was learned. `weights` and `scores` are the members' weights, averaged by share."""

    members: tuple[Member, ...]  # the largest share first
    nonlinear_gain: float | None  # in log evidence, by a radial term; None if none was tried

    @property
    def important(self) -> Mask:
        """The channels that weigh more than the average one, or all if they weigh the same."""
        return (self.weights > 1) | (self.weights == self.weights.max()) & self.support

    @property
    def needs_nonlinear(self) -> bool:
        return (self.nonlinear_gain or 0) > STRONG_EVIDENCE


@dataclass(eq=False, repr=False)
class Auto:
    """Gaussian process regression on spectra whose log weights are linear between `n_knots`."""

    nonlinear: bool = True
    n_knots: Annotated[int, Meta(ge=1, le=1000)] = 40

    def fit(self, samples: Samples, preprocess: str, seed: int) -> tuple[Predictor, Ensemble]:
        """Return the model and what was learned. A chain given by the user is the only view."""
        given = None if preprocess == "auto" else [View.learn(chain.parse(preprocess), samples)]
        tried = [view for view in given or views(samples) if len(view.channels)]
        specimens = Specimens(samples)
        rows = at_most(MOST_LEARNED_FROM, np.ones(len(specimens), dtype=bool), seed)
        if not tried or np.ptp(specimens.y[rows]) == 0:
            return self._mean_only(samples)

        y = specimens.y[rows]
        learned = [
            learn_kernel(specimens.mean(view.of(samples))[rows], y, self.n_knots, self.nonlinear)
            for view in tried
        ]
        evidence = np.array([each.log_evidence for each in learned])
        shares = shares_from(evidence, len(y))
        order = np.argsort(-shares, kind="stable")[: np.count_nonzero(shares)]
        parts = [(tried[i], learned[i], float(shares[i])) for i in order]

        members = tuple(_member(samples, *part) for part in parts)
        weights = np.sqrt(sum(member.share * member.weights**2 for member in members))
        gain = evidence.max() - max(each.log_evidence_linear for each in learned)
        ensemble = Ensemble(
            weights=weights,
            scores=weights,
            n_components=0,
            members=members,
            nonlinear_gain=float(gain) if self.nonlinear else None,
        )
        return _average(samples, specimens, parts, seed), ensemble

    def _mean_only(self, samples: Samples) -> tuple[Predictor, Ensemble]:
        """Return the model for spectra or references that never vary."""
        zeros = np.zeros(len(samples.axis))
        ensemble = Ensemble(
            weights=zeros,
            scores=zeros,
            n_components=0,
            members=(Member("none", 1.0, zeros, nonlinear=False),),
            nonlinear_gain=0.0 if self.nonlinear else None,
        )
        return Predictor(samples.axis, float(samples.y.mean()), (Term((), zeros),)), ensemble


def shares_from(log_evidence: Vector, n_samples: int) -> Vector:
    """Return each view's share of the prediction.

    The evidence for one sample is in effect one over the view's error. Bayes' rule would raise it
    to the power n and leave a single view, but the views err differently, so a blend does better.
    """
    shares = np.exp(SHARE_POWER * (log_evidence - log_evidence.max()) / n_samples)
    shares[shares < LEAST_SHARE] = 0
    return shares / shares.sum()


def _member(samples: Samples, view: View, learned: Learned, share: float) -> Member:
    # Times the spread, or a channel that hardly varies would look important at no cost.
    learned_weights = learned.kernel.weights * view.of(samples).std(axis=0)
    weights = np.interp(np.arange(len(samples.axis)), view.channels, learned_weights)
    weights[np.ptp(samples.X, axis=0) == 0] = 0
    weights /= np.sqrt(np.mean(weights**2))
    return Member(chain.spell(view.steps), share, weights, bool(learned.kernel.radial_variance))


def _average(
    samples: Samples, specimens: Specimens, parts: list[tuple[View, Learned, float]], seed: int
) -> Predictor:
    """Fit each view to every scan, so that it also learns to ignore how replicates differ."""
    n_channels, trust = len(samples.axis), 1 / specimens.n_scans[specimens.of_row]
    centres = at_most(MOST_CENTRES, np.ones(len(samples), dtype=bool), seed)
    intercept, linear, radial = 0.0, [], []
    for view, learned, share in parts:
        kernel = learned.kernel
        ridge = fit_ridge(kernel, view.of(samples), samples.y, trust, centres)
        intercept += share * ridge.intercept
        linear.append(Term(view.steps, view.widen(share * ridge.coef, n_channels)))
        if kernel.radial_variance:
            weights = view.widen(kernel.weights / kernel.reach, n_channels)
            radial.append(RadialTerm(view.steps, weights, share * ridge.heights))
    bends = Radial(samples.X[centres], tuple(radial)) if radial else None
    return Predictor(samples.axis, intercept, tuple(linear), bends)
