import json

import numpy as np
import pytest
from examples import PLANTED, as_spectra, bands, write

import wavesift as ws
from wavesift.dataset.response import rms

X, Y, NM = bands()
NEW, NEW_Y, _ = bands(seed=1)
MISTYPED = Y + np.select([np.arange(60) == row for row in (3, 17, 40)], [9.0, -12.0, 9000.0])


def band(centre):
    return np.exp(-0.5 * ((NM - centre) / 35) ** 2)


def fitted(X=X, y=Y, groups=None, method="pls", robust=True):
    return ws.Calibrator(method, robust=robust).fit(X, y, groups)


def suspects(X=X, y=Y, groups=None):
    return [(each.row, each.kind, each.harmful) for each in fitted(X, y, groups).suspects_]


def spoilt(rows, change):
    spectra = X.copy()
    spectra[rows] = change(spectra[rows])
    return spectra


@pytest.mark.parametrize("seed", range(5))
def test_clean_data_has_no_suspects_and_loses_nothing(seed):
    spectra, y, _ = bands(seed=seed)
    robust, plain = fitted(spectra, y), fitted(spectra, y, robust=False)
    assert robust.suspects_ == ()
    np.testing.assert_array_equal(robust.predict(NEW), plain.predict(NEW))


def test_noise_free_data_has_no_suspects():
    assert suspects(*bands(noise=0)[:2]) == []


def test_a_slipped_decimal_point_hides_no_smaller_mistake():
    found = fitted(y=MISTYPED).suspects_
    assert [(each.row, each.kind) for each in found] == [(r, "reference") for r in (3, 17, 40)]
    np.testing.assert_allclose([each.expected for each in found], Y[[3, 17, 40]], atol=0.2)


@pytest.mark.parametrize("method", ["pls", "mod-vip-mcuve", "auto-linear"])
def test_a_robust_fit_is_as_good_as_one_on_clean_references(method):
    def error(y, robust):
        return rms(fitted(y=y, method=method, robust=robust).predict(NEW) - NEW_Y)

    assert error(MISTYPED, True) < 1.15 * error(Y, False) < error(MISTYPED, False) / 10


def test_only_the_auto_methods_are_robust_by_default():
    assert len(fitted(y=MISTYPED, method="auto", robust=None).suspects_) == 3
    assert fitted(y=MISTYPED, robust=None).suspects_ == ()


@pytest.mark.parametrize(
    "fault",
    [
        lambda scan: scan + np.eye(120)[50],
        lambda scan: scan + np.random.default_rng(0).normal(0, 0.1, 120),
        lambda scan: np.roll(scan, 3),
        lambda scan: scan * 100,
    ],
    ids=["spike", "noise", "shift", "percent"],
)
def test_a_bad_scan_is_set_aside(fault):
    assert suspects(spoilt(5, fault)) == [(5, "spectrum", True)]


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("gain", [0.3, 3])
def test_a_wrong_gain_cannot_pass_as_an_extreme_sample(seed, gain):
    spectra, y, _ = bands(40, 60, seed=seed)
    spectra[3] *= gain
    assert [(row, harmful) for row, _, harmful in suspects(spectra, y)] == [(3, True)]


def test_a_reason_gives_the_usual_error_in_the_units_of_the_reference():
    for suspect in fitted(y=MISTYPED).suspects_:
        usual = float(suspect.reason.split("usually within ")[1])
        assert 0.02 < usual < 0.1  # the lab error is 0.03


def test_a_code_for_a_missing_value_is_not_taken_for_a_lack_of_signal():
    def summary(y):
        spectra = as_spectra(X[:24], np.r_[-9999, y[1:24]], NM)
        return str(ws.calibrate(spectra, "oil", method="pls", robust=True, jobs=1))

    assert "an error of about 0.0" in summary(Y).splitlines()[0]
    assert "no predictive signal" in summary(NEW_Y)


def test_replicates_with_one_wrong_reference_are_named_once():
    groups = np.repeat(np.arange(30), 3)
    spectra = as_spectra(X[groups], Y[groups] + 9 * (groups == 4), NM, [f"s{g}" for g in groups])
    summary = str(ws.calibrate(spectra, "oil", method="pls", jobs=1))
    assert summary.count('Suspect "s4"') == summary.count("(3 scans)") == 1


def test_samples_with_an_added_ingredient_are_named_and_kept():
    rows = [2, 9, 30, 31, 50, 51, 52]
    spectra = spoilt(rows, lambda scans: scans + np.linspace(0.5, 1, 7)[:, None] * band(1720))
    assert suspects(spectra) == [(row, "spectrum", False) for row in rows]


