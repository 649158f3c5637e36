import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from examples import as_spectra, bands, write
from numpy.testing import assert_allclose, assert_array_equal

import wavesift as ws
from wavesift.model.sensor import Sensor

X, y, nm = bands(n=40, p=60)
NEW_X, NEW_Y, _ = bands(n=300, p=60, seed=1)
OPTIONS = {"method": "pls", "preprocess": "none", "settings": {"cv": 3}, "jobs": 1}
SENSOR = {"max_wavelengths": 3, "bandwidth": 60, "noise": 0.02}


def readings(spectra, centres, widths=60):
    shapes = np.exp(-0.5 * ((nm[:, None] - centres) * 2.354820045 / widths) ** 2)
    return spectra @ shapes / shapes.sum(axis=0)


def calibrated(target=y, signal=None, **options):
    spectra = replace(as_spectra(X, target, nm), signal=signal)
    return ws.calibrate(spectra, "oil", **OPTIONS | SENSOR | options)


def designed(**options):
    table = pd.DataFrame(X, columns=nm)
    return ws.Calibrator("pls", "none", **SENSOR | options).fit(table, y).fit_.selected


@pytest.fixture(scope="module")
def result():
    return calibrated()


def test_full_spectra_and_their_readings_give_the_same_predictions(result, tmp_path):
    result.model.save(tmp_path / "model.json")
    model, centres = ws.load(tmp_path), result["oil"].selected
    table = ws.Spectra(readings(NEW_X, centres), centres)
    assert_allclose(model.predict(table)["oil"], model.predict(NEW_X)["oil"])
    with pytest.raises(ws.InputError, match="also takes a table of its bands' readings"):
        model.predict(ws.Spectra(table.X[:, :2], centres[:2]))


def test_the_reported_error_and_the_flags_hold_for_the_built_sensor():
    ratios = []
    for seed in 0, 2, 4, 6, 8, 10:  # one set of 40 gives its error only to about 15%
        result = ws.calibrate(as_spectra(*bands(n=40, p=60, seed=seed)), "oil", **OPTIONS | SENSOR)
        centres = result["oil"].selected
        noisy = readings(NEW_X, centres) + np.random.default_rng(0).normal(0, 0.02, (300, 3))
        found = result.model.predict(ws.Spectra(noisy, centres))
        built = np.sqrt(np.mean((found["oil"] - NEW_Y) ** 2))
        ratios.append(result["oil"].nested.rmse / built)
        assert built > 2 * np.std(result.model.predict(NEW_X)["oil"] - NEW_Y)  # mostly noise
        assert found["oil_flags"].str.contains("unlike").mean() < 0.1
    assert np.mean(ratios) == pytest.approx(1, abs=0.15)


def test_held_out_lab_values_do_not_steer_the_design(result):
    before = result["oil"].nested
    held = before.folds.test[0]
    assert_array_equal(
        calibrated(y + 30 * held)["oil"].nested.predicted[held], before.predicted[held]
    )


def test_a_band_averages_the_light_where_the_spectra_are_absorbances():
    found = calibrated(signal="absorbance", max_wavelengths=2)
    centres = found["oil"].selected
    table = ws.Spectra(-np.log10(readings(10**-NEW_X, centres)), centres)
    assert_allclose(found.model.predict(table)["oil"], found.model.predict(NEW_X)["oil"])


def test_the_exported_table_applies_to_the_readings(result):
    table = result.model.export()
    intercept, rows = table["coefficient"][0], table[1:]
    values = readings(NEW_X, rows["wavelength"].to_numpy(), rows["bandwidth"].to_numpy())
    assert_allclose(intercept + values @ rows["coefficient"], result.model.predict(NEW_X)["oil"])


def test_a_model_is_transferred_to_the_sensor_once_that_is_built(result):
    centres, source = result["oil"].selected, as_spectra(X, y, nm)
    built = as_spectra(1.1 * readings(X, centres + 5) + 0.05, y, centres)
    moved = ws.transfer(result.model, source, built).model
    new = ws.Spectra(1.1 * readings(NEW_X, centres + 5) + 0.05, centres)
    errors = [np.mean((model.predict(new)["oil"] - NEW_Y) ** 2) for model in (result.model, moved)]
    assert errors[1] < errors[0] / 4


