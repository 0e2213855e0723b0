"""The fitness of a batch of genomes: how closely each can follow a target, by least squares.

Weights are solved, not evolved, so a candidate's cost is the Gram matrix of its rules' firings.
Relatives share most of their rules, so each distinct rule and pair of rules in the batch is
computed once. Firings are rounded to 11 bits, which makes every sum an exact integer: it
vectorises freely, and depends neither on the order of adding nor on the rest of the batch.
"""

from dataclasses import dataclass

import numpy as np
from numba import njit

from riskfront.arrays import Floats, Ints, read_only
from riskfront.models.rules.genome import MAX_CONDITIONS, fire, required_sign, split_rules
from riskfront.models.rules.grid import Grid

FULL = 2047
BLOCK = 512
"""Loans per pass. BLOCK × FULL² just fits an int32."""
LANES = 128
BATCH = 512
"""Genomes per kernel call, so that a block of their firings stays in the processor's cache."""
INTERCEPT, TARGET, FIRST_RULE = 0, 1, 2


@dataclass(frozen=True)
class Regression:
    """A weighted least-squares problem on a grid, in the kernel's integer units.

    `fixed` is int16 (2, loans): the root of each loan's weight, and that times its target.
    Loans are padded with zeros to a multiple of `LANES`. `unit` turns a sum of squares into loss.
    """

    values: Floats
    knots: Floats
    fixed: Ints
    directions: Ints
    ridge: float
    unit: float

    def evaluate(self, genomes: Ints) -> Floats:
        """Give (genomes, 2): half the weighted mean square that is left, and the size."""
        objectives = np.empty((len(genomes), 2))
        for first in range(0, len(genomes), BATCH):
            batch = np.array(genomes[first : first + BATCH])
            rules, terms = _distinct_rules(batch)
            pairs, cells = _distinct_pairs(terms)
            sums = _sum_products(self.values, self.knots, self.fixed, rules, pairs)
            left = _solve(sums, cells, terms, rules, self.directions, self.ridge)
            objectives[first : first + BATCH, 0] = left * self.unit
        objectives[:, 1] = np.count_nonzero(genomes, axis=1)
        return objectives

    def gram(self, rules: Ints) -> tuple[Floats, Floats]:
        """Give the rules' products with each other (plus the ridge) and with the target.

        The intercept is taken out of both, and they are scaled so that c'G⁻¹c is the loss saved.
        """
        rules = np.vstack([np.zeros((FIRST_RULE, MAX_CONDITIONS), dtype=np.int64), rules])
        lower = np.tril_indices(len(rules))
        pairs = np.column_stack(lower).astype(np.int32)
        sums = np.empty((len(rules), len(rules)))
        sums[lower] = _sum_products(self.values, self.knots, self.fixed, rules, pairs)
        sums.T[lower] = sums[lower]
        sums -= np.outer(sums[INTERCEPT], sums[INTERCEPT] / sums[INTERCEPT, INTERCEPT])
        gram = sums[FIRST_RULE:, FIRST_RULE:]
        gram[np.diag_indices_from(gram)] += self.ridge
        return gram * self.unit, sums[TARGET, FIRST_RULE:] * self.unit


def make_regression(
    grid: Grid, targets: Floats, weights: Floats, directions: Ints, ridge: float
) -> Regression:
    """Ask for the least Σ weight × (target - fit)² + ridge × Σ coefficient²."""
    root_unit = np.sqrt(weights.max()) / FULL
    roots = np.rint(np.sqrt(weights) / root_unit)
    scaled = roots * (targets - np.average(targets, weights=weights))
    target_unit = max(np.abs(scaled).max(), 1e-9) / FULL
    padding = ((0, 0), (0, -len(targets) % LANES))
    return Regression(
        values=read_only(np.pad(grid.values, padding)),
        knots=grid.knots,
        fixed=read_only(np.pad(np.rint([roots, scaled / target_unit]).astype(np.int16), padding)),
        directions=read_only(directions.astype(np.int64)),
        ridge=ridge / root_unit**2,
        unit=(root_unit * target_unit) ** 2 / (2 * len(targets)),
    )


@njit(cache=True)
def _slot_of(key: int, bits: int) -> int:
    """Hash by multiplying with 2⁶⁴ over the golden ratio, and keeping the top bits."""
    return key * -0x61C8864680B583EB >> (64 - bits) & ((1 << bits) - 1)


@njit(cache=True)
def _distinct_rules(genomes: Ints) -> tuple[Ints, Ints]:
    """Give the distinct rules, and each genome's terms: intercept, rules, target, then -1s."""
    count, width = genomes.shape
    bits = int(np.log2(count * width + 1)) + 2
    table = np.zeros(1 << bits, dtype=np.int32)
    rules = np.empty((FIRST_RULE + count * width, MAX_CONDITIONS), dtype=np.int64)
    terms = np.empty((count, width + 3), dtype=np.int32)
    own = np.empty((width, MAX_CONDITIONS), dtype=np.int64)
    rules[:FIRST_RULE] = 0
    terms[:] = -1
    known = FIRST_RULE
    for genome in range(count):
        length = split_rules(genomes[genome], own)
        for rule in range(length):
            first, second, third = own[rule, 0], own[rule, 1], own[rule, 2]
            slot = _slot_of(first + 31 * second + 1021 * third, bits)
            while table[slot]:
                seen = table[slot]
                if (rules[seen, 0], rules[seen, 1], rules[seen, 2]) == (first, second, third):
                    break
                slot = (slot + 1) & (len(table) - 1)
            if not table[slot]:
                table[slot] = known
                rules[known, 0], rules[known, 1], rules[known, 2] = first, second, third
                known += 1
            terms[genome, rule + 1] = table[slot]
        terms[genome, 0], terms[genome, length + 1] = INTERCEPT, TARGET
    return rules[:known], terms


