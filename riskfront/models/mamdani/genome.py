"""Whole rule bases as bytes, and the moves between them.

A genome is `rules` slots and then four knots for each column. A slot is its class and then
`length` conditions. A condition is 1 + 4 × column + term, or 0 for none. In a valid genome the
rules come first and differ, a rule's conditions come first and in column order, and there is at
least one.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.random import Generator

from riskfront.arrays import Floats, Ints, Mask
from riskfront.models.partition import HIGH, MEDIUM, MISSING

MAX_COLUMNS = 60
CROSSOVER_RATE = 0.5
MUTATION_RATE = 0.7
KNOT_REACH = 0.2
"""A mutation moves a knot by up to this share of its column's grid."""


class Shape(NamedTuple):
    """What the kernels need to know of the space. The arrays have one entry per column."""

    rules: int
    length: int
    classes: int
    max_size: int
    counts: Ints
    categories: Mask
    gaps: Mask

    @property
    def knots_start(self) -> int:
        return self.rules * (self.length + 1)


def code_of(column: int, term: int) -> int:
    return 1 + 4 * column + term


def unpack(genome: Ints, shape: Shape) -> tuple[Ints, Ints]:
    """Give views of the slots (rules, 1 + length) and of the knots (columns, 4)."""
    slots, knots = np.split(genome, [shape.knots_start])
    return slots.reshape(shape.rules, -1), knots.reshape(-1, 4)


@dataclass(frozen=True)
class RuleBaseSpace:
    """`blank` is a genome with no rules, and even knots."""

    shape: Shape
    blank: Ints

    def sample(self, count: int, rng: Generator) -> Ints:
        genomes = np.tile(self.blank, (count, 1))
        for _ in range(4):
            genomes = self.mutate(genomes, rng)
        return genomes

    def vary(self, mothers: Ints, fathers: Ints, rng: Generator) -> Ints:
        return _breed(mothers, fathers, self.shape, CROSSOVER_RATE, _seeds(len(mothers), rng))

    def mutate(self, genomes: Ints, rng: Generator) -> Ints:
        return _breed(genomes, genomes, self.shape, 0.0, _seeds(len(genomes), rng))

    def repaired(self, genome: Ints) -> Ints:
        genome = genome.copy()
        _repair(genome, self.shape)
        return genome


def _seeds(count: int, rng: Generator) -> Ints:
    return rng.bit_generator.random_raw(count)


@njit(cache=True, nogil=True)
def _breed(mothers: Ints, fathers: Ints, shape: Shape, crossover: float, seeds: Ints) -> Ints:
    children = mothers.copy()
    draws = np.empty(16)
    for row in range(len(children)):
        state = seeds[row]
        for draw in range(len(draws)):  # Knuth's linear congruential generator, by its top bits
            state = state * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
            draws[draw] = np.int64(state >> np.uint64(32)) / 2.0**32
        child = children[row]
        crossed = draws[0] < crossover
        if crossed:
            _cross(child, fathers[row], shape, draws)
        # A child that was not crossed always mutates: a copy would waste its evaluation.
        if not crossed or draws[1] < MUTATION_RATE:
            _mutate(child, shape, draws)
        _repair(child, shape)
    return children


@njit(cache=True)
def _rule_count(genome: Ints, rules: int, stride: int) -> int:
    count = 0
    while count < rules and genome[count * stride + 1]:
        count += 1
    return count


@njit(cache=True)
def _cross(child: Ints, father: Ints, shape: Shape, draws: Floats) -> None:
    """Splice in one of the father's rules, or swap one for it, and blend its columns' knots."""
    stride, start = shape.length + 1, shape.rules * (shape.length + 1)
    count = _rule_count(child, shape.rules, stride)
    source = int(draws[2] * _rule_count(father, shape.rules, stride)) * stride
    slot = count if draws[3] < 0.5 and count < shape.rules else int(draws[4] * count)
    for gene in range(1, stride):
        if father[source + gene]:
            column = (np.int64(father[source + gene]) - 1) >> 2
            share = 1.0
            for other in range(count * stride):
                if other % stride and (np.int64(child[other]) - 1) >> 2 == column:
                    share = draws[5]
            for knot in range(start + 4 * column, start + 4 * column + 4):
                child[knot] = int(share * father[knot] + (1 - share) * child[knot] + 0.5)
    for gene in range(stride):
        child[slot * stride + gene] = father[source + gene]


