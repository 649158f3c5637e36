import numpy as np
import pandas as pd
import pytest
from examples import as_spectra, bands
from hypothesis import given
from hypothesis import strategies as st
from pybaselines.whittaker import asls
from scipy.ndimage import convolve1d
from scipy.signal import savgol_filter
from scipy.stats import zscore

import wavesift as ws
from wavesift.preprocessing import chain
from wavesift.preprocessing.candidates import candidates

X, _, NM = bands(n=8)


def through(spec, X=X, nm=NM, ids=None):
    return chain.learn(chain.parse(spec), X, ws.Axis.of(nm), ids)[1]


@given(st.integers(2, 20), st.integers(0, 3), st.integers(0, 3))
def test_savgol_on_an_even_axis_is_scipys(half, order, derivative):
    window, derivative = 2 * half + 1, min(derivative, order)
    expected = savgol_filter(X, window, order, derivative)
    np.testing.assert_allclose(
        through(f"savgol:{window}:{order}:{derivative}"), expected, atol=1e-9
    )


@pytest.mark.parametrize("window", [3, 15, 301])
def test_local_snv_is_pandas_moving_mean_and_deviation(window):
    def moving(values):
        return pd.DataFrame(values.T).rolling(window, 1, center=True).mean().to_numpy().T

    variance = moving((X - moving(X)) ** 2)
    expected = (X - moving(X)) / np.sqrt(variance + 1e-6 * variance.mean(axis=1, keepdims=True))
    np.testing.assert_allclose(through(f"local-snv:{window}", 1e-9 * X + 1e-8), expected, atol=1e-7)


def test_a_derivative_on_an_uneven_axis_is_the_true_one():
    nm = 1e7 / np.linspace(9000, 4000, 80)
    slope = through("savgol:9:2:1", nm[None] ** 2, nm) / np.median(np.diff(nm))
    np.testing.assert_allclose(slope[0], 2 * nm)


def test_a_derivative_is_the_same_on_a_descending_axis():
    frame, step = pd.DataFrame(X, columns=NM), ws.SavitzkyGolay(9, 2, 1)
    np.testing.assert_allclose(
        step.fit_transform(frame.iloc[:, ::-1])[:, ::-1], step.fit_transform(frame)
    )


def test_a_filter_stays_inside_a_segment_however_narrow_the_hole():
    kept = np.delete(np.arange(len(NM)), 50)
    result = chain.apply(chain.parse("savgol:9:2:1"), X[:, kept], ws.Axis.of(NM).take(kept))
    expected = np.c_[savgol_filter(X[:, :50], 9, 2, 1), savgol_filter(X[:, 51:], 9, 2, 1)]
    np.testing.assert_allclose(result, expected, atol=1e-12)


def test_snv_msc_detrend_and_absorbance_follow_their_definitions():
    np.testing.assert_allclose(ws.SNV().fit_transform(X), zscore(X, axis=1, ddof=1))
    slope, offset = np.polyfit(X[1:].mean(axis=0), X[0], 1)
    np.testing.assert_allclose(ws.MSC().fit(X[1:]).transform(X[:1])[0], (X[0] - offset) / slope)
    trend = np.polyval(np.polyfit(NM, X[0], 2), NM)
    np.testing.assert_allclose(ws.Detrend().fit_transform(X)[0], X[0] - trend, atol=1e-10)
    np.testing.assert_allclose(through("absorbance", 10**-X), X)


@pytest.mark.parametrize(("spec", "level"), [("snv", 0.1), ("msc", 0.1), ("absorbance", 0.0)])
def test_a_scan_that_a_step_cannot_handle_is_named_with_the_step(spec, level):
    spoiled = np.r_[X, np.full((1, len(NM)), level)]
    with pytest.raises(ws.InputError, match=f'{spec} cannot.*sample "i"'):
        through(spec, spoiled, ids=list("abcdefghi"))


def test_a_transformer_names_a_flat_scan_and_passes_no_nan_on():
    with pytest.warns(UserWarning, match="snv cannot.*row 8"):
        assert not ws.SNV().fit_transform(np.r_[X, np.ones((1, len(NM)))])[8].any()


@pytest.mark.parametrize("spec", ["savgol:14", "savgol:5:2:3", "savgol:a", "snv:2", "svn", "snv,"])
def test_a_wrong_chain_is_refused(spec):
    with pytest.raises(ws.InputError):
        chain.parse(spec)


def test_a_chain_is_spelled_as_it_is_read():
    assert chain.spell(chain.parse("SNV, savgol:15:2:1,detrend")) == "snv,savgol:15:2:1,detrend:2"