def test_centres_keep_their_distance():
    assert np.diff(designed(max_wavelengths=12)).min() >= 30
    assert np.diff(designed(max_wavelengths=6, spacing=150)).min() >= 150
    assert np.diff(designed(max_wavelengths=6, spacing=150, bandwidth=None)).min() >= 150


def test_only_filters_on_offer_are_chosen_each_with_its_own_width(cli):
    write(as_spectra(X, y, nm), "all.csv")
    words = "--max-wavelengths 2 --bandwidth 40 --filters 1155,1305:70,1600,1850 --method pls"
    words += " --preprocess none --jobs 1 --json --target oil"
    (record,) = json.loads(cli("calibrate", "all.csv", *words.split()).out)
    assert (record["selected"], record["bandwidths"]) == ([1155, 1305], [40, 70])


def test_without_a_width_the_summary_says_where_the_error_holds(result):
    said = "only at this instrument's resolution"
    assert said in calibrated(bandwidth=None, max_wavelengths=1).summary()
    assert said not in result.summary()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"max_wavelengths": None}, "describes a sensor"),
        ({"bandwidth": -1}, "bandwidth=-1 is not valid"),
        ({"noise": float("nan")}, "noise=nan is not valid"),
        ({"bandwidth": 0.04}, "narrower than the step"),
        ({"bandwidth": 4000}, "No band 4000 wide fits"),
        ({"filters": "1300,blue"}, '"blue" is not a filter'),
        ({"filters": "1300,940"}, "940 reaches beyond"),
        ({"filters": "1300:40,1500", "bandwidth": None}, "have no width"),
    ],
)
def test_a_sensor_that_cannot_be_is_named(options, cause):
    with pytest.raises(ws.InputError, match=cause):
        designed(**options)


@pytest.mark.parametrize("widths", [[60, 60], [60, -60, 60], [60, 0, 60]])
def test_damaged_widths_are_refused(result, tmp_path, widths):
    result.model.save(file := tmp_path / "model.json")
    document = json.loads(file.read_text())
    document["targets"][0]["sensor"]["widths"] = widths
    file.write_text(json.dumps(document))
    with pytest.raises(ws.InputError, match=r"sensor\.widths"):
        ws.load(file)


def test_a_sensor_designed_on_a_range_reads_the_same_when_built():
    X, y, nm = bands(n=20, p=240)
    options = {"max_wavelengths": np.int64(3), "bandwidth": 60, "ranges": "1300-1500,1640-1900"}
    result = ws.calibrate(as_spectra(X, y, nm), "oil", method="pls", jobs=1, **options)
    centres = result["oil"].selected
    shapes = 16.0 ** -(((nm[:, None] - centres) / 60) ** 2)
    built = result.model.predict(ws.Spectra(X @ shapes / shapes.sum(axis=0), centres))["oil"]
    assert_allclose(built, result.model.predict(X)["oil"], atol=result["oil"].nested.rmse)
    assert "signal" in result.summary()


def test_a_band_weighs_unevenly_spaced_channels_by_their_width():
    at = np.geomspace(1000, 3000, 900)
    sensor = Sensor(ws.Axis.of(at), ws.Axis.of([2000.0]), np.array([200.0]), absorbance=False)
    assert sensor(at[None]).item() == pytest.approx(2000, abs=0.05)


def test_filters_that_leave_no_room_or_reach_past_the_spectra_are_named():
    X, y, nm = bands(n=12, p=120)
    options = {"max_wavelengths": 4, "bandwidth": 100, "filters": nm[0] + [60, 80, 100]}
    result = ws.calibrate(as_spectra(X, y, nm), "oil", method="pls", jobs=1, **options)
    assert "room for only 1" in result.summary()
    assert "lies outside the spectra" in result.summary()
