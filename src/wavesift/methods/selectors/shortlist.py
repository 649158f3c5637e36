"""From candidate sets of channels to a Selection."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from wavesift.arrays import Index, Mask, Vector
from wavesift.methods.selectors.intervals import equal_intervals
from wavesift.methods.selectors.selector import Selection
from wavesift.pls.components import count_components
from wavesift.pls.problem import Problem
from wavesift.pls.subsets import Search

GROWTH = 1.25  # from one tried size to the next
TIE = 1e-9  # errors this close, relatively, differ by rounding


def keeping(
    problem: Problem,
    kept: Mask | Index,
    scores: Vector,
    max_components: int,
    n_components: int | str = "auto",
    fallback: bool = False,
) -> Selection:
    """Return the selection of these channels, with its components counted."""
    weights = np.zeros(len(scores))
    weights[kept] = 1.0
    count = count_components(problem.channels(weights > 0), n_components, max_components)
    return Selection(weights=weights, scores=scores, n_components=count, fallback=fallback)


def lowest(errors: Vector) -> int:
    """Return the first place with the least error."""
    return int(np.argmax(errors <= errors.min() * (1 + TIE)))


def best_subset(search: Search, subsets: Sequence[Index]) -> Index:
    """Return the subset with the least cross-validated error; ties go to the smaller."""
    by_size = sorted(subsets, key=len)
    n_narrow = sum(len(subset) <= len(search.y) for subset in by_size)
    wide = (search.errors_of_kin([subset]) for subset in by_size[n_narrow:])
    return by_size[lowest(np.concatenate([search.errors(by_size[:n_narrow]), *wide]))]


def best_leading(search: Search, scores: Vector) -> Index:
    """Return as many of the highest-scoring channels as give the least cross-validated error."""
    ranking = np.argsort(-scores, kind="stable")[: max(1, np.count_nonzero(scores))]
    sizes = [1]
    while sizes[-1] < len(ranking):
        sizes.append(min(max(sizes[-1] + 1, int(GROWTH * sizes[-1])), len(ranking)))
    return best_subset(search, [np.sort(ranking[:size]) for size in sizes])


def by_window(
    problem: Problem,
    score: Callable[[Search, np.random.Generator], Vector],
    max_windows: int,
    max_components: int,
) -> Selection:
    """Score the means of neighbouring channels, and keep the channels of the best of them."""
    windows = equal_intervals(problem.axis, max_windows)
    sizes, starts = [len(window) for window in windows], [window[0] for window in windows]
    means = np.add.reduceat(problem.X, starts, axis=1) / sizes
    search = Search.of(
        replace(problem, X=means, axis=problem.axis.take(np.array(starts))), max_components
    )
    scores = score(search.once(), problem.rng())
    kept = np.concatenate([windows[number] for number in best_leading(search, scores)])
    return keeping(problem, kept, np.repeat(scores, sizes), max_components)


def survival(path: Sequence[Index], n_channels: int) -> Vector:
    """Return the share of the subsets that hold each channel."""
    return np.bincount(np.concatenate(path), minlength=n_channels) / len(path)


def strongest(channels: Index, scores: Vector, count: int) -> Index:
    """Return, ascending, the channels whose scores are the largest in size."""
    return np.sort(channels[np.argsort(-np.abs(scores), kind="stable")[:count]])
