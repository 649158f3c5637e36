import numpy as np
import pytest
from examples import bands
from oracles.nipals import nipals, total_opls_vip
from scipy.stats import median_abs_deviation

import wavesift as ws
from wavesift.dataset.folds import draw
from wavesift.methods.selectors.mod_vip_mcuve import tolerance_factor
from wavesift.simulation import PAPER_COEFFICIENTS, paper_simulation


def test_the_tolerance_factor_is_natrellas():
    assert tolerance_factor(43, alpha=0.01, gamma=0.90) == pytest.approx(1.8751896, abs=1e-7)


def test_too_few_resamples_for_a_tolerance_limit_are_refused():
    with pytest.raises(ws.InputError, match="n_resamples=2 is too few"):
        ws.ModVIPMCUVE(n_resamples=2).fit(*bands()[:2])


def in_standard_order():
    """The draws follow the first channel's order, so that the table's own decides nothing."""
    X, y, _ = bands(n=40, p=50, noise=0.02)
    return X[X[:, 0].argsort()], y[X[:, 0].argsort()]


def appended_noise_coefficients(X, y, n_components, n_draws, n_noise):
    """Fit with noise columns really appended, on the draws and noise of seed 0."""
    rng = np.random.default_rng([0, 1])
    draws = draw(np.arange(len(y)), n_draws, 0.5, rng)
    wide = np.c_[X, 1e-10 * X.std() * rng.random((n_noise, len(y))).T]
    return np.array([nipals(wide[rows], y[rows], n_components)[0] for rows in draws])


def test_the_five_steps_match_a_plain_loop_with_appended_noise():
    X, y = in_standard_order()
    b = appended_noise_coefficients(X * total_opls_vip(X, y, 4), y, 4, 60, 50)
    reliability = np.abs(np.median(b, axis=0)) / median_abs_deviation(b, scale="normal")
    real, noise = reliability[:50], reliability[50:]
    k = tolerance_factor(60, 0.05, 0.95)
    cutoff = np.median(noise) + k * median_abs_deviation(noise, scale="normal")
    kept = real > cutoff
    weights = total_opls_vip(X[:, kept], y, 4)
    coef, intercept = nipals(X[:, kept] * weights, y, 4)

    settings = {"n_components": 4, "n_resamples": 60, "n_noise": 50}
    selector = ws.ModVIPMCUVE(**settings).fit(X, y)
    np.testing.assert_allclose(selector.reliability_, real, rtol=1e-5)
    np.testing.assert_allclose(selector.noise_reliability_, noise, rtol=1e-5)
    assert selector.cutoff_ == pytest.approx(cutoff, rel=1e-5)
    assert 4 < kept.sum() < 50
    np.testing.assert_allclose(selector.transform(X), X[:, kept] * weights, rtol=1e-8)
    model = ws.Calibrator("mod-vip-mcuve-plain", "none", settings=settings).fit(X, y)
    np.testing.assert_allclose(model.predict(X), X[:, kept] * weights @ coef + intercept)


def test_classical_mcuve_cuts_at_the_most_reliable_appended_noise():
    X, y = in_standard_order()
    b = appended_noise_coefficients(X, y, 4, 60, 50)
    reliability = np.abs(b.mean(axis=0)) / b.std(axis=0, ddof=1)
    selector = ws.MCUVE(4, 60).fit(X, y)
    np.testing.assert_allclose(selector.scores_, reliability[:50], rtol=1e-6)
    assert selector.cutoff_ == pytest.approx(reliability[50:].max())
    top = ws.MCUVE(4, 60, n_select=5).fit(X, y).get_support(indices=True)
    assert set(top) == set(np.argsort(reliability[:50])[-5:])


@pytest.mark.parametrize("noise", [0.03, 1])
def test_the_papers_simulation_keeps_the_true_variables_and_few_others(noise):
    true = np.array(list(PAPER_COEFFICIENTS)) - 1
    tables = (paper_simulation(noise, seed).query("set == 'train'") for seed in range(100))
    kept = np.mean([ws.ModVIPMCUVE().fit(t.iloc[:, 3:], t["y"]).get_support() for t in tables], 0)
    assert kept[true].sum() >= 5.95
    assert np.delete(kept, true).sum() <= 3.5


def test_a_channel_that_varies_in_one_sample_only_is_not_called_reliable_for_rounding():
    X, y, _ = bands()
    X[:, 7] = 0.3
    X[0, 7] = 0.4
    assert ws.ModVIPMCUVE(subsample=0.3).fit(X, y).scores_[7] == 0


def test_holding_few_duals_at_once_changes_nothing(monkeypatch):
    X, y, _ = bands()
    whole = ws.ModVIPMCUVE().fit(X, y)
    monkeypatch.setattr("wavesift.methods.selectors.mcuve.MOST_DUALS", 4000)
    parts = ws.ModVIPMCUVE().fit(X, y)
    np.testing.assert_allclose(parts.scores_, whole.scores_, rtol=1e-7)
    assert parts.cutoff_ == pytest.approx(whole.cutoff_)
