"""The loss of whole batches of rule bases.

Degrees are bytes, 255 for 1. Minima and maxima of bytes fill a vector register with 32 or 64 loans,
and sums of integers are exact in any order, so a loss depends on its genome alone.
"""

from typing import NamedTuple

import numpy as np
from numba import njit

from riskfront.arrays import Floats, Ints
from riskfront.models.partition import HIGH, LOW, MISSING

BLOCK = 2048
LANES = 128
"""The loans are padded to a multiple of this, so that no loop ends in single steps."""
HEAVIEST = 65_535


class Rows(NamedTuple):
    """The training loans. `values` is float32 (columns, loans), `knots` (columns, positions).

    `weights` and `classes` are (loans,), and `points` (classes,). `moments` holds each loan's
    weight times its class.
    """

    values: Floats
    knots: Floats
    weights: Ints
    classes: Ints
    moments: Ints
    points: Ints
    total: float
    mean: float
    variance: float


def make_rows(values: Floats, knots: Floats, classes: Ints, weights: Floats, points: Ints) -> Rows:
    padding = (0, -len(classes) % LANES)
    whole = np.pad(np.rint(weights / weights.max() * HEAVIEST), padding).astype(np.uint32)
    padded = np.pad(classes, padding).astype(np.uint8)
    mean = np.average(padded, weights=whole.astype(float))
    return Rows(
        np.ascontiguousarray(np.pad(values, ((0, 0), padding)), dtype=np.float32),
        knots.astype(np.float32),
        whole,
        padded,
        (whole * padded).astype(np.int32),
        points.astype(np.int16),
        float(whole.sum(dtype=np.int64)),
        float(mean),
        float(np.average((padded - mean) ** 2, weights=whole)) or 1.0,
    )


@njit(cache=True, nogil=True, error_model="numpy")
def evaluate(genomes: Ints, rows: Rows, rules: int, stride: int, by_rmse: bool) -> Floats:
    """Give (candidates, 2) of loss and size.

    The loss is Q_RMSE, or else the share of the target's variance that is left after the best
    rising straight line in the score.
    """
    objectives = np.empty((len(genomes), 2))
    loans, classes = len(rows.weights), len(rows.points)
    firing = np.empty(BLOCK, dtype=np.uint8)
    supports = np.empty((classes, BLOCK), dtype=np.uint8)
    scores = np.empty(BLOCK, dtype=np.int16)
    for candidate in range(len(genomes)):
        genome = genomes[candidate]
        size, plain, squares, products = 0, 0.0, 0.0, 0.0
        for start in range(0, loans, BLOCK):
            end = min(start + BLOCK, loans)
            size = _support(genome, rows, rules, stride, start, end, firing, supports)
            weights = rows.weights[start:end]
            if by_rmse:
                for k in range(classes):
                    squares += _squared_error(supports[k], rows.classes[start:end], weights, k)
                continue
            scores[: end - start] = 0
            for k in range(classes):
                _add_points(scores, supports[k], rows.points[k], end - start)
            sums = _sums(scores, weights, rows.moments[start:end])
            plain, squares, products = plain + sums[0], squares + sums[1], products + sums[2]
        if by_rmse:
            loss = np.sqrt(squares / (rows.total * classes)) / 255
        else:
            mean = plain / rows.total
            spread = squares / rows.total - mean * mean
            covariance = max(products / rows.total - mean * rows.mean, 0.0)
            loss = 1 - covariance**2 / (max(spread, 1e-3) * rows.variance)
        objectives[candidate, 0], objectives[candidate, 1] = loss, size
    return objectives


@njit(cache=True, inline="always")
def _support(
    genome: Ints,
    rows: Rows,
    rules: int,
    stride: int,
    start: int,
    end: int,
    firing: Ints,
    supports: Ints,
) -> int:
    """Fill in each class's support for one block of loans, and give the genome's size."""
    size = 0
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
        _join(supports[genome[rule]], firing, end - start)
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
def _join(support: Ints, firing: Ints, count: int) -> None:
    for loan in range(count):
        support[loan] = max(support[loan], firing[loan])


@njit(cache=True)
def _add_points(scores: Ints, support: Ints, points: int, count: int) -> None:
    for loan in range(count):
        scores[loan] += points * support[loan]


@njit(cache=True)
def _sums(scores: Ints, weights: Ints, moments: Ints) -> tuple[int, int, int]:
    plain = squares = products = 0
    for loan in range(len(weights)):
        weighted = np.int32(weights[loan] * scores[loan])
        plain += weighted
        squares += weighted * scores[loan]
        products += moments[loan] * scores[loan]
    return plain, squares, products


@njit(cache=True)
def _squared_error(support: Ints, classes: Ints, weights: Ints, k: int) -> int:
    total = 0
    for loan in range(len(weights)):
        error = np.uint8(255 - support[loan] if classes[loan] == k else support[loan])
        total += np.int64(weights[loan] * np.uint16(error * error))
    return total
