"""Every selector's test error on the outside yardstick, as a ratio to tuned full-spectrum PLS.

Usage: python benchmarks/selection_accuracy.py [METHOD...]
"""

import os
import sys
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from wavesift import Calibrator
from wavesift.methods.table import METHODS

SHARED = Path(os.environ.get("WAVESIFT_SHARED", Path(__file__).parents[2] / "shared"))
BUDGETS = [*(("mod-vip-mcuve", k) for k in (6, 20, "auto")), ("auto", 20), ("auto", 40)]


def predict(model, kept, split):
    model.fit(split.X, split.y, groups=split.groups)
    kept.append(model.get_support().sum())
    return model.predict(split.X_test)


if __name__ == "__main__":
    if not (SHARED / "yardstick").is_dir():
        sys.exit("No outside data: set WAVESIFT_SHARED.")
    sys.path.append(str(SHARED / "yardstick"))
    import suite

    rivals = pd.read_csv(SHARED / "yardstick/tasks.csv", index_col=["dataset", "target"])
    tuned = rivals["tuned_pls"]
    tasks = [list(suite.splits(SHARED / "data", *task)) for task in tuned.index]
    models = {name: Calibrator(name) for name in METHODS if not METHODS[name].robust}
    for method, k in BUDGETS:
        models[f"{method} --max-wavelengths {k}"] = Calibrator(method, max_wavelengths=k)
    if wanted := sys.argv[1:]:
        models = {name: model for name, model in models.items() if name.split()[0] in wanted}
    print("| Method | Score | Median task | Worst task | Median kept |\n|---|---|---|---|---|")
    for name, model in models.items():
        kept = []
        ratios = [suite.rmsep(partial(predict, model, kept), task) for task in tasks] / tuned
        figures = f"{suite.score(ratios):.2f} | {ratios.median():.2f} | {ratios.max():.2f}"
        print(f"| `{name}` | {figures} | {np.median(kept):.0f} |", flush=True)
