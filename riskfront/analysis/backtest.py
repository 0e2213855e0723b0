"""Predicted against observed defaults, and whether a model still tells good loans from bad."""

from collections.abc import Mapping

import numpy as np
from pydantic import BaseModel
from scipy.special import bdtr, bdtrc, betaln, expit, logit, ndtri, softmax

from riskfront.analysis.drift import Status, status_of
from riskfront.analysis.metrics import Z_95, Estimate, Metrics, score
from riskfront.analysis.type_totals import Groups
from riskfront.arrays import Floats

ALERT_ODDS_RATIO = 1.25
ALERT_AUC_DROP = 0.03


class Backtest(BaseModel, frozen=True):
    """One group of loans. If the model still holds, `rate` lies from `rate_low` to `rate_high`.

    `p_value` is that of the plain two-sided binomial test, which takes the PDs to be exact.
    """

    group: str
    loans: int
    defaults: int
    mean_pd: float
    rate: float
    rate_low: float
    rate_high: float
    p_value: float
    status: Status


class Power(BaseModel, frozen=True):
    """The model's figures on later loans, beside its AUC when it was built."""

    metrics: Metrics
    auc: Estimate
    auc_before: float | None
    status: Status


def backtest(
    groups: Groups,
    pds: Floats,
    defaults: Floats,
    doubt: float,
    training_loans: float,
    known_gaps: Mapping[str, float] | None = None,
) -> tuple[Backtest, ...]:
    """Test each group's default rate against its mean PD, both ways.

    The PDs were learnt from `training_loans`, so they are uncertain too. `known_gaps` are the
    log-odds by which the model missed each group in training: such a miss is no news.
    """
    loans, bads, effective = groups.count(), groups.count(defaults), groups.effective()
    mean_pds, rates = groups.mean(pds), groups.mean(defaults)
    known_gaps, results = known_gaps or {}, []
    for at in np.flatnonzero(effective):
        name, count = groups.names[at], max(1, round(effective[at]))
        learnt_from = training_loans * loans[at] / len(pds)
        low, high = _rate_range(count, mean_pds[at], learnt_from, doubt)
        seen = round(rates[at] * count)
        tails = bdtr(seen, count, mean_pds[at]), bdtrc(seen - 1, count, mean_pds[at])
        gap, known = log_odds_gap(rates[at], mean_pds[at], count), known_gaps.get(name, 0.0)
        usual = _rate_range(count, expit(logit(mean_pds[at]) + known), learnt_from, doubt)
        is_news = not usual[0] <= seen / count <= usual[1]
        is_large = min(abs(gap), abs(gap - known)) > np.log(ALERT_ODDS_RATIO)
        results.append(
            Backtest(
                group=name,
                loans=loans[at],
                defaults=bads[at],
                mean_pd=mean_pds[at],
                rate=rates[at],
                rate_low=low,
                rate_high=high,
                p_value=min(1, 2 * min(tails)),
                status=status_of(not low <= seen / count <= high, is_news and is_large),
            )
        )
    return tuple(results)


def weights_at_rate(defaults: Floats, weights: Floats, rate: float) -> Floats:
    """Weigh an over-sampled book of both classes so that it has the true default rate."""
    own = np.average(defaults, weights=weights)
    return weights * np.where(defaults == 1, rate / own, (1 - rate) / (1 - own))


def log_odds_gap(rate: float, mean_pd: float, loans: float) -> float:
    """Give observed minus predicted log-odds. One loan at the PD keeps an empty class finite."""
    mean_pd = float(np.clip(mean_pd, 1e-9, 1 - 1e-9))
    return float(logit((rate * loans + mean_pd) / (loans + 1)) - logit(mean_pd))


def power_of(
    log_odds: Floats,
    defaults: Floats,
    weights: Floats,
    doubt: float,
    before: tuple[float, float] | None,
) -> Power:
    """Measure loans of both classes. `before` is an earlier AUC and how many loans it came from."""
    scored = score(log_odds, defaults, weights)
    auc = scored.auc_interval()
    status: Status = "ok"
    if before:
        auc_before, loans_before = before
        # Both AUCs are uncertain. A handful of loans can happen to show no spread, hence the floor:
        # the variance of one class's placements is about AUC × (1 − AUC) / 3.
        rarer = min(defaults.sum(), len(defaults) - defaults.sum())
        floor = auc_before * (1 - auc_before) / 3 / rarer
        variance = max(((auc.high - auc.value) / Z_95) ** 2, floor)
        error = np.sqrt(variance * (1 + len(defaults) / loans_before))
        drop = auc_before - auc.value
        status = status_of(drop > -ndtri(doubt) * error, drop > ALERT_AUC_DROP)
    return Power(metrics=scored.metrics, auc=auc, auc_before=before and before[0], status=status)


def _rate_range(loans: int, pd: float, learnt_from: float, doubt: float) -> tuple[float, float]:
    """Give the central range of a beta-binomial rate, whose beta is worth `learnt_from` loans."""
    pd = float(np.clip(pd, 1e-9, 1 - 1e-9))
    bads = np.arange(loans + 1)
    log_chances = betaln(bads + learnt_from * pd + 0.5, loans - bads + learnt_from * (1 - pd) + 0.5)
    log_chances -= betaln(bads + 1, loans - bads + 1)
    low, high = softmax(log_chances).cumsum().searchsorted([doubt / 2, 1 - doubt / 2])
    return low / loans, min(high, loans) / loans
