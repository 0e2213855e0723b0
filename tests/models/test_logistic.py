import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

from riskfront.models.logistic import calibrate, fit_logistic


@given(st.integers(0, 2**32 - 1), st.sampled_from([0.5, 3, 50]))
def test_the_fit_is_scikit_learns_even_on_separable_loans(seed, strength):
    rng = np.random.default_rng(seed)
    features, weights = rng.normal(size=(3, 200)), rng.uniform(0.2, 2, 200)
    defaults = (rng.random(200) < expit(strength * features[0] - 1)).astype(float)
    theirs = LogisticRegression(C=2, tol=1e-10).fit(features.T, defaults, weights)
    expected = np.r_[theirs.intercept_, theirs.coef_[0]]
    np.testing.assert_allclose(fit_logistic(features, defaults, weights, 0.5), expected, atol=2e-3)


def test_a_score_that_points_the_wrong_way_is_calibrated_flat():
    defaults = np.arange(100) % 4 == 0
    intercept, slope = calibrate(-1.0 * defaults, defaults, np.ones(100))
    assert slope == 0 and abs(expit(intercept) - 0.25) < 0.01
