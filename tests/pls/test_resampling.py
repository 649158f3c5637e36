import sys

import numpy as np
import pytest
from examples import bands
from hypothesis import given
from hypothesis import strategies as st
from oracles.nipals import nipals

from wavesift.dataset.folds import deal, draw
from wavesift.pls import products
from wavesift.pls import resampling as batches
from wavesift.pls.regression import fit_pls
from wavesift.pls.resampling import held_out_errors, resampled_fits


def assert_close(actual, expected, tolerance=1e-8):
    np.testing.assert_allclose(actual, expected, rtol=0, atol=tolerance * np.abs(expected).max())


def with_singular_values(n, p, values, seed=0):
    rng = np.random.default_rng(seed)
    left = np.linalg.qr(rng.normal(size=(n, len(values))))[0]
    X = left * values @ np.linalg.qr(rng.normal(size=(p, len(values))))[0].T
    return X, left @ rng.normal(size=len(values)) + rng.normal(0, 0.01, n)


@given(st.integers(12, 40), st.integers(1, 90), st.integers(1, 5), st.integers(0, 99))
def test_resampled_coefficients_are_those_of_nipals(n, p, n_components, seed):
    rng = np.random.default_rng(seed)
    X, y, n_components = rng.normal(5, 1, (n, p)), rng.normal(size=n), min(n_components, p)
    draws = draw(np.arange(n), 60, 0.7, rng)
    coefficients, _ = resampled_fits(X, y, draws, n_components)
    for number in 0, 31, 59:
        rows = draws[number]
        assert_close(coefficients[:, number], nipals(X[rows], y[rows], n_components)[0])


@pytest.mark.parametrize("n_folds", [4, 60])  # on X itself, and on its rotation
def test_held_out_errors_are_those_of_nipals_at_every_count(n_folds):
    X, y, _ = bands()
    folds = deal(np.arange(len(y)), n_folds, None)
    errors = held_out_errors(X, y, folds, 8)
    for count in 1, 4, 8:
        expected = []
        for train, test in zip(folds.train, folds.test, strict=True):
            coef, intercept = nipals(X[train], y[train], count)
            expected.extend(X[test] @ coef + intercept - y[test])
        assert_close(errors[:, count - 1], np.array(expected))


@pytest.mark.parametrize(("n", "p"), [(40, 200), (200, 30)])
def test_a_condition_number_of_a_million_costs_no_accuracy(n, p):
    X, y = with_singular_values(n, p, np.logspace(0, -6, 12))
    draws = draw(np.arange(n), 100, 0.8, np.random.default_rng(0))
    for count in 6, 12:
        assert_close(fit_pls(X, y, count).coef, nipals(X, y, count)[0])
        expected = nipals(X[draws[0]], y[draws[0]], count)[0]
        assert_close(resampled_fits(X, y, draws, count)[0][:, 0], expected)


@pytest.mark.parametrize("noise", [0, 0.1])
def test_mixtures_of_four_bands_give_the_four_component_model(noise):
    rng = np.random.default_rng(0)
    heights = rng.random((30, 4))
    X = heights @ np.exp(-((np.linspace(0, 9, 100) - [[2], [3], [5], [7]]) ** 2)) + 100
    y = heights[:, 0] + rng.normal(0, noise, 30)
    fit = fit_pls(X, y, 10)
    assert fit.n_components == 4
    assert_close(fit.coef, nipals(X, y, 4)[0])
    draws = draw(np.arange(30), 50, 0.5, rng)
    assert_close(resampled_fits(X, y, draws, 10)[0][:, 0], nipals(X[draws[0]], y[draws[0]], 4)[0])


def test_full_rank_pls_is_least_squares():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(30, 6)), rng.normal(size=30)
    assert_close(fit_pls(X, y, 6).coef, np.linalg.lstsq(np.c_[X, np.ones(30)], y)[0][:6])


@pytest.mark.parametrize(("x_unit", "y_unit"), [(1e-60, 1e40), (1e60, 1e60), (1e-60, 1e-60)])
def test_units_only_scale_the_coefficients(x_unit, y_unit):
    X, y, _ = bands()
    assert_close(fit_pls(X * x_unit, y * y_unit, 6).coef * x_unit / y_unit, fit_pls(X, y, 6).coef)


def test_the_chunk_size_changes_nothing(monkeypatch):
    X, y, _ = bands()
    draws = draw(np.arange(len(y)), 40, 0.5, np.random.default_rng(0))
    whole = resampled_fits(X, y, draws, 5)[0]
    monkeypatch.setattr(batches, "LARGEST_CHUNK", 1)
    assert_close(resampled_fits(X, y, draws, 5)[0], whole, 1e-11)


def test_a_target_that_is_constant_in_one_fold_is_predicted_as_that_constant():
    X, y = bands(n=12)[0], np.r_[9.0, np.full(11, 0.1)]
    errors = held_out_errors(X, y, deal(np.arange(12), 12, None), 5)
    assert np.isfinite(errors).all()
    assert_close(errors[0], np.full(5, -8.9))


@pytest.mark.parametrize("fault", ["import", "compilation"])
def test_blas_takes_over_if_the_internals_of_numba_move(monkeypatch, fault):
    assert products.IS_TILED
    if fault == "import":
        monkeypatch.delattr("wavesift.pls.tiles")
        monkeypatch.delitem(sys.modules, "wavesift.pls.tiles")
        monkeypatch.delattr("numba.core.codegen.get_host_cpu_features")
    else:
        monkeypatch.setattr("wavesift.pls.tiles.multiply", lambda A, B, out: A.gone)
    A, B, out = np.eye(5), np.arange(100.0).reshape(5, 20), np.empty((5, 20))
    products._best_product()(A, B, out)
    assert_close(out, B)
