"""The space of rule genomes: crossover, mutation and repair, on whole batches."""

from dataclasses import dataclass

import numpy as np
from numba import njit
from numpy.random import Generator

from riskfront.arrays import Ints, read_only
from riskfront.models.rules.genome import (
    COUNT,
    GAPS,
    JOINED,
    MAX_CONDITIONS,
    MISSING,
    OCCUPIED,
    RAMP,
    SET,
    flipped,
    pack,
    pack_knots,
    split_rules,
    unpack,
    unpack_knots,
    wide,
)

CROSSOVER = 0.15
SECOND_MUTATION = 0.2


@dataclass(frozen=True)
class RuleSpace:
    """Genomes of up to `width` conditions.

    `columns` is the grid's column table, and `hints` are promising rules to borrow from.
    """

    width: int
    columns: Ints
    hints: Ints

    def sample(self, count: int, rng: Generator) -> Ints:
        lengths = rng.integers(1, self.width + 1, (count, 1))
        picks = rng.choice(self.hints[:, 0], (count, self.width))
        return self.mutate(np.where(np.arange(self.width) < lengths, picks, 0), rng)

    def vary(self, mothers: Ints, fathers: Ints, rng: Generator, rate: float = CROSSOVER) -> Ints:
        hints = read_only(self.hints)
        return _breed(
            read_only(mothers),
            read_only(fathers),
            self.columns,
            hints,
            rate,
            int(rng.integers(2**32)),
        )

    def mutate(self, genomes: Ints, rng: Generator) -> Ints:
        return self.vary(genomes, genomes, rng, rate=0.0)


@njit(cache=True)
def _below(limit: int) -> int:
    return int(np.random.random() * limit)


@njit(cache=True)
def _breed(
    mothers: Ints, fathers: Ints, columns: Ints, hints: Ints, crossover: float, seed: int
) -> Ints:
    np.random.seed(seed)  # numba's own stream, apart from NumPy's
    children = np.zeros(mothers.shape, dtype=np.int64)
    rules = np.empty((mothers.shape[1] + 8, MAX_CONDITIONS), dtype=np.int64)
    offered = np.empty_like(rules)
    for child in range(len(children)):
        count = split_rules(mothers[child], rules)
        if np.random.random() < crossover:
            choice = split_rules(fathers[child], offered)
            for _ in range(min(choice, 1 + _below(2))):
                count = _adopt(rules, count, offered, _below(choice))
        else:
            for _ in range(2 if np.random.random() < SECOND_MUTATION else 1):
                count = _mutate(rules, count, columns, hints)
        _repair(rules, count, children[child])
    return children


@njit(cache=True)
def _adopt(rules: Ints, count: int, source: Ints, rule: int) -> int:
    """Add a rule, half the time in place of another."""
    place = _below(count) if count and np.random.random() < 0.5 else count
    _set_row(rules, place, _row(source, rule))
    return max(count, place + 1)


@njit(cache=True)
def _mutate(rules: Ints, count: int, columns: Ints, hints: Ints) -> int:
    """Make one change, and give the new number of rules. There is always at least one."""
    move = np.random.random()
    if count == 0 or move < 0.15:
        return _adopt(rules, count, hints, _below(len(hints)))
    rule = _below(count)
    length = _length(rules, rule)
    slot = _below(length)
    if move < 0.58:
        rules[rule, slot] = _reshaped(rules[rule, slot], columns)
    elif move < 0.70 and length > 1:
        rules[rule, slot] = rules[rule, length - 1]
        rules[rule, length - 1] = 0
    elif move < 0.70 and count > 1:
        _set_row(rules, rule, _row(rules, count - 1))
        return count - 1
    else:
        origin = np.random.random()
        if origin < 0.35:
            condition = _any_condition(rules, count)
        elif origin < 0.7:
            condition = _any_condition(hints, len(hints))
        else:
            condition = _random_condition(columns)
        if np.random.random() < 0.5:
            condition = flipped(condition, columns)
        if move < 0.80:
            rules[rule, slot] = condition
        elif move < 0.92:
            rules[rule, length if length < MAX_CONDITIONS else slot] = condition
        else:
            partner = rules[rule, slot] if np.random.random() < 0.5 else 0
            _set_row(rules, count, (condition, partner, wide(0)))
            return count + 1
    return count


