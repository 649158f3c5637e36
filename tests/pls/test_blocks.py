"""Tall data takes another road, to the same numbers."""

import numpy as np
import pytest
from examples import bands
from oracles.nipals import nipals

import wavesift as ws
from wavesift.dataset.folds import deal, draw_blocks
from wavesift.pls import blocks
from wavesift.pls.resampling import held_out_errors, resampled_fits

ROWS = np.arange(1200)


def assert_close(actual, expected, tolerance):
    np.testing.assert_allclose(actual, expected, rtol=0, atol=tolerance * np.abs(expected).max())


@pytest.mark.parametrize(("p", "rough"), [(30, False), (300, False), (300, True)])
@pytest.mark.parametrize("unit", [1.0, 1e-50])
def test_block_fits_are_those_of_nipals_and_of_the_kernel(p, rough, unit, monkeypatch):
    X, y, _ = bands(n=1200, p=p)
    X, tolerance = (X + 50) * unit, 2e-3 if rough else 1e-7
    (draws,), folds = draw_blocks(ROWS, 12, 0.5, np.random.default_rng(0)), deal(ROWS, 5, None)
    assert blocks.row_blocks(X, draws) and blocks.row_blocks(X, folds.train)
    coefficients, duals = resampled_fits(X, y, draws, 9, rough)
    errors = held_out_errors(X, y, folds, 9, rough)
    assert_close(
        coefficients[:, 7] * unit, nipals(X[draws[7]] / unit, y[draws[7]], 9)[0], tolerance
    )
    monkeypatch.setattr(blocks, "FEWEST_ROWS", 10**9)
    assert_close(duals, resampled_fits(X, y, draws, 9)[1], tolerance)
    assert_close(errors, held_out_errors(X, y, folds, 9), tolerance)


@pytest.mark.parametrize(("p", "rough"), [(30, False), (300, True)])
@pytest.mark.parametrize("noise", [0, 0.1])
def test_tall_mixtures_of_six_things_stop_at_six_components(p, rough, noise):
    X, y, _ = bands(n=1200, p=p, noise=0)
    y = y + np.random.default_rng(0).normal(0, noise, 1200)
    (draws,) = draw_blocks(ROWS, 5, 0.5, np.random.default_rng(0))
    coefficients, _ = resampled_fits(X, y, draws, 15, rough)
    assert_close(coefficients[:, 0], nipals(X[draws[0]], y[draws[0]], 6)[0], 1e-3)


def test_draws_of_blocks_are_even_halves_that_part_no_replicates():
    draws = np.vstack(draw_blocks(ROWS // 3, 500, 0.5, np.random.default_rng(0)))
    assert draws.shape == (500, 1200) and (draws.sum(axis=1) == 600).all()
    assert (draws[:, ::3] == draws[:, 2::3]).all()
    assert np.abs(draws.mean(axis=0) - 0.5).max() < 0.1


def test_drawing_blocks_passes_as_few_useless_channels_as_drawing_rows():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(3000, 300))
    kept = ws.ModVIPMCUVE(2).fit(X, X[:, :5].sum(axis=1) + rng.normal(size=3000)).get_support()
    assert kept[:5].all() and kept[5:].mean() < 0.2
