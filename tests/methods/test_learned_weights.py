from dataclasses import replace

import numpy as np
import pytest
from examples import PLANTED, bands
from scipy.optimize import approx_fprime
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import DotProduct, Matern

from wavesift.methods.auto.evidence import hat_functions, learn_kernels
from wavesift.methods.auto.held_out import held_out_errors, predict_folds
from wavesift.methods.auto.kernel_ridge import Kernel, fit_ridge
from wavesift.methods.auto.noise import Noise
from wavesift.methods.auto.posterior import Posterior, Rows
from wavesift.model.radial import similarity

RNG = np.random.default_rng(0)
X, NEW = RNG.normal(size=(30, 8)), RNG.normal(size=(6, 8))
Y = X[:, 0] + np.sin(2 * X[:, 1]) + RNG.normal(0, 0.1, 30)
KERNEL = Kernel(X.mean(axis=0), np.linspace(2, 0.5, 8), radial_variance=20.0, reach=3.0)
PARAMETERS = np.array([1.0, 2.0, -1.0, 0.5, -0.5, 0.2])
NOISE = Noise(np.arange(30) % 11, 0.2, 2.0 * (np.arange(30)[:, None] // 10 == np.arange(3)))


def scikit_learn(weighted, y, noise, linear, radial, reach):
    """The same process; a huge constant variance stands for the free intercept."""
    kernel = linear * DotProduct(1e3) + radial * Matern(reach * 3**0.5, nu=1.5)
    return GaussianProcessRegressor(kernel, alpha=noise, optimizer=None).fit(weighted, y)


def evidence(bends, noise=None):
    rows = Rows.of(X - X.mean(axis=0), Y, noise)
    return Posterior(rows, hat_functions(8, 3), np.zeros(6), np.eye(6), bends)


def predictions(ridge, centres, new=NEW):
    anchors, points = KERNEL.weigh(X[centres]) / KERNEL.reach, KERNEL.weigh(new) / KERNEL.reach
    return ridge.intercept + new @ ridge.coef + similarity(points, anchors) @ ridge.heights


def test_the_fit_is_scikit_learns_gaussian_process():
    trust, centres = np.linspace(0.2, 1, 30), np.arange(30)
    expected = scikit_learn(KERNEL.weigh(X), Y, 1 / trust, 1, 20, 3).predict(KERNEL.weigh(NEW))
    ridge = fit_ridge(KERNEL, X, Y, trust, centres)
    np.testing.assert_allclose(predictions(ridge, centres), expected, atol=1e-5)


def test_the_spread_of_a_prediction_is_scikit_learns_plus_the_noise():
    peer = scikit_learn(KERNEL.weigh(X), Y, 1.0, 1, 20, 3)
    mean, sd = peer.predict(KERNEL.weigh(NEW), return_std=True)
    new = np.arange(36) >= 30
    both = np.r_[X, NEW], np.r_[Y, np.ones(6)], np.arange(33), np.array([new, ~new])
    predicted, spread = (values[new] for values in predict_folds(KERNEL, *both))
    np.testing.assert_allclose(predicted, mean, atol=1e-5)
    np.testing.assert_allclose(spread**2, sd**2 + 1, rtol=1e-5)


def test_repeated_rows_need_no_centres_of_their_own():
    once = fit_ridge(KERNEL, X, Y, np.ones(30), np.arange(30))
    rows = np.tile(np.arange(30), 100)  # more than one block
    often = fit_ridge(KERNEL, X[rows], Y[rows], np.full(3000, 0.01), np.arange(40))
    np.testing.assert_allclose(
        predictions(often, rows[:40]), predictions(once, rows[:30]), atol=1e-6
    )


def test_the_loss_changes_as_scikit_learns_likelihood_does():
    def theirs(parameters):
        point = evidence(True).at(parameters)
        linear, radial, sharpness = np.exp(parameters[:3])
        settings = 1.0, linear, radial, sharpness**-0.5
        fitted = scikit_learn(point.weighted, Y, *settings)
        noise = Y @ fitted.alpha_ / 29
        scaled = scikit_learn(point.weighted, Y / noise**0.5, *settings)
        prior = parameters @ parameters / 2
        free_intercept = np.log(linear) / 2  # the peer scales its constant with the linear term
        likelihood = scaled.log_marginal_likelihood() - 29 / 2 * np.log(noise) + free_intercept
        return prior - likelihood

    ours = evidence(True).at(PARAMETERS).loss - evidence(True).at(-PARAMETERS).loss
    assert ours == pytest.approx(theirs(PARAMETERS) - theirs(-PARAMETERS), abs=1e-3)


@pytest.mark.parametrize("noise", [None, NOISE.covariance()])
@pytest.mark.parametrize("bends", [False, True])
def test_the_gradient_matches_finite_differences(bends, noise):
    problem = evidence(bends, noise)
    gradient, _ = problem.derivatives(problem.at(PARAMETERS))
    numerical = approx_fprime(PARAMETERS, lambda parameters: problem.at(parameters).loss, 1e-6)
    np.testing.assert_allclose(gradient, numerical, atol=1e-4)


@pytest.mark.parametrize("bends", [False, True])
def test_the_curvature_is_the_average_information(bends):
    problem = evidence(bends, NOISE.covariance())

    def covariance(parameters):
        factor = problem.at(parameters).factor
        return factor @ factor.T

    inverse = np.linalg.inv(covariance(PARAMETERS))
    inverse -= np.outer(inverse.sum(axis=0), inverse.sum(axis=0)) / inverse.sum()
    inverse_y = inverse @ Y / (Y @ inverse @ Y / 29) ** 0.5
    moves = approx_fprime(PARAMETERS, lambda at: covariance(at) @ inverse_y, 1e-7)
    information = moves.T @ (inverse - np.outer(inverse_y, inverse_y) / 29) @ moves
    _, curvature = problem.derivatives(problem.at(PARAMETERS))
    np.testing.assert_allclose(curvature, information / 2 + np.eye(6), atol=1e-4)


@pytest.mark.parametrize("noise", [None, NOISE.covariance()])
def test_condensed_rows_give_a_linear_model_the_same_evidence(noise):
    whole = evidence(False, noise)
    condensed = replace(whole, rows=whole.rows.condensed())
    assert len(condensed.rows.y) == 10
    for mine, theirs in zip(
        condensed.maximise(PARAMETERS), whole.maximise(PARAMETERS), strict=True
    ):
        np.testing.assert_allclose(mine, theirs, atol=1e-8)


def test_shared_errors_give_one_fit_with_and_without_a_square_matrix():
    everyone, backwards = np.arange(30), np.arange(30)[::-1]
    exact, blocked = (fit_ridge(KERNEL, X, Y, NOISE.trust, c, NOISE) for c in (everyone, backwards))
    np.testing.assert_allclose(
        predictions(blocked, backwards), predictions(exact, everyone), atol=1e-6
    )
    np.testing.assert_allclose(blocked.offsets, exact.offsets, atol=1e-6)


def test_held_out_errors_are_those_of_fitting_again():
    errors, noise = (
        held_out_errors(KERNEL, X, Y, NOISE),
        NOISE.take(rest := np.r_[1:11, 12:22, 23:30]),
    )
    ridge = fit_ridge(KERNEL, X[rest], Y[rest], noise.trust, np.arange(27), noise)
    predicted = predictions(ridge, rest, X[::11]) + NOISE.offsets[::11] @ ridge.offsets
    np.testing.assert_allclose(errors[::11], Y[::11] - predicted, atol=1e-8)


def test_the_planted_band_outweighs_the_irrelevant_ones():
    spectra, y, nm = bands()
    kernel = learn_kernels([spectra], y, 40, most_bent=1)[0].kernel
    planted, *others = np.interp([PLANTED, 1600, 1850, 2100], nm, kernel.weights)
    assert planted > 2 * max(others)
    assert kernel.radial_variance == 0
