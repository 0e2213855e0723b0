"""Whether a model still works on later loans: drift, backtests, and results by protected group."""

from collections.abc import Sequence

import numpy as np
from pydantic import BaseModel, computed_field
from scipy.special import expit

from riskfront.analysis.backtest import Backtest, Power, backtest, log_odds_gap, power_of
from riskfront.analysis.drift import Drift, Status, drift_of
from riskfront.analysis.fairness import GroupRates, group_rates
from riskfront.analysis.policy import Policy
from riskfront.analysis.profile import Profile
from riskfront.analysis.type_totals import Groups
from riskfront.data.book import Book
from riskfront.data.load import load_book
from riskfront.data.names import match_column
from riskfront.data.spec import ReadSpec
from riskfront.data.table import Source
from riskfront.errors import RiskfrontError
from riskfront.jobs.gate import tested_auc
from riskfront.jobs.resolve import (
    ModelLike,
    Resolved,
    StoreLike,
    later_spec,
    resolve_model,
    with_profile,
)

FALSE_ALARMS = 0.01
"""The chance that a book with nothing wrong fails any check. The checks share it equally."""


class Monitoring(BaseModel, frozen=True):
    """A model on later loans. `outcomes` counts those with one; the backtests use only these."""

    model: str
    loans: int
    outcomes: int
    cutoff: float
    approval_rate: float
    score: Drift
    columns: tuple[Drift, ...]
    power: Power | None = None
    overall: Backtest | None = None
    grades: tuple[Backtest, ...] = ()
    types: tuple[Backtest, ...] = ()
    groups: tuple[GroupRates, ...] = ()
    notes: tuple[str, ...] = ()

    @computed_field  # type: ignore[prop-decorator]
    @property
    def alerts(self) -> list[str]:
        return self._findings("alert")

    @computed_field  # type: ignore[prop-decorator]
    @property
    def status(self) -> Status:
        return "alert" if self.alerts else "watch" if self._findings("watch") else "ok"

    def _findings(self, status: Status) -> list[str]:
        found = [
            f"{drift.name} has drifted: PSI {drift.psi:.2f}"
            for drift in (self.score, *self.columns)
            if drift.status == status
        ]
        if (power := self.power) and power.status == status:
            found.append(f"AUC has fallen from {power.auc_before:.3f} to {power.auc.value:.3f}")
        for kind, tests in (("", [self.overall]), ("grade ", self.grades), ("type ", self.types)):
            found += [
                f"{kind}{test.group}: {test.rate:.1%} defaulted, {test.mean_pd:.1%} expected"
                for test in tests
                if test and test.status == status
            ]
        return found


def monitor(
    store: StoreLike,
    reference: ModelLike,
    source: Source,
    *,
    protected: Sequence[str] = (),
    policy: Policy | None = None,
    reading: ReadSpec | None = None,
) -> Monitoring:
    """Check a model on loans, with or without outcomes. `protected` adds to the run's columns."""
    resolved = with_profile(resolve_model(store, reference))
    named = tuple(dict.fromkeys([*protected, *resolved.model.book.protected]))
    spec = later_spec(resolved.model, reading, protected=named)
    book = load_book(source, spec, resolved.model.inputs, pending=True)
    if absent := _absent(protected, book):
        raise RiskfrontError(f"the loans have no column {absent[0]!r} for --protected")
    return monitor_book(resolved, book, policy)


def monitor_book(resolved: Resolved, book: Book, policy: Policy | None = None) -> Monitoring:
    """Check a model that has its profile on a book that was read by the model's schema."""
    model, profile, policy = resolved.model, resolved.profile, policy or Policy()
    if profile is None:
        raise RiskfrontError(
            f"{resolved.label} has no profile of its training book to compare with"
        )
    log_odds = model.log_odds(book.loans)
    pds, cutoff = expit(log_odds), policy.cutoff or model.cutoff
    known = ~np.isnan(book.defaults)
    checks = 1 + len(profile.columns)
    if known.any():
        checks += 3 + len(policy.grade_bounds) + len(profile.scores.types)
    doubt = FALSE_ALARMS / checks

    notes = list(book.notes)
    if not known.any():
        notes.append(f"No loan has an outcome in {model.book.target!r}: only drift is checked.")
    for name in _absent(model.book.protected, book):
        notes.append(f"The protected column {name!r} is not in the file.")
    groups = [
        rates
        for name in book.spec.protected
        for rates in group_rates(book.roles[name], pds, pds >= cutoff, book.defaults, book.weights)
    ]
    result = Monitoring(
        model=resolved.label,
        loans=len(book),
        outcomes=known.sum(),
        cutoff=cutoff,
        approval_rate=np.average(pds < cutoff, weights=book.weights),
        score=drift_of("PD", profile.scores.pds, pds.round(9), doubt),
        columns=tuple(
            drift_of(name, bins, book.loans.column(name), doubt)
            for name, bins in profile.columns.items()
        ),
        groups=tuple(groups),
        notes=tuple(notes),
    )
    if not known.any():
        return result

    defaults, weights = book.defaults[known], book.weights[known]

    def test(groups: Groups, gaps: dict[str, float] | None = None) -> tuple[Backtest, ...]:
        return backtest(groups, pds[known], defaults, doubt, profile.loans, gaps)

    grades = [str(grade) for grade in range(1, len(policy.grade_bounds) + 2)]
    outcomes: dict[str, object] = {
        "overall": test(Groups(["all loans"], np.zeros(len(weights), dtype=int), weights))[0],
        "grades": test(Groups(grades, policy.grades(pds[known]) - 1, weights)),
    }
    if book.spec.loan_type:
        types = Groups.of(book.roles[book.spec.loan_type][known], weights)
        outcomes["types"] = test(types, _training_gaps(profile))
    if defaults.min() < defaults.max():
        before = tested_auc(resolved)
        outcomes["power"] = power_of(log_odds[known], defaults, weights, doubt, before)
    return result.model_copy(update=outcomes)


def _absent(protected: Sequence[str], book: Book) -> list[str]:
    return [name for name in protected if not match_column(name, book.spec.protected)]


def _training_gaps(profile: Profile) -> dict[str, float]:
    """Give how far the model missed each loan type in training, beyond its miss of the book."""
    if not (types := profile.scores.types):
        return {}
    figures = [(total.raw_rate or 0.0, total.mean_pd) for total in types]
    rate, mean_pd = np.average(figures, axis=0, weights=[total.weight for total in types])
    overall = log_odds_gap(rate, mean_pd, profile.loans)
    return {
        total.loan_type: log_odds_gap(*own, total.effective) - overall
        for total, own in zip(types, figures, strict=True)
    }
