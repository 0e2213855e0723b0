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
from riskfront.models.rules.genome import MAX_CONDITIONS, fire, split_rules
from riskfront.models.rules.grid import Grid
from riskfront.models.rules.solving import solve

FULL = 2047
BLOCK = 512
"""Loans per pass. BLOCK × FULL² just fits an int32."""
LANES = 128
BATCH = 1024
MAX_RULES = 700
"""Distinct rules per kernel call, so that a block of their firings stays in cache."""
HASH_BITS = 12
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
        genomes, done = read_only(genomes), 0
        while done < len(genomes):
            rules, terms, lasts, pairs = _distinct_rules(genomes[done : done + BATCH])
            sums = _sum_products(self.values, self.knots, self.fixed, rules, pairs)
            order = lasts.argsort(kind="stable")
            left_over = solve(sums, terms, lasts, order, rules, self.directions, self.ridge)
            objectives[done : done + len(terms), 0] = left_over * self.unit
            done += len(terms)
        objectives[:, 1] = np.count_nonzero(genomes, axis=1)
        return objectives

    def gram(self, rules: Ints) -> tuple[Floats, Floats]:
        """Give the rules' products with each other (plus the ridge) and with the target.

        The intercept is taken out of both, and they are scaled so that c'G⁻¹c is the loss saved.
        """
        rules = np.vstack([np.zeros((FIRST_RULE, MAX_CONDITIONS), dtype=np.int64), rules])
        needed = np.tri(len(rules), dtype=bool)
        pairs = np.stack(needed.nonzero(), axis=1, dtype=np.uint16, casting="unsafe")
        sums = _sum_products(self.values, self.knots, self.fixed, rules, pairs)
        sums = np.where(needed, sums, sums.T)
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
def _distinct_rules(genomes: Ints) -> tuple[Ints, Ints, Ints, Ints]:
    """Take genomes until they have `MAX_RULES` distinct rules between them.

    Give those rules; each genome's terms (intercept, rules, target) as rows of the rules; the
    place of its last term; and the pairs of terms, later one first, that meet in some genome.
    """
    width = genomes.shape[1]
    table = np.zeros(1 << HASH_BITS, dtype=np.int32)
    rules = np.zeros((MAX_RULES + width, MAX_CONDITIONS), dtype=np.int64)
    terms = np.empty((len(genomes), width + 2), dtype=np.uint32)
    lasts = np.empty(len(genomes), dtype=np.int16)
    own = np.empty((width, MAX_CONDITIONS), dtype=np.int64)
    known, taken = FIRST_RULE, 0
    while taken < len(genomes) and known < MAX_RULES:
        length = split_rules(genomes[taken], own)
        for rule in range(length):
            first, second, third = own[rule, 0], own[rule, 1], own[rule, 2]
            # Times 2⁶⁴ over the golden ratio; the top bits, if negative, index from the end.
            slot = (first + 31 * second + 1021 * third) * -0x61C8864680B583EB >> (64 - HASH_BITS)
            while table[slot]:
                seen = table[slot]
                if (rules[seen, 0], rules[seen, 1], rules[seen, 2]) == (first, second, third):
                    break
                slot -= 1
            if not table[slot]:
                table[slot] = known
                rules[known, 0], rules[known, 1], rules[known, 2] = first, second, third
                known += 1
            terms[taken, rule + 1] = table[slot]
        terms[taken, 0], terms[taken, length + 1] = INTERCEPT, TARGET
        lasts[taken] = length + 1
        taken += 1
    terms, lasts = terms[:taken], lasts[:taken]
    return rules[:known], terms, lasts, _distinct_pairs(terms, lasts, known)


@njit(cache=True)
def _distinct_pairs(terms: Ints, lasts: Ints, count: int) -> Ints:
    unseen = np.ones((count, count), dtype=np.uint8)
    pairs = np.empty((unseen.size + 1, 2), dtype=np.uint16)
    found = np.uint64(0)
    for genome in range(len(terms)):
        for row in range(lasts[genome] + 1):
            left = terms[genome, row]
            for column in range(row + 1):
                right = terms[genome, column]
                pairs[found, 0], pairs[found, 1] = left, right
                found += unseen[left, right]  # without a branch, which would be hard to predict
                unseen[left, right] = 0
    return pairs[:found]


@njit(cache=True, nogil=True)
def _sum_products(values: Floats, knots: Floats, fixed: Ints, rules: Ints, pairs: Ints) -> Floats:
    """Give the weighted sum over all loans for these pairs of terms. The rest is not set."""
    pair_count = len(pairs)
    totals = np.zeros(pair_count, dtype=np.int64)
    memory = np.empty((len(rules) + 1) * BLOCK, dtype=np.int16)
    aligned = -np.int64(memory.ctypes.data) % 64 // 2  # so that no load straddles two cache lines
    fired = memory[aligned : aligned + len(rules) * BLOCK].reshape(len(rules), BLOCK)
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
        for pair in range(pair_count):
            left, right = pairs[pair, 0], pairs[pair, 1]
            total = np.int32(0)
            for loan in range(count):
                total = np.int32(total + np.int32(fired[left, loan]) * np.int32(fired[right, loan]))
            totals[pair] += total
    sums = np.empty((len(rules), len(rules)))
    for pair in range(pair_count):
        sums[pairs[pair, 0], pairs[pair, 1]] = totals[pair]
    return sums
