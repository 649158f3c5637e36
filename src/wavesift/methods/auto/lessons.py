"""Learning every view's kernel, from the samples' mean spectra and again from their scans."""

from typing import NamedTuple

import numpy as np

from wavesift.arrays import Index, Matrix, Vector
from wavesift.dataset.analyses import Analyses
from wavesift.dataset.dataset import Dataset
from wavesift.dataset.folds import at_most
from wavesift.dataset.partitions import numbered
from wavesift.methods.auto.evidence import Learned, learn_kernels
from wavesift.methods.auto.kernel_ridge import held_out_errors
from wavesift.methods.auto.noise import Noise
from wavesift.methods.auto.views import View

MOST_LEARNED_FROM = 1000  # samples: plenty for some forty weights, and the cost is cubic
MOST_BENT = 8
MOST_SCANS = 500
SCANS_A_SAMPLE = 12
FEWEST_REPEATS = 0.25
SCAN_SHARE = 1 / 8
MEAN_SHARE = 1.0
TOLERATED, LUCK = 0.1, 4.0
LEAST_SHARE = 0.05  # of the largest; a smaller one is not worth its time in every prediction


class Part(NamedTuple):
    view: View
    learned: Learned
    share: float  # of the prediction
    scan_share: float  # as in `Noise`


def learn_parts(data, analyses, views, n_knots, nonlinear, seed):
    rows = at_most(MOST_LEARNED_FROM, np.ones(len(analyses), dtype=bool), seed)
    most_bent = MOST_BENT * nonlinear
    spectra = (analyses.mean(view.of(data))[rows] for view in views)
    learned = learn_kernels(spectra, analyses.y[rows], n_knots, most_bent)
    from_means = _shared_out(views, learned, len(rows), len(rows), MEAN_SHARE)
    if len(data) < (1 + FEWEST_REPEATS) * len(analyses):
        return from_means
    rows = _some_scans(analyses, seed)
    few, noise = data.take(rows), Noise(numbered(analyses.of_row[rows]), SCAN_SHARE)
    y, n = analyses.y[analyses.of_row[rows]], noise.analyses.max() + 1
    if np.ptp(y) == 0:
        return from_means
    learned = learn_kernels((v.of(few) for v in views), y, n_knots, most_bent, noise.covariance())
    both = from_means, _shared_out(views, learned, len(rows), n, SCAN_SHARE)
    errors = [_error(parts, few, y, noise) for parts in both]
    shares = shares_from(np.log(errors), n)
    return [p._replace(share=p.share * s) for parts, s in zip(both, shares) for p in parts if s]


def shares_from(log_errors: Vector, n_samples: int) -> Vector:
    shares = np.exp(-((log_errors - log_errors.min()) ** 2) / (TOLERATED**2 + LUCK / n_samples))
    shares[shares < LEAST_SHARE] = 0
    return shares / shares.sum()


def _shared_out(views, learned, n_rows, n_samples, scan_share):
    shares = shares_from(-np.array([each.log_evidence for each in learned]) / n_rows, n_samples)
    return [Part(*part, scan_share) for part in zip(views, learned, shares.tolist()) if part[2]]


def _some_scans(analyses: Analyses, seed: int) -> Index:
    rng = np.random.default_rng([seed, 6])
    turn = rng.permutation(len(analyses))[analyses.of_row]
    order = np.lexsort((rng.random(len(turn)), turn))
    place = np.arange(len(order)) - np.searchsorted(turn[order], turn[order])
    each = np.clip(MOST_SCANS // len(analyses), 3, SCANS_A_SAMPLE)
    return order[place < each][:MOST_SCANS]


def _error(parts, data, y, noise):
    errors = sum(
        part.share * held_out_errors(part.learned.kernel, part.view.of(data), y, Noise(noise.analyses, part.scan_share))
        for part in parts
    )
    return float(np.sqrt(noise.trust @ errors**2))
