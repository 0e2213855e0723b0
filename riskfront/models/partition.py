"""Each column as three fuzzy sets, low, medium and high, whose degrees sum to 1.

Four knots a ≤ b ≤ c ≤ d place them: low gives way to medium from a to b, and medium to high from
c to d. A knot is a position on the column's grid. Categories stand in order of risk, and their
edges are sharp: low is the ranks up to a, and high those above c.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from riskfront.arrays import Floats, Ints
from riskfront.errors import RiskfrontError
from riskfront.models.rule_list import Condition
from riskfront.models.rules.grid import Grid, Scale
from riskfront.models.scaling import PRIOR_LOANS

LOW, MEDIUM, HIGH, MISSING = range(4)
WORDS = ("low", "medium", "high")
EVEN = (0.1, 0.45, 0.55, 0.9)
"""The shares of loans below the four knots of a partition that nothing has tuned."""


@dataclass(frozen=True)
class Partition:
    """One column. `groups` are a category's groups, safest first, and `shares` follow the knots."""

    scale: Scale
    groups: Ints
    shares: Floats

    @property
    def count(self) -> int:
        """The number of positions that a knot can take."""
        return len(self.shares)

    @property
    def set_count(self) -> int:
        return min(self.count, 3) + self.scale.gaps

    def knots_at(self, shares: Sequence[float] = EVEN) -> Ints:
        """Give the knots that have about these shares of the loans below them."""
        a, b, c, d = np.abs(self.shares - np.array(shares)[:, None]).argmin(axis=1)
        # No edge starts at the last position, above which there is nothing.
        last = max(self.count - 2, 0)
        if self.scale.is_category or self.count <= 3:
            first, second = np.abs(self.shares - np.array([[1 / 3], [2 / 3]])).argmin(axis=1)
            a = b = min(first, max(last - 1, 0))
            c = d = min(max(second, a + 1), last)
        return np.array([min(a, last), min(b, last), min(c, last), d])

    def terms(self, knots: Ints) -> list[int]:
        """Give the sets that some loan can belong to."""
        medium = [MEDIUM] if knots[0] < knots[3] else []
        return [LOW, *medium, HIGH, *([MISSING] if self.scale.gaps else [])]

    def condition(self, term: int, knots: Ints) -> Condition:
        a, b, c, d = knots.tolist()
        if term == MISSING:
            return self.scale.missing()
        if self.scale.is_category:
            chosen = np.split(self.groups, [a + 1, c + 1])[term]
            return self.scale.one_of(np.isin(np.arange(len(self.scale.shares)), chosen))
        rises, falls = ((None, (a, b)), ((a, b), (c, d)), ((c, d), None))[term]
        return self.scale.ramp(rises, falls).model_copy(update={"word": WORDS[term]})

    def positions(self, values: Floats) -> Floats:
        """Turn a row of the grid's values into what knots are compared with."""
        if not self.scale.is_category:
            return values
        ranks = np.zeros(len(self.scale.shares), dtype=np.float32)
        ranks[self.groups] = np.arange(self.count)
        return ranks[values.astype(np.intp)]


def make_partitions(grid: Grid, targets: Floats, weights: Floats) -> list[Partition]:
    """Give one partition per column of the grid. Loans of weight 0 don't order the categories."""
    if not grid.scales:
        raise RiskfrontError("no input column varies among the training loans")
    prior = PRIOR_LOANS * np.average(targets, weights=weights)
    partitions = []
    for scale, values in zip(grid.scales, grid.values, strict=True):
        if not scale.is_category:
            partitions.append(Partition(scale, np.arange(0), scale.shares))
            continue
        codes, width = values.astype(np.intp), len(scale.shares)
        totals = np.bincount(codes, weights, width) + PRIOR_LOANS
        groups = np.argsort(
            (np.bincount(codes, weights * targets, width) + prior) / totals, kind="stable"
        )
        groups = groups[scale.shares[groups] > 0]
        partitions.append(Partition(scale, groups, scale.shares[groups].cumsum()))
    return partitions


def strongest_columns(grid: Grid, targets: Floats, weights: Floats) -> Ints:
    """Order the grid's columns by how much of the target each explains alone, beyond chance."""
    residuals = weights * (targets - np.average(targets, weights=weights))
    chance = np.sum(residuals**2) / weights.sum()
    strengths = []
    for scale, bins in zip(grid.scales, grid.bins().T, strict=True):
        cells = bins // 4 if len(scale.knots) > 8 else bins
        totals = np.bincount(cells, weights)
        filled = totals > 0
        explained = np.bincount(cells, residuals)[filled] ** 2 / totals[filled]
        strengths.append(np.sum(explained - chance))
    return np.argsort(-np.array(strengths), kind="stable")
