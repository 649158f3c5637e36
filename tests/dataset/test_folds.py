import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from wavesift.dataset.folds import deal, draw, steady_folds
from wavesift.dataset.partitions import identical, joined, numbered
from wavesift.pls.components import likeliest, sparing


@given(st.lists(st.integers(1, 4), min_size=3, max_size=30), st.integers(0, 99))
def test_no_fold_or_draw_parts_replicates(sizes, seed):
    rng = np.random.default_rng(seed)
    groups = rng.permutation(np.repeat(np.arange(len(sizes)), sizes))
    folds = deal(groups, 10, rng)
    assert (folds.test.sum(axis=0) == 1).all()
    for rows in [*folds.test, *steady_folds(groups, rng).test, *draw(groups, 5, 0.5, rng)]:
        assert rows.any() and not rows.all()
        assert not set(groups[rows]) & set(groups[~rows])


def test_folds_are_not_contiguous_blocks():
    for rng in None, np.random.default_rng(0):
        assert all(np.ptp(np.flatnonzero(rows)) > 30 for rows in deal(np.arange(100), 10, rng).test)


def test_labels_and_identical_spectra_chain_into_one_group():
    X = np.array([[1.0, 5], [2, 5], [2, 5], [3, 5], [4, 5], [5, 5]])
    assert joined(
        identical(X), numbered(list("aabbcd")), numbered([0, 1, 2, 3, 3, 4])
    ).tolist() == [0, 0, 0, 0, 0, 1]


def test_ties_go_to_fewer_components():
    assert sparing(np.array([0.5, 0.1, 0.1, 0.1]), 50) == 2
    assert likeliest(np.array([0.5, 1e-29, 1e-31]), 50) == 2


def test_the_count_is_the_centre_of_a_flat_minimum():
    assert likeliest(np.array([9, 1.001, 1.002, 1, 9]), 50) == 3