@pytest.mark.parametrize("extra", [1, 5])
def test_a_genuine_extreme_sample_is_no_suspect(extra):
    spectra = spoilt(5, lambda scan: scan + extra * band(PLANTED))
    assert suspects(spectra, Y + 10 * extra * (np.arange(60) == 5)) == []


def test_the_far_end_of_a_curved_response_is_no_suspect():
    assert suspects(y=np.exp(Y / 2)) == []


def test_replicates_do_not_vouch_for_their_shared_reference():
    groups = np.repeat(np.arange(30), 3)
    scans = X[groups] + np.random.default_rng(0).normal(0, 0.001, (90, 120))
    y = Y[groups] + 3 * (groups == 4) + 3 * (np.arange(90) == 70)
    assert [row for row, *_ in suspects(scans, y, groups)] == [12, 13, 14, 70]


def test_suspects_do_not_depend_on_units():
    assert suspects(X * 1e-20, 5 - MISTYPED * 1e20) == suspects(y=MISTYPED)


@pytest.mark.parametrize("robust", [False, True])
def test_suspects_are_named_and_the_headline_error_counts_them(cli, tmp_path, robust):
    y = Y[:30] + 9 * (np.arange(30) == 3)
    write(as_spectra(X[:30], y, NM), tmp_path / "fruit.csv")
    words = f"calibrate fruit.csv --target oil --method pls --jobs 1 {'--robust' * robust}".split()
    [record] = json.loads(cli(*words, "--json").out)
    [suspect] = record["suspects"]
    assert (suspect["id"], suspect["set_aside"]) == ("s3", robust)
    assert f"its reference is {y[3]:.4g}" in suspect["reason"]
    assert record["rmsecv"] > 0.95 * 9 / 30**0.5
    assert (record["rmsecv_without_suspects"] < 0.06) == robust
    text = cli(*words).out
    assert suspect["reason"] in text
    assert f"{record['rmsecv_without_suspects']:.4g} without 1 suspect" in text
    assert ("add --robust" in text) != robust


def test_the_six_alcohol_samples_of_the_octane_data_are_named(shared):
    spectra = ws.read(shared / "data" / "octane_outliers.csv.gz")
    found = ws.calibrate(spectra, "octane", method="pls", jobs=1)["octane"].suspects
    assert [suspect.id for suspect in found] == ["25", "26", "36", "37", "38", "39"]


@pytest.mark.parametrize(("n", "times"), [(9, 5), (30, 3), (30, 2)])
def test_a_value_mistyped_on_one_scan_is_set_aside_alone(n, times):
    rng, sample = np.random.default_rng(0), np.repeat(np.arange(n), times)
    scans, y = X[sample] + rng.normal(0, 0.003, (n * times, 120)), Y[sample]
    y[[times, 4 * times + 1]] += 2.0, -3.0
    found = fitted(scans, y, sample).suspects_
    assert [(each.row, each.harmful) for each in found] == [(times, True), (4 * times + 1, True)]
    assert f"its other scans have {Y[1]:.4g}" in found[0].reason


@pytest.mark.parametrize("seed", range(4))
def test_ten_clean_samples_have_no_suspects(seed):
    assert suspects(*bands(n=10, seed=seed)[:2]) == []


def test_a_slipped_decimal_point_on_the_highest_value_is_no_genuine_extreme():
    assert suspects(y=np.where(Y.max() == Y, 10 * Y, Y)) == [(Y.argmax(), "reference", True)]


def test_the_two_fattest_samples_are_kept_among_lean_ones(shared):
    spectra = ws.read(shared / "data" / "tecator.csv.gz")
    fat = spectra.reference("fat")
    rows = np.r_[np.flatnonzero(fat < 14), fat.argsort()[-2:]]
    found = fitted(spectra.X[rows], fat[rows]).suspects_
    assert not [each for each in found if each.harmful and each.reference > 14]


def test_a_value_that_ruins_a_plain_fit_is_blamed_in_place_of_the_spectra():
    spectra = as_spectra(X, np.r_[372, Y[1:]], NM)
    verdict = ws.calibrate(spectra, "oil", method="pls", jobs=1).summary().splitlines()[0]
    assert '"s0"' in verdict and "its reference is 372" in verdict
    assert "no predictive signal" not in verdict


def test_compare_and_calibrate_agree_on_the_baseline_of_a_robust_method():
    spectra = as_spectra(X[:24, ::3], Y[:24] + 9 * (np.arange(24) == 3), NM[::3])
    options = {"preprocess": "none", "jobs": 1}
    (alone,) = ws.calibrate(spectra, "oil", method="auto-linear", **options).records()
    compared = ws.compare(spectra, "oil", "auto-linear", repeats=1, **options)
    assert compared["pls"].rmse == pytest.approx(alone["rmsecv_full"])
    assert compared["auto-linear"].rmse == pytest.approx(alone["rmsecv"])
