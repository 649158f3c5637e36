"""Seasons, days and instruments: errors and intervals that hold for the next one."""

import json
from dataclasses import replace

import numpy as np
import pytest
from examples import as_spectra, bands, seasons, write

import wavesift as ws

QUICK = {"method": "pls", "preprocess": "none", "jobs": 1}
YEARS = seasons()


def calibrated(spectra=YEARS, **options):
    return ws.calibrate(spectra, "oil", **QUICK | options)


def day_effect(seed=0, n_days=8):
    """Each day has its own spectral trace and lab values, and there is no chemistry."""
    rng, day = np.random.default_rng(seed), np.arange(12 * n_days) // 12
    X, _, nm = bands(n=len(day), p=60, seed=seed)
    y = rng.normal(0, 2, n_days)[day] + rng.normal(0, 0.7, len(day))
    dates = [f"2024-03-{d + 1:02} {9 + row % 12}:30" for row, d in enumerate(day)]
    return as_spectra(X + rng.normal(0, 0.02, (n_days, 60))[day], y, nm, date=dates)


@pytest.fixture(scope="module")
def by_year():
    return calibrated(batch="year")


def test_each_batch_gets_the_error_of_a_model_that_never_saw_it(by_year):
    (record,) = by_year.records()
    last, y = YEARS.labels("year") == "2023", YEARS.reference("oil")
    errors = ws.Calibrator("pls", "none").fit(YEARS.X[~last], y[~last]).predict(YEARS.X[last])
    errors -= y[last]
    expected = {"batch": "2023", "n": 40, "rmse": np.mean(errors**2) ** 0.5, "bias": errors.mean()}
    assert record["batches"][-1] == pytest.approx(expected)
    assert record["rmsecv"] ** 2 == pytest.approx(
        np.mean([b["rmse"] ** 2 for b in record["batches"]])
    )
    assert record["rmsecv_within_batches"] == pytest.approx(calibrated().records()[0]["rmsecv"])
    assert by_year.model["oil"].rmsecv == pytest.approx(record["rmsecv"])
    for text in by_year.summary(), by_year.page():
        assert "Within batches" in text and f"{errors.mean():+.3g}" in text


@pytest.mark.parametrize("n_years", [2, 4, 5])
def test_a_column_of_years_given_as_the_group_is_a_batch(n_years):
    spectra = seasons(n_years, n=30)
    (grouped,), (batched,) = (
        calibrated(spectra, **{k: "year"}).records() for k in ("group", "batch")
    )
    assert grouped["has_signal"] and len(grouped["batches"]) == n_years
    assert grouped["rmsecv"] == batched["rmsecv"]


def test_years_cost_the_flags_and_the_search_for_suspects_nothing():
    spectra = seasons(shift=0.1)
    spectra.table.loc[7, "oil"] += 9
    faulty = as_spectra(*bands(n=20, p=60, noise=0.02, seed=9))
    faulty.X[:, 30:34] += 0.12
    for options in {}, {"group": "year"}:
        result = calibrated(spectra, **options)
        assert [each["id"] for each in result.records()[0]["suspects"]] == ["s7"]
        assert (result.model.predict(faulty)["oil_flags"] != "").mean() >= 0.9


