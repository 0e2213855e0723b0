"""Loans encoded once for fuzzy conditions: round knots for numbers, groups for categories.

No outcome is used here, so every inner fold can share one grid.
"""

from dataclasses import dataclass, replace

import numpy as np

from riskfront.arrays import Array, Floats, Ints, Mask, read_only
from riskfront.data.schema import Column, Loans
from riskfront.models.rule_list import Missing, OneOf, Ramp

KNOTS = 32
GROUPS = 46
OTHER = 0
"""The group of rare and unseen categories."""
MIN_LOANS = 5
"""Fewer loans than this can't speak for a category, or for a gap."""
GAP_BIN = 63

Edge = tuple[int, int]


@dataclass(frozen=True)
class Scale:
    """What one column's knots or groups stand for.

    A number has rising `knots`, and `shares` holds the share of loans below each. A category has
    the levels of groups 1 and up in `levels` (None is a gap), and `shares` holds the share of
    loans in each group. A number that is too seldom missing to learn from has no `gaps`, and a
    missing one is taken to be the `median`.
    """

    column: Column
    shares: Floats
    knots: tuple[float, ...] = ()
    levels: tuple[str | None, ...] = ()
    median: float = 0.0
    gaps: bool = False

    @property
    def is_category(self) -> bool:
        return self.column.kind == "category"

    def ramp(self, rises: Edge | None, falls: Edge | None) -> Ramp:
        """Make the condition whose edges run between these knots."""
        rise = (self.knots[rises[0]], self.knots[rises[1]]) if rises else None
        fall = (self.knots[falls[0]], self.knots[falls[1]]) if falls else None
        gap = 0.0
        if not self.gaps:
            gap = float(np.interp(self.median, rise, (0, 1))) if rise else 1.0
            gap -= float(np.interp(self.median, fall, (0, 1))) if fall else 0.0
        word = self._word(rises, falls)
        return Ramp(column=self.column.name, word=word, rises=rise, falls=fall, gap=round(gap, 2))

    def _word(self, rises: Edge | None, falls: Edge | None) -> str:
        """Name a range by the share of loans that lie below its edges."""
        start = np.mean(self.shares[list(rises)]) if rises else 0.0
        end = np.mean(self.shares[list(falls)]) if falls else 1.0
        if rises and falls:
            words = ("fairly low", "medium", "fairly high")
            return words[np.searchsorted((0.3, 0.7), (start + end) / 2)]
        if len(self.knots) == 2:
            return "high" if rises else "low"
        if rises:
            return ("not low", "high", "very high")[np.searchsorted((0.3, 0.85), start)]
        return ("very low", "low", "not high")[np.searchsorted((0.15, 0.7), end)]

    def one_of(self, groups: Mask) -> OneOf:
        """Make the condition that holds for these groups, by listing the side without `OTHER`.

        If no training loan was in `OTHER`, an unseen category goes with the majority.
        """
        negated = groups[OTHER] if self.shares[OTHER] else self.shares[groups].sum() > 0.5
        inside = zip(self.levels, groups[1:], strict=True)
        listed = [level for level, is_in in inside if is_in != negated]
        listed.sort(key=lambda level: (level is None, level or ""))
        return OneOf(column=self.column.name, levels=tuple(listed), negated=bool(negated))

    def missing(self) -> Missing:
        return Missing(column=self.column.name)


@dataclass(frozen=True)
class Grid:
    """The columns that vary, as the kernels read them.

    `values` is float32 (columns, loans): a category's group, or a number mapped linearly so that
    its knots span one unit, with NaN for a gap. `knots` is float32 (columns, KNOTS) on that scale.
    """

    scales: tuple[Scale, ...]
    values: Floats
    knots: Floats

    def take(self, rows: Array | slice) -> "Grid":
        return replace(self, values=read_only(np.ascontiguousarray(self.values[:, rows])))

    def bins(self) -> Ints:
        """Give uint8 (loans, columns): a group, the count of knots up to a number, or `GAP_BIN`."""
        bins = np.empty(self.values.shape, dtype=np.uint8)
        for scale, values, knots, out in zip(
            self.scales, self.values, self.knots, bins, strict=True
        ):
            if scale.is_category:
                out[:] = values
            else:
                out[:] = np.searchsorted(knots[: len(scale.knots)], values, side="right")
                out[np.isnan(values)] = GAP_BIN
        return np.ascontiguousarray(bins.T)


