"""The parts of a blend: a kernel for each view, and its share of the prediction."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from wavesift.arrays import Index, Mask, Vector
from wavesift.dataset.analyses import Analyses
from wavesift.dataset.dataset import Dataset
from wavesift.dataset.folds import at_most
from wavesift.methods.auto.evidence import Learned, learn_kernels
from wavesift.methods.auto.held_out import held_out_errors
from wavesift.methods.auto.noise import Noise
from wavesift.methods.auto.views import View

MOST_LEARNED_FROM = 1000  # samples: plenty for some forty weights, and the cost is cubic
MOST_SCANS = 500
SCANS_A_SAMPLE = 3, 12  # enough to differ, yet not so many that a few samples pass for hundreds
FEWEST_REPEATS = 0.25  # further scans for each sample; fewer say little about the weights
LEAST_SCATTER = 0.02  # of the squared error: scans that agree better are as good as copies
SCAN_SHARE = 1 / 8  # scans must agree closely, as future ones will differ in more ways than these
# Held-out errors flatter weights that were learned from means, since those were tuned to the very
# differences between samples that are being scored.
SCANS_ODDS = 2.0
ERROR_POWER = 8  # of those errors: a tenth more halves the odds

# A view keeps 1/e of the best one's share if its log error is higher by the root of
# TOLERATED^2 + LUCK / rows: so little that blending makes up for it, or that it may be chance.
TOLERATED, LUCK = 0.1, 4.0
LEAST_SHARE = 0.05  # of the largest; a smaller one is not worth its time in every prediction


class Part(NamedTuple):
    view: View
    learned: Learned
    share: float  # of the prediction
    scan_share: float  # of the noise


@dataclass(frozen=True)
class Scans:
    """Few enough scans for a square matrix, with their lab values."""

    data: Dataset
    y: Vector
    noise: Noise

    def errors(self, part: Part) -> Vector:
        """Return the error of each scan when its analysis is held out."""
        noise = replace(self.noise, scan_share=part.scan_share)
        return held_out_errors(part.learned.kernel, part.view.of(self.data), self.y, noise)

    def squares(self, parts: list[Part]) -> tuple[float, float]:
        """Return a blend's sum of squared errors, and the part by which a sample's scans differ."""
        errors, noise = np.sum([p.share * self.errors(p) for p in parts], axis=0), self.noise
        scatter = errors - np.bincount(noise.analyses, noise.trust * errors)[noise.analyses]
        return float(noise.trust @ errors**2), float(noise.trust @ scatter**2)


@dataclass(frozen=True)
class Learner:
    """Learns from the samples' mean spectra and, if many were scanned again, from the scans too.

    The first suits errors that a sample's scans share, such as the lab's; the second, errors that
    differ between them. The evidence cannot weigh the two: scans agree best under a model that
    predicts a constant. So both are learned, and their errors on held-out samples decide.
    """

    data: Dataset
    analyses: Analyses
    noise: Noise
    first: Mask  # (analysis,): those to learn from before any other
    seed: int

    def parts(self, views: list[View], n_knots: int, most_bent: int) -> list[Part]:
        """Return the parts from means, then those from scans."""
        analyses, rows = self.analyses, np.sort(self._turns().argsort()[:MOST_LEARNED_FROM])
        offsets = None if self.noise.offsets is None else analyses.mean(self.noise.offsets)[rows]
        noise = None if offsets is None else Noise(np.arange(len(rows)), 1.0, offsets).covariance()
        spectra = (analyses.mean(view.of(self.data))[rows] for view in views)
        learned = learn_kernels(spectra, analyses.y[rows], n_knots, most_bent, noise)
        from_means = _parts(views, learned, len(rows), 1.0)
        if len(self.data) < (1 + FEWEST_REPEATS) * len(analyses):
            return from_means

        scans = self.scans()
        squares, scatter = scans.squares(from_means)
        if scatter <= LEAST_SCATTER * squares:
            return from_means
        noise = replace(scans.noise, scan_share=SCAN_SHARE).covariance()
        spectra = (view.of(scans.data) for view in views)
        learned = learn_kernels(spectra, scans.y, n_knots, most_bent, noise)
        both = from_means, _parts(views, learned, len(scans.y), SCAN_SHARE)
        odds = np.array(
            [1, SCANS_ODDS * (squares / scans.squares(both[1])[0]) ** (ERROR_POWER / 2)]
        )
        return reshared([*both[0], *both[1]], odds.repeat([len(parts) for parts in both]))

    def scans(self) -> Scans:
        """Return some scans of each analysis, for as many analyses as there is room for."""
        analyses = self.analyses
        turn = self._turns()[analyses.of_row]
        order = np.lexsort((np.random.default_rng([self.seed, 6]).random(len(turn)), turn))
        place = np.arange(len(order)) - np.searchsorted(turn[order], turn[order])
        rows = order[place < np.clip(MOST_SCANS // len(analyses), *SCANS_A_SAMPLE)][:MOST_SCANS]
        return Scans(self.data.take(rows), analyses.y[analyses.of_row[rows]], self.noise.take(rows))

    def _turns(self) -> Index:
        """Return a random place for each analysis. The extremes lead, so that y always varies."""
        lots = np.random.default_rng([self.seed, 3]).random(len(self.analyses))
        lots[at_most(MOST_SCANS // 5, self.first, self.seed)] -= 1
        lots[[self.analyses.y.argmin(), self.analyses.y.argmax()]] -= 2
        return lots.argsort().argsort()


def reshared(parts: list[Part], odds: Vector) -> list[Part]:
    """Return the parts with their shares multiplied by these odds, less those that fade away."""
    shares = odds * [part.share for part in parts]
    shares[shares < LEAST_SHARE * shares.max()] = 0
    shares /= shares.sum()
    return [part._replace(share=s) for part, s in zip(parts, shares.tolist(), strict=True) if s]


def _parts(views: list[View], learned: list[Learned], n_rows: int, scan_share: float) -> list[Part]:
    """Share out the views. Bayes' rule would leave one, but a blend does better than any."""
    # The evidence for one row is in effect one over the view's error.
    log_errors = -np.array([each.log_evidence for each in learned]) / n_rows
    odds = np.exp(-((log_errors - log_errors.min()) ** 2) / (TOLERATED**2 + LUCK / n_rows))
    parts = [Part(view, each, 1.0, scan_share) for view, each in zip(views, learned, strict=True)]
    return reshared(parts, odds)
