"""Scans of one sample are found and kept together, however they are marked or not."""

import numpy as np
import pytest
from examples import as_spectra, bands
from hypothesis import given
from hypothesis import strategies as st

import wavesift as ws

QUICK = {"method": "pls", "preprocess": "none", "jobs": 1}
NM = bands(p=60)[2]


def scanned_again(n=30, times=3, seed=0):
    """Return scans of samples whose values have nothing to do with them, and each one's sample."""
    rng, sample = np.random.default_rng(seed), np.repeat(np.arange(n), times)
    own = bands(n=n, p=60, noise=0.02, seed=seed)[0]
    scans = own[sample] + rng.normal(0, 0.004, (len(sample), 60))
    return scans, rng.normal(10, 2, n).round(2)[sample], sample


def data_of(spectra, **options):
    return ws.calibrate(spectra, "oil", **QUICK | options)["oil"].data


@pytest.mark.parametrize(
    "spell",
    [
        lambda s, k: f"S{s:02}_{k + 1}",
        lambda s, k: f"S{s:02}-{'abc'[k]}",
        lambda s, k: f"S{s:02} rep {k + 1}",
        lambda s, k: f"s{s}{'ABC'[k]}",
        lambda s, k: f"lot-{s}" + f" ({k + 1})" * (k > 0),
        lambda s, k: f"2024_{s}_{k}.spc",
    ],
)
def test_scans_named_by_a_stem_stay_together_even_with_lab_values_of_their_own(spell):
    scans, y, sample = scanned_again()
    y = y + np.random.default_rng(0).normal(0, 0.02, len(y))
    ids = [spell(s, row % 3) for row, s in enumerate(sample)]
    result = ws.calibrate(as_spectra(scans, y, NM, ids), "oil", **QUICK)
    assert result.records()[0]["q2"] < 0.15
    assert "30 independent samples (by the stems of the ids" in result.summary()


@pytest.mark.parametrize("form", ["fruit-{:03}", "2024_{}", "A{}", "{}"])
def test_a_running_number_is_no_replicate_ending(form):
    X, y, nm = bands()
    assert data_of(as_spectra(X, y, nm, map(form.format, range(60)))).n_groups == 60


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("kept", [1.0, 0.7])
def test_unmarked_scans_with_one_value_show_no_signal_in_noise(seed, kept):
    scans, y, _ = scanned_again(seed=seed)
    rows = np.random.default_rng(seed).permutation(90)[: int(90 * kept)]
    result = ws.calibrate(as_spectra(scans[rows], y[rows], NM), "oil", **QUICK)
    assert result.records()[0]["q2"] < 0.15
    assert "like spectra with one lab value" in result.summary()


def test_a_few_samples_scanned_again_are_found_among_many_that_were_not():
    scans, y, sample = scanned_again(n=60, times=2)
    rows = (np.arange(120) % 2 == 0) | (sample < 3)
    assert data_of(as_spectra(scans[rows], y[rows], NM)).n_samples == 60


def test_replicates_are_found_within_the_levels_of_a_design():
    scans, _, sample = scanned_again(n=40)
    result = ws.calibrate(as_spectra(scans, sample % 4 * 1.0, NM), "oil", **QUICK)
    assert result.records()[0]["q2"] < 0.15


def test_the_users_own_groups_turn_guessing_off():
    scans, y, _ = scanned_again()
    assert data_of(as_spectra(scans, y, NM), group="id").n_groups == 90


@pytest.mark.parametrize("decimals", [0, 1])
def test_rounded_lab_values_make_no_replicates(decimals):
    X, y, nm = bands(n=150, p=60)
    assert data_of(as_spectra(X, y.round(decimals), nm)).n_groups == 150


def test_one_mistyped_value_leaves_a_label_columns_grouping_on():
    scans, y, sample = scanned_again()
    y[4] *= 10
    data = data_of(as_spectra(scans, y, NM, tube=[f"t{s}" for s in sample]))
    assert data.n_samples == 30


def test_a_column_of_grades_is_not_taken_for_replicates():
    X, y, nm = bands(n=120, p=60, noise=0.02)
    level = np.arange(120) % 6
    X = X + np.outer(level / 5 - y / 10, np.exp(-0.5 * ((nm - 1300) / 35) ** 2))
    result = ws.calibrate(as_spectra(X, 2.0 * level, nm, grade=level + 1), "oil", **QUICK)
    assert result["oil"].data.n_groups == 120
    assert result.records()[0]["has_signal"]


def test_too_few_guessed_samples_are_named_as_the_cause_of_no_signal():
    scans, y, sample = scanned_again(n=6, times=12)
    summary = ws.calibrate(as_spectra(scans, y, NM, kind=sample), "oil", **QUICK).summary()
    assert 'column "kind"' in summary.splitlines()[0]
    assert 'group="id"' in summary.splitlines()[0]


@pytest.fixture(scope="module")
def in_table_order():
    scans, _, sample = scanned_again(n=20, times=2)
    y = bands(n=20, p=60, noise=0.02)[1][sample].round(1)
    spectra = as_spectra(scans.round(2), y, NM, sample.astype(str))
    return spectra, ws.calibrate(spectra, "oil", preprocess="none", jobs=1)


@given(st.permutations(range(40)))
def test_the_order_of_the_rows_decides_no_selection(in_table_order, order):
    spectra, result = in_table_order
    X, y, ids = spectra.X[order], spectra.reference("oil")[order], spectra.ids[order]
    kept = ws.Calibrator(preprocess="none").fit(X, y, ids).get_support()
    np.testing.assert_array_equal(NM[kept], result["oil"].selected)
    in_order = ws.ModVIPMCUVE().fit(spectra.X, spectra.reference("oil"), spectra.ids)
    kept = ws.ModVIPMCUVE().fit(X, y, ids).get_support()
    np.testing.assert_array_equal(kept, in_order.get_support())


def test_the_order_of_the_rows_decides_no_error_and_no_limit(in_table_order):
    spectra, result = in_table_order
    order = np.random.default_rng(0).permutation(40)
    other = ws.calibrate(spectra.take(order), "oil", preprocess="none", jobs=1)
    np.testing.assert_allclose(other["oil"].nested.predicted, result["oil"].nested.predicted[order])
    ours, theirs = (each.model.predict(spectra) for each in (result, other))
    np.testing.assert_allclose(theirs["oil_upper"], ours["oil_upper"])


def test_fish_oil_scans_are_kept_together_with_nothing_to_mark_them(shared):
    marked = ws.read(shared / "data/fishoil_raman.csv.gz")
    bare = as_spectra(marked.X, marked.reference("iodine"), marked.axis.values)
    assert data_of(bare, ranges="800-1800").n_samples == 42
