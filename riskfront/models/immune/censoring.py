"""The kernel that censors detectors against the good loans, and scores loans with the rest."""

from typing import NamedTuple

import numpy as np
from numba import njit

from riskfront.arrays import Floats, Ints

MIN_RADIUS = 1e-5


class Tolerance(NamedTuple):
    """`radius` is fixed, or 0 for one that grows to within `margin` of the nearest good loan."""

    radius: float
    margin: float


@njit(cache=True)
def radius_of(nearest_good: float, tolerance: Tolerance) -> float:
    """Give a detector's radius, or 0 if it is censored."""
    free = nearest_good - tolerance.margin
    if free < max(tolerance.radius, MIN_RADIUS):
        return 0.0
    return tolerance.radius or free


@njit(cache=True, nogil=True, error_model="numpy")
def censor(sets: Ints, inputs: Floats, goods: int, tolerance: Tolerance) -> tuple[Floats, Ints]:
    """Give signed distances (sets, loans), and the size of what survives of each set.

    `sets` is (sets, detectors, inputs) in hundredths. `inputs` is float32 (inputs, loans), with the
    `goods` good loans first.
    """
    loans = inputs.shape[1]
    scores = np.full((len(sets), loans), -1, dtype=np.float32)
    sizes = np.zeros(len(sets), dtype=np.int64)
    squares = np.empty(loans, dtype=np.float32)
    # Floats of one sign are ordered as their bits are, and a minimum of integers vectorises.
    bits, least = squares.view(np.int32), np.empty(1, dtype=np.int32)
    for number in range(len(sets)):
        for centre in sets[number]:
            width = 0
            for position in range(len(centre)):
                if centre[position] >= 0:
                    if not width:
                        squares[:] = 0
                    value, cells = np.float32(centre[position] / 100), inputs[position]
                    for loan in range(loans):
                        squares[loan] += (cells[loan] - value) * (cells[loan] - value)
                    width += 1
            if not width:
                continue
            lowest = np.int32(0x7F000000)
            for loan in range(goods):
                lowest = min(lowest, bits[loan])
            least[0] = lowest
            radius = np.float32(radius_of(np.sqrt(least.view(np.float32)[0] / width), tolerance))
            if radius:
                share, out = np.float32(1 / width), scores[number]
                for loan in range(loans):
                    out[loan] = max(out[loan], radius - np.sqrt(squares[loan] * share))
                sizes[number] += width
    return scores, sizes
