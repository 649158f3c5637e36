"""Interval coverage, flags and transfer on real spectra.

Usage: python benchmarks/trust.py {coverage,batches,flags,faults,transfer} [METHOD]
"""

import os
import sys
from argparse import ArgumentParser
from dataclasses import replace
from functools import cache
from importlib import import_module
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd

import wavesift as ws
from wavesift.explore.kennard_stone import kennard_stone
from wavesift.methods.table import DEFAULT

SHARED = Path(os.environ.get("WAVESIFT_SHARED", Path(__file__).parents[2] / "shared"))
CORN = "moisture", "oil", "protein", "starch"
SHOOTOUT = "shootout2002_inst1", "shootout2002_inst2"
TRANSFER_SAMPLES = 15
MAIN_PAIRS = [*product(["corn_m5"], ["corn_mp5", "corn_mp6"], CORN), (*SHOOTOUT, "assay")]
OTHER_PAIRS = [  # they took no part in designing the method
    *product(["corn_mp5"], ["corn_mp6", "corn_m5"], CORN),
    *product(["corn_mp6"], ["corn_mp5", "corn_m5"], CORN),
    (*SHOOTOUT, "weight"),
    *((*SHOOTOUT[::-1], target) for target in ("assay", "weight")),
]


@cache
def read(name):
    return ws.read(SHARED / "data" / f"{name}.csv.gz")


def splits(name):
    """Return (train, test) masks: the published split, else three random folds."""
    spectra = read(name)
    if "set" in spectra.table:
        return [(spectra.labels("set") == "train", spectra.labels("set") == "test")]
    fold = np.random.default_rng(0).permutation(len(spectra)) % 3
    return [(fold != k, fold == k) for k in range(3)]


@cache
def models(name, target, method):
    """Return one model a split."""
    parts = (read(name).take(train) for train, _ in splits(name))
    return [ws.calibrate(part, target, method=method, jobs=1).model for part in parts]


def judged(model, spectra, target):
    """Return one row a spectrum."""
    _, predicted, lower, upper, flags = (column for _, column in model.predict(spectra).items())
    y = spectra.reference(target)
    covered = (lower <= y) & (y <= upper)
    return pd.DataFrame(
        {
            "square": (predicted - y) ** 2,
            "covered": covered,
            "flagged": flags != "",
            "predicted": predicted,
        }
    )


def yardstick(file):
    """Return its module of splits, and a file's tasks."""
    sys.path.append(str(SHARED / "yardstick"))
    tasks = pd.read_csv(SHARED / "yardstick" / file)[["dataset", "target"]]
    return import_module("suite"), tasks.values


def tested(split, method, **columns):
    """Calibrate on a split's training rows, and judge its test rows."""
    axis, table = ws.Axis.numbered(split.X.shape[1]), pd.DataFrame({"y": split.y, **columns})
    spectra = ws.Spectra(split.X, axis, ids=split.groups, table=table)
    options = {name: name for name in columns}
    model = ws.calibrate(spectra, "y", method=method, jobs=1, **options).model
    test = ws.Spectra(split.X_test, axis, table=pd.DataFrame({"y": split.y_test}))
    return judged(model, test, "y")


def coverage(method):
    """The yardstick's randomly split tasks, and each fifth of their predicted range."""
    suite, tasks = yardstick("tasks.csv")
    rows = []
    for task in tasks:
        if "set" not in suite.load(SHARED / "data", *task)[2]:
            table = pd.concat(tested(s, method) for s in suite.splits(SHARED / "data", *task))
            fifth = pd.qcut(table["predicted"].rank(method="first"), 5, labels=False)
            rows.append(table.assign(task=" ".join(task), fifth=fifth))
    table = pd.concat(rows)
    fifths = table.pivot_table("covered", "task", "fifth", margins=True)
    print(fifths.assign(n=table.groupby("task").size()).round(3).to_string())
    print(f"pooled over {len(table)} spectra: {table['covered'].mean():.1%} covered")


