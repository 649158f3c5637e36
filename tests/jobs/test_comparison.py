import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from examples import as_spectra, bands, write
from numpy.testing import assert_allclose
from scipy import stats

import wavesift as ws

X, y, nm = bands(n=30, p=40, noise=0.02)
SPECTRA = as_spectra(X, y, nm)
PLAIN = {"preprocess": "none", "jobs": 1}


@pytest.fixture(scope="module")
def comparison():
    return ws.compare(SPECTRA, "oil", ["vip", "covsel"], repeats=2, **PLAIN)


def with_errors(comparison, *errors):
    """Return the comparison with these errors, one a sample, in every repeat."""
    entries = []
    for entry, by_sample in zip(comparison.entries, errors, strict=True):
        held = entry.held_out
        predicted = held.response.values + by_sample[held.data.groups]
        entries.append(replace(entry, held_out=replace(held, predicted=predicted)))
    return replace(comparison, entries=tuple(entries))


def test_one_repeat_gives_the_errors_of_calibrate():
    entry = ws.compare(SPECTRA, "oil", "cars", repeats=1, seed=3, **PLAIN)["cars"]
    alone = ws.calibrate(SPECTRA, "oil", method="cars", seed=3, **PLAIN)["oil"]
    assert entry.rmse == pytest.approx(alone.nested.rmse)
    assert entry.difference[0] == pytest.approx(alone.nested.rmse - alone.nested.rmse_baseline)
    assert_allclose(entry.frequency, alone.frequency)


def test_the_paired_interval_counts_a_sample_once_however_often_it_is_held_out(comparison):
    held = comparison["vip"].held_out
    excess = pd.Series(held.errors**2 - (held.baseline - held.response.values) ** 2)
    by_sample = excess.groupby(held.data.ids).mean()
    assert (len(excess), len(by_sample)) == (60, 30)
    interval = np.array(stats.ttest_1samp(by_sample, 0).confidence_interval())
    (record,) = (r for r in comparison.records() if r["method"] == "vip")
    assert_allclose(record["difference_interval"], interval / (held.rmse + held.rmse_baseline))


def test_replicates_of_noise_show_no_signal():
    rng = np.random.default_rng(0)
    scans = np.repeat(rng.normal(size=(20, 40)), 3, axis=0) + rng.normal(0, 0.01, (60, 40))
    spectra = as_spectra(scans, np.repeat(y[:20], 3), nm, np.repeat(np.arange(20), 3).astype(str))
    assert "no predictive signal" in ws.compare(spectra, "oil", "vip", repeats=1, **PLAIN).summary()


def test_the_winner_is_clear_only_of_the_methods_that_it_clearly_beats(comparison):
    small, similar = np.random.default_rng(0).normal(0, 0.1, (2, 30))
    first, second, third = (entry.method for entry in comparison.entries)
    similar *= 1.05 * np.linalg.norm(small) / np.linalg.norm(similar)
    close = with_errors(comparison, small, similar, 9 * similar)
    assert close.conclusion() == f"{first} has the lowest error, but cannot be told from {second}."
    assert "clearly ahead" in with_errors(comparison, small, 8 * small, 9 * small).conclusion()
    assert with_errors(comparison, small, small, small).tied == [second, third]


def test_stability_is_one_for_equal_choices_and_about_zero_for_random_ones(comparison):
    def stability(supports):
        return replace(comparison.best, supports=np.array(supports)).stability

    half = np.arange(40) < 20
    assert stability([half] * 3) == 1
    assert stability([half, ~half]) == -1  # the least for two sets
    assert abs(stability(np.random.default_rng(0).random((300, 40)) < 0.2)) < 0.01
    assert comparison["pls"].stability is None


def test_constant_channels_add_no_stability(comparison):
    padded = as_spectra(np.c_[X, np.ones((30, 40))], y, np.r_[nm, nm + 1200])
    found = ws.compare(padded, "oil", "covsel", repeats=2, **PLAIN)
    assert found["covsel"].stability == pytest.approx(comparison["covsel"].stability)
    assert found["pls"].stability is None


def test_a_budget_binds_every_method_but_the_full_spectrum():
    found = ws.compare(SPECTRA, "oil", "vip", repeats=1, max_wavelengths=2, **PLAIN)
    assert (found["vip"].n_selected, found["pls"].n_selected) == (2, 40)
    assert "at most 2 of the raw channels" in found.summary()
    assert "savgol" not in found.summary()


def test_a_derivative_that_the_budget_skips_is_said_so():
    options = {"repeats": 1, "max_wavelengths": 1, "preprocess": "savgol:7:2:1", "jobs": 1}
    assert "savgol reads neighbours" in ws.compare(SPECTRA, "oil", "vip", **options).summary()


def test_the_command_prints_json_and_writes_the_frequencies_and_a_page(cli):
    words = "--method", "opls-vip,sr", "--set", "opls-vip.threshold=0", "--repeats", 1, "--jobs", 1
    run = cli("compare", write(SPECTRA, "a.csv"), "--target", "oil", "--out", "c", "--json", *words)
    records = json.loads(run.out)
    assert records == json.loads(Path("c/comparison.json").read_text())
    assert [r["rmsecv"] for r in records] == sorted(r["rmsecv"] for r in records)
    table = pd.read_csv("c/wavelengths.csv", index_col="wavelength")
    assert table["opls-vip"].min() == table["pls"].min() == 1
    assert table["sr"].min() < 1
    assert "opls-vip" in Path("c/comparison.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["--method", "carz"], "Did you mean cars"),
        (["--method", "opls_vip", "--set", "opls_vip.cv=3"], "Did you mean opls-vip"),
        (["--method", "pls"], "at least one method"),
        (["--set", "n_iterations=5"], "Say which method"),
        (["--method", "vip", "--set", "cars.n_iterations=5"], 'no compared method "cars"'),
        (["--repeats", 0], "repeats must be"),
        (["--target", "water"], "one --target"),
    ],
)
def test_a_mistake_is_named(cli, words, cause):
    run = cli("compare", write(SPECTRA, "a.csv"), "--target", "oil", *words)
    assert (run.status, cause in run.err) == (2, True)
