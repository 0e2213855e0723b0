"""The checks that a model must pass to be published."""

import numpy as np
from pydantic import BaseModel

from riskfront.analysis.metrics import Z_95, Estimate, Metrics, score
from riskfront.arrays import Floats
from riskfront.data.book import Book
from riskfront.data.load import load_book
from riskfront.data.spec import BookSpec, ReadSpec
from riskfront.data.table import Source
from riskfront.errors import RiskfrontError
from riskfront.jobs.resolve import Resolved, later_spec

FEWEST_OF_A_CLASS = 10
# Two models that are nearly the same can differ beyond chance by less than anyone would notice.
AUC_SLACK = 0.002
LOSS_SLACK = 0.001
VALIDATION_SHARE = 0.2


class Trial(BaseModel, frozen=True):
    """The candidate on new loans. The changes are its figures minus the current version's."""

    loans: int
    bads: int
    fingerprint: str
    candidate: Metrics
    current: Metrics | None = None
    auc_change: Estimate | None = None
    loss_change: Estimate | None = None


def examine(
    candidate: Resolved, current: Resolved | None, data: Source | None, reading: ReadSpec | None
) -> tuple[Trial | None, list[str]]:
    """Give the trial on `data`, if there is any, and every objection to publishing."""
    if data is None and current:
        return None, [
            f"replacing {current.label} takes --data FILE, loans that neither model was trained on"
        ]
    if data is None:
        return None, _by_own_figures(candidate)

    spec = later_spec(candidate.model, reading)
    book = load_book(data, spec, candidate.model.inputs)
    require_both_classes(book, "a trial")
    bads = int(book.defaults.sum())
    objections = _overlap(candidate, book, data, spec)
    log_odds = candidate.model.log_odds(book.loans)
    scored = score(log_odds, book.defaults, book.weights)
    trial = Trial(
        loans=len(book), bads=bads, fingerprint=book.fingerprint, candidate=scored.metrics
    )
    if current is None:
        return trial, objections + _by_chance(candidate, scored.metrics.auc, len(book), bads)

    old_book = load_book(data, spec, current.model.inputs)
    objections += _overlap(current, old_book, data, spec)
    old_log_odds = current.model.log_odds(old_book.loans)
    old = score(old_log_odds, book.defaults, book.weights)
    auc, loss = scored.auc_gain(old), _loss_change(log_odds, old_log_odds, book)
    worse = f"{candidate.label} is measurably worse than {current.label}"
    if auc.high < 0 and auc.value < -AUC_SLACK:
        objections.append(f"{worse}: AUC {scored.metrics.auc:.3f} against {old.metrics.auc:.3f}")
    elif loss.low > 0 and loss.value > LOSS_SLACK:
        objections.append(
            f"{worse}: log-loss {scored.metrics.loss:.4f} against {old.metrics.loss:.4f}"
        )
    changes = {"current": old.metrics, "auc_change": auc, "loss_change": loss}
    return trial.model_copy(update=changes), objections


def require_both_classes(book: Book, purpose: str) -> None:
    bads = int(book.defaults.sum())
    if min(bads, len(book) - bads) < FEWEST_OF_A_CLASS:
        raise RiskfrontError(
            f"the file has {bads:,} bad loans and {len(book) - bads:,} good ones: "
            f"{purpose} needs {FEWEST_OF_A_CLASS} or more of each"
        )


def tested_auc(resolved: Resolved) -> tuple[float, float] | None:
    """Give the model's AUC on its holdout, or else in validation, and the loans behind it."""
    if (origin := resolved.origin) is None:
        return None
    if origin.member.holdout:
        return origin.member.holdout.auc, max(1.0, origin.rows * origin.spec.holdout)
    return origin.member.auc, max(1.0, origin.rows * VALIDATION_SHARE)


def _by_own_figures(candidate: Resolved) -> list[str]:
    if not (origin := candidate.origin) or not (tested := tested_auc(candidate)):
        return [f"{candidate.label} carries no test figures, so it takes --data FILE"]
    auc, loans = tested
    return _by_chance(candidate, auc, loans, loans * origin.bads / max(1, origin.rows))


def _by_chance(candidate: Resolved, auc: float, loans: float, bads: float) -> list[str]:
    # The spread of the Mann-Whitney statistic when the scores mean nothing
    luck = 0.5 + Z_95 * np.sqrt((loans + 1) / max(1, 12 * bads * (loans - bads)))
    if auc > luck:
        return []
    return [
        f"{candidate.label} is no better than chance: its AUC is {auc:.3f}, "
        f"and on {loans:,.0f} loans luck reaches {min(luck, 1):.3f}"
    ]


def _loss_change(new: Floats, old: Floats, book: Book) -> Estimate:
    changes = np.logaddexp(0, new) - np.logaddexp(0, old) - book.defaults * (new - old)
    shares = book.weights / book.weights.sum()
    mean = shares @ changes
    margin = Z_95 * np.linalg.norm(shares * (changes - mean))
    return Estimate(value=mean, low=mean - margin, high=mean + margin)


def _overlap(resolved: Resolved, book: Book, data: Source, spec: BookSpec) -> list[str]:
    if not (share := share_trained_on(resolved, book, data, spec)):
        return []
    return [f"{resolved.label} was trained on about {share:.0%} of the loans in --data"]


def share_trained_on(resolved: Resolved, book: Book, data: Source, spec: BookSpec) -> float:
    """Estimate how much of `book`, read from `data` by the model's inputs, its run had seen."""
    if (profile := resolved.profile) is None:
        return 0.0
    if len(book) == profile.loans and all(
        tuple(bins.count(book.loans.column(name))) == bins.counts
        for name, bins in profile.columns.items()
    ):
        return 1.0
    if profile.sketch is None:
        return 0.0
    try:
        return profile.sketch.share_seen(load_book(data, spec, profile.sketch.inputs).loans)
    except RiskfrontError:  # the file need not hold the columns that the model doesn't read
        return 0.0
