"""Ridge logistic regression on a few features, for refitting weights and for calibration.

scikit-learn's takes only 0/1 targets, and spends milliseconds on checks that a front of small
refits would pay hundreds of times.
"""

import numpy as np
from scipy.special import expit, logit

from riskfront.arrays import Floats

MAX_STEPS = 50
TOLERANCE = 1e-7


def fit_logistic(
    features: Floats,
    targets: Floats,
    weights: Floats,
    ridge: float = 1.0,
    start: Floats | None = None,
) -> Floats:
    """Give the intercept and one coefficient per feature, by Newton's method.

    `features` is (features, loans). `targets` run from 0 to 1. The penalty is ridge/2 times the
    squared coefficients, without the intercept.
    """
    design = np.vstack([np.ones(len(targets)), features])
    penalty = np.r_[1e-9, np.full(len(features), ridge)]
    if start is None:
        start = np.zeros(len(design))
        start[0] = logit(np.average(targets, weights=weights).clip(1e-9, 1 - 1e-9))
    coefficients = start.copy()
    for _ in range(MAX_STEPS):
        pds = expit(coefficients @ design)
        gradient = design @ (weights * (targets - pds)) - penalty * coefficients
        scaled = design * np.sqrt(weights * pds * (1 - pds))
        step = np.linalg.solve(scaled @ scaled.T + np.diag(penalty), gradient)
        # A full step can overshoot; one damped as Bach (2010) suggests always lowers the loss.
        reach = np.abs(step @ design).max()
        coefficients += step * (np.log1p(reach) / reach if reach > 1 else 1)
        if gradient @ step < TOLERANCE * weights.sum():
            break
    return coefficients


def calibrate(scores: Floats, defaults: Floats, weights: Floats) -> tuple[float, float]:
    """Give the intercept and slope that turn scores (loans,), higher for worse, into log-odds.

    The targets are smoothed as Platt did, so that a few loans can't give a certain PD. The slope
    is never negative: a score that points the wrong way gives every loan the same PD.
    """
    bads = defaults.sum()
    goods = len(defaults) - bads
    targets = np.where(defaults == 1, (bads + 1) / (bads + 2), 1 / (goods + 2))
    centre, spread = scores.mean(), scores.std() or 1.0
    intercept, slope = fit_logistic((scores[None] - centre) / spread, targets, weights, ridge=1e-3)
    if slope <= 0:
        return float(logit(np.average(targets, weights=weights))), 0.0
    return float(intercept - slope * centre / spread), float(slope / spread)
