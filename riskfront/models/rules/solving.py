"""Least squares for many genomes at once, from the sums of products of their terms.

One genome's system is too small to vectorise, so genomes of like length are solved side by side,
each in a lane of its own. No lane reads another.
"""

import numpy as np
from numba import njit

from riskfront.arrays import Floats, Ints
from riskfront.models.rules.genome import required_sign, wide

LANES = 32


@njit(cache=True, error_model="numpy")
def solve(
    sums: Floats, terms: Ints, lasts: Ints, order: Ints, rules: Ints, directions: Ints, ridge: float
) -> Floats:
    """Give each genome's penalised sum of squares, which is the last pivot of its Gram matrix.

    A genome's terms run from the intercept to the target, at its place in `lasts`; `order` sorts
    those. One whose weights would break a monotone constraint scores as if it had no rules.
    """
    left_over = np.empty(len(terms))
    gram = np.ones((terms.shape[1], terms.shape[1], LANES))
    constrained = directions.any()
    for first in range(0, len(order), LANES):
        genomes = order[first : first + LANES]
        for lane in range(len(genomes)):
            own, last = terms[genomes[lane]], lasts[genomes[lane]]
            for row in range(last + 1):
                for column in range(row + 1):
                    gram[row, column, lane] = sums[own[row], own[column]]
                gram[row, row, lane] += ridge if 0 < row < last else 0.0
        _factor(gram, lasts[genomes[-1]] + 1, len(genomes))
        for lane in range(len(genomes)):
            genome, last = genomes[lane], lasts[genomes[lane]]
            left_over[genome] = gram[last, last, lane]
            if not constrained:
                continue
            for row in range(last - 1, 0, -1):
                weight = gram[last, row, lane]
                for column in range(1, row):
                    gram[last, column, lane] -= weight * gram[row, column, lane]
                sign = required_sign(rules, wide(terms[genome, row]), directions)
                if sign == 2 or sign * weight < 0:
                    target, intercept = terms[genome, last], terms[genome, 0]
                    explained = sums[target, intercept] * gram[last, 0, lane]
                    left_over[genome] = sums[target, target] - explained
    return left_over


@njit(cache=True, error_model="numpy")
def _factor(gram: Floats, rows: int, lanes: int) -> None:
    """Factor as L D L', in place: L below the diagonal, and D on it.

    A row depends only on those above it, so what a short genome's lane holds below does no harm.
    """
    scaled = np.empty((rows, LANES))
    inverses = np.empty((rows, LANES))
    for row in range(rows):
        for column in range(row):
            for lane in range(lanes):
                scaled[column, lane] = gram[row, column, lane]
            for inner in range(column):
                for lane in range(lanes):
                    scaled[column, lane] -= scaled[inner, lane] * gram[column, inner, lane]
            for lane in range(lanes):
                gram[row, column, lane] = scaled[column, lane] * inverses[column, lane]
            for lane in range(lanes):
                gram[row, row, lane] -= scaled[column, lane] * gram[row, column, lane]
        for lane in range(lanes):
            inverses[row, lane] = 1 / gram[row, row, lane]