def batches(method):
    """The unflagged samples of batches that the calibration lacks."""
    suite, tasks = yardstick("batches.csv")
    table = pd.concat(
        tested(split, method, batch=split.batches).assign(task=" ".join(task))
        for task in tasks
        for split in suite.batch_splits(SHARED / "data", *task)
    )
    trusted = table[~table["flagged"]]
    found = {"flagged": table.groupby("task")["flagged"].mean()}
    print(
        trusted.groupby("task")["covered"]
        .agg(["size", "mean"])
        .join(pd.DataFrame(found), how="outer")
    )
    print(f"pooled over {len(trusted)} unflagged spectra: {trusted['covered'].mean():.1%} covered")


def faults(method):
    """The share flagged of held-out spectra, clean and with a simulated band that is foreign."""
    for name, target in ("milk_weeks", "protein"), ("leaf_traits", "LMA_g_m2"):
        spectra, rng = read(name), np.random.default_rng(0)
        held = rng.random(len(spectra)) < 0.2
        clean, (n, p) = spectra.take(held), spectra.X[held].shape
        band = np.exp(-0.5 * ((np.linspace(0, 1, p) - rng.uniform(0.1, 0.9, (n, 1))) / 0.02) ** 2)
        sizes = np.array([0, 0.1, 0.3, 1]) * spectra.X.std(axis=0).mean()
        for option in {}, {"group": "batch"}, {"batch": "batch"}:
            model = ws.calibrate(spectra.take(~held), target, method=method, jobs=1, **option).model
            scans = (replace(clean, X=clean.X + size * band) for size in sizes)
            shares = [judged(model, each, target)["flagged"].mean() for each in scans]
            print(name, option, np.round(shares, 2))


def flags(method):
    """The share of held-out samples that a corn m5 model flags, on each instrument."""
    shares = {}
    for target, name in product(CORN, ["corn_m5", "corn_mp5", "corn_mp6"]):
        folds = zip(models("corn_m5", target, method), splits("corn_m5"), strict=True)
        table = pd.concat(judged(m, read(name).take(test), target) for m, (_, test) in folds)
        shares[target, name] = table["flagged"].mean()
    print(pd.Series(shares).unstack().round(3).to_string())


def transferred(source, dest, target, method, pick):
    """Return the error over that of a model calibrated on `dest`, the coverage and the flags."""
    moved, native = [], []
    both = models(source, target, method), models(dest, target, method)
    for model, own, (train, test) in zip(*both, splits(source), strict=True):
        rows = np.flatnonzero(train)
        if pick == "Kennard-Stone":
            rows = rows[kennard_stone(read(source).X[rows], TRANSFER_SAMPLES)]
        else:
            rows = np.random.default_rng(0).choice(rows, TRANSFER_SAMPLES, replace=False)
        try:
            new = ws.transfer(model, read(source).take(rows), read(dest).take(rows)).model
        except ws.InputError as error:
            print(f"Refused, {source} to {dest}: {error}")
            return pd.Series(np.nan, ["ratio", "covered", "flagged"])
        moved.append(judged(new, read(dest).take(test), target))
        native.append(judged(own, read(dest).take(test), target))
    found = pd.concat(moved).drop(columns="predicted").mean()
    ratio = np.sqrt(found.pop("square") / pd.concat(native)["square"].mean())
    return pd.Series({"ratio": ratio, **found})


def transfer(method):
    """Transfer samples come from the calibration set, and errors from the test set."""
    for pairs, pick in product([MAIN_PAIRS, OTHER_PAIRS], ["Kennard-Stone", "random"]):
        table = pd.DataFrame({pair: transferred(*pair, method, pick) for pair in pairs}).T
        print(f"\n{pick} transfer samples\n{table.round(2).to_string()}")
        print(table.agg(["mean", "max"]).round(2).to_string())


if __name__ == "__main__":
    figures = {figure.__name__: figure for figure in (coverage, batches, flags, faults, transfer)}
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("figure", choices=figures)
    parser.add_argument("method", nargs="?", default=DEFAULT)
    args = parser.parse_args()
    figures[args.figure](args.method)
