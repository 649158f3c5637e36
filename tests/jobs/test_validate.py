from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from examples import as_spectra, bands
from scipy import stats

import wavesift as ws
from wavesift.jobs.validate.agreement import agreement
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
        (lambda y: y + 0.5, "too low on average.*--correct bias"),
        (lambda y: 10 + 1.1 * (y - 10), "the slope is 1.1 .*--correct slope"),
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
    with pytest.raises(ws.InputError, match=r"no reference values for oil.*--reference"):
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
