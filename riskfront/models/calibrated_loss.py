"""The log-loss that raw scores would have once calibrated, for a whole batch of candidates."""

import numpy as np
from numba import njit

from riskfront.arrays import Floats

BINS = 32
MAX_STEPS = 12
MAX_REACH = 4.0
TOLERANCE = 0.01
"""Newton's method squares the error, so little is left after a step that saves this share."""


@njit(cache=True, nogil=True, error_model="numpy")
def calibrated_losses(scores: Floats, defaults: Floats, weights: Floats) -> Floats:
    """Give one mean loss per row of `scores` (candidates, loans), where higher is worse.

    Loans of like score are pooled at their mean, so a fit costs one pass and a few logarithms.
    """
    losses = np.empty(len(scores))
    for candidate in range(len(scores)):
        own = scores[candidate]
        low = high = own[0]
        for score in own:
            low, high = min(low, score), max(high, score)
        scale = 1 / (high - low) if high - low > 1e-9 else 0.0
        cells = np.zeros((BINS, 3))
        for loan in range(len(own)):
            place = (own[loan] - low) * scale
            cell = np.uint64(place * (BINS - 0.001))
            cells[cell, 0] += weights[loan]
            cells[cell, 1] += weights[loan] * defaults[loan]
            cells[cell, 2] += weights[loan] * place
        losses[candidate] = _fitted_loss(cells)
    return losses


@njit(cache=True, error_model="numpy")
def _fitted_loss(cells: Floats) -> float:
    """Fit an intercept and a slope of 0 or more to cells of (loans, bads, summed score)."""
    total = bads = 1e-12
    for cell in range(BINS):
        total, bads = total + cells[cell, 0], bads + cells[cell, 1]
        cells[cell, 2] /= max(cells[cell, 0], 1e-300)
    rate = min(max(bads / total, 1e-9), 1 - 1e-9)
    intercept, slope = np.log(rate / (1 - rate)), 0.0
    for _ in range(MAX_STEPS):
        g0 = g1 = h01 = 0.0
        h00 = h11 = 1e-9 * total
        for cell in range(BINS):
            loans, x = cells[cell, 0], cells[cell, 2]
            if loans > 0:
                pd = 1 / (1 + np.exp(-intercept - slope * x)) if slope else rate
                error, curve = cells[cell, 1] - loans * pd, loans * pd * (1 - pd)
                g0, g1 = g0 + error, g1 + error * x
                h00, h01, h11 = h00 + curve, h01 + curve * x, h11 + curve * x * x
        determinant = h00 * h11 - h01 * h01
        rise, turn = (h11 * g0 - h01 * g1) / determinant, (h00 * g1 - h01 * g0) / determinant
        # With rare defaults a full step can overshoot far.
        damping = min(1.0, MAX_REACH / max(abs(rise), abs(rise + turn), 1e-9))
        if not slope + damping * turn > 0:
            break
        intercept, slope = intercept + damping * rise, slope + damping * turn
        if rise * g0 + turn * g1 < TOLERANCE * bads * (1 - rate):
            break
    loss = 0.0
    for cell in range(BINS):
        if cells[cell, 0] > 0:
            log_odds = intercept + slope * cells[cell, 2]
            loss += cells[cell, 0] * np.log(1 + np.exp(log_odds)) - cells[cell, 1] * log_odds
    return loss / total
