"""The loss of whole batches of rule bases.

Degrees are bytes, 255 for 1. Minima and maxima of bytes fill a vector register with 32 or 64 loans,
and sums of integers are exact in any order, so a loss depends on its genome alone.
"""

from typing import NamedTuple

import numpy as np
from numba import njit

from riskfront.arrays import Array, Floats, Ints, read_only
from riskfront.models.partition import HIGH, LOW, MISSING

BLOCK = 2048
LANES = 128
"""The loans are padded to a multiple of this, so that no loop ends in single steps."""
HEAVIEST = 4_095
"""Weights are whole numbers up to this. A block's sums then fit 64 bits, at any score."""


class Rows(NamedTuple):
    """The training loans. `values` is float32 (columns, loans), `knots` (columns, positions).

    `wanted` (classes, loans) is the support that each class should have, and `points` (classes,)
    weigh the rules' votes for it. `moments` (loans,) holds each weight times the target that the
    score should rise with; `mean` and `variance` are that target's.
    """

    values: Floats
    knots: Floats
    weights: Ints
    wanted: Ints
    moments: Ints
    points: Ints
    total: float
    mean: float
    variance: float


def make_rows(
    values: Floats, knots: Floats, weights: Floats, wanted: Floats, targets: Floats, points: Ints
) -> Rows:
    """`wanted` runs from 0 to 1, and `targets` may have any range."""

    def padded(array: Floats, dtype: type) -> Array:
        widths = [(0, 0)] * (array.ndim - 1) + [(0, -len(weights) % LANES)]
        return read_only(np.ascontiguousarray(np.pad(array, widths), dtype=dtype))

    whole = np.rint(weights / weights.max() * HEAVIEST)
    levels = np.rint((targets - targets.min()) / (np.ptp(targets) or 1) * 1023)
    mean = float(np.average(levels, weights=whole))
    return Rows(
        padded(values, np.float32),
        read_only(knots.astype(np.float32)),
        padded(whole, np.uint16),
        padded(np.rint(wanted * 255), np.uint8),
        padded(whole * levels, np.int32),
        read_only(points.astype(np.int16)),
        float(whole.sum()),
        mean,
        float(np.average((levels - mean) ** 2, weights=whole)) or 1.0,
    )


@njit(cache=True, nogil=True, error_model="numpy")
def evaluate(genomes: Ints, rows: Rows, rules: int, stride: int, ranking: float) -> Floats:
    """Give (candidates, 2) of loss and size.

    The loss is Q_RMSE squared, plus `ranking` times the share of the target's variance that is
    left after the best rising straight line in the score.
    """
    objectives = np.empty((len(genomes), 2))
    loans, classes = len(rows.weights), len(rows.points)
    firing = np.empty(BLOCK, dtype=np.uint8)
    supports = np.empty((classes, BLOCK), dtype=np.uint8)
    scores = np.empty(BLOCK, dtype=np.int32)
    for candidate in range(len(genomes)):
        genome = genomes[candidate]
        size, errors, plain, squares, products = 0, 0.0, 0.0, 0.0, 0.0
        for start in range(0, loans, BLOCK):
            end = min(start + BLOCK, loans)
            size = _fire(genome, rows, rules, stride, start, end, firing, supports, scores)
            weights = rows.weights[start:end]
            for k in range(classes):
                errors += _squared_error(supports[k], rows.wanted[k, start:end], weights)
            if ranking:
                sums = _sums(scores, weights, rows.moments[start:end])
                plain, squares, products = plain + sums[0], squares + sums[1], products + sums[2]
        mean = plain / rows.total
        spread = max(squares / rows.total - mean * mean, 1e-3)
        covariance = max(products / rows.total - mean * rows.mean, 0.0)
        left = 1 - covariance**2 / (spread * rows.variance)
        objectives[candidate, 0] = errors / (rows.total * classes * 255**2) + ranking * left
        objectives[candidate, 1] = size
    return objectives


@njit(cache=True, inline="always")
def _fire(
    genome: Ints,
    rows: Rows,
    rules: int,
    stride: int,
    start: int,
    end: int,
    firing: Ints,
    supports: Ints,
    scores: Ints,
) -> int:
    """Fill in the supports and the scores for one block of loans, and give the genome's size."""
    size = 0
    scores[: end - start] = 0
    for k in range(len(supports)):
        supports[k, : end - start] = 0
    for rule in range(0, rules * stride, stride):
        if not genome[rule + 1]:
            break
        firing[: end - start] = 255
        for gene in range(rule + 1, rule + stride):
            if not genome[gene]:
                break
            size += 1
            column, term = (genome[gene] - 1) >> 2, (genome[gene] - 1) & 3
            values, first = rows.values[column, start:end], rules * stride + 4 * column
            if term == MISSING:
                _meet_gaps(firing, values)
                continue
            if term != HIGH:
                a, b = rows.knots[column, genome[first]], rows.knots[column, genome[first + 1]]
                _meet_edge(firing, values, a, b, term != LOW)
            if term != LOW:
                c, d = rows.knots[column, genome[first + 2]], rows.knots[column, genome[first + 3]]
                _meet_edge(firing, values, c, d, term == HIGH)
        _join(supports[genome[rule]], scores, firing, rows.points[genome[rule]], end - start)
    return size


@njit(cache=True, error_model="numpy")
def _meet_edge(firing: Ints, values: Floats, start: float, end: float, rises: bool) -> None:
    slope = np.float32(255) / (end - start) if end > start else np.float32(1e30)
    slope = slope if rises else -slope
    offset = np.float32(0.5 if rises else 255.5)  # the half rounds to the nearest
    zero, top = np.float32(0), np.float32(255)
    for loan in range(len(values)):
        degree = offset + (values[loan] - start) * slope
        degree = degree if degree > zero else zero  # a gap fails the test too
        degree = degree if degree < top else top
        firing[loan] = min(firing[loan], np.uint8(np.int32(degree)))


@njit(cache=True)
def _meet_gaps(firing: Ints, values: Floats) -> None:
    for loan in range(len(values)):
        firing[loan] = firing[loan] if np.isnan(values[loan]) else 0


@njit(cache=True)
def _join(support: Ints, scores: Ints, firing: Ints, points: int, count: int) -> None:
    for loan in range(count):
        support[loan] = max(support[loan], firing[loan])
        scores[loan] += points * firing[loan]


@njit(cache=True)
def _sums(scores: Ints, weights: Ints, moments: Ints) -> tuple[int, int, int]:
    plain = squares = products = 0
    for loan in range(len(weights)):
        plain += weights[loan] * scores[loan]
        squares += weights[loan] * scores[loan] * scores[loan]
        products += moments[loan] * scores[loan]
    return plain, squares, products


@njit(cache=True)
def _squared_error(support: Ints, wanted: Ints, weights: Ints) -> int:
    total = 0
    for loan in range(len(weights)):
        error = np.uint8(max(support[loan], wanted[loan]) - min(support[loan], wanted[loan]))
        total += int(np.int32(weights[loan] * np.uint16(error * error)))
    return total
