"""Numbers from R's pls, plsVarSel and ropls on the corn protein data, and from NIPALS."""

import numpy as np
import pandas as pd
import pytest
from examples import bands
from oracles.nipals import total_opls_vip
from sklearn.cross_decomposition import PLSRegression
from sklearn.model_selection import KFold, LeaveOneOut, cross_val_predict

import wavesift as ws


@pytest.fixture(scope="module")
def corn(shared):
    table = pd.read_csv(shared / "data/corn_m5.csv.gz")
    expected = pd.read_csv(shared / "yardstick/corn_m5_protein_reference.csv")
    return table.iloc[:, 5:], table["protein"], expected


def test_pls_and_vip_match_r(corn):
    X, y, expected = corn
    model = ws.PLS(10).fit(X, y)
    np.testing.assert_allclose(model.coef_, expected["pls10_coef"], rtol=0, atol=1e-8)
    np.testing.assert_allclose(model.vip_, expected["pls10_vip"], rtol=0, atol=1e-8)
    assert model.rmsecv_[9] == pytest.approx(0.1276284, abs=1e-7)
    assert ws.PLS(10, cv=LeaveOneOut()).fit(X, y).rmsecv_[9] == pytest.approx(0.1233349, abs=1e-7)


def test_opls_vip_matches_r(corn):
    X, y, expected = corn
    model = ws.OPLS(4).fit(X, y)
    predictive, orthogonal = expected["opls1p4o_vip_pred"], expected["opls1p4o_vip_ortho"]
    np.testing.assert_allclose(model.vip_predictive_, predictive, rtol=0, atol=1e-8)
    np.testing.assert_allclose(model.vip_orthogonal_, orthogonal, rtol=0, atol=1e-8)
    share = 0.1098998
    total = np.sqrt(((1 + share) * predictive**2 + (1 - share) * orthogonal**2) / 2)
    np.testing.assert_allclose(model.vip_total_, total, rtol=0, atol=1e-7)


@pytest.mark.parametrize("n_orthogonal", [0, 1, 4])
def test_total_vip_matches_textbook_opls_which_predicts_as_pls(n_orthogonal):
    X, y, _ = bands()
    model = ws.OPLS(n_orthogonal).fit(X, y)
    np.testing.assert_allclose(model.vip_total_, total_opls_vip(X, y, n_orthogonal + 1), rtol=1e-8)
    expected = PLSRegression(n_orthogonal + 1, scale=False).fit(X, y).predict(X)
    np.testing.assert_allclose(model.predict(X), expected)


def test_autoscaled_pls_and_its_cross_validation_match_scikit_learn():
    X, y, _ = bands()
    model = ws.PLS(4, cv=KFold(5), scale=True).fit(X, y)
    np.testing.assert_allclose(
        X @ model.coef_ + model.intercept_, PLSRegression(4).fit(X, y).predict(X)
    )
    errors = cross_val_predict(PLSRegression(4), X, y, cv=KFold(5)) - y
    assert model.rmsecv_[3] == pytest.approx(np.sqrt(np.mean(errors**2)))
