"""A model's domain, with limits and an interval width from samples that were held out."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from msgspec.structs import replace

from wavesift.arrays import Index, Matrix, Vector
from wavesift.assessment.nested import Nested, rms
from wavesift.assessment.quantiles import distance_limit, error_limit
from wavesift.assessment.verdict import has_signal
from wavesift.explore.kennard_stone import kennard_stone
from wavesift.model.domain import Distances, Domain
from wavesift.model.limits import Limits
from wavesift.model.predictor import Predictor
from wavesift.pls.compiling import one_blas_thread
from wavesift.preprocessing import chain
from wavesift.spectra.matching import on_axis

MOST_COMPONENTS = 20
SAMPLES_A_COMPONENT = 3
MOST_SPECTRA = 2000  # more would hardly move the components
MOST_NEIGHBOURS = 300  # bounds the model file, and the search made for every prediction
ROUNDING = 1e-10  # of the variance: a distance this small means nothing


@dataclass(frozen=True)
class Screening:
    domain: Domain
    limits: Limits
    held_out: Distances  # of each calibration sample, from a domain fitted without its fold
    scores: Matrix  # (sample, component), in the final domain
    explained: Vector  # (component,), the share of the variance of the preprocessed spectra


def screen(predictor: Predictor, nested: Nested, set_aside: Sequence[int] = ()) -> Screening:
    """Describe the spectra that `predictor` was fitted to, on the channels that it reads.

    Rows that a robust fit set aside get their distances, but shape neither domain nor limits.
    """
    samples, kept = nested.samples, ~np.isin(np.arange(len(nested.samples)), set_aside)
    y, groups = samples.y[kept], np.unique(samples.groups[kept], return_inverse=True)[1]
    # The lightest of its chains, so that whatever can move a prediction stays in sight.
    steps = min((term.steps for term in predictor.terms), key=len)
    with one_blas_thread():
        Z = chain.apply(steps, on_axis(samples.X, samples.axis, predictor.axis), predictor.axis)
        most = min(MOST_COMPONENTS, max(1, int(groups.max() + 1) // SAMPLES_A_COMPONENT))
        domain = fit_domain(steps, Z[kept], most)
        distances = np.empty((len(Distances._fields), len(samples)))
        for rows in nested.folds:
            without = fit_domain(steps, Z[kept & ~rows], len(domain.spread))
            distances[:, rows] = without.distances(Z[rows])
        scores = domain.scores(Z)
    ordinary, errors = Distances(*distances[:, kept]), nested.errors[kept]
    limits = Limits(
        **distance_limits(ordinary, groups, domain),
        low=float(y.min() - rms(errors)),  # any closer, and the sample may well be inside
        high=float(y.max() + rms(errors)),
        half_width=0.0,
        has_signal=has_signal(nested),
    )
    explained = domain.spread**2 / (Z[kept].var(axis=0, ddof=1).sum() or 1.0)
    limits = with_interval(limits, errors, ordinary, groups)
    return Screening(domain, limits, Distances(*distances), scores, explained)


def fit_domain(steps: chain.Chain, Z: Matrix, n_components: int) -> Domain:
    """Return the leading principal components of preprocessed spectra; fewer if they lack rank."""
    if len(Z) > MOST_SPECTRA:
        Z = Z[np.random.default_rng(0).choice(len(Z), MOST_SPECTRA, replace=False)]
    mean = Z.mean(axis=0)
    centred = Z - mean
    wide = Z.shape[1] > len(Z)
    squares, vectors = np.linalg.eigh(centred @ centred.T if wide else centred.T @ centred)
    leading = np.flatnonzero(squares > ROUNDING * squares[-1])[::-1][:n_components]
    if not len(leading):  # the channels never vary
        return Domain(steps, mean, np.eye(1, len(mean)), np.ones(1), np.zeros((1, 1)))
    lengths, loadings = np.sqrt(squares[leading]), vectors[:, leading].T
    if wide:
        loadings = loadings @ centred / lengths[:, None]
    spread = lengths / np.sqrt(len(Z) - 1)
    neighbours = centred @ loadings.T / spread
    if len(Z) > MOST_NEIGHBOURS:
        neighbours = neighbours[kennard_stone(neighbours, MOST_NEIGHBOURS)]
    return Domain(steps, mean, loadings.round(9), spread, neighbours.round(4))  # a smaller file


def distance_limits(held_out: Distances, groups: Index, domain: Domain) -> dict[str, float]:
    """Return the fields of `Limits` that depend on the spectra alone."""
    floors = ROUNDING**0.5, ROUNDING * float(domain.spread @ domain.spread), ROUNDING**0.5
    t2, q, neighbour = map(np.maximum, held_out, floors)
    return {
        "t2": distance_limit(t2, groups),
        "q": distance_limit(q, groups),
        "neighbour": distance_limit(neighbour, groups),
        "typical_t2": float(np.median(t2)),
        "typical_q": float(np.median(q)),
    }


def with_interval(limits: Limits, errors: Vector, distances: Distances, groups: Index) -> Limits:
    """Set the width by normalised conformal prediction, from the errors of held-out spectra."""
    return replace(limits, half_width=error_limit(errors / limits.widening(distances), groups))