def test_automatic_windows_suit_the_number_and_spacing_of_the_channels():
    def widest(p, step):
        axis = ws.Axis.of(900 + step * np.arange(p), "nm")
        chains = candidates(np.random.default_rng(0).random((3, p)), axis)
        return max([0, *(getattr(step, "window", 0) for steps in chains for step in steps)])

    assert widest(6, 2) == 0
    assert widest(100, 16) < widest(100, 2) < widest(700, 2)


@pytest.mark.parametrize("order", [0, 2])
def test_emsc_is_least_squares_on_the_mean_spectrum_and_a_polynomial(order):
    design = np.c_[X.mean(axis=0), np.vander(NM / 1000, order + 1)]
    gains, *terms = np.linalg.lstsq(design, X.T)[0]
    expected = (X - (design[:, 1:] @ terms).T) / gains[:, None]
    np.testing.assert_allclose(through(f"emsc:{order}"), expected)


@pytest.mark.parametrize(
    ("spec", "across", "segment"),
    [
        ("gap:5:3:1", [1, 0, 0, 0, -1], 3),
        ("gap:4:4:1", [1, 0, 0, -1], 4),
        ("gap:3:4:2", [1, -2, 1], 4),
    ],
)
def test_a_gap_derivative_is_a_convolution_with_the_ends_repeated(spec, across, segment):
    kernel = np.convolve(across, np.ones(segment) / segment) / len(across)
    np.testing.assert_allclose(through(spec), convolve1d(X, kernel, mode="nearest"), atol=1e-12)


@pytest.mark.parametrize("p", [300, 3000])
def test_baseline_leaves_the_peaks_of_a_fluorescent_sample(p):
    shift = np.linspace(400, 1800, p)
    peaks = sum(np.exp(-0.5 * ((shift - at) / 6) ** 2) for at in (700, 1004, 1450))
    glow = 8 * np.exp(-(((shift - 900) / 900) ** 2))
    assert np.abs(through("baseline", (peaks + glow)[None], shift) - peaks).max() < 0.15


@pytest.mark.parametrize("p", [4, 5, 120, 1500])
def test_baseline_is_that_of_pybaselines(p):
    X, _, nm = bands(n=5, p=p, noise=0.01)
    expected = [x - asls(x, 1e-7 * p**4, 0.01)[0] for x in X]
    np.testing.assert_allclose(through("baseline", X, nm), expected, atol=1e-6)


def test_splice_closes_each_spectrums_own_steps_and_leaves_a_spike_and_clean_spectra():
    clean, _, nm = bands(n=20, p=600, noise=0.0002)
    clean[:, 300] += 0.05
    steps = np.random.default_rng(0).normal(0, 0.03, (20, 2)) @ [nm < 1400, nm >= 2000]
    (learned,), mended = chain.learn(chain.parse("splice"), clean + steps, ws.Axis.of(nm))
    assert learned.joins == (150, 450)
    np.testing.assert_allclose(mended, clean, atol=0.002)
    np.testing.assert_array_equal(through("splice", clean, nm), clean)


def test_a_harmless_kink_is_no_join_however_many_spectra_have_it():
    X, nm = np.ones((900, 100)) + 0.0005 * (np.arange(100) >= 50), np.arange(100.0)
    (learned,), _ = chain.learn(chain.parse("splice"), X, ws.Axis.of(nm))
    assert learned.joins == ()


def test_splice_finds_the_detectors_of_a_field_spectrometer(shared):
    spectra = ws.read(shared / "files/asd/splice_step.asd")
    (learned,), _ = chain.learn(chain.parse("splice"), spectra.X, spectra.axis)
    assert 1801 in spectra.axis[list(learned.joins)]


def test_bins_are_means_that_stop_at_a_hole_and_later_steps_count_in_them():
    frame = pd.DataFrame(X, columns=NM).drop(columns=NM[8:20])
    binned = ws.Bin(3).set_output(transform="pandas").fit_transform(frame)
    assert list(binned.columns[:4]) == ["1110", "1140", "1165", "1310"]
    np.testing.assert_allclose(binned["1165"], X[:, 6:8].mean(axis=1))
    expected = savgol_filter(X.reshape(8, -1, 4).mean(axis=2), 5, 2, 1).repeat(4, axis=1)
    np.testing.assert_allclose(through("bin:4,savgol:5:2:1"), expected, atol=1e-12)


@pytest.mark.parametrize("spec", ["splice,emsc:1,gap:5:3:1", "baseline,bin:2,msc"])
def test_the_steps_are_saved_in_the_model(spec, tmp_path):
    spectra = as_spectra(*bands(n=7, p=40))
    model = ws.calibrate(spectra, "oil", method="pls", preprocess=spec, jobs=1).model
    model.save(tmp_path / "model.json")
    assert ws.load(tmp_path).predict(spectra).equals(model.predict(spectra))
