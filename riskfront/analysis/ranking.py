"""Loan types ranked by risk, 1 = safest, with how sure that is."""

from bisect import bisect_right
from collections.abc import Mapping, Sequence
from typing import Any, Literal

import numpy as np
import pandas as pd
from pydantic import BaseModel, computed_field
from scipy.special import logit

from riskfront.analysis.shrinkage import shrink
from riskfront.analysis.type_totals import TypeTotals
from riskfront.arrays import Floats

BANDS = ("very low", "low", "medium", "high", "very high")
BAND_EDGES = (2.1, 4.0, 5.0, 7.1)
INTERVAL = (0.05, 0.95)
THIN_LOANS = 30
THIN_DEFAULTS = 5
LGD = 0.45


class RankedType(BaseModel, frozen=True):
    """One loan type. A figure that the ranking's basis can't give is None.

    `rate` is the shrunk default rate, or the mean PD of a book without outcomes. Intervals hold
    90%. `adjusted_rate` is the rate that the type would have with the whole book's borrowers.
    """

    loan_type: str
    rank: int
    score: float
    loans: int | None = None
    defaults: int | None = None
    raw_rate: float | None = None
    rate: float | None = None
    rate_low: float | None = None
    rate_high: float | None = None
    rank_low: int | None = None
    rank_high: int | None = None
    chance_riskiest: float | None = None
    thin: bool = False
    mean_pd: float | None = None
    adjusted_rate: float | None = None
    exposure: float | None = None
    expected_loss: float | None = None
    factors: dict[str, float] = {}

    @computed_field  # type: ignore[prop-decorator]
    @property
    def band(self) -> str:
        return band_of(self.score)

    @computed_field  # type: ignore[prop-decorator]
    @property
    def most_sensitive(self) -> str | None:
        return max(self.factors, key=self.factors.__getitem__, default=None)


class Ranking(BaseModel, frozen=True):
    """The loan types, safest first. `rate` is the whole book's, on the same basis."""

    basis: Literal["outcomes", "pd", "expert"]
    types: tuple[RankedType, ...]
    rate: float | None = None
    lgd: float | None = None
    notes: tuple[str, ...] = ()

    def frame(self) -> pd.DataFrame:
        """Give one row per type, with a column `factors.NAME` for each factor."""
        return pd.json_normalize([ranked.model_dump() for ranked in self.types])


def band_of(score: float) -> str:
    return BANDS[bisect_right(BAND_EDGES, score)]


def risk_scores(rates: Floats, book_rate: float) -> Floats:
    """Put rates on the scale of 1 to 10: the book is at 4.5, and twice the odds add 2.5."""
    doublings = (_log_odds(rates) - _log_odds(book_rate)) / np.log(2)
    # Rounded here, so that a band always agrees with the score that is printed beside it.
    return np.clip(4.5 + 2.5 * doublings, 1, 10).round(2)


def rank_types(totals: Sequence[TypeTotals], lgd: float = LGD) -> Ranking:
    """Rank by outcomes if the totals have them, and else by mean PD."""
    weights, mean_pds = _figure(totals, "weight"), _figure(totals, "mean_pd")
    has_outcomes = totals[0].defaults is not None
    figures = _from_outcomes(totals) if has_outcomes else {"rate": mean_pds, "order": mean_pds}
    book_rate = np.average(figures.get("raw_rate", mean_pds), weights=weights)
    # A book of one class has no odds of its own to measure against.
    level = book_rate if 0 < book_rate < 1 else np.average(figures["rate"], weights=weights)
    figures["score"] = risk_scores(figures["rate"], level)
    factor_scores = {}
    for factor in totals[0].factor_pds:
        pds = np.array([total.factor_pds[factor] for total in totals])
        factor_scores[factor] = risk_scores(pds, np.average(pds, weights=weights))

    types = []
    for rank, at in enumerate(np.argsort(figures.pop("order"), kind="stable"), start=1):
        total = totals[at]
        few_defaults = total.defaults is not None and total.defaults < THIN_DEFAULTS
        types.append(
            RankedType(
                **total.model_dump(include={"loan_type", "loans", "defaults", "mean_pd"}),
                **{name: values[at].item() for name, values in figures.items()},
                rank=rank,
                thin=total.loans < THIN_LOANS or few_defaults,
                exposure=total.exposure,
                expected_loss=None if total.at_risk is None else lgd * total.at_risk,
                factors={factor: scores[at] for factor, scores in factor_scores.items()},
            )
        )
    return Ranking(
        basis="outcomes" if has_outcomes else "pd",
        types=tuple(types),
        rate=book_rate,
        lgd=None if totals[0].at_risk is None else lgd,
    )


def rank_scores(scores: pd.DataFrame, weights: Mapping[str, float]) -> Ranking:
    """Rank a table of loan types (the index) by factors, on the weighted mean of its scores."""
    means = np.average(scores, axis=1, weights=[weights[factor] for factor in scores.columns])
    types = [
        RankedType(
            loan_type=scores.index[at],
            rank=rank,
            score=round(means[at], 4),
            factors=scores.iloc[at].to_dict(),
        )
        for rank, at in enumerate(np.argsort(means, kind="stable"), start=1)
    ]
    return Ranking(basis="expert", types=tuple(types))


def _from_outcomes(totals: Sequence[TypeTotals]) -> dict[str, Any]:
    loans, raw_rates = _figure(totals, "effective"), _figure(totals, "raw_rate")
    shrunk = shrink(loans, loans * raw_rates)
    ranks = shrunk.draws.argsort(axis=0).argsort(axis=0) + 1
    rate_low, rate_high = np.quantile(shrunk.draws, INTERVAL, axis=1)
    rank_low, rank_high = np.quantile(ranks, INTERVAL, axis=1, method="inverted_cdf")
    # Indirect standardisation: take out the odds that the type's borrowers would have anywhere.
    mix_pds = _figure(totals, "mix_pd")
    book_pd = float(np.average(mix_pds, weights=_figure(totals, "weight")))
    mix = np.subtract(_log_odds(mix_pds), _log_odds(book_pd))
    return {
        "order": ranks.mean(axis=1),
        "raw_rate": raw_rates,
        "rate": shrunk.rates,
        "rate_low": rate_low,
        "rate_high": rate_high,
        "rank_low": rank_low,
        "rank_high": rank_high,
        "chance_riskiest": np.mean(ranks == len(totals), axis=1),
        "adjusted_rate": shrink(loans, loans * raw_rates, mix).rates,
    }


def _figure(totals: Sequence[TypeTotals], name: str) -> Floats:
    return np.array([getattr(total, name) for total in totals], dtype=float)


def _log_odds(rates: Floats | float) -> Floats:
    return logit(np.clip(rates, 1e-9, 1 - 1e-9))
