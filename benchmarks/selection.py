"""Cross-validation and the selectors through their estimators, beside ikpls and pls4all.

Each row also checks that the two agree. Where the peer searches at random or by other rules, the
check is that our engine finds the error that the peer reports for the peer's own subset.
"""

import contextlib
import io
from functools import partial

import numpy as np
import pls4all
from ikpls.numpy import PLS as IKPLS
from pls4all.sklearn import _selection as peer
from threadpoolctl import threadpool_limits
from timing import blas, fastest, spectra

import wavesift as ws
from wavesift.dataset.folds import draw

SIZES = (80, 700), (500, 2000)
COMPONENTS, FOLDS = 10, 5
OURS = {"max_components": COMPONENTS, "cv": FOLDS}
PATHS = {"sipls": "rmse_by_combination", "bipls": "rmse_path"}  # where pls4all has no best_rmse


def same(ours, theirs):
    np.testing.assert_allclose(ours, theirs, rtol=1e-6)


def splits(n):
    """Return the training and test rows of each fold, as `cv=FOLDS` makes them."""
    fold = np.arange(n) % FOLDS
    return [(np.flatnonzero(fold != k), np.flatnonzero(fold == k)) for k in range(FOLDS)]


def rmsecv(X, y, channels):
    """Return our error by component count on these channels."""
    return ws.PLS(COMPONENTS, cv=FOLDS).fit(X[:, channels], y).rmsecv_


def ikpls_model(algorithm=1):
    return IKPLS(algorithm=algorithm, scale_X=False, scale_Y=False)


def ikpls_rmsecv(X, y, n_folds, algorithm):
    def squares(reference, predicted):
        return ((predicted - reference) ** 2).sum(axis=(1, 2))

    with contextlib.redirect_stdout(io.StringIO()):
        by_fold = ikpls_model(algorithm).cross_validate(
            X, y, COMPONENTS, np.arange(len(y)) % n_folds, squares, n_jobs=1, verbose=0
        )
    return np.sqrt(sum(by_fold.values()) / len(y))


def ikpls_cars(X, y, n_components):
    """CARS with the draws of seed 0, each fit by ikpls."""
    rng, (n, p), model = np.random.default_rng([0, 1]), X.shape, ikpls_model()
    folds = splits(n)
    channels, tried = np.arange(p), []
    for rows, quota in zip(draw(np.arange(n), 50, 0.8, rng), np.geomspace(p, 2, 50), strict=True):
        model.fit(X[rows][:, channels], y[rows], min(n_components, len(channels)))
        weights = np.abs(model.B[-1, :, 0])
        weights[np.argsort(-weights)[round(quota) :]] = 0
        channels = np.unique(rng.choice(channels, p, p=weights / weights.sum()))
        subset, squares = X[:, channels], 0
        for train, test in folds:
            model.fit(subset[train], y[train], min(COMPONENTS, len(channels)))
            squares += ((model.predict(subset[test])[..., 0] - y[test]) ** 2).sum(axis=1)
        tried.append((squares.min(), channels))
    return min(tried, key=lambda pair: pair[0])[1]


def race(job, ours, theirs, X, y, note=""):
    """Print a row, and return our fitted estimator and the peer's result."""
    ours.fit(X, y)  # loads the compiled engine
    our_time, _ = fastest(lambda: ours.fit(X, y), 0.5)
    their_time, result = fastest(theirs, 0.5)
    times = f"{our_time * 1e3:.2f} ms | {their_time * 1e3:.2f} ms"
    print(f"| {job} | {times} | {their_time / our_time:.1f}x | {note} |", flush=True)
    return ours, result


def against_ikpls(X, y):
    for job, n_folds in ("10-fold CV", 10), ("Leave-one-out CV", len(y)):
        trial = {a: fastest(partial(ikpls_rmsecv, X, y, min(n_folds, 20), a), 0)[0] for a in (1, 2)}
        algorithm = min(trial, key=trial.get)
        run, note = (
            partial(ikpls_rmsecv, X, y, n_folds, algorithm),
            f"ikpls {algorithm}; no final fit",
        )
        ours, theirs = race(job, ws.PLS(COMPONENTS, cv=n_folds), run, X, y, note)
        same(ours.rmsecv_, theirs)
    count = ws.PLS(**OURS).fit(X, y).n_components_
    ours, theirs = race(
        "CARS", ws.CARS(**OURS), lambda: ikpls_cars(X, y, count), X, y, "ikpls loop"
    )
    same(ours.get_support(indices=True), theirs)


