from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from examples import as_spectra, bands
from scipy.spatial.distance import cdist
from sklearn.decomposition import PCA

import wavesift as ws
from wavesift.explore.pca import fit_domain

QUICK = {"method": "pls", "preprocess": "none", "jobs": 1}


@pytest.fixture(scope="module")
def model():
    return ws.calibrate(as_spectra(*bands(n=80)), "oil", **QUICK).model


@pytest.fixture
def new():
    return as_spectra(*bands(n=400, seed=1))


def flagged(table, flag=r"\w"):
    return table["oil_flags"].str.contains(flag).to_numpy()


@pytest.mark.parametrize("n", [30, 200])
def test_distances_match_scikit_learn_and_a_plain_search(n):
    Z, new = bands(n=n)[0], bands(n=300, seed=1)[0]
    pca = PCA(6, whiten=True, svd_solver="full").fit(Z)
    scores = pca.transform(new)
    t2, q, neighbour = fit_domain((), Z, 6).distances(new)
    np.testing.assert_allclose(t2, np.sum(scores**2, axis=1), rtol=1e-5)
    np.testing.assert_allclose(q, np.sum((new - pca.inverse_transform(scores)) ** 2, 1), rtol=1e-5)
    nearest = cdist(scores, pca.transform(Z), "sqeuclidean").min(axis=1)
    np.testing.assert_allclose(neighbour, nearest, rtol=2e-3)


def test_ordinary_spectra_are_seldom_flagged_and_mostly_covered(model, new):
    table = model.predict(new)
    assert list(table) == ["id", "oil", "oil_lower", "oil_upper", "oil_flags"]
    assert flagged(table).mean() < 0.08
    assert 0.9 < new.table["oil"].between(table["oil_lower"], table["oil_upper"]).mean() < 0.995


def test_a_foreign_band_outside_the_kept_channels_is_flagged_and_widens_the_interval(new):
    result = ws.calibrate(as_spectra(*bands()), "oil", method="vip", preprocess="none", jobs=1)
    unused = ~result["oil"].fit.support & (new.axis.values > 2200)
    before, after = (result.model.predict(s) for s in (new, replace(new, X=new.X + 0.05 * unused)))
    np.testing.assert_allclose(after["oil"], before["oil"])
    assert flagged(after, "unlike-calibration").all()
    assert (after["oil_upper"] > before["oil_upper"]).all()


def test_an_extreme_sample_of_the_known_kind_is_far_and_out_of_range(model, new):
    band = np.exp(-0.5 * ((new.axis.values - 1300) / 35) ** 2)
    table = model.predict(replace(new, X=new.X + 2.5 * band))
    assert flagged(table, "far-from-centre.*out-of-range").all()


def test_a_spectrum_between_two_clusters_has_no_neighbour():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(120, 2)) + [[20, 0], [-20, 0]] * 60
    X = np.r_[X, X * [0.05, 0] + [0, 3] * rng.choice([-1, 1], (120, 1)) * 8]
    spectra = as_spectra(X, X[:, 0] + rng.normal(0, 0.1, len(X)), [1100, 1200])
    model = ws.calibrate(spectra, "oil", **QUICK).model
    assert model.predict(as_spectra(np.zeros((1, 2)), [0], [1100, 1200]))["oil_flags"][0] == (
        "no-neighbour"
    )


@pytest.mark.parametrize("preprocess", ["none", "snv,savgol:7:2:1", "absorbance,msc"])
@pytest.mark.filterwarnings("error")
def test_bad_scans_get_flags_and_leave_the_others_alone(new, preprocess):
    calibration = as_spectra(*bands(n=40))
    model = ws.calibrate(calibration, "oil", method="vip", preprocess=preprocess, jobs=1).model
    X = new.X.copy()
    X[0, -1], X[1, 5], X[2], X[3, 7], X[4, 7] = np.nan, np.inf, 0.4, 1e300, 50
    table = model.predict(replace(new, X=X))
    assert list(table["oil_flags"][:3]) == ["missing-values", "missing-values", "bad-scan"]
    assert table.iloc[:3, 1:4].isna().all(axis=None)
    assert flagged(table)[3:5].all()
    pd.testing.assert_frame_equal(table[5:], model.predict(new)[5:])


def test_a_model_without_signal_flags_every_prediction(new):
    X, y, nm = bands()
    shuffled = as_spectra(X, np.random.default_rng(0).permutation(y), nm)
    assert flagged(ws.calibrate(shuffled, "oil", **QUICK).model.predict(new), "no-signal").all()


def test_under_a_budget_intervals_and_flags_read_only_the_kept_channels(new):
    result = ws.calibrate(as_spectra(*bands(n=30)), "oil", max_wavelengths=4, **QUICK)
    kept = np.isin(new.axis.values, result["oil"].selected)
    blanked = replace(new, X=np.where(kept, new.X, np.nan))
    pd.testing.assert_frame_equal(result.model.predict(blanked), result.model.predict(new))


def test_noise_free_mixtures_are_not_flagged_for_rounding():
    model = ws.calibrate(as_spectra(*bands(noise=0)), "oil", **QUICK).model
    table = model.predict(as_spectra(*bands(n=200, noise=0, seed=1)))
    assert not flagged(table, "unlike-calibration").any()


def test_the_units_of_the_spectra_do_not_change_flags_or_intervals(model, new):
    X, y, nm = bands(n=80)
    tiny = ws.calibrate(as_spectra(X * 1e-9, y, nm), "oil", **QUICK).model
    pd.testing.assert_frame_equal(tiny.predict(replace(new, X=new.X * 1e-9)), model.predict(new))


def test_a_corn_model_flags_another_instrument_but_not_its_own(shared):
    own, other = (ws.read(shared / f"data/corn_{name}.csv.gz") for name in ("m5", "mp6"))
    test = np.arange(80) % 2 == 0
    model = ws.calibrate(own.take(~test), "oil", jobs=1).model
    assert flagged(model.predict(own.take(test))).mean() <= 0.1
    assert flagged(model.predict(other.take(test))).mean() >= 0.95
