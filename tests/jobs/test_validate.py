from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from examples import as_spectra, bands
from msgspec import structs
from scipy import stats

import wavesift as ws
from wavesift.assessment.agreement import agreement
from wavesift.jobs.validate.control_chart import ControlChart

QUICK = {"method": "pls", "preprocess": "none", "jobs": 1}


@pytest.fixture(scope="module")
def model():
    return ws.calibrate(as_spectra(*bands(n=80)), "oil", **QUICK).model


def lab(change=lambda y: y, n=30, seed=1, **columns):
    X, y, nm = bands(n=n, seed=seed)
    return as_spectra(X, change(y), nm, **columns)


def test_the_statistics_match_scipy(model):
    new = lab(lambda y: 0.995 * y + 0.04)
    y, predicted = new.table["oil"].to_numpy(), model.predict(new)["oil"].to_numpy()
    errors, rmsecv = predicted - y, model["oil"].rmsecv
    record = ws.validate(model, new, lab_error=0.03).records()[0]
    bias, sep, slope = (record["tests"][name] for name in ("bias", "sep", "slope"))
    mean, line = stats.ttest_1samp(errors, 0), stats.linregress(predicted, y)
    t, F = (line.slope - 1) / line.stderr, stats.tvar(errors) / rmsecv**2
    rmsep = np.linalg.norm(errors) / 30**0.5
    pairs = [
        (record["rmsep"], rmsep),
        (record["bias"], stats.tmean(errors)),
        (bias["statistic"], mean.statistic),
        (bias["p"], mean.pvalue),
        (bias["high"], np.diff(mean.confidence_interval())[0] / 2),
        (record["sep"], stats.tstd(errors)),
        (sep["statistic"], F),
        (sep["p"], stats.f.sf(F, 29, 80)),
        (sep["high"], rmsecv * stats.f.ppf(0.95, 29, 80) ** 0.5),
        (record["slope"], line.slope),
        (record["intercept"], line.intercept),
        (slope["statistic"], t),
        (slope["p"], 2 * stats.t.sf(abs(t), 28)),
        (1 - record["r2"], np.sum(errors**2) / np.sum((y - y.mean()) ** 2)),
        (1 - record["r2_correlation"], 1 - line.rvalue**2),
        (record["rpd"], stats.tstd(y) / stats.tstd(errors)),
        (record["rpiq"], stats.iqr(y) / rmsep),
        (record["rmsep_without_lab"], (rmsep**2 - 0.03**2) ** 0.5),
    ]
    np.testing.assert_allclose(*zip(*pairs, strict=True), rtol=1e-7)


def test_a_sound_model_seldom_fails():
    rng, failed = np.random.default_rng(0), 0
    for _ in range(500):
        predicted, rmsecv = rng.normal(size=25), 0.3 * np.sqrt(rng.chisquare(60) / 60)
        found = agreement(predicted, predicted + rng.normal(0, 0.3, 25), 25, rmsecv, 60)
        failed += any(test.outcome == "failed" for test in found.tests.values())
    assert 5 <= failed <= 25


def test_a_trifling_bias_among_many_samples_is_only_a_warning():
    rng = np.random.default_rng(0)
    predicted = rng.normal(size=5000)
    bias = agreement(predicted, predicted + rng.normal(0.03, 0.3, 5000), 5000, 0.3, 60).bias
    assert bias.p < 1e-6
    assert bias.outcome == "warning"


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda y: y + 0.5, "too low on average.*corrected..bias"),
        (lambda y: 10 + 1.1 * (y - 10), "the slope is 1.1 .*corrected..slope"),
        (lambda y: y + 0.3 * (-1) ** np.argsort(np.argsort(y)), "scatter more.*cannot mend"),
        (lambda y: 20 - y, "the slope is -.*cannot mend"),
        (lambda y: 2 * y + (-1) ** np.arange(len(y)), "the slope is .*cannot mend"),
    ],
)
def test_the_verdict_names_the_fault_and_its_cure(model, change, words):
    validation = ws.validate(model, lab(change))
    assert not validation.passed
    assert pd.Series([validation.summary()]).str.match(f"oil: Failed: .*{words}").all()


def test_a_model_without_signal_fails_though_it_keeps_its_poor_promise():
    shuffle = np.random.default_rng(0).permutation
    model = ws.calibrate(lab(shuffle, n=60, seed=0), "oil", **QUICK).model
    assert "Failed: the calibration found no" in ws.validate(model, lab(shuffle)).summary()


