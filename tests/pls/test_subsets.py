import numpy as np
import pytest
from examples import bands
from numpy.testing import assert_allclose, assert_array_equal
from oracles import searches

from wavesift import Axis
from wavesift.dataset.folds import deal
from wavesift.pls import products
from wavesift.pls.problem import Problem
from wavesift.pls.subsets import Search

SUBSETS = [np.array([3]), np.array([0, 5]), np.arange(4, 11), np.arange(20)]


def problem(n, rng=None, repeats=1):
    X, y, nm = bands(n=n, p=20, noise=0.02)
    return Problem(X, y, Axis.of(nm), np.arange(n), deal(np.arange(n), 4, rng, repeats), 0)


@pytest.mark.parametrize(("n", "n_rows"), [(30, 30), (403, 4 * 22)])
def test_subsets_match_nipals_whether_or_not_the_rows_are_condensed(n, n_rows):
    given = problem(n)
    X, y, search = given.X, given.y, Search.of(given, 5)
    assert len(search.X) == n_rows
    expected = [searches.rmsecv(X, y, subset, 5) for subset in SUBSETS]
    assert_allclose(search.errors(SUBSETS) * y.std(), expected, rtol=1e-9)
    coef = search.coefficients(SUBSETS[2], 5) * y.std()
    assert_allclose(coef, searches.coefficients(X, y, SUBSETS[2], 5), rtol=1e-8)


@pytest.mark.parametrize("n", [30, 600])
def test_once_is_the_first_deal_of_repeated_folds(n):
    repeated, single = (Search.of(problem(n, np.random.default_rng(0), r), 5) for r in (3, 1))
    assert_allclose(repeated.once().errors(SUBSETS), single.errors(SUBSETS))


@pytest.mark.parametrize("rows", [1, 5, 7, 10])
@pytest.mark.parametrize("columns", [1, 7, 8, 15, 16, 17, 35])
def test_the_tiled_product_is_exact_at_every_edge_and_writes_nowhere_else(rows, columns):
    rng = np.random.default_rng(0)
    A, B = (rng.integers(-9, 9, shape).astype(float) for shape in ((rows, 11), (11, columns)))
    padded = np.full((rows + 10, columns), np.nan)
    products.multiply(A, B, padded[5:-5])
    assert_array_equal(padded[5:-5], A @ B)
    assert np.isnan(padded).sum() == 10 * columns


def test_narrowing_what_wide_subsets_share_changes_no_error():
    X, y, nm = bands(n=20, p=200)
    rows = np.arange(20)
    search = Search.of(Problem(X, y, Axis.of(nm), rows, deal(rows, 5, None), 0), 8)
    subsets = [np.delete(np.arange(200), np.s_[k : k + 10]) for k in (0, 50, 120)]
    assert_allclose(search.errors_of_kin(subsets), search.errors(subsets))
