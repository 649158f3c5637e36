from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from examples import as_spectra, bands, on_another_instrument

import wavesift as ws
from wavesift.explore.kennard_stone import kennard_stone
from wavesift.explore.pca import fit_domain
from wavesift.jobs.transfer.desensitising import FLOORS, PENALTIES, updates
from wavesift.jobs.transfer.piecewise import Alignment, Piecewise

QUICK = {"method": "pls", "preprocess": "none", "jobs": 1}
STANDARDS = replace(as_spectra(*bands(n=15, seed=1)), table=pd.DataFrame(index=range(15)))
NEW = as_spectra(*bands(n=200, seed=2))


@pytest.fixture(scope="module")
def model():
    return ws.calibrate(as_spectra(*bands()), "oil", **QUICK).model


@pytest.fixture(scope="module")
def moved(model):
    return ws.transfer(model, STANDARDS, on_another_instrument(STANDARDS)).model


def error(model, spectra, target="oil"):
    predicted = model[target].predict(spectra)
    return np.sqrt(np.mean((predicted - spectra.reference(target)) ** 2))


def test_a_transfer_without_references_restores_error_intervals_and_flags(model, moved):
    there = on_another_instrument(NEW, seed=1)
    assert error(model, there) > 10 * error(model, NEW)
    assert error(moved, there) < 1.5 * error(model, NEW)
    check = ws.validate(moved, there)["oil"]
    assert check.coverage > 0.9
    assert check.n_flagged < 20
    assert moved["oil"].rmsecv == pytest.approx(error(moved, there), rel=0.4)
    assert (moved.predict(NEW)["oil_flags"] != "").all()


@pytest.mark.parametrize("nm", [np.arange(1103.0, 2296, 7), np.arange(1090.0, 2310, 15)])
def test_the_new_model_reads_the_grid_of_the_second_instrument(model, nm, tmp_path):
    ws.transfer(model, STANDARDS, on_another_instrument(STANDARDS, nm)).model.save(tmp_path / "m")
    there = on_another_instrument(NEW, nm, seed=1)
    assert error(ws.load(tmp_path / "m"), there) < 1.6 * error(model, NEW)


@pytest.mark.parametrize("factor", [1e-3, 1e4])
def test_the_second_instrument_may_give_values_in_another_unit(model, factor):
    def scaled(spectra):
        there = on_another_instrument(spectra, seed=len(spectra))
        return replace(there, X=there.X * factor)

    moved = ws.transfer(model, STANDARDS, scaled(STANDARDS)).model
    assert error(moved, scaled(NEW)) < 1.5 * error(model, NEW)


def test_the_second_instrument_may_count_in_wavenumbers(model):
    def in_wavenumbers(spectra):
        there = on_another_instrument(spectra, seed=len(spectra))
        axis = ws.Axis.of(1e7 / there.axis.values[::-1], "cm-1")
        return replace(there, X=there.X[:, ::-1], axis=axis)

    moved = ws.transfer(model, STANDARDS, in_wavenumbers(STANDARDS)).model
    assert error(moved, in_wavenumbers(NEW)) < 1.5 * error(model, NEW)


def test_a_shorter_range_is_never_extrapolated(model):
    with pytest.raises(ws.InputError, match="Nothing was measured at 1100 nm"):
        ws.transfer(model, STANDARDS, on_another_instrument(STANDARDS, np.arange(1200.0, 2300, 10)))


@pytest.mark.filterwarnings("error")
def test_a_transfer_to_the_same_instrument_changes_nothing(model):
    same = ws.transfer(model, STANDARDS, STANDARDS).model
    pd.testing.assert_frame_equal(same.predict(NEW), model.predict(NEW))


def test_samples_are_paired_by_id_and_strays_are_named(model, moved):
    there = on_another_instrument(STANDARDS)
    stray = replace(there.take(np.r_[14:-1:-1, 0, 1]), ids=np.r_[there.ids[::-1], ["odd", "s1"]])
    stray.X[-1, 4] = np.nan
    result = ws.transfer(model, STANDARDS, stray)
    pd.testing.assert_frame_equal(result.model.predict(there), moved.predict(there))
    assert "one instrument only: odd" in result.summary()
    assert "incomplete scans: s1" in result.summary()


