"""What every selector promises."""

import pickle
from inspect import signature

import numpy as np
import pytest
from examples import PLANTED, as_spectra, bands
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.utils.estimator_checks import check_estimator

import wavesift as ws
from wavesift.methods.table import DEFAULT, METHODS

SELECTORS = [name for name, method in METHODS.items() if method.where.startswith("selectors.")]
SELECTORS = [name for name in SELECTORS if "FullSpectrum" not in METHODS[name].where]
STOCHASTIC = "mod-vip-mcuve", "mcuve", "cars", "random-frog", "vissa", "ga"
STOCHASTIC += ("mod-vip-mcuve-plain",)
QUICK = {
    "mod-vip-mcuve": {"n_resamples": 60},
    "mod-vip-mcuve-plain": {"n_resamples": 60},
    "mcuve": {"n_resamples": 60},
    "cars": {"n_iterations": 20},
    "random-frog": {"n_iterations": 150},
    "sipls": {"n_intervals": 10, "max_combined": 2},
    "ipls": {"n_intervals": 10},
    "fipls": {"n_intervals": 10},
    "bipls": {"n_intervals": 10},
    "spa": {"n_starts": 10},
    "vissa": {"n_submodels": 60, "max_rounds": 4},
    "ga": {"n_runs": 6, "n_generations": 3, "population": 16},
}
X, y, nm = bands(n=40, p=60)


@pytest.fixture(params=SELECTORS)
def method(request):
    return request.param


@pytest.fixture
def selector(method):
    row = METHODS[method]
    name = row.where.partition(":")[2].removeprefix("Averaged")  # a transformer cannot blend
    return getattr(ws, name)(**row.preset, **QUICK.get(method, {}))


def calibrated(method, spectra, **options):
    settings = {"cv": 5, **QUICK.get(method, {})}
    return ws.calibrate(spectra, "oil", method=method, settings=settings, jobs=1, **options)


def test_scikit_learns_checks_pass(selector):
    check_estimator(selector.set_params(cv=3), on_skip=None)


@pytest.mark.parametrize(
    ("kind", "names"),
    [
        (ws.ModVIPMCUVE, "n_components n_resamples subsample alpha gamma random_state"),
        (ws.MCUVE, "n_components n_resamples subsample n_select random_state"),
        (ws.IPLS, "mode n_intervals width max_components cv random_state"),
        (ws.CARS, "max_components n_iterations cv random_state"),
        (ws.RandomFrog, "max_components n_iterations n_initial cv random_state"),
    ],
)
def test_positional_parameters_keep_their_public_order(kind, names):
    parameters = signature(kind).parameters.values()
    assert [p.name for p in parameters if p.kind != p.KEYWORD_ONLY] == names.split()


def test_the_inputs_are_untouched(selector):
    given = X.copy(), y.copy(), np.arange(len(y)) // 2
    selector.fit(*given).transform(given[0])
    for after, before in zip(given, (X, y, np.arange(len(y)) // 2), strict=True):
        assert_array_equal(after, before)


def test_the_seed_fixes_the_draws(method, selector):
    first, again, other = (
        clone(selector).set_params(cv=4, random_state=seed).fit(X, y).scores_ for seed in (1, 1, 2)
    )
    assert_array_equal(first, again)
    assert np.array_equal(first, other) == (method not in STOCHASTIC)


def test_replicates_count_as_one_sample_in_every_fold_and_draw(selector):
    """Were they ever parted, near-copies of each scan would change the evidence."""
    once = clone(selector.set_params(cv=4)).fit(X, y)
    copies = np.repeat(X, 2, axis=0) + np.random.default_rng(0).normal(0, 1e-13, (80, 60))
    twice = selector.fit(copies, np.repeat(y, 2), groups=np.repeat(np.arange(40), 2))
    assert_allclose(twice.scores_, once.scores_, rtol=1e-5, atol=1e-8)


@pytest.mark.parametrize(("x_unit", "y_unit"), [(1e-9, 1e7), (1e8, 1e-6)])
def test_units_do_not_matter(selector, x_unit, y_unit):
    plain, scaled = clone(selector).fit(X, y), selector.fit((X + 3) * x_unit, (y - 50) * y_unit)
    assert_array_equal(scaled.get_support(), plain.get_support())
    assert_allclose(scaled.scores_, plain.scores_, rtol=1e-5, atol=1e-8)
    assert scaled.n_components_ == plain.n_components_


def test_constant_channels_score_zero_and_are_dropped(selector):
    dead = X.copy()
    dead[:, [0, 30]], dead[:, 31] = 0.0, 7.0
    dead[1:, 45] = 1.0  # constant in the folds that leave out the first sample
    selector.fit(dead, y)
    assert selector.scores_.shape == (60,)
    assert np.isfinite(selector.scores_).all()
    assert not selector.scores_[[0, 30, 31]].any()
    assert not selector.get_support()[[0, 30, 31]].any()


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("n", "p"), [(3, 1), (3, 30), (8, 2), (12, 3)])
def test_tiny_data_gives_a_model_that_fits_it(selector, n, p):
    selector.fit(X[:n, 10 : 10 + p], y[:n])
    assert np.isfinite(selector.scores_).all()
    assert 1 <= selector.n_components_ <= min(n - 1, selector.get_support().sum())


@pytest.mark.filterwarnings("error")
def test_noise_free_mixtures_get_no_more_components_than_their_rank(selector):
    exact, heights, _ = bands(n=30, p=60, noise=0)
    assert selector.fit(exact, heights).n_components_ <= 6


def test_the_planted_band_is_found_in_collinear_spectra(selector):
    kept = selector.fit(X, y).get_support()
    assert np.abs(nm[kept] - PLANTED).min() <= 20
    new_X, new_y, _ = bands(n=40, p=60, seed=1)
    predicted = ws.PLS().fit(X[:, kept], y).predict(new_X[:, kept])
    assert np.std(predicted - new_y) < 0.25 * new_y.std()


def test_a_saved_selector_and_a_saved_model_answer_as_before(method, selector, tmp_path):
    selector.fit(X, y)
    assert_array_equal(pickle.loads(pickle.dumps(selector)).transform(X), selector.transform(X))
    spectra = as_spectra(X, y, nm)
    result = calibrated(method, spectra, preprocess="none")
    result.model.save(tmp_path / "model.json")
    assert_allclose(ws.load(tmp_path).predict(spectra)["oil"], result["oil"].fit.predict(X))
    assert_array_equal(
        result["oil"].selected, nm[selector.set_params(cv=5).fit(X, y).get_support()]
    )


def test_shuffled_references_are_not_predicted(method):
    shuffled = as_spectra(X, np.random.default_rng(0).permutation(y), nm)
    assert calibrated(method, shuffled, preprocess="none")["oil"].nested.q2 < 0.15


@pytest.mark.parametrize("name", METHODS)
def test_a_folds_own_references_leave_its_predictions_alone(name):
    X, y, nm = bands(n=14, p=24)
    options = {"method": name, "settings": QUICK.get(name, {}), "jobs": 1}
    if name != DEFAULT and name in SELECTORS:  # the choice of preprocessing is the same for all
        options["preprocess"] = "snv"
    before = ws.calibrate(as_spectra(X, y, nm), "oil", **options)["oil"].nested
    rows = before.folds.test[3]
    after = ws.calibrate(as_spectra(X, np.where(rows, -y, y), nm), "oil", **options)["oil"].nested
    assert_array_equal(after.predicted[rows], before.predicted[rows])
    assert_array_equal(after.baseline[rows], before.baseline[rows])
    assert not np.allclose(after.predicted[~rows], before.predicted[~rows])
