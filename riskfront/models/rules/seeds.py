"""An expert's rules, moved to the nearest knots of the grid so that a search can start there."""

from collections.abc import Iterable

import numpy as np

from riskfront.arrays import Ints
from riskfront.models.rule_list import Condition, Rule
from riskfront.models.rules.genome import MAX_CONDITIONS, MISSING, RAMP, SET, pack, pack_knots
from riskfront.models.rules.grid import Grid, Scale


def on_grid(rules: Iterable[Rule], grid: Grid) -> Ints:
    """Give (rules, MAX_CONDITIONS). A rule keeps its first conditions that the grid can express."""
    positions = {scale.column.name: column for column, scale in enumerate(grid.scales)}
    packed = []
    for rule in rules:
        usable = {positions[one.column]: one for one in rule.conditions if one.column in positions}
        codes = [_packed(one, column, grid.scales[column]) for column, one in usable.items()]
        if codes := list(filter(None, codes)):
            packed.append((codes + [0] * MAX_CONDITIONS)[:MAX_CONDITIONS])
    return np.array(packed, dtype=np.int64).reshape(-1, MAX_CONDITIONS)


def _packed(condition: Condition, column: int, scale: Scale) -> int:
    if scale.is_category and condition.kind != "ramp":
        listed, negated = (
            (condition.levels, condition.negated)
            if condition.kind == "one_of"
            else ((None,), False)
        )
        inside = np.array([False, *(level in listed for level in scale.levels)]) != negated
        groups = np.flatnonzero(inside & (scale.shares > 0))
        divides = 0 < len(groups) < np.count_nonzero(scale.shares)
        return pack(SET, column, int(np.sum(1 << groups))) if divides else 0
    if condition.kind != "ramp":
        return pack(MISSING, column, 0) if scale.gaps else 0
    if len(scale.knots) < 2:
        return 0
    rise, fall = (_nearest(edge, scale) for edge in (condition.rises, condition.falls))
    return pack(RAMP, column, pack_knots(*rise, *(fall if fall[0] >= rise[1] else (0, 0))))


def _nearest(edge: tuple[float, float] | None, scale: Scale) -> tuple[int, int]:
    if edge is None:
        return 0, 0
    start, end = np.abs(np.subtract.outer(edge, scale.knots)).argmin(axis=1).tolist()
    start = min(start, len(scale.knots) - 2)
    return start, max(end, start + 1)
