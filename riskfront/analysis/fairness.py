"""Approval and error rates for each group of a protected column."""

import numpy as np
import pandas as pd
from pydantic import BaseModel

from riskfront.analysis.ranking import THIN_LOANS
from riskfront.analysis.type_totals import Groups
from riskfront.arrays import Floats, Mask

MOST_CODES = 10
MOST_GROUPS = 30
OTHERS = "(others)"


class GroupRates(BaseModel, frozen=True):
    """One group. `approval_ratio` is against the most approved group that is not thin.

    `good_refused` is the share of its good loans that are refused, and `bad_approved` the share
    of its bad loans that are approved. Both need outcomes.
    """

    column: str
    group: str
    loans: int
    thin: bool
    mean_pd: float
    approval_rate: float
    approval_ratio: float | None
    default_rate: float | None
    good_refused: float | None
    bad_approved: float | None


def group_rates(
    column: pd.Series, pds: Floats, refused: Mask, defaults: Floats, weights: Floats
) -> list[GroupRates]:
    """Compare the groups of one column. `defaults` is NaN for a loan without an outcome."""
    groups = _groups(column, weights)
    loans, approval = groups.count(), groups.mean(1.0 - refused)
    thin = loans < THIN_LOANS
    goods, bads = (defaults == 0).astype(float), (defaults == 1).astype(float)
    with np.errstate(invalid="ignore", divide="ignore"):
        figures = {
            "mean_pd": groups.mean(pds),
            "approval_rate": approval,
            "approval_ratio": approval / np.nanmax(approval if thin.all() else approval[~thin]),
            "default_rate": groups.total(bads) / groups.total(goods + bads),
            "good_refused": groups.total(goods * refused) / groups.total(goods),
            "bad_approved": groups.total(bads * ~refused) / groups.total(bads),
        }
    return [
        GroupRates.model_validate(
            {"column": column.name, "group": name, "loans": loans[at], "thin": bool(thin[at])}
            | {key: row[at] if np.isfinite(row[at]) else None for key, row in figures.items()}
        )
        for at, name in enumerate(groups.names)
        if np.isfinite(approval[at])
    ]


def _groups(column: pd.Series, weights: Floats) -> Groups:
    """Cut a measure such as age into quarters, and pool the rarest of very many categories."""
    groups = Groups.of(column, weights)
    numbers = pd.to_numeric(pd.Series(groups.names), errors="coerce").to_numpy(float)[groups.codes]
    if len(groups.names) > MOST_CODES and np.array_equal(np.isfinite(numbers), column.notna()):
        quarters = pd.qcut(numbers, 4, labels=False, duplicates="drop")
        ends = pd.Series(numbers).groupby(quarters).agg(["min", "max"])
        names = {quarter: f"{low:g} to {high:g}" for quarter, low, high in ends.itertuples()}
        return Groups.of(pd.Series(quarters).map(names), weights)
    if len(groups.names) > MOST_GROUPS:
        common = np.isin(groups.codes, np.argsort(-groups.count(), kind="stable")[:MOST_GROUPS])
        return Groups.of(column.astype("string").where(common, OTHERS), weights)
    return groups
