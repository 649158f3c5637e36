"""Interval PLS in its five forms."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import combinations
from math import comb
from typing import Any, Literal

import numpy as np

from wavesift.arrays import Index, Vector
from wavesift.errors import InputError
from wavesift.methods.selectors.intervals import equal_intervals, tiles, windows
from wavesift.methods.selectors.selector import Selection, Selector
from wavesift.methods.selectors.shortlist import best_subset, keeping, lowest, survival
from wavesift.methods.settings import Count, CountOrAuto
from wavesift.pls.problem import Problem
from wavesift.pls.subsets import Search

KIN = 5  # backward trials that are fitted together
MOST_SUBSETS = 1_000_000
WINDOWS = 1000  # about as many as the automatic step leaves


@dataclass(eq=False, repr=False)
class IPLS(Selector):
    """Keep whole intervals of the axis, chosen by their cross-validated error.

    "single" keeps the best interval (Norgaard et al., Applied Spectroscopy 54:413, 2000), "synergy"
    the best combination of a few, and "window" the best position of a moving window (after Jiang et
    al., Analytical Chemistry 74, 2002, who plot the fitted residuals instead). A score is the sd of
    y over the least error of any such model with that channel.

    "forward" adds, and "backward" removes, the interval that leaves the least error, to the very
    end; the best set on the way is kept. The backward form is that of Leardi and Norgaard, J.
    Chemometrics 18:486, 2004, without the genetic algorithm that follows it there. A score is the
    share of the steps that held the channel.

    Parameters
    ----------
    mode : "single", "forward", "backward", "synergy" or "window"
    n_intervals : int
        Equal parts of the axis. None reaches across a hole in it.
    width : int or None
        Channels in an interval or window, in place of `n_intervals`.
    max_components : int
        The most that any model has.
    max_combined : int
        "synergy" tries every combination of two up to this many intervals; the authors' toolbox
        tries one size at a time.
    step : int or "auto"
        Channels between windows; "auto" is 1, and more from 2000 channels on.
    """

    mode: Literal["single", "forward", "backward", "synergy", "window"] = "single"
    n_intervals: Count = 20
    width: Count | None = None
    max_components: Count = 20
    max_combined: Count = 3
    step: CountOrAuto = "auto"

    @property
    def measure(self) -> str:  # type: ignore[override]
        stepwise = self.mode in ("forward", "backward")
        return "Share of steps held" if stepwise else "sd of y / least error"

    def choose(self, problem: Problem) -> Selection:
        search, p = Search.of(problem, self.max_components), problem.X.shape[1]
        intervals = self.intervals(problem)
        if self.mode in ("forward", "backward"):
            path, errors = _stepwise(search.once(), intervals, self.mode == "forward")
            # Repeated folds are a second opinion on a path that the first deal has flattered.
            repeated = len(search.once().train) < len(search.train)
            kept = best_subset(search, path) if repeated else path[lowest(errors)]
            return keeping(problem, kept, survival(path, p), self.max_components)
        if self.mode == "synergy":
            teams = self._teams(len(intervals))
            errors = search.once().errors(_joined(intervals, team) for team in teams)
            kept = _joined(intervals, teams[lowest(errors)])
            merits = _highest(teams, 1 / errors, len(intervals))
        else:
            errors = (search if self.mode == "single" else search.once()).errors(intervals)
            kept, merits = intervals[lowest(errors)], 1 / errors
        return keeping(problem, kept, _highest(intervals, merits, p), self.max_components)

    def intervals(self, problem: Problem) -> list[Index]:
        axis = problem.axis
        if self.mode == "window":
            width = self.width or max(1, round(len(axis) / self.n_intervals))
            step = max(1, min(len(axis) // WINDOWS, width)) if self.step == "auto" else self.step
            return windows(axis, width, step)
        return tiles(axis, self.width) if self.width else equal_intervals(axis, self.n_intervals)

    def _teams(self, n: int) -> list[tuple[int, ...]]:
        most = min(self.max_combined, n)
        sizes = range(min(2, most), most + 1)
        _refuse_endless(sum(comb(n, size) for size in sizes[:20]), n)
        return [team for size in sizes for team in combinations(range(n), size)]


def _stepwise(search: Search, intervals: list[Index], forward: bool) -> tuple[list[Index], Vector]:
    """Return the sets of one, two, ... intervals on the greedy path, and their errors."""
    _refuse_endless(comb(len(intervals) + 1, 2), len(intervals))
    untouched = list(range(len(intervals)))
    members = set() if forward else set(untouched)
    path = [] if forward else [_joined(intervals, members)]
    errors = [search.error(subset) for subset in path]
    while len(path) < len(intervals):
        sets = [_joined(intervals, members ^ {number}) for number in untouched]
        size = len(sets) if forward else KIN  # so that they have most of their channels in common
        kin = (sets[first : first + size] for first in range(0, len(sets), size))
        trials = np.concatenate([search.errors_of_kin(each) for each in kin])
        members ^= {untouched.pop(lowest(trials))}
        path.append(_joined(intervals, members))
        errors.append(trials.min())
    order = 1 if forward else -1
    return path[::order], np.array(errors[::order])


def _highest(sets: Sequence[Any], merits: Vector, n_members: int) -> Vector:
    """Return, for each member, the highest merit of a set that holds it."""
    highest = np.zeros(n_members)
    np.maximum.at(highest, np.concatenate(sets), np.repeat(merits, [len(each) for each in sets]))
    return highest


def _joined(intervals: list[Index], members: Iterable[int]) -> Index:
    return np.concatenate([intervals[number] for number in sorted(members)])


def _refuse_endless(n_subsets: int, n_intervals: int) -> None:
    if n_subsets > MOST_SUBSETS:
        raise InputError(
            f"{n_intervals} intervals give over {MOST_SUBSETS:,} sets to try. Use fewer or wider "
            "intervals, or combine fewer of them."
        )