def test_small_groups_of_related_samples_cost_the_flags_no_component():
    spectra = as_spectra(*bands(n=60), tree=np.arange(60) // 4)
    calibration = calibrated(spectra, group="tree")["oil"]
    assert (calibration.data.n_groups, len(calibration.screening.domain.spread)) == (15, 20)


def test_intervals_and_validate_hold_for_new_years():
    covered, failed = [], []
    for seed in range(6):
        model = calibrated(seasons(4, n=20, seed=seed), batch="year").model
        for year in range(2030, 2035):
            check = ws.validate(model, seasons(1, n=20, seed=seed + 50 + year, first=year))["oil"]
            covered.append(check.coverage)
            failed.append(check.outcome == "failed")
    assert np.mean(covered) >= 0.9
    assert np.mean(failed) <= 0.15


def test_a_bias_beyond_that_of_any_known_year_still_fails(by_year):
    new = seasons(1, shift=0, seed=3)
    assert not ws.validate(by_year.model, replace(new, table=new.table + 4)).passed


def test_a_sample_on_every_instrument_is_never_on_both_sides_of_a_fold():
    rng, (X, _, nm) = np.random.default_rng(0), bands(n=30, p=60, noise=0.02)
    sample, instrument = np.tile(np.arange(30), 3), np.repeat(list("abc"), 30)
    scans, y = X[sample] + rng.normal(0, 0.002, (90, 60)), rng.normal(size=30)[sample]
    spectra = as_spectra(scans, y, nm, sample.astype(str), unit=instrument)
    nested = calibrated(spectra, batch="unit")["oil"].nested
    assert nested.q2 < 0.15 and (nested.folds.test.sum(axis=0) == 1).all()
    for train, test in zip(nested.folds.train, nested.folds.test, strict=True):
        assert not set(sample[train]) & set(sample[test])
        assert not set(instrument[train]) & set(instrument[test])


def test_years_that_each_number_their_samples_from_1_hold_different_samples():
    ids = np.tile(np.arange(40), 5).astype(str).astype(object)
    assert calibrated(replace(YEARS, ids=ids), batch="year")["oil"].data.n_groups == 200


@pytest.mark.parametrize("seed", range(3))
def test_a_day_effect_is_named_though_the_column_was_not(seed):
    unnamed, named = calibrated(day_effect(seed)), calibrated(day_effect(seed), batch="date")
    assert unnamed.records()[0]["q2"] > 0.5
    assert 'batch="date"' in unnamed.summary().splitlines()[0]
    for result in unnamed, named:
        assert 'does not carry over to another "date"' in result.summary().splitlines()[0]
    assert not named.model["oil"].limits.has_signal


@pytest.mark.parametrize("seed", range(3))
def test_a_column_that_the_model_carries_across_is_not_mentioned(seed):
    assert "carry" not in calibrated(seasons(3, n=20, shift=0, seed=seed)).summary()


def test_compare_leaves_out_the_same_batches(by_year):
    found = ws.compare(YEARS, "oil", "vip", batch="year", preprocess="none", jobs=1)
    assert found["pls"].rmse == pytest.approx(by_year["oil"].nested.rmse)


def test_each_file_may_be_a_batch(cli):
    for year in "2019", "2020":
        write(YEARS.take(YEARS.labels("year") == year), f"{year}.csv")
    words = [
        "--target",
        "oil",
        "--batch",
        "file",
        "--method",
        "pls",
        "--preprocess",
        "none",
        "--jobs",
        "1",
        "--json",
    ]
    (record,) = json.loads(cli("calibrate", "2019.csv", "2020.csv", *words).out)
    assert [(b["batch"], b["n"]) for b in record["batches"]] == [("2019.csv", 40), ("2020.csv", 40)]


@pytest.mark.parametrize(
    ("rows", "options", "cause"),
    [
        (40, {"batch": "year"}, "takes two"),
        (42, {"batch": "year"}, "Without batch 2019, 2 independent samples"),
        (80, {"batch": "yaer"}, "Did you mean year"),
        (80, {"for_batch": "2020"}, "name the batches too"),
        (80, {"batch": "year", "for_batch": "2021"}, "The choices are: 2019, 2020"),
        (83, {"batch": "year", "for_batch": 2021}, "has 3 independent samples"),
    ],
)
def test_batches_that_cannot_serve_are_refused_with_the_cause(rows, options, cause):
    with pytest.raises(ws.InputError, match=cause):
        calibrated(YEARS.take(np.arange(rows)), **options)


@pytest.mark.parametrize("options", [{}, {"method": "vip", "max_wavelengths": 3}])
def test_a_model_aimed_at_a_year_keeps_its_promise_there(options):
    spectra = seasons(3, n=60, shift=0)
    spectra.table.loc[120:, "oil"] += 2
    known, rest = spectra.take(np.arange(132)), spectra.take(np.arange(132, 180))
    aimed = calibrated(known, batch="year", for_batch=2021, **options)
    check = ws.validate(aimed.model, rest)["oil"]
    assert check.agreement.rmsep == pytest.approx(aimed.records()[0]["rmsecv"], rel=0.5)
    assert check.coverage >= 0.9 and check.agreement.rmsep < 0.6
    assert 'on year "2021"' in aimed.summary() and "2021" in aimed.page()


@pytest.mark.parametrize("robust", [False, True])
def test_a_small_batch_that_is_all_off_is_a_bias_and_not_six_mistakes(robust):
    spectra = seasons(3, n=40, shift=0)
    spectra.table.loc[80:, "oil"] += 6
    known, rest = spectra.take(np.arange(86)), spectra.take(np.arange(86, 120))
    for options in {}, {"for_batch": 2021}:
        result = calibrated(known, batch="year", robust=robust, **options)
        assert not result["oil"].suspects
        assert ws.validate(result.model, rest)["oil"].coverage > 0.9
    assert abs(ws.validate(result.model, rest)["oil"].agreement.bias.value) < 0.3


def test_a_large_batch_is_not_predicted_from_a_few_samples():
    result = calibrated(seasons(2, n=60, shift=0).take(np.arange(66)), batch="year")
    assert [each["batch"] for each in result.records()[0]["batches"]] == ["2020"]
    assert result["oil"].has_signal and "Batch 2019 was not left out" in result.summary()
    assert "2020" in result.page()


@pytest.mark.parametrize(
    "form",
    ["202403{:02}_{:02}0000", "2024-03-{:02}T{:02}-00-00", "{:02}.03.2024, {}:00", "453{:02}.{}1"],
)
def test_a_day_effect_shows_in_any_spelling_and_with_four_samples_a_day(form):
    spectra = day_effect(n_days=15).take(np.arange(0, 180, 3))
    dates = [form.format(row // 4 + 1, 8 + row % 4) for row in range(60)]
    spectra.table["date"] = list(map(float, dates)) if form.startswith("453") else dates
    assert calibrated(spectra).records()[0]["does_not_carry_across"] == "date"


def test_a_grade_cut_from_the_lab_value_is_no_batch():
    X, y, nm = bands()
    spectra = as_spectra(X, y**2, nm, grade=np.digitize(y, [8, 12]))
    assert "carry" not in calibrated(spectra).summary()


def test_a_column_with_a_value_for_each_sample_is_no_batch():
    with pytest.raises(ws.InputError, match="200 values for 200 samples"):
        calibrated(batch="id")


def test_a_few_mixtures_at_five_temperatures_calibrate_with_no_option(shared):
    spectra = ws.read(shared / "data/wulfert_temperature.csv.gz")
    assert "19 independent samples" in ws.calibrate(spectra, "ethanol", **QUICK).summary()
