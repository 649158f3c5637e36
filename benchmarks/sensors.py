"""Eight bands of 40 nm with noise 0.0002, built from their centres alone, against even ones.

The readings are worked out here, with no code of wavesift's, and the model gets only their table.
Usage: python benchmarks/sensors.py [METHOD] [--reported]
"""

import os
import sys
from argparse import ArgumentParser
from importlib import import_module
from pathlib import Path

import numpy as np
import pandas as pd

import wavesift as ws

SHARED = Path(os.environ.get("WAVESIFT_SHARED", Path(__file__).parents[2] / "shared"))
COUNT, WIDTH, NOISE = 8, 40.0, 0.0002
NOT_IN_NM = "cgl", "yarn", "fishoil_raman", "raman_pork_fat", "soil_nrw115_mir"
SENSOR = {"max_wavelengths": COUNT, "bandwidth": WIDTH, "noise": NOISE}

sys.path.insert(0, str(SHARED / "yardstick"))
suite = import_module("suite")


def readings(X, nm, centres, rng):
    sd = WIDTH / np.sqrt(8 * np.log(2))
    bands = np.exp(-0.5 * ((nm - centres[:, None]) / sd) ** 2)
    return X @ bands.T / bands.sum(axis=1) + rng.normal(0, NOISE, (len(X), len(centres)))


def by_pls(split, nm, centres, rng):
    """Return the test errors of plain PLS, calibrated on the readings of these bands."""
    known, new = (readings(X, nm, centres, rng) for X in (split.X, split.X_test))
    return ws.PLS().fit(known, split.y, split.groups).predict(new) - split.y_test


def errors(split, nm, method, rng):
    model = ws.Calibrator(method, **SENSOR).fit(
        pd.DataFrame(split.X, columns=nm), split.y, split.groups
    )
    centres, even = model.fit_.selected, nm[0] + np.ptp(nm) * (np.arange(COUNT) + 0.5) / COUNT
    return {
        "built": model.fit_.predictor(readings(split.X_test, nm, centres, rng)) - split.y_test,
        "refitted": by_pls(split, nm, centres, rng),
        "even": by_pls(split, nm, even, rng),
    }


def reported(split, nm, method):
    table = pd.DataFrame({"y": split.y, "sample": split.groups.astype(str)})
    spectra = ws.Spectra(split.X, nm, table=table)
    return ws.calibrate(spectra, "y", method=method, group="sample", jobs=1, **SENSOR)["y"].nested


def ascending(task):
    """Return the task's wavelengths and splits, with the channels in ascending order."""
    columns = suite.load(SHARED / "data", *task)[2].columns
    nm = pd.to_numeric(columns, errors="coerce").dropna().to_numpy(float)
    order = nm.argsort()
    return nm[order], [
        split._replace(X=split.X[:, order], X_test=split.X_test[:, order])
        for split in suite.splits(SHARED / "data", *task)
    ]


def measure(task, method, with_reported):
    (nm, splits), rng = ascending(task), np.random.default_rng(0)
    found = pd.concat(pd.DataFrame(errors(split, nm, method, rng)) for split in splits)
    rmsep = (found**2).mean() ** 0.5
    ratios = {f"{name} / even": rmsep[name] / rmsep["even"] for name in ("built", "refitted")}
    if with_reported:
        ratios["built / reported"] = rmsep["built"] / reported(splits[0], nm, method).rmse
    return ratios


if __name__ == "__main__":
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("method", nargs="?", default="mod-vip-mcuve")
    parser.add_argument("--reported", action="store_true", help="also the slow, nested run")
    args = parser.parse_args()
    tasks = pd.read_csv(SHARED / "yardstick" / "tasks.csv", index_col=["dataset", "target"]).index
    in_nm = [task for task in tasks if task[0] not in NOT_IN_NM]
    table = pd.DataFrame({task: measure(task, args.method, args.reported) for task in in_nm}).T
    print(table.round(2).to_string())
    print(table.agg([suite.score, "median"]).round(3).to_string())
