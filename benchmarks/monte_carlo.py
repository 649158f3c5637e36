"""500 Monte Carlo fits through MCUVE.fit, beside the faster of ikpls's algorithms in a loop."""

import numpy as np
from ikpls.numpy import PLS as IKPLS
from threadpoolctl import threadpool_limits
from timing import blas, fastest, spectra

from wavesift import MCUVE
from wavesift.methods.selectors.mcuve import draws_of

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


def compare(n, p, n_components, share):
    X, y = spectra(n, p)
    rng = np.random.default_rng([0, 1])  # the draws of seed 0, on the rows in their standard order
    X, y = X[X[:, 0].argsort()], y[X[:, 0].argsort()]
    draws = np.vstack(draws_of(X.shape, np.arange(n), DRAWS, share, rng))
    algorithm = min(
        (1, 2), key=lambda a: fastest(lambda: ikpls_loop(X, y, draws[:10], n_components, a))[0]
    )
    theirs, expected = fastest(lambda: ikpls_loop(X, y, draws, n_components, algorithm))
    ours, selector = fastest(lambda: MCUVE(n_components, DRAWS, share, n_select=p // 10).fit(X, y))
    with_noise, _ = fastest(lambda: MCUVE(n_components, DRAWS, share).fit(X, y))
    np.testing.assert_allclose(selector.scores_, expected, rtol=1e-6, atol=1e-6)
    print(
        f"| {n} x {p}, {n_components}, {share} | {ours * 1e3:.1f} ms "
        f"| {theirs * 1e3:.0f} ms ({algorithm}) "
        f"| {theirs / ours:.1f}x | {theirs / with_noise:.1f}x |"
    )


if __name__ == "__main__":
    with threadpool_limits(1):
        print(f"{blas()}\n")
        print("| Job | MCUVE.fit | ikpls (algorithm) | Ratio | With noise |")
        print("|---|---|---|---|---|")
        for share in SUBSAMPLES:
            for job in JOBS:
                compare(*job, share)
