import numpy as np
import pytest
from examples import PLANTED, as_spectra, bands
from scipy.stats import ttest_1samp

import wavesift as ws
from wavesift.assessment.verdict import mean_and_margin

X, Y, NM = bands()


def calibrated(spectra, **options):
    return ws.calibrate(spectra, "oil", **{"jobs": 1, **options})


def test_the_planted_band_is_kept_and_the_error_holds_on_new_samples():
    result = calibrated(as_spectra(X, Y, NM))
    assert np.abs(result["oil"].selected - PLANTED).min() <= 20
    new = as_spectra(*bands(n=300, seed=1))
    error = np.std(result.model.predict(new)["oil"] - new.reference("oil"))
    assert error == pytest.approx(result["oil"].nested.rmse, rel=0.3)


def test_the_baseline_is_method_pls_on_the_same_folds():
    spectra = as_spectra(X, Y, NM)
    (selected,), (full,) = (calibrated(spectra, method=m).records() for m in ("vip", "pls"))
    assert selected["rmsecv_full"] == pytest.approx(full["rmsecv"])


@pytest.mark.parametrize("seed", range(3))
def test_shuffled_references_give_no_predictive_signal(seed):
    result = calibrated(as_spectra(X, np.random.default_rng(seed).permutation(Y), NM))
    assert result["oil"].nested.q2 < 0.1
    assert "no predictive signal" in result.summary()


@pytest.mark.parametrize("marked_by", ["ids", "spectra", "column", "option"])
def test_replicates_of_noise_give_no_signal_however_they_are_marked(marked_by):
    rng = np.random.default_rng(0)
    fruit = np.tile(np.arange(25), 3)
    scans, y = rng.normal(size=(25, len(NM)))[fruit], rng.normal(size=25)[fruit]
    if marked_by != "spectra":
        scans = scans + rng.normal(0, 0.01, scans.shape)
    if marked_by == "option":
        y = y + rng.normal(0, 0.01, len(y))
    columns = {"fruit": fruit} if marked_by in ("column", "option") else {}
    spectra = as_spectra(scans, y, NM, fruit.astype(str) if marked_by == "ids" else None, **columns)
    result = calibrated(spectra, group="Fruit" if marked_by == "option" else None)
    assert result["oil"].verdict == "no signal"
    assert "25 independent samples" in result.summary()


def test_the_verdict_tells_help_from_harm():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(100, 60))
    y = X[:, 0] + 0.2 * X[:, 1] + rng.normal(0, 0.05, 100)
    spectra = as_spectra(X, y, np.arange(60))
    assert "Selection helped" in calibrated(spectra, preprocess="none").summary()
    one = calibrated(spectra, preprocess="none", method="mcuve", settings={"n_select": 1})
    assert "Selection hurt" in one.summary()
    everything = calibrated(spectra, preprocess="none", method="vip", settings={"threshold": 0})
    assert "no clear difference" in everything.summary()


def test_the_margin_is_students():
    values = np.random.default_rng(0).normal(size=20)
    mean, margin = mean_and_margin(np.repeat(values, 3), np.repeat(np.arange(20), 3))
    assert (mean - margin, mean + margin) == pytest.approx(
        ttest_1samp(values, 0).confidence_interval()
    )


def test_when_nothing_passes_the_smallest_model_is_flagged_and_counted():
    result = calibrated(as_spectra(X, Y, NM), method="vip", settings={"threshold": 99})
    (record,) = result.records()
    assert record["fallback"] and len(record["selected"]) == 1
    assert np.isfinite(result["oil"].nested.predicted).all()
    assert "No channel passed in 10 outer folds" in result.summary()


def test_dead_and_noisy_edge_channels_do_little_harm():
    spoiled = X.copy()
    spoiled[:, :3] = 0
    spoiled[:, -3:] += np.random.default_rng(0).normal(0, 0.5, (len(X), 3))
    calibration = calibrated(as_spectra(spoiled, Y, NM), preprocess="none")["oil"]
    assert calibration.wavelengths()["weight"][:3].tolist() == [0, 0, 0]
    assert calibration.nested.q2 > 0.99


@pytest.mark.parametrize(("x_unit", "y_unit"), [(1e-12, 1e9), (1e12, 1e-9)])
def test_units_change_no_choice(x_unit, y_unit):
    plain = calibrated(as_spectra(X, Y, NM))["oil"]
    scaled = calibrated(as_spectra(X * x_unit, Y * y_unit, NM))["oil"]
    assert scaled.bands == plain.bands
    assert scaled.nested.rmse == pytest.approx(plain.nested.rmse * y_unit)


@pytest.mark.parametrize(("n", "p"), [(8, 120), (5, 120), (30, 1), (30, 2)])
def test_tiny_data_is_validated(n, p):
    calibration = calibrated(as_spectra(X[:n, :p], Y[:n], NM[:p]))["oil"]
    assert len(calibration.nested.folds) == min(n, 10)
    errors = calibration.nested.errors
    assert calibration.nested.q2 == pytest.approx(1 - errors @ errors / (n * Y[:n].var()))


def test_a_target_that_is_constant_but_for_one_sample_gives_finite_predictions():
    result = calibrated(as_spectra(X, np.r_[5, np.full(len(X) - 1, 0.1)], NM))
    assert np.isfinite(result["oil"].nested.predicted).all()


@pytest.mark.parametrize("n", [10, 60])
def test_a_model_that_lost_the_full_spectrums_signal_is_flagged_as_having_none(n):
    rng = np.random.default_rng(0)
    baseline, y = rng.normal(size=(2, n))
    spectra = as_spectra(np.c_[100 * baseline, 100 * baseline + y], y, [1100, 1200])
    result = calibrated(spectra, method="mcuve", settings={"n_select": 1, "n_resamples": 20})
    assert result["oil"].verdict == "hurt"
    assert "Do not use it" in result.summary()
    assert result.model.predict(spectra)["oil_flags"].str.contains("no-signal").all()


def test_detrending_too_few_channels_leaves_no_rounding_to_fit():
    result = calibrated(as_spectra(X, Y, NM), ranges="1300-1310", preprocess="detrend:2")
    assert result["oil"].verdict == "no signal"
    assert "No channel varies" in result.summary()


def test_targets_that_differ_only_in_case_are_told_apart():
    spectra = as_spectra(X[:8], Y[:8], NM, Oil=-Y[:8])
    result = ws.calibrate(spectra, ["Oil", "oil"], method="pls", preprocess="none", jobs=1)
    assert [result[name].target for name in ("Oil", "oil")] == ["Oil", "oil"]
