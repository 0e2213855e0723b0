"""Pareto fronts of objective arrays."""

import moocore
import numpy as np

from riskfront.arrays import Floats, Ints, Mask


def check_finite(objectives: Floats) -> None:
    """Refuse NaN and infinity, which sorting would otherwise rank without a word."""
    if not np.isfinite(objectives).all():
        raise ValueError("an objective is NaN or infinite")


def non_dominated(objectives: Floats) -> Ints:
    """Give the rising positions of the rows that no other beats. Of equal rows, the first wins."""
    check_finite(objectives)
    # The sort is stable, so the first of several equal rows stays first.
    order = np.lexsort(objectives.T[::-1])
    if objectives.shape[1] <= 2:
        last = objectives[order, -1]
        kept = np.ones(len(order), dtype=bool)
        kept[1:] = last[1:] < np.minimum.accumulate(last)[:-1]
        return np.sort(order[kept])
    order = order[~repeats(objectives[order])]
    return np.sort(order[moocore.is_nondominated(objectives[order])]) if len(order) else order


def repeats(ordered: Floats) -> Mask:
    """Mark each row of sorted objectives that equals the row before it."""
    marks = np.zeros(len(ordered), dtype=bool)
    marks[1:] = (ordered[1:] == ordered[:-1]).all(axis=1)
    return marks


def priced(objectives: Floats, size_price: float) -> Floats:
    """Give one cost per row: the first objective, plus `size_price` times the others."""
    return objectives[:, 0] + size_price * objectives[:, 1:].sum(axis=1)
