"""Models that read at most K raw channels, for a filter or LED instrument.

The method's own choice is only a shortlist here: its best K are usually neighbours that say the
same thing, and may owe their worth to preprocessing that reads the rest of the spectrum.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from wavesift.arrays import Index, Mask, Matrix, Vector
from wavesift.dataset.folds import Folds
from wavesift.errors import InputError
from wavesift.methods.selectors.exchange import exchange_path
from wavesift.methods.selectors.selector import varying
from wavesift.model.predictor import Predictor, Term
from wavesift.pls.components import EXACT, count_from
from wavesift.pls.problem import Problem
from wavesift.pls.regression import fit_pls
from wavesift.preprocessing import chain
from wavesift.preprocessing.steps import MSC, SNV, Detrend, SavitzkyGolay

EVERY_SIZE = 12  # the budgets above this are tried in steps of a half
MOST_SEARCHED = (
    24  # beyond this, more channels help by averaging noise, not by being the right ones
)
MOST_FOLDS = 10
MAX_COMPONENTS = 24

Picker = Callable[[Mask], dict[int, Index]]  # training rows -> channels, by their number


@dataclass(frozen=True)
class Design:
    """PLS on some raw channels, after preprocessing that sees only them."""

    channels: Index
    predictor: Predictor  # its axis holds only those channels
    preprocess: str
    n_components: int
    inner_rmse: Vector  # by component count


@dataclass(frozen=True)
class Budget:
    """The best design found within each of several budgets. The last is the user's."""

    sizes: tuple[int, ...]  # ascending; they depend only on the recipe and the axis
    designs: tuple[Design, ...]

    def predict(self, X: Matrix) -> Matrix:
        """Return (size, spectrum) predictions from raw spectra that have every channel."""
        return np.array([design.predictor(X[:, design.channels]) for design in self.designs])


def within_budget(raw: Problem, shortlist: Mask, preprocess: str, most: int) -> Budget:
    """Return designs for budgets up to `most`.

    Each way to pick channels is repeated without each inner fold, so that the way and the number
    are chosen on samples that took no part in the picking.
    """
    chains = _chains(raw, preprocess)
    sizes = _sizes(fewest_channels(chains[0]), min(most, len(raw.axis)))
    folds = Folds(raw.folds.train[:MOST_FOLDS], raw.folds.test[:MOST_FOLDS])
    everyone = np.ones(len(raw.y), dtype=bool)
    tried = []
    for steps in chains:
        for pick in _pickers(raw, steps, shortlist, sizes):
            picked = [pick(rows) for rows in folds.train]
            for size, channels in pick(everyone).items():
                sets = [by_size[size] for by_size in picked]
                tried.append((_error(raw, folds, steps, sets), size, steps, channels))
    designs: list[Design] = []
    for size in sizes:
        *_, steps, channels = min((t for t in tried if t[1] <= size), key=lambda t: t[:2])
        designs.append(_design(raw, steps, channels))
    return Budget(tuple(sizes), tuple(designs))


def fewest_channels(steps: chain.Chain) -> int:
    """Return how many channels it takes for anything to be left after these steps."""
    scaled = any(isinstance(step, SNV | MSC) for step in steps)
    levelled = [step.order + 1 for step in steps if isinstance(step, Detrend)]
    return 1 + scaled + max(levelled, default=int(scaled))


def skips_savgol(preprocess: str) -> bool:
    """Return whether the user's chain has a filter that a model within a budget does without."""
    return preprocess != "auto" and any(
        isinstance(step, SavitzkyGolay) for step in chain.parse(preprocess)
    )


def _chains(raw: Problem, preprocess: str) -> list[chain.Chain]:
    """Return the chains to try. Separate channels are no curve to smooth or differentiate."""
    if preprocess == "auto":
        flat = np.isnan(SNV().apply(raw.X, raw.axis)).any()
        return [()] if flat else [(), (SNV(),)]
    return [tuple(s for s in chain.parse(preprocess) if not isinstance(s, SavitzkyGolay))]


def _sizes(fewest: int, most: int) -> list[int]:
    if most < fewest:
        raise InputError(
            f"This preprocessing leaves nothing of fewer than {fewest} channels. Raise "
            "--max-wavelengths, or choose other preprocessing."
        )
    sizes = [fewest]
    while sizes[-1] < most:
        sizes.append(min(most, sizes[-1] + (1 if sizes[-1] < EVERY_SIZE else sizes[-1] // 2)))
    return sizes


def _pickers(
    raw: Problem, steps: chain.Chain, shortlist: Mask, sizes: list[int]
) -> Iterator[Picker]:
    """Yield the ways to pick: search, or thin out evenly; in the shortlist, or in every channel."""
    _, Z = chain.learn(steps, raw.X, raw.axis)
    sizes = [size for size in sizes if size >= fewest_channels(steps)]
    searched = [size for size in sizes if size <= min(MOST_SEARCHED, raw.n_groups // 2)]

    def search(pool: Index, rows: Mask) -> dict[int, Index]:
        path = exchange_path(Z[rows][:, pool], raw.y[rows], searched[-1]) or [np.arange(1)]
        return {size: pool[path[min(size, len(path)) - 1]] for size in searched}

    def thin_out(pool: Index, rows: Mask) -> dict[int, Index]:
        middles = {size: (2 * np.arange(size) + 1) * len(pool) // (2 * size) for size in sizes}
        return {size: np.unique(pool[places]) for size, places in middles.items()}

    live = varying(Z)  # a constant channel would cost a filter and tell nothing
    whole, short = np.flatnonzero(live if live.any() else ~live), np.flatnonzero(live & shortlist)
    for pool in [short, whole] if 0 < len(short) < len(whole) else [whole]:
        if searched:
            yield partial(search, pool)
        yield partial(thin_out, pool)


def _error(raw: Problem, folds: Folds, steps: chain.Chain, sets: list[Index]) -> float:
    """Return the least mean squared error over component counts, each fold on its own channels."""
    most = min(MAX_COMPONENTS, max(map(len, sets)))
    errors = []
    for train, test, channels in zip(folds.train, folds.test, sets, strict=True):
        try:
            _, problem = _preprocessed(raw, steps, channels)
        except InputError:  # a spectrum is flat in these few channels
            return np.inf
        fold = replace(problem, folds=Folds(train[None], test[None])).errors(most)
        errors.append(fold[:, np.minimum(np.arange(most), fold.shape[1] - 1)])
    return max(float(np.mean(np.concatenate(errors) ** 2, axis=0).min()), EXACT * raw.y.var())


def _design(raw: Problem, steps: chain.Chain, channels: Index) -> Design:
    steps, problem = _preprocessed(raw, steps, channels)
    mse = problem.mse(MAX_COMPONENTS)
    pls = fit_pls(problem.X, problem.y, count_from(mse, problem))
    predictor = Predictor(problem.axis, pls.intercept, (Term(steps, pls.coef),))
    return Design(channels, predictor, chain.spell(steps), pls.n_components, np.sqrt(mse))


def _preprocessed(raw: Problem, steps: chain.Chain, channels: Index) -> tuple[chain.Chain, Problem]:
    problem = raw.channels(channels)
    steps, Z = chain.learn(steps, problem.X, problem.axis)
    return steps, replace(problem, X=Z)
