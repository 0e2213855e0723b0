"""The best next condition for a rule, found on histograms of the residuals.

With g and h the loss's gradient and curvature at a loan, and f the rule's firing so far, a loan's
moments are (g f, h f, h f²). A bin's loans all count as the bin's mean value.
"""

import numpy as np
from numba import njit

from riskfront.arrays import Floats, Ints
from riskfront.models.rules.genome import (
    COUNT,
    MISSING,
    OCCUPIED,
    RAMP,
    SET,
    pack,
    pack_knots,
    wide,
)
from riskfront.models.rules.grid import GAP_BIN

RIDGE = 2.0
RAMPS_TRIED = 12
GROUP_PRIOR = 5.0
"""Curvature added to a group before groups are ordered, which pulls rare ones to the middle."""

GROUP_CHARGE, FREE_GROUPS = 1.0, 12
"""The best cut of k groups gains about 0.6 k by luck alone, so a set pays for its groups beyond
the first dozen. Otherwise a column of many categories wins step after step on its noise."""

Totals = tuple[float, float, float]
"""Over all drawn loans: Σ g, Σ h, and Σ g² / Σ h, which is what one free number gains by luck."""


@njit(cache=True, error_model="numpy")
def newton_step(gf: float, hf: float, hff: float, totals: Totals) -> tuple[float, float]:
    """Give a firing's best weight beside a free intercept, and twice the loss that it saves."""
    gradient, curvature, _ = totals
    mean = hf / curvature
    pull = gf - gradient * mean
    weight = pull / (hff - hf * mean + RIDGE)
    return weight, weight * pull


@njit(cache=True)
def best_condition(
    grid: tuple[Floats, Floats, Ints, Floats, Ints],
    loans: Ints,
    moments: Floats,
    choice: Ints,
    tolls: Floats,
    totals: Totals,
) -> tuple[int, int, float]:
    """Give the best condition on the columns in `choice`, its place there, and its gain.

    A column pays its entry in `tolls` out of the gain, in units of one free number's luck.
    """
    _, knots, bins, means, columns = grid
    histogram = np.zeros((len(choice), GAP_BIN + 1, 3))
    for index in range(len(loans)):
        loan = np.uint64(loans[index])
        gf, hf, hff = moments[index, 0], moments[index, 1], moments[index, 2]
        for place in range(len(choice)):
            cell = bins[loan, np.uint64(choice[place])]
            histogram[place, cell, 0] += gf
            histogram[place, cell, 1] += hf
            histogram[place, cell, 2] += hff
    best, best_place, best_gain = 0, 0, 0.0
    above = np.zeros((GAP_BIN + 1, 3))
    for place in range(len(choice)):
        column, cells = choice[place], histogram[place]
        count = columns[column, COUNT]
        for moment in range(3):
            above[count + 1, moment] = 0
            for cell in range(count, -1, -1):
                above[cell, moment] = above[cell + 1, moment] + cells[cell, moment]
        if columns[column, OCCUPIED]:
            kind, shape, gain = _best_set(cells, above, count, columns[column, OCCUPIED], totals)
        else:
            kind, shape, gain = _best_range(
                cells, above, knots[column, :count], means[column], totals
            )
        gain -= tolls[column] * totals[2]
        if gain > best_gain:
            best, best_place, best_gain = pack(kind, column, shape), place, gain
    return best, best_place, best_gain


@njit(cache=True, error_model="numpy")
def _best_set(
    cells: Floats, above: Floats, count: int, occupied: int, totals: Totals
) -> tuple[int, int, float]:
    """Order the groups by their residuals, and try either side of each cut."""
    all_gf, all_hf, all_hff = above[0, 0], above[0, 1], above[0, 2]
    keys, ranked = np.empty(count), np.empty(count, dtype=np.int64)
    present = 0
    for group in range(count):
        present += cells[group, 2] > 0
        excess = cells[group, 0] - all_gf * cells[group, 1] / all_hf
        key, rank = excess / (cells[group, 2] + GROUP_PRIOR), group
        while rank and keys[rank - 1] > key:
            keys[rank], ranked[rank] = keys[rank - 1], ranked[rank - 1]
            rank -= 1
        keys[rank], ranked[rank] = key, group
    best, best_gain = 0, 0.0
    shape, gf, hf, hff = 0, 0.0, 0.0, 0.0
    for rank in range(count):
        group = int(ranked[rank])
        shape |= 1 << group & occupied
        gf, hf, hff = gf + cells[group, 0], hf + cells[group, 1], hff + cells[group, 2]
        inside = newton_step(gf, hf, hff, totals)[1]
        outside = newton_step(all_gf - gf, all_hf - hf, all_hff - hff, totals)[1]
        if shape != 0 and shape != occupied and max(inside, outside) > best_gain:
            best, best_gain = shape if inside > outside else occupied ^ shape, max(inside, outside)
    return SET, best, best_gain - GROUP_CHARGE * max(0, present - FREE_GROUPS) * totals[2]


@njit(cache=True, error_model="numpy")
def _best_range(
    cells: Floats, above: Floats, knots: Floats, means: Floats, totals: Totals
) -> tuple[int, int, float]:
    """Try "is missing", and a few random ramps both ways. Narrow ramps are drawn more often."""
    count = len(knots)
    kind, best = MISSING, 0
    best_gain = newton_step(cells[GAP_BIN, 0], cells[GAP_BIN, 1], cells[GAP_BIN, 2], totals)[1]
    for _ in range(min(RAMPS_TRIED, count * (count - 1) // 2)):
        start = int(np.random.random() * (count - 1))
        end = start + 1 + int(np.random.random() ** 2 * (count - 1 - start))
        gf, hf, hff = above[end + 1, 0], above[end + 1, 1], above[end + 1, 2]
        hff_once = hff
        for cell in range(start + 1, end + 1):
            degree = (means[cell] - knots[start]) / (knots[end] - knots[start])
            gf += cells[cell, 0] * degree
            hf += cells[cell, 1] * degree
            hff_once += cells[cell, 2] * degree
            hff += cells[cell, 2] * degree * degree
        rising = newton_step(gf, hf, hff, totals)[1]
        # The falling ramp is 1 - d, and (1 - d)² = 1 - 2 d + d².
        flipped_hff = above[0, 2] - 2 * hff_once + hff
        falling = newton_step(above[0, 0] - gf, above[0, 1] - hf, flipped_hff, totals)[1]
        if max(rising, falling) > best_gain:
            none = wide(0)
            edges = (start, end, none, none) if rising > falling else (none, none, start, end)
            kind, best, best_gain = RAMP, pack_knots(*edges), max(rising, falling)
    return kind, best, best_gain
