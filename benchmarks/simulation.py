"""The paper's simulation over 100 seeds: what each method keeps, and its test error."""

import numpy as np

from wavesift import Calibrator
from wavesift.simulation import PAPER_COEFFICIENTS, paper_simulation

METHODS = "mod-vip-mcuve", "mod-vip-mcuve-plain", "mcuve", "vip", "pls", "autoscaled-pls"
TRUE = np.array(list(PAPER_COEFFICIENTS)) - 1


def trial(method, noise, seed):
    table = paper_simulation(noise, seed)
    X, y, train = table.iloc[:, 3:].to_numpy(), table["y"].to_numpy(), table["set"] == "train"
    model = Calibrator(method, random_state=seed).fit(X[train], y[train])
    kept = model.get_support()
    rmsep = np.sqrt(np.mean((model.predict(X[~train]) - y[~train]) ** 2))
    return kept[TRUE].sum(), np.delete(kept, TRUE).sum(), rmsep


if __name__ == "__main__":
    print("| Noise sd | Method | True kept of 6 | False kept of 34 | RMSEP |")
    print("|---|---|---|---|---|")
    for noise in 0.03, 1:
        for method in METHODS:
            true, false, rmsep = np.mean(
                [trial(method, noise, seed) for seed in range(100)], axis=0
            )
            print(f"| {noise} | `{method}` | {true:.2f} | {false:.2f} | {rmsep:.3f} |")
