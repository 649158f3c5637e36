import numpy as np
import pytest
from examples import as_spectra
from numpy.testing import assert_allclose

import wavesift as ws
from wavesift.pls.ridge import ridge

NM = np.arange(400.0, 1900, 15)


@pytest.fixture(scope="module")
def result():
    """One compound absorbs at 460 nm alone; the other at both 1200 and 1720 nm."""
    rng = np.random.default_rng(0)
    first, second = rng.uniform(0, 1, (2, 60, 1))
    at = {centre: np.exp(-0.5 * ((NM - centre) / 20) ** 2) for centre in (460, 1200, 1720)}
    X = first * at[460] + second * (at[1200] + at[1720]) + rng.normal(0, 0.005, (60, len(NM)))
    y = (first + second).ravel() + rng.normal(0, 0.05, 60)
    return ws.calibrate(as_spectra(X, y, NM), "oil", preprocess="none", settings={"cv": 4}, jobs=1)


def test_a_band_is_needed_only_if_no_other_says_the_same(result):
    def band_at(nm):
        return next(band for band in result["oil"].main_bands if band.low <= nm <= band.high)

    assert band_at(460).needed and band_at(460).loss > 3
    for twin in band_at(1200), band_at(1720):
        assert not twin.needed and abs(twin.loss) < 0.1
    assert all(band.frequency >= 0.7 for band in result["oil"].main_bands)


def test_compounds_are_hinted_for_needed_bands_alone(result):
    assert "carotenoids" in result.page()
    assert "C-H first overtone" in result.page() and "hydrocarbons" not in result.page()


def test_dropping_columns_from_a_ridge_is_fitting_it_without_them():
    rng = np.random.default_rng(0)
    X, y, dropped = rng.normal(size=(30, 6)), rng.normal(size=30), np.arange(6) % 3 == 0
    fit = ridge(X, y := y + X.sum(axis=1))
    Z = X - X.mean(axis=0)
    penalty = (fit.normal - Z.T @ Z)[0, 0]
    rest = Z[:, ~dropped]
    direct = y.mean() + rest @ np.linalg.solve(rest.T @ rest + penalty * np.eye(4), rest.T @ y)
    assert_allclose(X @ fit.coef + fit.intercept + fit.change_without(dropped, X), direct)
