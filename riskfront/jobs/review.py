"""From fitted candidates to a front: their figures, who stays, and which one is chosen."""

from dataclasses import dataclass, field
from typing import Self

import numpy as np
from scipy.special import logit

from riskfront.analysis.metrics import Scored, score
from riskfront.arrays import Floats, Ints, Mask
from riskfront.data.book import Book
from riskfront.data.schema import Column, Loans
from riskfront.data.split import HOLDOUT
from riskfront.jobs.baseline import score_baseline
from riskfront.jobs.front import Baseline, Member
from riskfront.jobs.spec import RunSpec
from riskfront.models.model import Model
from riskfront.models.predictor import Predictor
from riskfront.models.problem import Fit, Sample
from riskfront.models.thinning import subsample
from riskfront.optimizers.front import non_dominated

AUC_TOLERANCE = 0.003
"""A member whose validation AUC is this close to the best one's is not measurably worse."""


def sample_of(book: Book, folds: Ints, rows: Mask) -> Sample:
    whole = Sample(book.loans, book.defaults, book.weights, folds, book.grades, book.spec.grades)
    return subsample(whole, rows)


@dataclass(frozen=True)
class TypeFits:
    """The front of one loan type's own search. `rows` are its loans in the sample."""

    rows: Ints
    fits: list[Fit]

    def within(self, size: int) -> Fit | None:
        return next((fit for fit in reversed(self.fits) if fit.predictor.size <= size), None)


@dataclass(frozen=True)
class Judge:
    """Measures candidates. The holdout is here and nowhere else in a search, and only reports."""

    spec: RunSpec
    defaults: Floats
    weights: Floats
    typical: dict[str, float]
    holdout: Sample
    baseline_size: int
    baseline_validation: Floats
    baseline_holdout: Scored | None
    types: dict[str, TypeFits] = field(default_factory=dict)

    @classmethod
    def of(cls, book: Book, spec: RunSpec, folds: Ints, sample: Sample) -> Self:
        holdout = sample_of(book, folds, folds == HOLDOUT)
        baseline = score_baseline(sample, holdout.loans)
        return cls(
            spec=spec,
            defaults=sample.defaults,
            weights=sample.weights,
            typical=_typical(sample.loans),
            holdout=holdout,
            baseline_size=baseline.size,
            baseline_validation=baseline.validation,
            baseline_holdout=_on_holdout(baseline.holdout, holdout),
        )

    def baseline(self, validated: Mask) -> Baseline:
        """Give the baseline's figures, on the same validation loans as the members'."""
        return Baseline(
            size=self.baseline_size,
            validation=self._validate(
                np.where(validated, self.baseline_validation, np.nan)
            ).metrics,
            holdout=self.baseline_holdout and self.baseline_holdout.metrics,
        )

    def assess(self, fit: Fit) -> tuple[Member, Model]:
        """Give the model and its figures. Its id is 0 until it joins a front."""
        validation = fit.validation.copy()
        by_type = {}
        for loan_type, own in self.types.items():
            if part := own.within(fit.predictor.size):
                by_type[loan_type] = part.predictor
                validation[own.rows] = part.validation
        # Figures describe the book as it is, so they come before any shift to the true rate.
        rate = float(np.average(self.defaults, weights=self.weights))
        model = self._model(fit.predictor, by_type, rate)
        held = _on_holdout(model.log_odds(self.holdout.loans), self.holdout)
        member = Member(
            id=0,
            family=self.spec.family,
            size=model.size,
            validation=self._validate(validation).metrics,
            holdout=held and held.metrics,
            holdout_gain=held and self.baseline_holdout and held.auc_gain(self.baseline_holdout),
        )
        if true_rate := self.spec.default_rate:
            offset = float(logit(true_rate) - logit(rate))
            by_type = {name: part.shifted(offset) for name, part in by_type.items()}
            model = self._model(fit.predictor.shifted(offset), by_type, true_rate)
        return member, model

    def _validate(self, log_odds: Floats) -> Scored:
        rows = ~np.isnan(log_odds)
        return score(log_odds[rows], self.defaults[rows], self.weights[rows])

    def _model(self, predictor: Predictor, by_type: dict[str, Predictor], rate: float) -> Model:
        names = predictor.columns.union(*(part.columns for part in by_type.values()))
        inputs = self.holdout.loans.schema.select(
            names | {self.spec.loan_type or ""} if by_type else names
        )
        return Model(
            family=self.spec.family,
            book=self.spec.book_spec(),
            inputs=inputs,
            typical={name: self.typical[name] for name in inputs.positions},
            # Refusing pays once PD × the cost of a bad loan exceeds (1 - PD) × that of a good one.
            cutoff=1 / (1 + self.spec.cost_ratio)
            if self.spec.cost_ratio
            else min(float(f"{rate:.4g}"), 0.9999),
            predictor=predictor,
            by_type=by_type,
        )


def _on_holdout(log_odds: Floats, holdout: Sample) -> Scored | None:
    both_outcomes = 0 < holdout.defaults.sum() < len(holdout.defaults)
    return score(log_odds, holdout.defaults, holdout.weights) if both_outcomes else None


def _typical(loans: Loans) -> dict[str, float]:
    def middle(column: Column, values: Floats) -> float:
        known = values[~np.isnan(values)]
        if not len(known):
            return 0.0 if column.kind == "number" else -1.0
        if column.kind == "number":
            return float(np.quantile(known, 0.5, method="lower"))
        return float(np.bincount(known.astype(int) + 1).argmax() - 1)

    pairs = zip(loans.schema.columns, loans.values, strict=True)
    return {column.name: middle(column, values) for column, values in pairs}


def survivors(members: list[Member]) -> list[int]:
    """Give the positions of those that none beats on validation loss and size, smallest first."""
    kept = non_dominated(np.array([(member.loss, member.size) for member in members]))
    return sorted(kept.tolist(), key=lambda position: members[position].size)


def choose(members: list[Member]) -> Member:
    """Give the smallest member of a front that is not measurably worse than its best."""
    best = min(members, key=lambda member: member.loss)
    close = (member for member in members if member.auc >= best.auc - AUC_TOLERANCE)
    return min(close, key=lambda member: member.size)
