"""Conditions as arrays, and the kernels that apply them to loans when a model scores."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numba import njit

from riskfront.arrays import Floats, Ints, read_only

ALWAYS, NEVER = (-np.inf, -np.inf), (np.inf, np.inf)
BLOCK = 1024


class Entry(NamedTuple):
    """One condition. A category's degree is `by_code[code + 1]`; a number's is the first edge's
    climb minus the second's."""

    position: int
    gap: float
    edges: tuple[float, float, float, float] = (*NEVER, *NEVER)
    by_code: Sequence[float] = ()


@dataclass(frozen=True)
class ConditionTable:
    """`places` is (conditions, 2): the column, and where its degrees start in `by_code`, or -1."""

    places: Ints
    numbers: Floats
    by_code: Floats

    @staticmethod
    def of(entries: Sequence[Entry]) -> "ConditionTable":
        places, by_code = [], list[float]()
        for entry in entries:
            places.append((entry.position, len(by_code) if entry.by_code else -1))
            by_code += entry.by_code
        numbers = [(*entry.edges, entry.gap) for entry in entries]
        return ConditionTable(
            np.array(places, dtype=np.int64).reshape(-1, 2),
            np.array(numbers, dtype=float).reshape(-1, 5),
            np.array(by_code, dtype=float),
        )

    def degrees(self, values: Floats) -> Floats:
        """Give (conditions, loans)."""
        degrees = np.ones((len(self.places), values.shape[1]))
        _fill(read_only(values), self.places, self.numbers, self.by_code, degrees)
        return degrees

    def total(self, values: Floats, ends: Ints, weights: Floats, base: float) -> Floats:
        """Add to `base` each weight times the product of the conditions up to its end."""
        return _total(
            read_only(values), self.places, self.numbers, self.by_code, ends, weights, base
        )


@njit(cache=True, error_model="numpy")
def _climb(value: float, start: float, end: float) -> float:
    return 0.0 if value <= start else 1.0 if value >= end else (value - start) / (end - start)


@njit(cache=True, error_model="numpy")
def _multiply(cells: Floats, offset: int, numbers: Floats, by_code: Floats, out: Floats) -> None:
    rise_start, rise_end, fall_start, fall_end, gap = numbers
    if offset >= 0:
        for loan in range(len(out)):
            code = cells[loan]
            out[loan] *= gap if np.isnan(code) else by_code[offset + 1 + int(code)]
    else:
        for loan in range(len(out)):
            value = cells[loan]
            degree = _climb(value, rise_start, rise_end) - _climb(value, fall_start, fall_end)
            out[loan] *= gap if np.isnan(value) else degree


@njit(cache=True, nogil=True)
def _fill(values: Floats, places: Ints, numbers: Floats, by_code: Floats, degrees: Floats) -> None:
    for row in range(len(places)):
        _multiply(values[places[row, 0]], places[row, 1], numbers[row], by_code, degrees[row])


@njit(cache=True, nogil=True)
def _total(
    values: Floats,
    places: Ints,
    numbers: Floats,
    by_code: Floats,
    ends: Ints,
    weights: Floats,
    base: float,
) -> Floats:
    totals = np.full(values.shape[1], base)
    buffer = np.empty(min(BLOCK, len(totals)))
    for first in range(0, len(totals), BLOCK):
        block = totals[first : first + BLOCK]
        strengths = buffer[: len(block)]
        for rule in range(len(ends)):
            strengths[:] = weights[rule]
            for row in range(ends[rule - 1] if rule else 0, ends[rule]):
                cells = values[places[row, 0], first:]
                _multiply(cells, places[row, 1], numbers[row], by_code, strengths)
            for loan in range(len(block)):
                block[loan] += strengths[loan]
    return totals
