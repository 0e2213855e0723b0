"""Loans as a matrix of numbers from 0 to 1, for the families that compute rather than test.

Each input is one of the rule lists' conditions, so it is printed in full and stays bounded on
outliers, gaps and unseen categories.
"""

import math
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import pairwise
from typing import Literal

import numpy as np
from numpy.typing import DTypeLike
from pydantic import BaseModel

from riskfront.arrays import Floats
from riskfront.data.schema import Column, Loans
from riskfront.errors import RiskfrontError
from riskfront.models.rule_list import (
    FROZEN,
    Condition,
    Missing,
    OneOf,
    Ramp,
    number_text,
    table_of,
)

Ranges = Literal["trimmed", "thirds", "maximum"]
Categories = Literal["each", "split"]

SHARES = {"trimmed": (0.05, 0.95), "thirds": (0.02, 0.35, 0.7, 0.98)}
"""The share of loans below each end of a numeric column's ranges."""
MAX_LEVELS = 24
MIN_SHARE = 0.005
"""A category or a gap gets an input of its own only if this share of the loans have it."""
PRIOR_LOANS = 20
LARGEST = 1e300
BLOCK = 4096


class Scaling(BaseModel):
    """The inputs x1, x2, … of a model."""

    model_config = FROZEN

    inputs: tuple[Condition, ...]

    def __len__(self) -> int:
        return len(self.inputs)

    @cached_property
    def columns(self) -> frozenset[str]:
        return frozenset(one.column for one in self.inputs)

    def matrix(self, loans: Loans, dtype: DTypeLike = np.float64) -> Floats:
        """Give C-ordered (inputs, loans), each from 0 to 1."""
        values = np.empty((len(self), len(loans)), dtype=dtype)
        for rows, block in self.blocks(loans):
            values[:, rows] = block
        return values

    def blocks(self, loans: Loans) -> Iterator[tuple[slice, Floats]]:
        """Give the matrix a few loans at a time, so that scoring needs little memory."""
        table = table_of(self.inputs, loans.schema)
        for first in range(0, len(loans), BLOCK):
            rows = slice(first, first + BLOCK)
            yield rows, table.degrees(np.ascontiguousarray(loans.values[:, rows]))

    def select(self, positions: Iterable[int]) -> "Scaling":
        return Scaling(inputs=tuple(self.inputs[position] for position in positions))

    def describe(self) -> str:
        """Define each input, on a line of its own."""
        lines = [f"x{number} = {_formula(one)}" for number, one in enumerate(self.inputs, start=1)]
        return "\n".join(lines)


def _formula(one: Condition) -> str:
    if not (isinstance(one, Ramp) and one.rises and not one.falls and one.rises[0] < one.rises[1]):
        return f"1 if {one.describe()}, else 0"
    low, high = map(number_text, one.rises)
    return (
        f"{one.column}, scaled from 0 at {low} or less to 1 at {high} or more;"
        f" {number_text(one.gap)} if missing"
    )


def fit_scaling(
    loans: Loans,
    defaults: Floats,
    weights: Floats,
    *,
    ranges: Ranges = "trimmed",
    categories: Categories = "each",
) -> Scaling:
    """Choose the inputs. Pass training rows only, as "split" looks at the outcome.

    A number runs over its middle 90% ("trimmed") or from 0 to its "maximum", or gives an input for
    each of its "thirds". A gap in it stands at the median, and has a flag as well. A category
    column gives a flag for "each" common category, or one flag for the riskier side of its best
    "split". Constant columns give nothing.
    """
    inputs: list[Condition] = []
    for column, values in zip(loans.schema.columns, loans.values, strict=True):
        if column.kind == "number":
            inputs += _number_inputs(column.name, values, ranges)
        elif categories == "each":
            inputs += _flags(column, values)
        else:
            inputs += _riskier_side(column, values, defaults, weights)
    if not inputs:
        raise RiskfrontError("no input column varies among the training loans")
    return Scaling(inputs=tuple(inputs))


