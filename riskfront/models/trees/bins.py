"""Columns cut into at most 64 bins, so that any test on a column is one 64-bit set of bins."""

import numpy as np

from riskfront.arrays import Floats, Ints
from riskfront.data.schema import Loans
from riskfront.models.rule_list import Condition
from riskfront.models.rules.grid import GAP_BIN, Grid, Scale
from riskfront.models.scaling import PRIOR_LOANS

BINS = GAP_BIN + 1
GAP = 1 << GAP_BIN


def bins_of(grid: Grid, loans: Loans) -> Ints:
    """Give uint8 (columns, loans) for the grid's own loans: a group, or the knots below a value."""
    bins = np.empty(grid.values.shape, dtype=np.uint8)
    for scale, groups, own in zip(grid.scales, grid.values, bins, strict=True):
        if scale.is_category:
            own[:] = groups
        else:
            values = loans.column(scale.column.name)
            own[:] = _number_bins(scale, values)
            own[np.isnan(values)] = _gap_bin(scale)
    return bins


def _number_bins(scale: Scale, values: Floats | float) -> Ints:
    # A cut at the last knot would set only outliers apart.
    return np.searchsorted(scale.knots[:-1], values, side="left")


def _gap_bin(scale: Scale) -> int:
    return GAP_BIN if scale.gaps else int(_number_bins(scale, scale.median))


def bins_in_use(scale: Scale) -> int:
    if scale.is_category:
        return sum(1 << int(group) for group in np.flatnonzero(scale.shares))
    return (1 << len(scale.knots)) - 1 | GAP * scale.gaps


def orderings(scale: Scale, bins: Ints, defaults: Floats, weights: Floats) -> list[Ints]:
    """Give the ways in which a tree may line up a column's bins, each as a place for every bin.

    Categories go by default rate. Gaps go once last and once first, so they can join either side.
    """
    if scale.is_category:
        excess = weights * (defaults - np.average(defaults, weights=weights))
        risks = np.bincount(bins, excess, BINS) / (np.bincount(bins, weights, BINS) + PRIOR_LOANS)
        return [np.argsort(np.argsort(risks, kind="stable"))]
    places = np.arange(BINS)
    return [places, np.roll(places, -1)] if scale.gaps else [places]


def condition_of(scale: Scale, members: int) -> Condition:
    """Say a set of bins. A number's set is one run of bins, the gap, or both."""
    if scale.is_category:
        return scale.one_of(
            np.array([members >> group & 1 for group in range(len(scale.shares))]) > 0
        )
    run = members & ~GAP
    if not run:
        return scale.missing()
    first, last = (run & -run).bit_length() - 1, run.bit_length() - 1
    rises = (first - 1, first - 1) if first else None
    falls = (last, last) if last < len(scale.knots) - 1 else None
    return scale.ramp(rises, falls).model_copy(
        update={"gap": float(members >> _gap_bin(scale) & 1)}
    )
