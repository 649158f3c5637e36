"""Each selector against its definition, written out slowly."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from examples import bands
from numpy.testing import assert_allclose, assert_array_equal
from oracles import searches
from oracles.nipals import nipals, total_opls_vip
from scipy import stats

import wavesift as ws

X, y, nm = bands(n=24, p=30, noise=0.02)
SMALL = {"max_components": 3, "cv": 4}
FIFTHS = np.arange(30).reshape(5, 6)


def draws():
    return np.random.default_rng([0, 1])


def error(channels):
    return searches.rmsecv(X, y, np.sort(np.ravel(channels)), 3)


def kept(selector):
    return selector.get_support(indices=True)


def test_cars_matches_a_plain_loop_fed_the_same_draws():
    path = searches.cars(X, y, ws.PLS(**SMALL).fit(X, y).n_components_, 12, draws())
    cars = ws.CARS(n_iterations=12, **SMALL).fit(X, y)
    assert_allclose(cars.scores_, np.mean([np.isin(range(30), s) for s in path], axis=0))
    assert_array_equal(kept(cars), min(path, key=error))


def test_random_frog_matches_a_plain_loop_fed_the_same_draws():
    frog = ws.RandomFrog(n_iterations=80, n_initial=6, **SMALL).fit(X, y)
    assert_allclose(frog.scores_, searches.random_frog(X, y, 3, 80, 6, draws()))


def test_vissa_matches_a_plain_loop_fed_the_same_draws():
    vissa = ws.VISSA(n_submodels=20, elite=0.25, **SMALL).fit(X, y)
    assert_allclose(vissa.scores_, searches.vissa(X, y, 3, 20, 5, draws()))


def test_the_genetic_algorithm_matches_a_plain_loop_fed_the_same_draws():
    rng = draws()
    winners = [searches.genetic_run(X, y, 3, 8, 4, 0.05, rng) for _ in range(3)]
    ga = ws.GA(n_runs=3, n_generations=4, population=8, mutation=0.05, **SMALL).fit(X, y)
    assert_allclose(ga.scores_, np.mean([np.isin(range(30), w) for w in winners], axis=0))


@pytest.mark.parametrize("kind", [ws.GA, ws.VISSA])
def test_averaged_neighbours_are_kept_or_dropped_together(kind):
    support = kind(max_windows=10, **SMALL).fit(X, y).get_support().reshape(10, 3)
    assert_array_equal(support.all(axis=1), support.any(axis=1))
    assert support[1].all()  # the planted band


def test_shaving_keeps_the_best_subset_on_its_path():
    count, path = ws.PLS(**SMALL).fit(X, y).n_components_, [list(range(30))]
    while len(last := path[-1]) > 1:
        coef = searches.coefficients(X, y, last, count)
        path.append(searches.largest(last, coef, len(last) - max(1, len(last) // 5)))
    assert_array_equal(kept(ws.Shaving(**SMALL).fit(X, y)), min(path, key=error))


@pytest.mark.parametrize(("criterion", "kind"), [("vip", ws.VIP), ("sr", ws.SelectivityRatio)])
def test_shaving_first_drops_what_its_criterion_ranks_last(criterion, kind):
    survived = ws.Shaving(criterion=criterion, **SMALL).fit(X, y).scores_
    ranked_last = np.argsort(kind(**SMALL).fit(X, y).scores_)[:6]
    assert_array_equal(np.flatnonzero(survived == survived.min()), np.sort(ranked_last))


@pytest.mark.parametrize(
    ("mode", "subsets"),
    [
        ("single", list(FIFTHS)),
        ("window", [np.arange(start, start + 6) for start in range(25)]),
        ("synergy", [np.ravel(c) for size in (2, 3) for c in combinations(FIFTHS, size)]),
    ],
)
def test_exhaustive_interval_searches_keep_the_best_and_score_by_it(mode, subsets):
    ipls, errors = ws.IPLS(mode, 5, **SMALL).fit(X, y), [error(subset) for subset in subsets]
    assert_array_equal(kept(ipls), subsets[np.argmin(errors)])
    least = [min(e for e, s in zip(errors, subsets, strict=True) if j in s) for j in range(30)]
    assert_allclose(ipls.scores_, y.std() / np.array(least))


@pytest.mark.parametrize("mode", ["forward", "backward"])
def test_stepwise_interval_searches_keep_the_best_set_on_the_greedy_path(mode):
    path = [set()] if mode == "forward" else [set(range(5))]
    for _ in range(5 if mode == "forward" else 4):
        moves = set(range(5)) - path[-1] if mode == "forward" else path[-1]
        path.append(min((path[-1] ^ {m} for m in moves), key=lambda s: error(FIFTHS[list(s)])))
    subsets = [FIFTHS[sorted(members)].ravel() for members in path if members]
    ipls = ws.IPLS(mode, width=6, **SMALL).fit(X, y)
    assert_array_equal(kept(ipls), min(subsets, key=error))
    assert_allclose(ipls.scores_, np.mean([np.isin(range(30), s) for s in subsets], axis=0))


@pytest.mark.parametrize(
    "settings", [{"n_intervals": 3}, {"width": 10}, {"mode": "window", "width": 10}]
)
def test_no_interval_reaches_across_a_hole_in_the_axis(settings):
    noise = np.random.default_rng(0).normal(size=(40, 30))
    across = noise[:, 14] + noise[:, 15]
    assert ws.IPLS(**settings).fit(noise, across).get_support()[14:16].all()
    holed = pd.DataFrame(noise, columns=np.r_[0:15, 100:115])
    assert ws.IPLS(**settings).fit(holed, across).get_support()[14:16].sum() == 1


def test_a_search_that_could_not_finish_is_refused():
    with pytest.raises(ws.InputError, match="30 intervals give over"):
        ws.IPLS("synergy", 30, max_combined=15).fit(X, y)


@pytest.mark.parametrize(
    ("selector", "starts"), [(ws.SPA(6, cv=4), range(30)), (ws.CovSel(6, cv=4), [None])]
)
def test_projection_methods_match_explicit_deflation(selector, starts):
    chains = [searches.deflation_chain(X, y, 6, start) for start in starts]
    leads = [chain[:length] for length in range(1, 7) for chain in chains]
    expected = min(leads, key=lambda lead: searches.least_squares_rmsecv(X[:, lead], y))
    selector.fit(X, y)
    assert_array_equal(kept(selector), sorted(expected))
    assert set(np.argsort(-selector.scores_)[: len(expected)]) == set(expected)


def test_the_jackknife_is_martens_t_test():
    coef = nipals(X, y, 3)[0]
    others = [np.arange(24) % 8 != fold for fold in range(8)]
    variance = 7 / 8 * sum((nipals(X[rows], y[rows], 3)[0] - coef) ** 2 for rows in others)
    t = np.abs(coef) / np.sqrt(variance)
    jackknife = ws.JackKnife(3, cv=8).fit(X, y)
    assert_allclose(jackknife.scores_, t)
    assert_array_equal(jackknife.get_support(), 2 * stats.t.sf(t, 7) < 0.05)


def test_opls_vip_keeps_the_channels_above_one():
    assert_array_equal(ws.OPLSVIP(3).fit(X, y).get_support(), total_opls_vip(X, y, 3) > 1)
    predictive = ws.OPLSVIP(3, kind="predictive").fit(X, y).scores_
    assert_allclose(predictive, ws.OPLS(2).fit(X, y).vip_predictive_)


def test_the_selectivity_ratio_is_the_odds_of_a_channels_squared_correlation_with_the_fit():
    r = np.corrcoef(X @ nipals(X, y, 3)[0], X.T)[0, 1:]
    ratio = ws.SelectivityRatio(3, threshold=0.5).fit(X, y)
    assert_allclose(ratio.scores_, r**2 / (1 - r**2))
    assert_array_equal(ratio.get_support(), r**2 > 1 / 3)


def test_the_selectivity_ratio_matches_r(shared):
    corn = ws.read(shared / "data" / "corn_m5.csv.gz")
    expected = pd.read_csv(shared / "yardstick" / "corn_m5_protein_reference.csv")["pls10_sr"]
    scores = ws.SelectivityRatio(10).fit(corn.X, corn.reference("protein")).scores_
    assert_allclose(scores, expected, rtol=1e-8)