def against_pls4all(X, y):
    p = X.shape[1]
    width = p // 20
    context, plan = pls4all.Context(), pls4all.ValidationPlan()
    plan.n_samples = len(y)
    for train, test in splits(len(y)):
        plan.add_fold(train.tolist(), test.tolist())
    config = peer.CARSSelector(n_components=COMPONENTS)._make_config()

    def search(job, ours, name, note, **settings):
        run = getattr(peer._methods, f"{name}_select")
        ours, result = race(
            job, ours, lambda: run(context, config, X, y, plan, **settings), X, y, f"pls4all{note}"
        )
        chosen = np.sort(result.vector_int64("selected_indices"))
        if name == "random_frog":
            chosen = np.sort(result.vector_int64("best_indices"))
        if name in PATHS:
            same(rmsecv(X, y, chosen)[-1], result.matrix(PATHS[name]).min())
        elif name != "vissa":  # which reports no error for its final subset
            same(rmsecv(X, y, chosen)[-1], result.scalar("best_rmse"))
        return rmsecv(X, y, ours.get_support()).min(), rmsecv(X, y, chosen)[-1]

    exhaustive = [
        search("20 intervals", ws.IPLS("single", **OURS), "interval", "",
               interval_width=width, step=width),
        search("Moving window", ws.IPLS("window", width=width, step=1, **OURS), "interval", "",
               interval_width=width, step=1),
        search("Synergy, pairs", ws.IPLS("synergy", max_combined=2, **OURS), "sipls", "",
               interval_width=width, combination_size=2),
    ]  # fmt: skip
    for ours, theirs in exhaustive:  # we try their subsets, and fewer components as well
        assert ours <= theirs * (1 + 1e-6)
    search("Backward iPLS", ws.IPLS("backward", **OURS), "bipls", "",
           interval_width=width, min_intervals=1)  # fmt: skip
    search("Random frog, 500 steps", ws.RandomFrog(n_iterations=500, n_initial=20, **OURS),
           "random_frog", "; no final choice of size", n_iterations=500, initial_size=20,
           min_size=COMPONENTS, max_size=p, top_k=20)  # fmt: skip
    search("CARS", ws.CARS(**OURS), "cars", "; no sampling",
           n_iterations=50, min_features=COMPONENTS)  # fmt: skip
    search("Shaving", ws.Shaving(**OURS), "shaving", f"; stops at {COMPONENTS} channels",
           n_steps=int(np.log(p / COMPONENTS) / np.log(1.25)), min_features=COMPONENTS,
           shave_fraction=0.2)  # fmt: skip
    search("VISSA, 3 x 60", ws.VISSA(n_submodels=60, max_rounds=3, max_windows=p, **OURS), "vissa",
           "; no final choice of size", n_iterations=3, n_submodels=60)  # fmt: skip
    genetic = ws.GA(
        n_runs=1, n_generations=30, population=40, mutation=2 / p, max_windows=p, **OURS
    )
    search("GA, 30 x 40", genetic, "ga", "; its own breeding rules", n_generations=30,
           population_size=40, min_features=COMPONENTS, max_features=30,
           mutation_rate=2 / p)  # fmt: skip

    plain = {"top_k": 20, "n_components": COMPONENTS, "scale_x": False, "solver": "nipals"}
    vip, ratio = peer.VIPSelector(**plain), peer.SelectivityRatioSelector(**plain)
    ours, _ = race("VIP", ws.VIP(COMPONENTS), lambda: vip.fit(X, y), X, y, "pls4all")
    same(ours.scores_, vip.scores_)
    note = "pls4all; another statistic, so not compared"
    race(
        "Selectivity ratio", ws.SelectivityRatio(COMPONENTS, 1), lambda: ratio.fit(X, y), X, y, note
    )
    theirs = peer.SPASelector(20, n_components=COMPONENTS)
    note = "pls4all; other rules and no cross-validation, so not compared"
    race("SPA, one chain of 20", ws.SPA(20, 1, cv=FOLDS), lambda: theirs.fit(X, y), X, y, note)


if __name__ == "__main__":
    with threadpool_limits(1):
        print(f"{blas()}; simulated spectra, {COMPONENTS} components, {FOLDS} folds")
        for n, p in SIZES:
            print(f"\n| {n} x {p} | wavesift | Peer | Ratio | The peer |\n|---|---|---|---|---|")
            against_ikpls(*spectra(n, p))
            against_pls4all(*spectra(n, p))
