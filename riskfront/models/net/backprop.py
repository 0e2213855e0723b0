"""Back-propagation with momentum, on one flat float32 vector of parameters.

The vector holds (hidden, inputs) weights, then an output weight per unit, then the output's bias.
The last input is always 1, so its weights are the units' biases. Training uses tanh on centred
inputs, which is the same net as sigmoids on plain ones and far better conditioned.
"""

import numpy as np
from numba import njit

from riskfront.arrays import Floats

BATCH = 64
ONE, HALF = np.float32(1), np.float32(0.5)


@njit(cache=True, error_model="numpy", inline="always")
def _tanh(value: np.float32) -> np.float32:
    """Lambert's continued fraction, within 1e-4. Unlike the library's, it vectorises."""
    x = min(max(value, np.float32(-4.97)), np.float32(4.97))
    s = x * x
    above = np.float32(135135) + s * (np.float32(17325) + s * (np.float32(378) + s))
    below = np.float32(62370) + s * (np.float32(3150) + s * np.float32(28))
    return x * above / (np.float32(135135) + s * below)


@njit(cache=True, nogil=True, error_model="numpy")
def forward(parameters: Floats, inputs: Floats, activity: Floats, scores: Floats) -> None:
    """Fill `activity` (hidden, loans) and `scores` (loans,) for `inputs` (loans, inputs)."""
    hidden, loans = activity.shape
    split = hidden * inputs.shape[1]
    np.dot(parameters[:split].reshape(hidden, inputs.shape[1]), inputs.T, activity)
    for loan in range(loans):
        scores[loan] = parameters[-1]
    for unit in range(hidden):
        output, own = parameters[split + unit], activity[unit]
        for loan in range(loans):
            own[loan] = _tanh(own[loan])
        for loan in range(loans):
            scores[loan] += output * own[loan]


@njit(cache=True, error_model="numpy")
def backward(
    parameters: Floats,
    batch: tuple[Floats, Floats, Floats],
    activity: Floats,
    errors: Floats,
    gradient: Floats,
) -> None:
    """Fill `gradient` for the summed, weighted log-loss of (inputs, defaults, weights)."""
    inputs, defaults, weights = batch
    hidden, loans = activity.shape
    split = hidden * inputs.shape[1]
    forward(parameters, inputs, activity, errors)
    for loan in range(loans):
        errors[loan] = weights[loan] * (HALF + HALF * _tanh(HALF * errors[loan]) - defaults[loan])
    gradient[-1] = errors.sum()
    np.dot(activity, errors, gradient[split:-1])
    for unit in range(hidden):
        output, own = parameters[split + unit], activity[unit]
        for loan in range(loans):
            own[loan] = errors[loan] * output * (ONE - own[loan] * own[loan])
    np.dot(activity, inputs, gradient[:split].reshape(hidden, inputs.shape[1]))


@njit(cache=True, nogil=True, error_model="numpy")
def descend(
    parameters: Floats,
    free: Floats,
    penalised: Floats,
    rows: tuple[Floats, Floats, Floats],
    steps: int,
    settings: tuple[float, float, float, float],
) -> None:
    """Train in place on shuffled `rows`. `free` and `penalised` are 0 or 1 for each parameter.

    `settings` are the learning rate, which falls to 0 in a straight line, the momentum, and the
    ridge and lasso penalties per loan.
    """
    inputs, defaults, weights = rows
    rate, momentum, ridge, lasso = settings
    batch = min(BATCH, len(inputs))
    hidden = (len(parameters) - 1) // (inputs.shape[1] + 1)
    activity, errors = np.empty((hidden, batch), np.float32), np.empty(batch, np.float32)
    gradient, velocity = np.empty_like(parameters), np.zeros_like(parameters)
    keep, share = np.float32(momentum), np.float32(1 / batch)
    squared, absolute, tiny = np.float32(ridge), np.float32(lasso), np.float32(1e-4)
    for step in range(steps):
        # A window that would overhang the end is pushed back, so that every batch is full.
        first = min(step * batch % len(inputs), len(inputs) - batch)
        last = first + batch
        window = (inputs[first:last], defaults[first:last], weights[first:last])
        backward(parameters, window, activity, errors, gradient)
        pace = np.float32(rate * (1 - step / steps))
        for at in range(len(parameters)):
            value = parameters[at]
            # The lasso's corner is rounded off, which also keeps weights from going subnormal.
            pull = squared * value + absolute * value / (abs(value) + tiny)
            slope = gradient[at] * share + penalised[at] * pull
            velocity[at] = free[at] * (keep * velocity[at] - pace * slope)
            parameters[at] = value + velocity[at]