def test_scanning_each_sample_again_makes_nothing_more_significant(model):
    once = lab(lambda y: y + 0.01)
    one, three = (ws.validate(model, s)["oil"] for s in (once, once.take(np.arange(90) % 30)))
    assert len(three.chart.errors) == three.n_samples == 30
    for name in "bias", "slope":
        wanted = one.agreement.tests[name].statistic
        assert three.agreement.tests[name].statistic == pytest.approx(wanted, rel=0.02)


def test_each_control_rule_fires_where_it_is_broken():
    errors = np.array([0.5, -3.5, 0.1, 2.5, -0.1, 2.2, -2.5, *[0.3] * 9, -1])
    alarms = ControlChart(np.arange(len(errors)), errors, 1.0).alarms
    assert [np.flatnonzero(rows).tolist() for rows in alarms.values()] == [[1], [5], [15]]


def test_the_chart_follows_the_order_column_and_refuses_ambiguous_dates(model):
    dated = lab(n=4, day=["2024-03-01", "2024-01-15 09:30", "2023-12-31", "2024-01-15"])
    assert list(ws.validate(model, dated, order="day")["oil"].chart.ids) == ["s2", "s3", "s1", "s0"]
    with pytest.raises(ws.InputError, match=r"s0.*01/02/2024.*2024-02-01"):
        ws.validate(model, lab(n=4, day=["01/02/2024"] * 4), order="day")


def test_bad_scans_and_missing_references_are_left_out_and_named(model):
    new = lab(lambda y: np.r_[np.nan, y[1:]])
    new.X[1, 3] = np.nan
    validation = ws.validate(model, new)
    assert validation["oil"].n_samples == 28
    assert "incomplete scans: s1" in validation.summary()


def test_too_few_samples_or_no_references_are_refused(model):
    with pytest.raises(ws.InputError, match="3 independent samples"):
        ws.validate(model, lab(n=3))
    with pytest.raises(ws.InputError, match=r"no reference values for oil.*`reference`"):
        ws.validate(model, replace(lab(), table=pd.DataFrame({"fat": np.ones(30)})))


@pytest.mark.parametrize(("kind", "degree"), [("bias", 0), ("slope", 1)])
def test_a_correction_is_least_squares_and_its_error_is_at_least_the_held_out_one(
    model, kind, degree
):
    new = lab(lambda y: 1.05 * y + 2)
    x, y = model["oil"].predict(new), new.table["oil"].to_numpy()

    def line(rows):
        return x + np.polyval(np.polyfit(x[rows], (y - x)[rows], degree), x)

    fixed = ws.validate(model, new).corrected(kind)["oil"]
    np.testing.assert_allclose(fixed.predict(new), line(slice(None)))
    held_out = [line(np.arange(30) != row)[row] - y[row] for row in range(30)]
    assert 1 - 1e-9 < fixed.rmsecv / np.sqrt(np.mean(np.square(held_out))) < 1.3


def test_corrections_add_up(model):
    drifted = lab(lambda y: 0.9 * y + 2)
    once = ws.validate(model, lab(lambda y: 1.2 * y - 1)).corrected("slope")
    twice, direct = (ws.validate(m, drifted).corrected("slope")["oil"] for m in (once, model))
    np.testing.assert_allclose(twice.predict(drifted), direct.predict(drifted))
    assert len(twice.history) == 2


def test_references_that_fall_with_the_prediction_cannot_correct_the_slope(model):
    with pytest.raises(ws.InputError, match="correct only the bias"):
        ws.validate(model, lab(lambda y: 20 - y)).corrected("slope")


def test_one_check_sample_scanned_daily_claims_nothing_about_the_slope(model):
    X, y, nm = bands(n=1, noise=0)
    scans = X + np.random.default_rng(0).normal(0, 0.003, (10, len(nm)))
    summary = ws.validate(model, as_spectra(scans, y.repeat(10), nm)).summary()
    assert "no significant bias or loss" in summary and "nan" not in summary


@pytest.mark.parametrize("n", [80, 500])
@pytest.mark.parametrize("digits", [12, 4])
def test_a_model_is_not_checked_on_its_own_calibration_samples(n, digits):
    own = lab(n=n, seed=0)
    model = ws.calibrate(own, "oil", **QUICK).model
    some = own.take(np.arange(0, n, 7))
    with pytest.raises(ws.InputError, match="was calibrated on these samples"):
        ws.validate(model, replace(some, X=some.X.round(digits), ids="new-" + some.ids))


