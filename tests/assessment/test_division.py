import tracemalloc

import numpy as np
import pytest
from examples import as_spectra, bands
from scipy.spatial.distance import cdist

import wavesift as ws
from wavesift.assessment.division import divide
from wavesift.explore.kennard_stone import kennard_stone

X, Y, NM = bands()
SETS = ["train"] * 40 + ["val"] * 5 + [" Test"] * 15


def test_test_rows_take_no_part_in_the_model():
    def run(y):
        return ws.calibrate(as_spectra(X, y, NM, set=SETS), "oil", split="set", jobs=1)

    honest, shifted = run(Y), run(np.r_[Y[:45], Y[45:] + 100])
    predicted = honest.model.predict(as_spectra(X, Y, NM))["oil"]
    assert predicted.equals(shifted.model.predict(as_spectra(X, Y, NM))["oil"])
    (record,) = honest.records()
    assert record["n_samples"] == 45
    assert record["rmsep"] == pytest.approx(np.sqrt(np.mean((predicted - Y)[45:] ** 2)))


def test_a_test_row_that_replicates_a_calibration_sample_is_not_tested():
    rows = np.r_[:59, 0]
    division = divide(as_spectra(X[rows], Y[rows], NM, set=SETS), "oil", split="set")
    assert len(division.test[0]) == 14
    assert "s59" in division.notes[0]


def test_a_test_file_may_reuse_ids_for_other_samples_but_not_repeat_samples():
    spectra, others = as_spectra(X, Y, NM), bands(n=10, seed=1)
    assert len(divide(spectra, "oil", test=as_spectra(*others)).test[0]) == 10
    with pytest.raises(ws.InputError, match="Every test sample is also"):
        divide(spectra, "oil", test=as_spectra(X + 0.001, Y, NM))


def test_the_users_groups_stay_out_of_a_test_file_too():
    spectra = as_spectra(X, Y, NM, tree=np.arange(60) // 3)
    test = as_spectra(*bands(n=10, seed=1), tree=np.arange(17, 27))
    assert list(divide(spectra, "oil", test=test, group="tree").test[0].ids) == list(test.ids[3:])
    assert len(divide(spectra, "oil", test=test, group="id").test[0]) == 10


def test_a_test_file_needs_no_column_that_was_only_guessed():
    fruit = np.arange(60) // 3
    spectra, test = as_spectra(X, Y[fruit], NM, fruit=fruit), as_spectra(*bands(n=10, seed=1))
    division = divide(spectra, "oil", test=test)
    assert (division.data.n_groups, len(division.test[0])) == (20, 10)


def test_a_holdout_keeps_replicates_together():
    ids = (np.arange(60) // 3).astype(str)
    division = divide(as_spectra(X, Y, NM, ids), "oil", holdout=0.25)
    assert len(division.test[0]) == 15
    assert not set(division.test[0].ids) & set(division.data.ids)


def test_kennard_stone_matches_the_distance_matrix_version():
    points = np.random.default_rng(0).normal(size=(700, 4))
    distances = cdist(points, points)
    chosen = list(np.unravel_index(distances.argmax(), distances.shape))
    while len(chosen) < 500:
        chosen.append(distances[chosen].min(axis=0).argmax())
    assert set(np.flatnonzero(kennard_stone(points, 500))) == set(chosen)


def test_kennard_stone_holds_no_square_matrix():
    points = np.random.default_rng(0).normal(size=(8000, 3))
    tracemalloc.start()
    kennard_stone(points, 200)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8000**2 * 8 / 10


def test_samples_without_a_reference_are_left_out_and_counted():
    division = divide(as_spectra(X, np.r_[np.nan, np.nan, Y[2:]], NM), "OIL")
    assert len(division.data) == 58
    assert "Left out 2 of 60" in division.notes[0]


def test_a_flat_scan_is_named_with_the_step():
    spectra = as_spectra(np.r_[X[:59], np.ones((1, len(NM)))], Y, NM)
    assert 'snv cannot scale: "s59"' in divide(spectra, "oil").notes[0]
    with pytest.raises(ws.InputError, match=r'msc.*"s59"'):
        divide(spectra, "oil", preprocess="msc")


@pytest.mark.parametrize("value", [np.nan, np.inf, -1e308])
def test_a_missing_value_is_named_unless_the_range_leaves_it_out(value):
    spoiled = X.copy()
    spoiled[7, 1] = value
    with pytest.raises(ws.InputError, match=r'"s7".*1110 nm'):
        divide(as_spectra(spoiled, Y, NM), "oil")
    assert divide(as_spectra(spoiled, Y, NM), "oil", ranges="1200-1290").data.X.shape == (
        60,
        10,
    )


@pytest.mark.parametrize(
    ("y", "options", "cause"),
    [
        (np.full(60, 3.0), {}, '"oil" is 3 in every sample'),
        (np.r_[1e308, Y[1:]], {}, "beyond 1e.75 in sample s0"),
        (Y, {"test": as_spectra(X, Y, NM + 1)}, "Test set: The spectra cover"),
        (np.repeat([1.0, 2, 3], [40, 5, 15]), {"group": "set"}, "3 independent samples"),
        (Y, {"split": "oil"}, 'says "test"'),
        (Y, {"holdout": 20}, "fraction between 0 and 1"),
        (Y, {"holdout": 0.2, "split": "set"}, "one test set"),
    ],
)
def test_what_cannot_be_calibrated_is_refused_with_the_cause(y, options, cause):
    with pytest.raises(ws.InputError, match=cause):
        divide(as_spectra(X, y, NM, set=SETS), "oil", **options)
