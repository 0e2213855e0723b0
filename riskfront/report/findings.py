"""A model's figures on the loans that it is tested on."""

from dataclasses import dataclass

import numpy as np
from scipy.special import betaincinv, expit, logit

from riskfront.analysis.backtest import Backtest, backtest
from riskfront.analysis.fairness import GroupRates, group_rates
from riskfront.analysis.metrics import Estimate, Scored, score
from riskfront.analysis.policy import Policy
from riskfront.analysis.type_totals import Groups, model_columns
from riskfront.arrays import Floats
from riskfront.data.book import Book
from riskfront.data.split import HOLDOUT
from riskfront.jobs.baseline import score_baseline
from riskfront.jobs.resolve import Resolved
from riskfront.jobs.review import sample_of
from riskfront.models.logistic import fit_logistic
from riskfront.report.rows import Rows

CURVE_POINTS = 400
MOST_BINS = 10
BADS_PER_BIN = 10
DOUBT = 0.01
"""The chance that a grade whose PD is right fails its backtest."""


@dataclass(frozen=True)
class Separation:
    """The shares of good and of bad loans at or below each of the rising `pds`."""

    scored: Scored
    pds: Floats
    goods: Floats
    bads: Floats


@dataclass(frozen=True)
class Calibration:
    """Bins of about equally many loans, with 95% intervals. `slope` is 1 for true PDs."""

    mean_pds: Floats
    rates: Floats
    lows: Floats
    highs: Floats
    slope: float | None


@dataclass(frozen=True)
class Findings:
    """`baseline` needs the run's training loans, so only a report on the holdout has it."""

    model: Separation
    baseline: Separation | None
    gain: Estimate | None
    calibration: Calibration
    overall: Backtest
    grades: tuple[Backtest, ...]
    cutoff: float
    approval_rate: float
    groups: list[GroupRates]


def find(resolved: Resolved, rows: Rows, policy: Policy) -> Findings:
    book = rows.tested
    log_odds = resolved.model.log_odds(model_columns(resolved.model, book.loans))
    pds, cutoff = expit(log_odds), policy.cutoff or resolved.model.cutoff
    model, baseline = _separation(log_odds, book), _baseline(rows)
    origin = resolved.origin
    learnt_from = origin.rows * (1 - origin.spec.holdout) if origin else len(book)

    def test(groups: Groups) -> tuple[Backtest, ...]:
        return backtest(groups, pds, book.defaults, DOUBT, learnt_from)

    grades = [str(grade) for grade in range(1, len(policy.grade_bounds) + 2)]
    return Findings(
        model=model,
        baseline=baseline,
        gain=model.scored.auc_gain(baseline.scored) if baseline else None,
        calibration=_calibration(log_odds, book),
        overall=test(Groups(["all"], np.zeros(len(book), dtype=int), book.weights))[0],
        grades=test(Groups(grades, policy.grades(pds) - 1, book.weights)),
        cutoff=cutoff,
        approval_rate=float(np.average(pds < cutoff, weights=book.weights)),
        groups=[
            rates
            for name in book.spec.protected
            for rates in group_rates(
                book.roles[name], pds, pds >= cutoff, book.defaults, book.weights
            )
        ],
    )


def _baseline(rows: Rows) -> Separation | None:
    if rows.kind != "holdout" or rows.folds is None:
        return None
    training = sample_of(rows.book, rows.folds, rows.folds != HOLDOUT)
    log_odds = score_baseline(training, rows.tested.loans).holdout
    if true_rate := rows.true_rate:
        rate = np.average(training.defaults, weights=training.weights)
        log_odds = log_odds + logit(true_rate) - logit(rate)
    return _separation(log_odds, rows.tested)


def _separation(log_odds: Floats, book: Book) -> Separation:
    levels, ranks = np.unique(log_odds, return_inverse=True)
    goods = np.bincount(ranks, book.weights * (1 - book.defaults)).cumsum()
    bads = np.bincount(ranks, book.weights * book.defaults).cumsum()
    goods, bads = goods / goods[-1], bads / bads[-1]
    # Thinned evenly along the curve, but never without its widest gap, which is the KS.
    even = (goods + bads).searchsorted(np.linspace(0, 2, CURVE_POINTS)).clip(max=len(levels) - 1)
    kept = np.union1d(even, np.abs(goods - bads).argmax())
    scored = score(log_odds, book.defaults, book.weights)
    return Separation(scored, expit(levels[kept]), goods[kept], bads[kept])


def _calibration(log_odds: Floats, book: Book) -> Calibration:
    rarer = min(book.defaults.sum(), len(book) - book.defaults.sum())
    count = int(np.clip(rarer // BADS_PER_BIN, 3, MOST_BINS))
    edges = np.quantile(log_odds, np.arange(1, count) / count, method="lower")
    bins, codes = np.unique(edges.searchsorted(log_odds), return_inverse=True)
    groups = Groups(list(map(str, bins)), codes, book.weights)
    rates, loans = groups.mean(book.defaults), groups.effective()
    # Jeffreys' interval
    lows, highs = betaincinv(rates * loans + 0.5, (1 - rates) * loans + 0.5, [[0.025], [0.975]])
    slope = None
    if np.ptp(log_odds) > 0:
        weights = book.weights / book.weights.mean()
        slope = float(fit_logistic(log_odds[None], book.defaults, weights, ridge=1e-6)[1])
    return Calibration(groups.mean(expit(log_odds)), rates, lows, highs, slope)