def test_calibration_samples_among_new_ones_are_left_out_and_named(model):
    (X, y, nm), (old_X, old_y, _) = bands(n=30, seed=1), bands(n=80)
    validation = ws.validate(model, as_spectra(np.r_[X, old_X[:2]], np.r_[y, old_y[:2]], nm))
    assert validation["oil"].predicted == pytest.approx(model["oil"].predict(lab()))
    assert "calibrated on: s30, s31." in validation.summary()


@pytest.mark.parametrize("most", [1, 2, None])
def test_no_stranger_is_taken_for_a_calibration_sample(most):
    own = lab(n=80, seed=0)
    model = ws.calibrate(own, "oil", max_wavelengths=most, **QUICK).model["oil"]
    assert not model.recognises(lab(n=3000)).any()
    assert model.recognises(own).all()


@pytest.mark.parametrize("kind", ["bias", "slope"])
def test_four_samples_never_shrink_the_error_or_the_intervals(model, kind):
    for seed in range(1, 20):
        fixed = ws.validate(model, lab(lambda y: y + 1, n=4, seed=seed)).corrected(kind)["oil"]
        assert fixed.rmsecv >= model["oil"].rmsecv
        assert fixed.limits.half_width >= model["oil"].limits.half_width


def test_many_samples_prove_a_smaller_error_but_no_less_than_they_show():
    rough = lab(lambda y: y + np.random.default_rng(0).normal(0, 0.3, 80), n=80, seed=0)
    model = ws.calibrate(rough, "oil", **QUICK).model
    fixed = ws.validate(model, lab(n=100)).corrected("bias")
    check = ws.validate(fixed, lab(n=500, seed=2))["oil"]
    assert check.agreement.rmsep < fixed["oil"].rmsecv < model["oil"].rmsecv / 2
    assert check.coverage > 0.95


@pytest.mark.parametrize("typo", [10, -1000])
def test_a_typo_that_was_set_aside_is_no_part_of_the_models_promise(typo):
    spectra = lab(lambda y: np.r_[typo * y[0], y[1:]], n=60, seed=0)
    model = ws.calibrate(spectra, "oil", robust=True, **QUICK).model
    assert "no-signal" not in " ".join(model.predict(lab())["oil_flags"])
    assert ws.validate(model, lab()).passed
    assert not ws.validate(model, lab(lambda y: y + 0.7 * (-1) ** np.arange(30))).passed


def test_a_model_that_promises_no_more_than_guessing_fails(model):
    poor = structs.replace(model, targets=(structs.replace(model["oil"], rmsecv=5.0),))
    validation = ws.validate(poor, lab(np.random.default_rng(1).permutation, n=8))
    assert validation.records()[0]["r2"] < 0
    assert not validation.passed


def test_a_typo_among_the_new_lab_values_is_named_and_corrects_nothing(model):
    validation = ws.validate(model, lab(lambda y: np.r_[10 * y[0], y[1:]]))
    assert validation["oil"].outcome == "warning"
    assert 'leaves out "s0"' in validation.summary().splitlines()[0]
    assert abs(validation.corrected("bias")["oil"].offset) < 0.05
    assert not ws.validate(model, lab(lambda y: np.r_[10 * y[:3], y[3:]])).passed


def test_different_samples_of_one_lot_count_apart(model):
    ids = [f"24{row // 3:02}-{row % 3 + 1}" for row in range(15)]
    validation = ws.validate(model, replace(lab(n=15), ids=np.array(ids, dtype=object)))
    assert validation["oil"].n_samples == 15 and "stems" not in validation.summary()


def test_corn_is_recognised_after_a_derivative_and_rounding_to_four_decimals(shared):
    corn = ws.read(shared / "data/corn_m5.csv.gz")
    own, others = corn.take(np.arange(55)), corn.take(np.arange(55, 80))
    model = ws.calibrate(own, "protein", **QUICK | {"preprocess": "savgol:13:2:2"}).model["protein"]
    assert model.recognises(replace(own, X=own.X.round(4))).mean() > 0.9
    assert not model.recognises(others).any()


def test_python_is_advised_a_correction_that_it_can_call(model):
    X, y, nm = bands(n=30, seed=7)
    assert 'try .corrected("bias").' in ws.validate(model, as_spectra(X, y + 1, nm)).summary()