@njit(cache=True)
def _length(rules: Ints, rule: int) -> int:
    return 1 + (rules[rule, 1] != 0) + (rules[rule, 2] != 0)


@njit(cache=True)
def _any_condition(rules: Ints, count: int) -> int:
    rule = _below(count)
    return rules[rule, _below(_length(rules, rule))]


@njit(cache=True)
def _random_condition(columns: Ints) -> int:
    column = _below(len(columns))
    count = columns[column, COUNT]
    if columns[column, OCCUPIED]:
        shape = 0
        while not shape:
            shape = 1 << _below(count) & columns[column, OCCUPIED]
        return pack(wide(SET), column, shape)
    if count < 2 or (columns[column, GAPS] and np.random.random() < 0.2):
        return pack(wide(MISSING), column, wide(0))
    start = _below(count - 1)
    end = start + 1 + _below(count - 1 - start)
    return pack(wide(RAMP), column, pack_knots(start, end, wide(0), wide(0)))


@njit(cache=True)
def _reshaped(condition: int, columns: Ints) -> int:
    """Move a knot or a whole edge, add or drop an edge, or move one group in or out of a set."""
    kind, column, shape = unpack(condition)
    count, occupied = columns[column, COUNT], columns[column, OCCUPIED]
    if kind == MISSING:
        return _random_condition(columns)
    for _ in range(4):
        if kind == SET:
            changed = (shape ^ 1 << _below(count)) & occupied
            if changed != 0 and changed != occupied and changed != shape:
                return pack(kind, column, changed)
            continue
        rise_start, rise_end, fall_start, fall_end = unpack_knots(shape)
        move = np.random.random()
        rising = (
            np.random.random() < 0.5 if move < 0.15 or (rise_end and fall_end) else rise_end > 0
        )
        start, end = (rise_start, rise_end) if rising else (fall_start, fall_end)
        step = (1 + _below(1 + _below(count // 3))) * (1 if np.random.random() < 0.5 else -1)
        if move < 0.15:
            start, end = (0, 0) if end else (_below(count), _below(count))
        else:
            start += step if move < 0.65 else 0
            end += step if move > 0.45 else 0
        if not (0 <= start < end < count or (move < 0.15 and start == end == 0)):
            continue
        if rising:
            rise_start, rise_end = start, end
        else:
            fall_start, fall_end = start, end
        if rise_end <= fall_start if fall_end else rise_end > 0:
            return pack(kind, column, pack_knots(rise_start, rise_end, fall_start, fall_end))
    return flipped(condition, columns)


@njit(cache=True)
def _repair(rules: Ints, count: int, genome: Ints) -> None:
    """Write the rules in falling order, without repeats, dropping conditions that don't fit."""
    size = 0
    for rule in range(count):
        first, second, third = _row(rules, rule)
        if _same_column(third, first) or _same_column(third, second):
            third = 0
        if _same_column(second, first):
            second = 0
        first, second = max(first, second), min(first, second)
        first, third = max(first, third), min(first, third)
        _set_row(rules, rule, (first, max(second, third), min(second, third)))
        size += 1 + (second != 0) + (third != 0)
    while size > len(genome):
        rule, slot = _below(count), MAX_CONDITIONS - 1
        while slot and not rules[rule, slot]:
            slot -= 1
        size -= rules[rule, slot] != 0
        rules[rule, slot] = 0
    for rule in range(1, count):
        row, place = _row(rules, rule), rule
        while place and _row(rules, place - 1) < row:
            _set_row(rules, place, _row(rules, place - 1))
            place -= 1
        _set_row(rules, place, row)
    size = 0
    for rule in range(count):
        if rule and _row(rules, rule) == _row(rules, rule - 1):
            continue
        for slot in range(MAX_CONDITIONS):
            if rules[rule, slot]:
                genome[size] = rules[rule, slot] | (JOINED if slot else 0)
                size += 1


@njit(cache=True)
def _same_column(condition: int, other: int) -> bool:
    return other != 0 and unpack(condition)[1] == unpack(other)[1]


@njit(cache=True)
def _set_row(rules: Ints, rule: int, row: tuple[int, int, int]) -> None:
    rules[rule, 0], rules[rule, 1], rules[rule, 2] = row


@njit(cache=True)
def _row(rules: Ints, rule: int) -> tuple[int, int, int]:
    return rules[rule, 0], rules[rule, 1], rules[rule, 2]
