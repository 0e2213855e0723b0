"""A sigma-point (unscented) Kalman filter over the weights of an additive model.

The state is the base and the weights. Between the training book and the new loans it takes one
random step, the process noise. Each new loan's outcome is then a measurement of it.
"""

from dataclasses import dataclass
from itertools import product

import numpy as np
from scipy.linalg import cho_factor, cho_solve, cholesky, solve_triangular
from scipy.optimize import lsq_linear
from scipy.special import expit, softmax

from riskfront.arrays import Floats, Ints, Mask
from riskfront.data.schema import Loans
from riskfront.models.rule_list import Rule, RuleList

# A loan sees the state through one number, its log-odds, so three sigma points are enough.
SIGMA_POINTS = np.array([-(3**0.5), 0, 3**0.5])
SIGMA_WEIGHTS = np.array([1, 4, 1]) / 6
NOISES = (0.0, 0.02, 0.05, 0.1, 0.2, 0.5, 1.0)
RIDGE = 1.0
FIRST_BATCH = 8
LARGEST_BATCH = 4_096


@dataclass(frozen=True)
class Update:
    """New rules, and the process noise that was used for the base and for each weight.

    `forecasts` (loans,) are each loan's log-odds just before the filter saw its outcome.
    `worth` is how many loans would pin the weights down as well as the filter now has.
    """

    rules: RuleList
    base_noise: float
    weight_noise: float
    forecasts: Floats
    worth: float


def update_rules(
    rules: RuleList,
    loans: Loans,
    defaults: Floats,
    weights: Floats,
    *,
    training_loans: float,
    keep_sign: Mask,
    noise: float | None = None,
) -> Update:
    """Move the weights toward newer loans. The rules marked in `keep_sign` never change sides.

    `noise` is the standard deviation of the state's step, in log-odds. Without it, several sizes
    are averaged, each weighted by how likely it makes the new outcomes.
    """
    state = np.array([rules.base, *(rule.weight for rule in rules.rules)])
    # In random order: a file that is sorted by outcome or by type must not steer the filter.
    batches = _batches(np.random.default_rng(0).permutation(len(loans)))
    slope, curvature, centre = _fit_at(state, rules, loans, defaults, weights, batches)
    # The old loans are gone. What they told is taken to be what as many new ones would tell.
    told = curvature * training_loans / weights.sum() + RIDGE * np.eye(len(state))
    covariance = np.linalg.inv(told)
    steps = list(product(NOISES, NOISES)) if noise is None else [(noise, noise)]
    priors = (covariance + _process_noise(centre, *step) for step in steps)
    chances = softmax([_evidence(prior, slope, curvature) for prior in priors])
    base_noise, weight_noise = (chances @ steps).round(3).tolist()

    information = np.linalg.inv(covariance + _process_noise(centre, base_noise, weight_noise))
    moved, forecasts = state.copy(), np.empty(len(loans))
    for rows in batches:
        design = _design(rules, loans.take(rows))
        forecasts[rows] = moved @ design
        moved += _measure(information, design, forecasts[rows], defaults[rows], weights[rows])
    moved = _within_signs(moved, information, np.where(np.r_[False, keep_sign], state, np.nan))
    base, *new_weights = moved.round(4).tolist()
    new_rules = [
        Rule(conditions=rule.conditions, weight=weight)
        for rule, weight in zip(rules.rules, new_weights, strict=True)
    ]
    _, volumes = np.linalg.slogdet([information, curvature + RIDGE * np.eye(len(state))])
    worth = weights.sum() * max(1, np.exp((volumes[0] - volumes[1]) / len(state)))
    updated = RuleList(base=base, rules=tuple(new_rules))
    return Update(updated, base_noise, weight_noise, forecasts, worth)


def _batches(order: Ints) -> list[Ints]:
    """Small batches while the state is vague and moves much, then larger ones."""
    ends = [FIRST_BATCH]
    while ends[-1] < len(order):
        ends.append(ends[-1] + int(np.clip(ends[-1] / 8, FIRST_BATCH, LARGEST_BATCH)))
    return np.split(order, ends[:-1])


def _design(rules: RuleList, loans: Loans) -> Floats:
    return np.vstack([np.ones(len(loans)), rules.firings(loans)])


def _fit_at(
    state: Floats,
    rules: RuleList,
    loans: Loans,
    defaults: Floats,
    weights: Floats,
    batches: list[Ints],
) -> tuple[Floats, Floats, Floats]:
    """Give the log-likelihood's slope and curvature at the old state, and the mean firings."""
    slope, centre = np.zeros((2, len(state)))
    curvature = np.zeros((len(state), len(state)))
    for rows in batches:
        design = _design(rules, loans.take(rows))
        pds = expit(state @ design)
        slope += design @ (weights[rows] * (defaults[rows] - pds))
        curvature += (design * weights[rows] * pds * (1 - pds)) @ design.T
        centre += design @ weights[rows] / weights.sum()
    return slope, curvature, centre


def _process_noise(centre: Floats, base_noise: float, weight_noise: float) -> Floats:
    """The base moves every loan alike. A weight moves loans apart, and leaves their mean."""
    moves = np.eye(len(centre)) * weight_noise
    moves[0] = -centre * weight_noise
    moves[0, 0] = base_noise
    return moves @ moves.T


def _evidence(prior: Floats, slope: Floats, curvature: Floats) -> float:
    """Laplace's approximation to the log-chance of the new outcomes, up to a constant."""
    widening = np.eye(len(slope)) + prior @ curvature
    gain = slope @ np.linalg.solve(widening, prior @ slope)
    return float(gain - np.linalg.slogdet(widening)[1]) / 2


def _measure(
    information: Floats, design: Floats, log_odds: Floats, defaults: Floats, weights: Floats
) -> Floats:
    """Add a batch of outcomes to `information`, in place, and give the state's move."""
    whitened = solve_triangular(cholesky(information, lower=True), design, lower=True)
    spreads = np.sqrt(np.sum(whitened**2, axis=0))
    pds = expit(log_odds + SIGMA_POINTS[:, None] * spreads)
    expected = SIGMA_WEIGHTS @ pds
    # The outcome's regression on the log-odds: its slope, and the variance that it leaves.
    slopes = (SIGMA_WEIGHTS * SIGMA_POINTS) @ pds / spreads
    left = np.maximum(expected * (1 - expected) - (slopes * spreads) ** 2, 1e-12)
    gains = weights * slopes / left
    information += (design * gains * slopes) @ design.T
    return cho_solve(cho_factor(information), design @ (gains * (defaults - expected)))


def _within_signs(state: Floats, information: Floats, signs: Floats) -> Floats:
    """Give the likeliest state whose entries are on the side of `signs`. NaN leaves one free."""
    is_held = signs == 0  # a weight that has been driven to 0 no longer says which side was its own
    low, high = np.where(signs >= 0, 0, -np.inf), np.where(signs <= 0, 0, np.inf)
    if np.all((low <= state) & (state <= high)):
        return state
    root = cholesky(information)
    bounds = (low[~is_held], high[~is_held])
    result = np.zeros(len(state))
    result[~is_held] = lsq_linear(root[:, ~is_held], root @ state, bounds, method="bvls").x
    return result
