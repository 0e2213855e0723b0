import numpy as np
import pytest
from scipy.special import expit

from riskfront.analysis.metrics import score
from riskfront.models.calibrated_loss import calibrated_losses
from riskfront.models.logistic import fit_logistic


@pytest.mark.parametrize(("base", "slope"), [(0, 0.3), (-1, 3), (-6, 1.5)])
def test_it_is_the_loss_of_a_logistic_fit(base, slope):
    rng = np.random.default_rng(0)
    scores, weights = rng.normal(size=(1, 20_000)), rng.uniform(0.5, 1.5, 20_000)
    defaults = (rng.random(20_000) < expit(base + slope * scores[0])).astype(float)
    intercept, fitted = fit_logistic(scores, defaults, weights, ridge=0)
    expected = score(intercept + fitted * scores[0], defaults, weights).metrics.loss
    assert calibrated_losses(5 + 9 * scores, defaults, weights)[0] == pytest.approx(
        expected, rel=0.02
    )


def test_constant_and_reversed_scores_get_the_loss_of_the_books_rate():
    defaults = np.array([0.0, 1.0] * 10)
    losses = calibrated_losses(np.array([0 * defaults, -defaults, defaults]), defaults, np.ones(20))
    assert losses[:2] == pytest.approx(np.log(2))
    assert 0 <= losses[2] < 0.01
