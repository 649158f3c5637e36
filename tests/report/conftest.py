from dataclasses import replace

import numpy as np
import pytest
from examples import as_spectra, bands

import wavesift as ws

QUICK = {"preprocess": "snv", "jobs": 1}


@pytest.fixture(scope="package")
def spectra():
    """Row 7 has a mistyped reference. Its id, and the target's name, look like markup."""
    X, y, nm = bands(n=30, p=60)
    y[7] += 8
    ids = [f"s{row}" for row in range(len(y))]
    ids[7], ids[8], ids[9] = "<b>x</b>", '"><b>y</script>', r"$\nope$"
    named = as_spectra(X, y, nm, ids)
    return replace(named, table=named.table.rename(columns={"oil": r"<b>$\oil$</b>"}))


@pytest.fixture(scope="package")
def target(spectra):
    return spectra.table.columns[0]


@pytest.fixture(scope="package")
def result(spectra, target):
    return ws.calibrate(spectra, target, preprocess="none", jobs=1, seed=3)


@pytest.fixture(scope="package")
def comparison(spectra, target):
    return ws.compare(spectra, target, ["vip", "ipls"], repeats=1, **QUICK)


@pytest.fixture(scope="package")
def validation(result, spectra):
    return ws.validate(result.model, replace(spectra, X=bands(n=30, p=60, seed=1)[0]))


@pytest.fixture(scope="package")
def calibrated():
    """Calibrate clean simulated spectra, with some of their fields replaced."""

    def run(method="vip", shuffle=False, axis=None, **options):
        X, y, nm = bands(n=24, p=40)
        clean = as_spectra(X, np.random.default_rng(0).permutation(y) if shuffle else y, nm)
        clean = clean if axis is None else replace(clean, axis=axis)
        return ws.calibrate(clean, "oil", method=method, **QUICK | options)

    return run
