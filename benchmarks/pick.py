"""Tuned PLS on 30 picked samples against 30 random ones, and the time to pick among 100,000.

Usage: python benchmarks/pick.py
"""

import numpy as np
import pandas as pd
from auto import DATA, TASKS, suite, tuned_pls
from threadpoolctl import threadpool_limits
from timing import fastest, spectra

import wavesift as ws

COUNT, FEWEST_SAMPLES, RANDOM_DRAWS = 30, 150, 10


def error(task, choose):
    """The test error of a calibration on every scan of the chosen samples."""

    def predict(split):
        rows = np.isin(split.groups, choose(split))
        few = split._replace(X=split.X[rows], y=1.0 * split.y[rows], groups=split.groups[rows])
        return tuned_pls(few, seed=0)

    return suite.rmsep(predict, task)


def picked(split):
    scans = ws.Spectra(split.X, ws.Axis.numbered(split.X.shape[1]), split.groups)
    return ws.pick(scans, COUNT, group="id")["id"].astype(int)


def at_random(seed):
    return lambda split: np.random.default_rng(seed).choice(np.unique(split.groups), COUNT, False)


if __name__ == "__main__":
    ratios = {}
    with threadpool_limits(1):
        for key in TASKS.index:
            X, _, table = suite.load(DATA, *key)
            if len(set(suite.replicates(X, table))) >= FEWEST_SAMPLES:
                task = list(suite.splits(DATA, *key))
                by_chance = np.mean([error(task, at_random(seed)) for seed in range(RANDOM_DRAWS)])
                ratios[key] = error(task, picked) / by_chance
        print(
            pd.Series(ratios).round(2).to_string(), f"\nscore {suite.score(pd.Series(ratios)):.3f}"
        )
        many = ws.Spectra(spectra(100_000, 200)[0], np.arange(200))
        print(f"100,000 x 200: {fastest(lambda: ws.pick(many, COUNT))[0]:.1f} s")
