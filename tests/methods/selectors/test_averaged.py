import numpy as np
from examples import as_spectra, bands
from numpy.testing import assert_allclose, assert_array_equal
from oracles.nipals import nipals

import wavesift as ws
from wavesift.pls.regression import fit_pls

X, y, nm = bands(n=40, p=60, noise=0.02)


def test_averaged_coefficients_are_the_mean_of_separate_fits():
    shares = np.array([0.1, 0.0, 0.5, 0.3, 0.1])
    separate = [nipals(X, y, count)[0] for count in range(1, 6)]
    assert_allclose(fit_pls(X, y, 5).averaged(shares), shares @ separate, atol=1e-9)


def test_every_preprocessing_of_the_blend_weighs_the_kept_channels_and_no_others():
    model = ws.Calibrator().fit(X, y)
    terms = model.fit_.predictor.terms
    assert len(terms) > 1
    assert not model.get_support().all()
    for term in terms:
        assert_array_equal(term.coef != 0, model.get_support())
    assert_allclose(model.predict(X).mean(), y.mean())


def test_with_nothing_left_to_average_it_is_the_plain_method():
    # At this gamma the stricter cut-offs drop no more channels.
    settings = {"n_components": 4, "gamma": 1 - 1e-9}
    spectra = np.random.default_rng(0).normal(size=(200, 12))
    target = spectra[:, :5].sum(axis=1) + 0.01 * np.sin(np.arange(200))
    averaged, plain = (
        ws.Calibrator(method, "none", settings=settings).fit(spectra, target)
        for method in ("mod-vip-mcuve", "mod-vip-mcuve-plain")
    )
    assert_array_equal(averaged.get_support(indices=True), range(5))
    assert_allclose(averaged.predict(spectra), plain.predict(spectra), atol=1e-9)


def test_a_selection_that_hurts_says_what_to_run_instead():
    options = {"preprocess": "none", "settings": {"n_components": 2, "cv": 3}, "jobs": 1}
    result = ws.calibrate(as_spectra(*bands(n=40, p=60)), "oil", method="vip", **options)
    assert result["oil"].verdict == "hurt"
    assert 'Use method="pls" or method="auto" instead.' in result.summary()