def make_grid(loans: Loans) -> Grid:
    """Encode the loans, leaving out any column on which no condition could tell two apart."""
    scales: list[Scale] = []
    values = np.empty(loans.values.shape, dtype=np.float32)
    knots = np.zeros((len(values), KNOTS), dtype=np.float32)
    for column, raw in zip(loans.schema.columns, loans.values, strict=True):
        position = len(scales)
        if column.kind == "category":
            scale, values[position] = _grouped(column, raw)
        else:
            scale = _knotted(column, raw)
            values[position] = _rescaled(raw, scale)
            knots[position, : len(scale.knots)] = _rescaled(np.array(scale.knots), scale)
        if np.count_nonzero(scale.shares) > 1 or len(scale.knots) > 1 or scale.gaps:
            scales.append(scale)
    return Grid(tuple(scales), read_only(values[: len(scales)]), read_only(knots[: len(scales)]))


def _grouped(column: Column, codes: Floats) -> tuple[Scale, Ints]:
    levels = (*column.levels, None)
    positions = np.nan_to_num(codes, nan=len(levels) - 1).astype(np.intp)
    counts = np.bincount(positions[positions >= 0], minlength=len(levels))
    commonest = np.argsort(-counts, kind="stable")[: GROUPS - 1]
    named = commonest[counts[commonest] >= MIN_LOANS]
    group_of = np.full(len(levels) + 1, OTHER)  # the last entry serves the code of an unseen level
    group_of[named] = np.arange(1, len(named) + 1)
    groups = group_of[positions]
    shares = np.bincount(groups, minlength=len(named) + 1) / len(groups)
    return Scale(column, shares, levels=tuple(levels[index] for index in named)), groups


def _knotted(column: Column, values: Floats) -> Scale:
    present = np.sort(values[~np.isnan(values)])
    if not len(present):
        return Scale(column, np.zeros(1), knots=(0.0,))
    median = float(present[len(present) // 2])
    knots = _rounded(_quantiles(present))
    # Knots that float32 can't tell apart would make a ramp of no width.
    _, distinct = np.unique(np.float32((knots - median) / (np.ptp(knots) or 1)), return_index=True)
    knots = knots[distinct]
    below = np.searchsorted(present, knots, "left") + np.searchsorted(present, knots, "right")
    gaps = len(values) - len(present) >= MIN_LOANS and len(present) >= MIN_LOANS
    return Scale(column, below / (2 * len(present)), tuple(knots.tolist()), (), median, gaps)


def _quantiles(ordered: Floats) -> Floats:
    """Spread knots evenly over the loans; where ties leave some over, over the other values."""
    distinct = ordered[np.r_[True, ordered[1:] != ordered[:-1]]]
    if len(distinct) <= KNOTS:
        return distinct
    knots = np.unique(ordered[(np.linspace(0.005, 0.995, KNOTS) * len(ordered)).astype(int)])
    others = ordered[~np.isin(ordered, knots)]
    spare = KNOTS - len(knots)
    return np.union1d(knots, others[((np.arange(spare) + 0.5) / spare * len(others)).astype(int)])


def _rounded(knots: Floats) -> Floats:
    """Round each knot as far as moves it under a quarter of the way to a neighbour."""
    if len(knots) < 2:
        return knots
    steps = np.diff(knots)
    room = np.minimum(np.r_[steps[0], steps], np.r_[steps, steps[-1]])
    digits = -np.floor(np.log10(room) - np.log10(2)).astype(int)
    pairs = zip(knots.tolist(), digits.tolist(), strict=True)
    return np.array([round(knot, places) + 0.0 for knot, places in pairs])


def _rescaled(values: Floats, scale: Scale) -> Floats:
    low, high = scale.knots[0], scale.knots[-1]
    rescaled = (values.clip(low, high) - scale.median) / (high - low or 1)
    return rescaled if scale.gaps else np.nan_to_num(rescaled)
