"""Conditions packed into integers, and the degree to which loans meet them.

A genome is an int64 array of conditions, padded with zeros. A rule is a condition and those after
it that carry the `JOINED` bit. From the top, a condition's bits are: joined, kind (2), column
(14), and its shape (46). A set's shape has one bit per group. A ramp's shape is four knots of
five bits: the start and end of its rising edge, then of its falling edge. An edge that starts
where it ends is absent.

The other kernels of this family compile these functions in. numba's disk cache does not notice,
so after an edit here, delete this folder's `__pycache__`.
"""

from typing import Any

import numpy as np
from numba import njit

from riskfront.arrays import Floats, Ints, read_only
from riskfront.models.rules.grid import Grid

RAMP, SET, MISSING = 1, 2, 3
JOINED = 1 << 62
MAX_CONDITIONS = 3
MAX_COLUMNS = 1 << 14
COUNT, OCCUPIED, GAPS = 0, 1, 2
ZERO, ONE = np.float32(0), np.float32(1)
wide: Any = np.int64
"""Wraps an argument, since numba compiles a function anew for each constant that it is given."""


@njit(cache=True)
def pack(kind: int, column: int, shape: int) -> int:
    return kind << 60 | column << 46 | shape


@njit(cache=True)
def unpack(condition: int) -> tuple[int, int, int]:
    """Give the kind, column and shape."""
    return condition >> 60 & 3, condition >> 46 & (MAX_COLUMNS - 1), condition & ((1 << 46) - 1)


@njit(cache=True)
def pack_knots(rise_start: int, rise_end: int, fall_start: int, fall_end: int) -> int:
    return rise_start << 15 | rise_end << 10 | fall_start << 5 | fall_end


@njit(cache=True)
def unpack_knots(shape: int) -> tuple[int, int, int, int]:
    return shape >> 15 & 31, shape >> 10 & 31, shape >> 5 & 31, shape & 31


def column_table(grid: Grid) -> Ints:
    """Give each column's COUNT of knots or groups, its OCCUPIED groups as bits, and GAPS."""
    rows = [
        (len(one.shares), np.sum(1 << np.flatnonzero(one.shares)) * one.is_category, one.gaps)
        for one in grid.scales
    ]
    return read_only(np.array(rows, dtype=np.int64))


@njit(cache=True)
def flipped(condition: int, columns: Ints) -> int:
    """Give the opposite of a set or a ramp. A trapezoid has none, and stays."""
    kind, column, shape = unpack(condition)
    if kind == SET:
        return condition ^ columns[column, OCCUPIED]
    rise_start, rise_end, fall_start, fall_end = unpack_knots(shape)
    if rise_end and fall_end:
        return condition
    return pack(kind, column, pack_knots(fall_start, fall_end, rise_start, rise_end))


@njit(cache=True)
def split_rules(genome: Ints, rules: Ints) -> int:
    """Write the rules into the rows of `rules` (any, MAX_CONDITIONS), and give their number."""
    count = place = 0
    for condition in genome:
        if condition == 0:
            break
        if condition & JOINED:
            place += 1
        else:
            count += 1
            place = 0
            for slot in range(1, MAX_CONDITIONS):
                rules[count - 1, slot] = 0
        rules[count - 1, place] = condition & ~JOINED
    return count


def rules_of(genome: Ints) -> Ints:
    """Give (rules, MAX_CONDITIONS), each row padded with zeros."""
    rules = np.empty((len(genome), MAX_CONDITIONS), dtype=np.int64)
    return rules[: split_rules(read_only(genome), rules)]


def genome_of(rules: Ints, width: int = 0) -> Ints:
    """Undo `rules_of`, and pad to `width`."""
    conditions = (rules | np.where(np.arange(MAX_CONDITIONS), JOINED, 0))[rules != 0]
    return np.pad(conditions, (0, max(0, width - len(conditions))))


@njit(cache=True)
def required_sign(rules: Ints, rule: int, directions: Ints) -> int:
    """Give the sign that a rule's weight needs to keep PD monotone: 0 if any will do, 2 if none.

    `directions` is 1 for a column that may only raise PD, -1 for one that may only lower it.
    Degrees are never negative, so a rule moves with each of its ramps, times its weight.
    """
    required = 0
    for slot in range(MAX_CONDITIONS):
        kind, column, shape = unpack(rules[rule, slot])
        if kind != RAMP or directions[column] == 0:
            continue
        rise_start, rise_end, fall_start, fall_end = unpack_knots(shape)
        sign = directions[column] * (int(rise_start < rise_end) - int(fall_start < fall_end))
        if sign == 0 or sign == -required:
            return 2
        required = sign
    return required


@njit(cache=True, error_model="numpy")
def fire(values: Floats, knots: Floats, condition: int, first: int, strengths: Floats) -> None:
    """Multiply `strengths` by the degrees of the loans from `first` on. A gap meets no ramp."""
    kind, column, shape = unpack(condition)
    count = len(strengths)
    cells = values[column, first : first + count]
    if kind == SET:
        for loan in range(count):
            strengths[loan] *= ONE if shape >> np.int32(cells[loan]) & 1 else ZERO
    elif kind == MISSING:
        for loan in range(count):
            strengths[loan] *= ONE if cells[loan] != cells[loan] else ZERO
    elif kind == RAMP:
        rise_start, rise_end, fall_start, fall_end = unpack_knots(shape)
        for foot, top in ((rise_start, rise_end), (fall_end, fall_start)):
            if foot != top:
                origin = knots[column, foot]
                slope = ONE / (knots[column, top] - origin)
                for loan in range(count):
                    degree = (cells[loan] - origin) * slope
                    degree = degree if degree > ZERO else ZERO
                    strengths[loan] *= degree if degree < ONE else ONE


@njit(cache=True, nogil=True)
def firings(values: Floats, knots: Floats, rules: Ints) -> Floats:
    """Give float32 (rules, loans): the product of each rule's degrees."""
    strengths = np.ones((len(rules), values.shape[1]), dtype=np.float32)
    for rule in range(len(rules)):
        for slot in range(MAX_CONDITIONS):
            fire(values, knots, rules[rule, slot], wide(0), strengths[rule])
    return strengths
