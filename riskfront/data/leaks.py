"""Finding a column that gives the outcome away, such as a status or a charged-off amount."""

import numpy as np

from riskfront.arrays import Floats, Ints

MAX_ERROR = 0.04
"""A give-away misplaces less than this share of the bad and of the good loans, on average."""

SAMPLE = 5_000
MIN_MARKED = 30
PURITY = 0.995


def rows_to_check(defaults: Floats) -> Ints:
    """Give rows from all over the book, enough of each class to tell."""
    classes = (np.flatnonzero(defaults == 1), np.flatnonzero(defaults == 0))
    return np.concatenate([rows[:: len(rows) // SAMPLE + 1] for rows in classes])


def gives_away(values: Floats, is_category: bool, defaults: Floats) -> bool:
    """Say whether encoded values (loans,) alone all but settle the outcome.

    Either they part the classes almost without error, or a mark that good loans never have (a
    level, a gap, an amount that isn't zero) is on half of the bad ones.
    """
    levels, codes = np.unique(values, return_inverse=True)  # gaps sort last, as one level
    bads = np.bincount(codes, defaults).astype(float)
    goods = np.bincount(codes) - bads
    if is_category:
        missed, accused = _errors_by_level(bads, goods)
        marks = [(goods <= (1 - PURITY) * bads) & (bads >= MIN_MARKED / 3)]
    else:
        missed, accused = _errors_by_cut(bads, goods, bool(np.isnan(levels[-1])))
        gaps = np.isnan(levels)
        marks = [gaps, ~gaps, ~gaps & (levels != 0)]
    # Half an error is added to each class, so that a handful of loans proves nothing.
    errors = (missed + 0.5) / (bads.sum() + 1) + (accused + 0.5) / (goods.sum() + 1)
    if errors.min() / 2 < MAX_ERROR:
        return True
    return goods.sum() >= MIN_MARKED and any(
        bads[mark].sum() >= max(MIN_MARKED, bads.sum() / 2)
        and goods[mark].sum() / goods.sum() <= (1 - PURITY) / 5 * bads[mark].sum() / bads.sum()
        for mark in marks
    )


def _errors_by_level(bads: Floats, goods: Floats) -> tuple[Floats, Floats]:
    """Judge each loan by the others of its level, so that many small levels can't fit by chance."""
    all_bads, all_goods = bads.sum(), goods.sum()
    missed = bads[(bads - 1) * all_goods <= goods * all_bads].sum()
    accused = goods[(goods - 1) * all_bads <= bads * all_goods].sum()
    return np.array([missed]), np.array([accused])


def _errors_by_cut(bads: Floats, goods: Floats, has_gaps: bool) -> tuple[Floats, Floats]:
    """Count the errors of every cut, in both directions and with the gaps on either side."""
    missed, accused = [], []
    for turn in range(1 + has_gaps):
        bads_below, goods_below = np.roll(bads, turn).cumsum(), np.roll(goods, turn).cumsum()
        missed += [bads_below, bads.sum() - bads_below]
        accused += [goods.sum() - goods_below, goods_below]
    return np.concatenate(missed), np.concatenate(accused)
