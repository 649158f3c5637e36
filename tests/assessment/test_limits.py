import numpy as np
import pytest
from examples import as_spectra, bands
from scipy import stats

import wavesift as ws
from wavesift.assessment.quantiles import distance_limit, error_limit

QUICK = {"method": "pls", "preprocess": "none", "jobs": 1}


def test_the_error_limit_of_39_samples_is_the_38th_size():
    errors = np.random.default_rng(0).normal(size=39)
    assert error_limit(errors, np.arange(39)) == pytest.approx(np.sort(np.abs(errors))[37])


@pytest.mark.parametrize(("n", "law"), [(8, stats.norm), (25, stats.t(2)), (200, stats.expon)])
def test_the_error_limit_covers_95_percent_on_average(n, law):
    draws = law.rvs(size=(1000, n), random_state=0)
    limits = np.array([error_limit(errors, np.arange(n)) for errors in draws])
    assert np.mean(law.cdf(limits) - law.cdf(-limits)) == pytest.approx(0.95, abs=0.008)


@pytest.mark.parametrize("limit", [error_limit, distance_limit])
@pytest.mark.parametrize("n", [8, 39])
def test_scanning_some_samples_again_hardly_moves_a_limit(limit, n):
    values = np.sort(np.random.default_rng(0).lognormal(size=n))
    groups = np.r_[np.arange(n), np.zeros(100, int)]
    assert limit(values[groups], groups) == pytest.approx(limit(values, np.arange(n)))


def test_a_few_outliers_do_not_hide_behind_the_limit_they_would_set():
    distances = np.r_[stats.chi2(10).rvs(50, random_state=0), [500] * 5]
    assert stats.chi2(10).ppf(0.97) < distance_limit(distances, np.arange(55)) < 100


def test_limits_come_from_spectra_that_the_components_never_saw():
    calibration = ws.calibrate(as_spectra(*bands(n=30)), "oil", **QUICK)["oil"]
    screening = calibration.screening
    seen = screening.domain.distances(calibration.data.X).q
    unseen = screening.domain.distances(bands(n=300, seed=1)[0]).q
    assert np.median(screening.held_out.q) == pytest.approx(np.median(unseen), rel=0.1)
    assert np.median(seen) < 0.7 * np.median(unseen)


def test_eight_samples_give_honest_intervals_and_few_false_alarms():
    new, covered, alarms = as_spectra(*bands(n=100, seed=99)), [], []
    for seed in range(10):
        model = ws.calibrate(as_spectra(*bands(n=8, seed=seed)), "oil", **QUICK).model["oil"]
        found = model.assess(new)
        covered.append(np.abs(found.predicted - new.table["oil"]) <= found.margin)
        alarms.append(found.flags["unlike-calibration"] | found.flags["far-from-centre"])
    assert np.mean(covered) > 0.9
    assert np.mean(alarms) < 0.15


def test_a_mistyped_reference_that_was_set_aside_widens_neither_range_nor_interval():
    X, y, nm = bands()
    y[:4] *= 10
    limits = ws.calibrate(as_spectra(X, y, nm), "oil", robust=True, **QUICK).model["oil"].limits
    assert limits.high < 16
    assert limits.half_width < 0.2


def test_the_model_file_grows_only_by_a_fingerprint_a_spectrum(tmp_path):
    sizes = []
    for n in 400, 4000:
        ws.calibrate(as_spectra(*bands(n=n, p=30)), "oil", **QUICK).model.save(tmp_path / "m.json")
        sizes.append((tmp_path / "m.json").stat().st_size)
    assert sizes[1] - 11 * 3600 < 1.1 * sizes[0] < 100_000


def skewed(n, seed):
    """Return amounts with a long upper tail, whose lab error is a fifth of the value."""
    rng, (X, y, nm) = np.random.default_rng(seed), bands(n=n, p=30, seed=seed)
    amount = rng.lognormal(0, 0.6, n)
    X = X + np.outer(amount - y, np.exp(-0.5 * ((nm - 1300) / 35) ** 2)) / 10
    return as_spectra(X, amount * rng.normal(1, 0.2, n), nm)


def test_intervals_cover_every_fifth_where_errors_grow_with_the_value():
    new = skewed(4000, seed=1)
    table = ws.calibrate(skewed(400, seed=0), "oil", **QUICK).model.predict(new)
    inside = new.table["oil"].between(table["oil_lower"], table["oil_upper"])
    by_fifth = inside.groupby(table["oil"].rank() * 5 // 4001).mean()
    assert by_fifth.between(0.91, 0.999).all()


def test_a_negative_amount_is_flagged():
    model = ws.calibrate(skewed(200, seed=0), "oil", **QUICK).model
    new = skewed(300, seed=1)
    band = np.exp(-0.5 * ((new.axis.values - 1300) / 35) ** 2)
    table = model.predict(as_spectra(new.X - 0.05 * band, new.table["oil"], new.axis.values))
    assert (table["oil"] < 0).sum() > 10
    assert table["oil_flags"][table["oil"] < 0].str.contains("out-of-range").all()
