import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit
from scipy.stats import norm
from sklearn.metrics import brier_score_loss, log_loss, roc_auc_score, roc_curve

from riskfront.analysis.metrics import score


@given(st.integers(0, 2**32 - 1))
def test_the_metrics_are_scikit_learns_with_ties_and_weights(seed):
    rng = np.random.default_rng(seed)
    defaults, weights = np.arange(60) % 3 == 0, rng.uniform(0.1, 3, 60)
    log_odds = (rng.normal(size=60) + defaults).round()
    metrics, weighted = score(log_odds, 1.0 * defaults, weights).metrics, {"sample_weight": weights}
    false_rates, true_rates, _ = roc_curve(defaults, log_odds, **weighted)
    assert metrics.auc == pytest.approx(roc_auc_score(defaults, log_odds, **weighted))
    assert metrics.gini == pytest.approx(2 * metrics.auc - 1)
    assert metrics.ks == pytest.approx(np.abs(true_rates - false_rates).max())
    assert metrics.brier == pytest.approx(brier_score_loss(defaults, expit(log_odds), **weighted))
    assert metrics.loss == pytest.approx(log_loss(defaults, expit(log_odds), **weighted))


def test_the_paired_interval_covers_the_true_gain_95_times_in_100():
    rng, defaults = np.random.default_rng(0), 1.0 * (np.arange(400) % 4 == 0)
    truth = norm.cdf(1 / np.sqrt(2)) - norm.cdf(1 / np.sqrt(2 * 1.25))
    covered = []
    for _ in range(1000):
        sharp = rng.normal(size=400) + defaults
        gain = score(sharp, defaults).auc_gain(score(sharp + rng.normal(0, 0.5, 400), defaults))
        covered.append(gain.low < truth < gain.high)
    assert 0.93 < np.mean(covered) < 0.97