def test_mixed_up_ids_and_unshared_ones_are_refused(model):
    there = on_another_instrument(STANDARDS)
    with pytest.raises(ws.InputError, match="equal ids mean the same sample"):
        ws.transfer(model, STANDARDS, replace(there, ids=np.roll(there.ids, 1)))
    with pytest.raises(ws.InputError, match=r"0 samples.*source has s0.*destination s0b"):
        ws.transfer(model, STANDARDS, replace(there, ids=there.ids + "b"))


def test_one_wrong_standard_is_named(model):
    there = on_another_instrument(STANDARDS)
    assert "check their scans" not in ws.transfer(model, STANDARDS, there).summary()
    there.X[6] = on_another_instrument(NEW).X[0]
    assert "check their scans: s6." in ws.transfer(model, STANDARDS, there).summary()


def test_a_scan_that_cannot_be_preprocessed_is_named():
    model = ws.calibrate(NEW, "oil", method="pls", preprocess="absorbance").model
    there = on_another_instrument(STANDARDS)
    there.X[6, 50] = -3
    with pytest.raises(ws.InputError, match="second instrument: s6"):
        ws.transfer(model, STANDARDS, there)


def test_a_transferred_model_can_be_corrected_and_transferred_again(model, moved):
    there = on_another_instrument(NEW, seed=1)
    drifted = replace(there, table=1.1 * there.table + 1)
    fixed = ws.validate(moved, drifted).corrected("slope")
    back = ws.transfer(fixed, on_another_instrument(STANDARDS), STANDARDS).model
    assert error(back, replace(NEW, table=drifted.table)) < 2 * error(model, NEW)


def test_a_model_within_a_budget_stays_within_it():
    small = ws.calibrate(as_spectra(*bands(n=30)), "oil", max_wavelengths=4, **QUICK).model
    moved = ws.transfer(small, STANDARDS, on_another_instrument(STANDARDS)).model
    assert list(moved["oil"].axis) == list(small["oil"].axis)
    assert error(moved, on_another_instrument(NEW, seed=1)) < 3 * error(small, NEW)


def test_piecewise_standardisation_recovers_a_planted_filter():
    dest, axis = np.random.default_rng(0).normal(size=(20, 12)), ws.Axis.numbered(12)
    source = 3 + np.array([np.convolve(row, [0.2, 0.7, 0.3], "same") for row in dest])
    mapping = Piecewise(1, 1e-12).fit(Alignment.between(axis, axis), source, dest)
    np.testing.assert_allclose(mapping.weights[1:-1], [[0.3, 0.7, 0.2]] * 10, atol=1e-9)
    np.testing.assert_allclose(mapping(dest), source, atol=1e-9)


def test_an_update_solves_its_normal_equations():
    rng = np.random.default_rng(0)
    domain = fit_domain((), rng.normal(size=(40, 12)), 3)
    Z, D, (wanted, got) = *rng.normal(size=(2, 8, 12)), rng.normal(size=(2, 8))
    D -= D.mean(axis=0)
    P = domain.loadings
    floor = FLOORS[-1] * np.sum((D - D @ P.T @ P) ** 2) / 8**2
    prior = P.T * domain.spread**2 @ P + floor * np.eye(12)
    w = np.linalg.solve(D.T @ D / 8 + PENALTIES[-1] * prior, D.T @ (wanted - got) / 8)
    np.testing.assert_allclose(updates(domain, Z, Z + D, wanted, got)[-2, 1:], [1, *w], atol=1e-8)


def test_corn_transferred_with_15_samples_rivals_a_plain_new_calibration(shared):
    source, dest = (ws.read(shared / f"data/corn_{name}.csv.gz") for name in ("m5", "mp6"))
    targets, test = ["moisture", "oil", "protein", "starch"], np.arange(80) % 3 == 0
    first = ws.calibrate(source.take(~test), targets, jobs=1).model
    native = ws.calibrate(dest.take(~test), targets, method="mod-vip-mcuve-plain", jobs=1).model
    rows = np.flatnonzero(~test)[kennard_stone(source.X[~test], 15)]
    moved, there = ws.transfer(first, source.take(rows), dest.take(rows)).model, dest.take(test)
    ratios = [error(moved, there, name) / error(native, there, name) for name in targets]
    assert np.mean(ratios) <= 1.1
    assert max(ratios) <= 1.5