@njit(cache=True)
def _mutate(child: Ints, shape: Shape, draws: Floats) -> None:
    stride, start = shape.length + 1, shape.rules * (shape.length + 1)
    count = _rule_count(child, shape.rules, stride)
    move = draws[6] if count else 0.0
    rule = int(draws[7] * count) * stride
    length = 0
    while length < shape.length and child[rule + 1 + length]:
        length += 1
    gene = rule + 1 + int(draws[8] * length)

    if move < 0.2:  # add a rule
        rule = count * stride if count < shape.rules else rule
        child[rule : rule + stride] = 0
        child[rule] = int(draws[9] * shape.classes)
        _draw_condition(child, rule + 1, shape, draws)
    elif move < 0.5:  # add a condition, or put one in another's place
        grow = move < 0.38 and length < shape.length
        _draw_condition(child, rule + 1 + length if grow else gene, shape, draws)
    elif move < 0.6 and (count > 1 or length > 1):
        child[gene] = 0
    elif move < 0.65 and count > 1:
        child[rule + 1 : rule + stride] = 0
    elif move < 0.7:
        child[rule] = (child[rule] + 1 + int(draws[9] * (shape.classes - 1))) % shape.classes
    elif move < 0.75:  # another set of the same column
        child[gene] = 1 + ((child[gene] - 1) & ~3) + int(draws[9] * 3)
    else:
        column, term = (child[gene] - 1) >> 2, (child[gene] - 1) & 3
        knot = int(draws[9] * 4) if term == MEDIUM else 2 * (term == HIGH) + int(draws[9] * 2)
        knot &= ~1 if shape.categories[column] else ~0
        step = 1 + int(draws[10] ** 2 * KNOT_REACH * shape.counts[column])
        first = start + 4 * column
        moved = child[first + knot] + (step if draws[11] < 0.5 else -step)
        moved = min(max(moved, 0), shape.counts[column] - 1)
        for other in range(4):  # it pushes its neighbours along
            now = np.int64(child[first + other])
            child[first + other] = min(now, moved) if other < knot else max(now, moved)
        child[first + knot] = moved


@njit(cache=True)
def _draw_condition(child: Ints, gene: int, shape: Shape, draws: Floats) -> None:
    """Write a random condition. A column that is not in use yet gets random knots too."""
    stride, start = shape.length + 1, shape.rules * (shape.length + 1)
    # The columns stand in order of strength, so the first are drawn more often.
    column = int(draws[10] * (0.5 + 0.5 * draws[10]) * len(shape.counts))
    term = (0, HIGH, 0, HIGH, 0, HIGH, MEDIUM, MISSING)[int(draws[11] * (7 + shape.gaps[column]))]
    fresh = True
    for other in range(start):
        if other % stride and (np.int64(child[other]) - 1) >> 2 == column:
            fresh = False
    child[gene] = 1 + 4 * column + term
    if fresh:
        first, count = start + 4 * column, shape.counts[column]
        for knot in range(4):
            child[first + knot] = int(draws[12 + knot] * count)
        if term != MEDIUM:  # the other edge gets out of the way, so that this one can be wide
            low, high = min(child[first], child[first + 1]), max(child[first], child[first + 1])
            child[first + 2], child[first + 3] = (low, low) if term == HIGH else (high, high)


@njit(cache=True)
def _repair(child: Ints, shape: Shape) -> None:
    """Order what is in use, and drop empty rules, repeats, and whatever exceeds the size."""
    stride, start = shape.length + 1, shape.rules * (shape.length + 1)
    kept = size = 0
    for source in range(0, start, stride):
        rule, length = kept * stride, 0
        child[rule] = child[source]
        for gene in range(source + 1, source + stride):
            code = np.int64(child[gene])
            child[gene] = 0
            if not code or size + length == shape.max_size:
                continue
            column, term = (code - 1) >> 2, (code - 1) & 3
            first = start + 4 * column
            a, b = min(child[first], child[first + 1]), max(child[first], child[first + 1])
            c, d = min(child[first + 2], child[first + 3]), max(child[first + 2], child[first + 3])
            a, b, c, d = min(a, c), max(a, c), min(b, d), max(b, d)
            b, c = min(b, c), max(b, c)
            if shape.categories[column]:
                b, d = a, c
            last = max(shape.counts[column] - 2, 0)
            # A ramp may end at the last knot, but nothing lies above a step there.
            a, c = min(a, last), min(c, last)
            b = min(b, c)
            d = c if shape.categories[column] else d
            child[first], child[first + 1], child[first + 2], child[first + 3] = a, b, c, d
            if term == MEDIUM and a == d:
                code += HIGH - MEDIUM

            place, repeated = rule + 1 + length, False
            for other in range(rule + 1, place):
                repeated |= (child[other] - 1) >> 2 == column
            if not repeated:
                while place > rule + 1 and child[place - 1] > code:
                    child[place] = child[place - 1]
                    place -= 1
                child[place] = code
                length += 1

        for earlier in range(0, rule, stride):
            same = True
            for gene in range(stride):
                same &= child[earlier + gene] == child[rule + gene]
            length *= not same
        if length:
            kept, size = kept + 1, size + length
        else:
            child[rule : rule + stride] = 0
    child[kept * stride : start] = 0