@njit(cache=True)
def _distinct_pairs(terms: Ints) -> tuple[Ints, Ints]:
    """Give the distinct pairs of terms, and the pair of each cell of each lower triangle."""
    total = 0
    for genome in range(len(terms)):
        for row in range(terms.shape[1]):
            total += row + 1 if terms[genome, row] >= 0 else 0
    bits = int(np.log2(total + 1)) + 2
    table = np.zeros(1 << bits, dtype=np.int32)
    pairs = np.empty((total, 2), dtype=np.int32)
    cells = np.empty(total, dtype=np.int32)
    known = cell = 0
    for genome in range(len(terms)):
        for row in range(terms.shape[1]):
            left = terms[genome, row]
            if left < 0:
                break
            for column in range(row + 1):
                right = terms[genome, column]
                slot = _slot_of(left << 24 | right, bits)
                while table[slot]:
                    seen = table[slot] - 1
                    if pairs[seen, 0] == left and pairs[seen, 1] == right:
                        break
                    slot = (slot + 1) & (len(table) - 1)
                if not table[slot]:
                    pairs[known, 0], pairs[known, 1] = left, right
                    known += 1
                    table[slot] = known
                cells[cell] = table[slot] - 1
                cell += 1
    return pairs[:known], cells


@njit(cache=True, nogil=True)
def _sum_products(values: Floats, knots: Floats, fixed: Ints, rules: Ints, pairs: Ints) -> Ints:
    sums = np.zeros(len(pairs), dtype=np.int64)
    fired = np.empty((len(rules), BLOCK), dtype=np.int16)
    buffer = np.empty(BLOCK, dtype=np.float32)
    for first in range(0, values.shape[1], BLOCK):
        count = min(BLOCK, values.shape[1] - first)
        strengths = buffer[:count]
        roots, targets = fixed[INTERCEPT, first:], fixed[TARGET, first:]
        for loan in range(count):
            fired[INTERCEPT, loan], fired[TARGET, loan] = roots[loan], targets[loan]
        for rule in range(FIRST_RULE, len(rules)):
            for loan in range(count):
                strengths[loan] = fired[INTERCEPT, loan]
            for slot in range(MAX_CONDITIONS):
                if rules[rule, slot]:
                    fire(values, knots, rules[rule, slot], first, strengths)
            for loan in range(count):
                fired[rule, loan] = np.int32(strengths[loan] + np.float32(0.5))
        for pair in range(len(pairs)):
            left, right = np.uint32(pairs[pair, 0]), np.uint32(pairs[pair, 1])
            total = np.int32(0)
            for loan in range(count):
                total = np.int32(total + np.int32(fired[left, loan]) * np.int32(fired[right, loan]))
            sums[pair] += total
    return sums


@njit(cache=True, error_model="numpy")
def _solve(
    sums: Ints, cells: Ints, terms: Ints, rules: Ints, directions: Ints, ridge: float
) -> Floats:
    """Give each genome's penalised sum of squares, which is the last pivot of its Gram matrix.

    A genome whose weights would break a monotone constraint scores as if it had no rules.
    """
    left_over = np.empty(len(terms))
    gram = np.empty((terms.shape[1], terms.shape[1]))
    inverses = np.empty(terms.shape[1])
    scaled = np.empty(terms.shape[1])
    constrained = directions.any()
    cell = 0
    for genome in range(len(terms)):
        last = 0
        while terms[genome, last] != TARGET:
            last += 1
        # Factor as L D L', row by row; `gram` keeps L.
        for row in range(last + 1):
            pivot = sums[cells[cell + row]] + (ridge if 0 < row < last else 0.0)
            for column in range(row):
                value = float(sums[cells[cell + column]])
                for inner in range(column):
                    value -= scaled[inner] * gram[column, inner]
                scaled[column] = value
                gram[row, column] = value * inverses[column]
                pivot -= value * gram[row, column]
            inverses[row] = 1 / pivot
            cell += row + 1
        left_over[genome] = pivot
        if constrained:
            without_rules = sums[cells[cell - 1]] - scaled[0] * gram[last, 0]
            for row in range(last - 1, 0, -1):
                weight = gram[last, row]
                for column in range(1, row):
                    gram[last, column] -= weight * gram[row, column]
                sign = required_sign(rules, np.int64(terms[genome, row]), directions)
                if sign == 2 or sign * weight < 0:
                    left_over[genome] = without_rules
    return left_over
