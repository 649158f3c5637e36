"""The `auto` methods on real spectra: time, a large fit, wrong references, unseen tasks.

Usage: python benchmarks/auto.py {speed,grain,robust,unseen} [METHOD]
"""

import os
import resource
import sys
import time
from argparse import ArgumentParser
from functools import partial
from importlib import import_module
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.signal import savgol_filter
from threadpoolctl import threadpool_limits
from timing import blas

from wavesift import Calibrator
from wavesift.dataset.folds import deal
from wavesift.pls.regression import fit_pls
from wavesift.pls.resampling import held_out_errors

SHARED = Path(os.environ.get("WAVESIFT_SHARED", Path(__file__).parents[2] / "shared"))
DATA = SHARED / "data"
UNSEEN = {  # targets and instruments that took no part in designing the method
    "biscuit": ["flour"],
    "corn_m5": ["starch"],
    "corn_mp5": ["moisture", "oil", "protein"],
    "corn_mp6": ["moisture", "oil", "protein", "starch"],
    "diesel": ["BP50", "D4052", "FLASH", "FREEZE"],
    "grain_hsi_large": ["moisture", "protein"],
    "nirsoil": ["Ciso"],
    "shootout2002_inst1": ["weight", "hardness"],
    "shootout2002_inst2": ["weight", "hardness", "assay"],
    "sugarcane_micronir": ["CP", "ADF", "IVOMD"],
    "sugarcane_nirscan": ["TS", "ADF", "IVOMD"],
    "tecator": ["moisture"],
}

sys.path.insert(0, str(SHARED / "yardstick"))
suite = import_module("suite")
TASKS = pd.read_csv(SHARED / "yardstick" / "tasks.csv", index_col=["dataset", "target"])


def ours(split, method, robust=None, mistyped=False):
    X, y, groups, X_test, _ = suite.mistype(split) if mistyped else split
    return Calibrator(method=method, robust=robust).fit(X, y, groups).predict(X_test)


def aom_ridge(split):
    from aom_nirs.ridge import AOMRidgeRegressor
    from sklearn.model_selection import KFold

    folds = KFold(5, shuffle=True, random_state=0)
    model = AOMRidgeRegressor(selection="global", operator_bank="compact", cv=folds)
    return model.fit(split.X, split.y).predict(split.X_test)


def tuned_pls(split, seed):
    """The yardstick's baseline: raw or SNV, derivative 0 to 2, and components, by 10-fold CV."""

    def prepared(X, snv, derivative):
        X = (X - X.mean(axis=1, keepdims=True)) / X.std(axis=1, keepdims=True) if snv else X
        return savgol_filter(X, 15, 2, derivative) if derivative else X

    folds = deal(np.unique(split.groups, return_inverse=True)[1], 10, np.random.default_rng(seed))
    curves = {
        steps: np.mean(held_out_errors(prepared(split.X, *steps), split.y, folds, 20) ** 2, axis=0)
        for steps in product((False, True), range(3))
    }
    steps = min(curves, key=lambda steps: curves[steps].min())
    pls = fit_pls(prepared(split.X, *steps), split.y, int(curves[steps].argmin()) + 1)
    return prepared(split.X_test, *steps) @ pls.coef + pls.intercept


def speed(method):
    """The yardstick's tasks, by this method and by AOM-Ridge in turn."""
    rivals = {method: lambda split: ours(split, method), "AOM-Ridge": aom_ridge}
    seconds, ratios = (pd.DataFrame(index=TASKS.index, columns=rivals, dtype=float) for _ in "ab")
    for key in TASKS.index:
        task = list(suite.splits(DATA, *key))
        for name, predict in rivals.items():
            start = time.perf_counter()
            ratios.loc[key, name] = suite.rmsep(predict, task) / TASKS.loc[key, "tuned_pls"]
            seconds.loc[key, name] = time.perf_counter() - start
    print(pd.concat({"error ratio": ratios, "seconds": seconds}, axis=1).round(2).to_string())
    for name in rivals:
        print(f"{name}: score {suite.score(ratios[name]):.3f}, {seconds[name].sum():.0f} s")
    print(f"{seconds[method].sum() / seconds['AOM-Ridge'].sum():.2f} of AOM-Ridge's time")


def grain(method):
    """One fit on all the grain spectra: as 24 samples, and as if each were its own."""
    X, y, table = suite.load(DATA, "grain_hsi_large", "protein")
    for name, groups in ("grouped", table["group"]), ("ungrouped", None):
        start = time.perf_counter()
        Calibrator(method=method).fit(X, y, groups)
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024  # Linux counts in KiB
        print(f"{len(X)} spectra, {name}: {time.perf_counter() - start:.0f} s, peak {peak:.0f} MB")


def robust(method):
    """The yardstick's score with clean and with mistyped references, without and with --robust."""
    tasks = [list(suite.splits(DATA, *key)) for key in TASKS.index]
    for mistyped, is_robust in product((False, True), repeat=2):
        predict = partial(ours, method=method, robust=is_robust, mistyped=mistyped)
        score = suite.score([suite.rmsep(predict, task) for task in tasks] / TASKS["tuned_pls"])
        print(f"{'mistyped' if mistyped else 'clean':<10}robust={is_robust!s:<7}{score:.3f}")


def unseen(method):
    """Error over that of tuned PLS, on the yardstick's kind of split."""
    ratios = {}
    for dataset, targets in UNSEEN.items():
        for target in targets:
            task = list(suite.splits(DATA, dataset, target))
            baseline = [suite.rmsep(lambda s, seed=k: tuned_pls(s, seed), task) for k in range(5)]
            ratio = suite.rmsep(lambda split: ours(split, method), task) / np.mean(baseline)
            ratios[dataset, target] = ratio
            print(f"{dataset:<20}{target:<10}{ratio:.2f}", flush=True)
    ratio = pd.Series(ratios)
    print(
        f"score {suite.score(ratio):.3f}, median {ratio.median():.3f}, worst {ratio.max():.2f}, "
        f"wins {(ratio < 1).sum()}/{len(ratio)}"
    )


if __name__ == "__main__":
    jobs = {job.__name__: job for job in (speed, grain, robust, unseen)}
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("job", choices=jobs)
    parser.add_argument("method", nargs="?", default="auto")
    args = parser.parse_args()
    with threadpool_limits(1):
        print(blas())
        jobs[args.job](args.method)