def _number_inputs(name: str, values: Floats, ranges: Ranges) -> Iterator[Condition]:
    known = np.sort(values[~np.isnan(values)]).clip(-LARGEST, LARGEST)
    if len(known) and known[0] < known[-1]:
        median = float(known[len(known) // 2])
        for low, high in pairwise(_knots(known, ranges)):
            gap = (min(max(median, low), high) - low) / (high - low)
            yield Ramp(column=name, word="high", rises=(low, high), gap=round(gap, 3))
    if MIN_SHARE <= len(known) / len(values) <= 1 - MIN_SHARE:
        yield Missing(column=name)


def _knots(ordered: Floats, ranges: Ranges) -> list[float]:
    """Give the rising, rounded ends of a column's ranges."""
    if ranges == "maximum":
        knots = np.array([min(0.0, ordered[0]), ordered[-1]])
    else:
        shares = np.array(SHARES[ranges])
        knots = np.unique(ordered[(shares * len(ordered)).astype(int)])
        if len(knots) == 1:
            # Nearly all loans share one value, so the range comes from the others.
            others = ordered[ordered != knots[0]]
            knots = np.sort(np.r_[knots, others[(shares * len(others)).astype(int)]])[[0, -1]]
    digits = 3 - math.floor(math.log10(np.diff(knots).min()))
    return [round(knot, digits) for knot in knots.tolist()]


def level_totals(column: Column, values: Floats, amounts: Floats | None = None) -> Floats:
    """Count the loans, or add up `amounts`, for each category and last for the gaps."""
    codes = np.nan_to_num(values, nan=len(column.levels)).astype(np.intp) + 1
    return np.bincount(codes, amounts, minlength=len(column.levels) + 2)[1:].astype(float)


def shrunk_rates(column: Column, values: Floats, defaults: Floats, weights: Floats) -> Floats:
    """Give the default rate of each category and of the gaps, drawn towards the book's."""
    prior = PRIOR_LOANS * np.average(defaults, weights=weights)
    bads = level_totals(column, values, weights * defaults)
    return (bads + prior) / (level_totals(column, values, weights) + PRIOR_LOANS)


def _flags(column: Column, values: Floats) -> Iterator[Condition]:
    counts = level_totals(column, values)
    # Of only two categories, the commoner says nothing that the other doesn't.
    skipped = 1 if np.count_nonzero(counts) <= 2 else 0
    for code in np.sort(np.argsort(-counts, kind="stable")[skipped:MAX_LEVELS]):
        if counts[code] >= MIN_SHARE * len(values):
            yield OneOf(column=column.name, levels=((*column.levels, None)[code],))


def _riskier_side(
    column: Column, values: Floats, defaults: Floats, weights: Floats
) -> Iterator[Condition]:
    totals = level_totals(column, values, weights)
    order = np.argsort(-shrunk_rates(column, values, defaults, weights), kind="stable")
    order = order[totals[order] > 0]
    if len(order) < 2:
        return
    residuals = weights * (defaults - np.average(defaults, weights=weights))
    excess = level_totals(column, values, residuals)[order].cumsum()[:-1]
    inside, outside = totals[order].cumsum()[:-1], totals[order][::-1].cumsum()[-2::-1]
    chosen = np.sort(order[: np.argmax(excess**2 / (inside * outside)) + 1])
    names = (*column.levels, None)
    yield OneOf(column=column.name, levels=tuple(names[code] for code in chosen))


def correlations(matrix: Floats, defaults: Floats, weights: Floats) -> Floats:
    """Give each input's correlation with default, up to a factor that they all share."""
    shares = (weights / weights.sum()).astype(matrix.dtype)
    residuals = (shares * (defaults - shares @ defaults)).astype(matrix.dtype)
    variances = np.einsum("il,il,l->i", matrix, matrix, shares) - (matrix @ shares) ** 2
    return matrix @ residuals / np.sqrt(variances.clip(0) + 1e-6)
