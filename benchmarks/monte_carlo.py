"""500 Monte Carlo fits through MCUVE.fit, beside the faster of ikpls's algorithms in a loop."""

import numpy as np
from ikpls.numpy import PLS as IKPLS
from threadpoolctl import threadpool_limits
from timing import blas, fastest, spectra

from wavesift import MCUVE
from wavesift.dataset.folds import draw

DRAWS = 500
JOBS = [(80, 700, 10), (500, 2000, 15), (8000, 560, 20)]
SUBSAMPLES = 0.5, 0.8  # the default, and a usual choice; only the peer has more to do


def ikpls_loop(X, y, draws, n_components, algorithm):
    model = IKPLS(algorithm=algorithm, scale_X=False, scale_Y=False, copy=False)
    coefficients = np.empty((len(draws), X.shape[1]))
    for number, rows in enumerate(draws):
        model.fit(X[rows], y[rows], n_components)
        coefficients[number] = model.B[-1, :, 0]
    return np.abs(coefficients.mean(axis=0)) / coefficients.std(axis=0, ddof=1)


def compare(n, p, n_components, share, peak):
    X, y = spectra(n, p)
    draws = draw(np.arange(n), DRAWS, share, np.random.default_rng([0, 1]))  # those of seed 0
    algorithm = min(
        (1, 2), key=lambda a: fastest(lambda: ikpls_loop(X, y, draws[:10], n_components, a))[0]
    )
    theirs, expected = fastest(lambda: ikpls_loop(X, y, draws, n_components, algorithm))
    ours, selector = fastest(lambda: MCUVE(n_components, DRAWS, share, n_select=p // 10).fit(X, y))
    with_noise, _ = fastest(lambda: MCUVE(n_components, DRAWS, share).fit(X, y))
    np.testing.assert_allclose(selector.scores_, expected, rtol=1e-6, atol=1e-6)
    # Two products a component on the narrower of X and its rotation, and one for the coefficients.
    flops = DRAWS * (4 * n_components * n * min(n, p) + 2 * n * p)
    print(
        f"| {n} x {p}, {n_components}, {share} | {ours * 1e3:.1f} ms "
        f"| {theirs * 1e3:.0f} ms ({algorithm}) "
        f"| {theirs / ours:.1f}x | {theirs / with_noise:.1f}x | {flops / ours / peak:.0%} |"
    )


if __name__ == "__main__":
    with threadpool_limits(1):
        square = np.random.default_rng(0).random((2000, 2000))
        peak = 2 * 2000**3 / fastest(lambda: square @ square)[0]
        print(f"{blas()}; matrix-product peak {peak / 1e9:.0f} GFLOP/s\n")
        print("| Job | MCUVE.fit | ikpls (algorithm) | Ratio | With noise | Of peak |")
        print("|---|---|---|---|---|---|")
        for share in SUBSAMPLES:
            for job in JOBS:
                compare(*job, share, peak)
