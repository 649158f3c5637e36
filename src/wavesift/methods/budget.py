"""Models that read at most K raw channels, for a filter or LED instrument.

The method's own choice is only a shortlist here: its best K are usually neighbours that say the
same thing, and may owe their worth to preprocessing that reads the rest of the spectrum.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from wavesift.arrays import Index, Mask, Vector
from wavesift.dataset.folds import Folds
from wavesift.errors import InputError
from wavesift.methods.fit import Fit, Grounds
from wavesift.methods.selectors.exchange import exchange_path
from wavesift.methods.selectors.selector import varying
from wavesift.methods.training import Training
from wavesift.model.predictor import Predictor, Term
from wavesift.pls.components import EXACT, count_from
from wavesift.pls.problem import Problem
from wavesift.pls.regression import fit_pls
from wavesift.preprocessing import chain
from wavesift.preprocessing.steps import SNV

EVERY_SIZE = 12  # the budgets above this are tried in steps of a half
MOST_SEARCHED = 24  # beyond this, more channels help by averaging noise, not by being well chosen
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


@dataclass(frozen=True, kw_only=True)
class BudgetFit(Fit):
    """The best design within the budget. `smaller` has one for each of several budgets."""

    shortlist: Fit
    skipped: tuple[str, ...]  # the user's steps that it does without

    def notes(self) -> Iterator[str]:
        yield from super().notes()
        for name in self.skipped:
            yield f"{name} reads neighbours that the budget leaves out, so the model skips it."

    def grounds(self) -> Iterator[Grounds]:
        for each in self.shortlist.grounds():
            remark = "Under a budget this is only a shortlist, and the kept channels may differ."
            yield replace(each, caption=f"{each.caption} {remark}")


def within_budget(training: Training, shortlist: Fit, most: int) -> BudgetFit:
    """Return the design that reads at most `most` channels.

    Each way to pick channels is repeated without each inner fold, so that the way and the number
    are chosen on samples that took no part in the picking.
    """
    raw, chains = training.raw, _chains(training.raw, training.preprocess)
    sizes = _sizes(fewest_channels(chains[0]), min(most, len(raw.axis)))
    folds = Folds(raw.folds.train[:MOST_FOLDS], raw.folds.test[:MOST_FOLDS])
    everyone = np.ones(len(raw.y), dtype=bool)
    tried = []
    for steps in chains:
        for pick in _pickers(raw, steps, shortlist.important, sizes):
            picked = [pick(rows) for rows in folds.train]
            for size, channels in pick(everyone).items():
                sets = [by_size[size] for by_size in picked]
                tried.append((_error(raw, folds, steps, sets), size, steps, channels))
    designs: list[Design] = []
    for size in sizes:
        *_, steps, channels = min((t for t in tried if t[1] <= size), key=lambda t: t[:2])
        designs.append(_design(raw, steps, channels))
    design = designs[-1]
    return BudgetFit(
        axis=raw.axis,
        predictor=design.predictor,
        preprocess=design.preprocess,
        weights=np.isin(np.arange(len(raw.axis)), design.channels).astype(float),
        scores=shortlist.scores,
        n_components=design.n_components,
        inner_rmse=design.inner_rmse,
        smaller={size: each.predictor for size, each in zip(sizes, designs, strict=True)},
        shortlist=shortlist,
        skipped=skipped_steps(training.preprocess),
    )


def fewest_channels(steps: chain.Chain) -> int:
    """Return how many channels it takes for anything to be left after these steps."""
    levelled = max((step.terms_removed for step in steps), default=0)
    return 1 + levelled + any(step.scales for step in steps)


def skipped_steps(preprocess: str) -> tuple[str, ...]:
    """Return the names of the user's steps that a model within a budget does without."""
    steps = () if preprocess == "auto" else chain.parse(preprocess)
    return tuple(dict.fromkeys(step.name for step in steps if step.reads_neighbours))


def _chains(raw: Problem, preprocess: str) -> list[chain.Chain]:
    """Return the chains to try. Separate channels are no curve to smooth or differentiate."""
    if preprocess == "auto":
        flat = np.isnan(SNV().apply(raw.X, raw.axis)).any()
        return [()] if flat else [(), (SNV(),)]
    return [tuple(s for s in chain.parse(preprocess) if not s.reads_neighbours)]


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
