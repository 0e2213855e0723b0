"""Updating an additive model's weights from newer loans, as a new run that is not yet published."""

from dataclasses import replace

import numpy as np
from pydantic import BaseModel

from riskfront.analysis.backtest import weights_at_rate
from riskfront.analysis.metrics import Metrics, score
from riskfront.analysis.sigma_filter import Update, update_rules
from riskfront.arrays import Floats
from riskfront.data.book import Book
from riskfront.data.load import load_book
from riskfront.data.spec import ReadSpec
from riskfront.data.split import split_book
from riskfront.data.table import Source
from riskfront.errors import RiskfrontError
from riskfront.jobs.front import Baseline, Front, Member
from riskfront.jobs.gate import require_both_classes, share_trained_on
from riskfront.jobs.model_file import Origin
from riskfront.jobs.resolve import ModelLike, later_spec, resolve_model, with_profile
from riskfront.jobs.review import Judge, sample_of
from riskfront.jobs.runs import free_name, save_run
from riskfront.jobs.search import FOLDS
from riskfront.jobs.spec import RunSpec
from riskfront.models.model import Model
from riskfront.models.rule_list import RuleList
from riskfront.store.store import Store

MAX_NOISE = 10


class WeightChange(BaseModel, frozen=True):
    """One weight. Rule 0 is the base. `loan_type` is set for a type's own rules."""

    loan_type: str | None
    rule: int
    words: str
    before: float
    after: float


class Refreshed(BaseModel, frozen=True):
    """A refresh, kept as the run `run`. The noises are those of the general rules.

    `before` is the old model on the new loans. `after` judges each of them by the weights as they
    were just before the filter saw it, so it understates the finished model a little.
    """

    run: str
    parent: str
    rows: int
    bads: int
    base_noise: float
    weight_noise: float
    before: Metrics
    after: Metrics
    weights: tuple[WeightChange, ...]
    notes: tuple[str, ...]


def refresh(
    store: Store,
    reference: ModelLike,
    source: Source,
    *,
    name: str | None = None,
    noise: float | None = None,
    default_rate: float | None = None,
    reading: ReadSpec | None = None,
) -> Refreshed:
    """Move the weights toward the loans in `source`. The rules themselves stay.

    `default_rate` is the true rate behind those loans, if they over-sample the bad ones.
    """
    name = free_name(store, name)
    resolved = with_profile(resolve_model(store, reference))
    old, origin = resolved.model, resolved.origin
    if not all(isinstance(predictor, RuleList) for predictor in old.predictors):
        raise RiskfrontError(
            f"refresh is for the additive families (rules, trees, fis), not {old.family}"
        )
    if origin is None:
        raise RiskfrontError(
            f"{resolved.label} doesn't say what it was trained on: export it again"
        )
    _check_settings(origin, noise, default_rate)
    spec = later_spec(old, reading)
    book = load_book(source, spec, old.inputs)
    require_both_classes(book, "a refresh")
    if share := share_trained_on(resolved, book, source, spec):
        raise RiskfrontError(
            f"{resolved.label} was trained on about {share:.0%} of these loans, "
            "which would count twice: give only newer ones"
        )

    weights = _weights(book, default_rate)
    updates, forecasts = _update_parts(old, origin, book, weights, noise)
    rules = [updates[id(part)].rules if id(part) in updates else part for part in old.predictors]
    by_type = dict(zip(old.by_type, rules[1:], strict=True))
    model = Model.model_validate(dict(old) | {"predictor": rules[0], "by_type": by_type})
    after = score(forecasts, book.defaults, weights).metrics
    member = Member(
        id=1, family=old.family, size=model.size, validation=after, holdout=None, holdout_gain=None
    )
    changes = book.spec.model_dump() | {"holdout": 0, "default_rate": default_rate}
    run_spec = origin.spec.model_copy(update=changes)
    baseline = _baseline(replace(book, weights=weights), run_spec)
    front = Front(generation=0, members=(member,), chosen=member.id, baseline=baseline)
    made_by = ["refresh", resolved.label]
    for flag, value in (("--noise", noise), ("--default-rate", default_rate)):
        made_by += [] if value is None else [flag, str(value)]
    facts = {
        "notes": (f"A refresh of {resolved.label}.", *book.notes),
        "made_by": tuple(made_by),
        "worth": sum(update.worth for update in updates.values()),
    }
    run = save_run(store, name, book, run_spec, front, {member.id: model}, source, **facts)
    general = updates.get(id(old.predictor)) or next(iter(updates.values()))
    return Refreshed(
        run=run.run,
        parent=resolved.label,
        rows=len(book),
        bads=book.defaults.sum(),
        base_noise=general.base_noise,
        weight_noise=general.weight_noise,
        before=score(old.log_odds(book.loans), book.defaults, weights).metrics,
        after=after,
        weights=_weight_changes(old, model),
        notes=book.notes,
    )


def _check_settings(origin: Origin, noise: float | None, default_rate: float | None) -> None:
    if noise is not None and not 0 <= noise <= MAX_NOISE:
        raise RiskfrontError(f"--noise is in log-odds, from 0 to {MAX_NOISE}")
    if default_rate is not None and not 0 < default_rate < 1:
        raise RiskfrontError("--default-rate is a share between 0 and 1")
    if origin.spec.default_rate and default_rate is None:
        raise RiskfrontError(
            "the model was trained on an over-sampled book: "
            "give the true rate behind the newer loans with --default-rate"
        )


def _weights(book: Book, default_rate: float | None) -> Floats:
    """Give weights that total as many loans as the book is worth (Kish)."""
    weights = book.weights
    if default_rate:
        weights = weights_at_rate(book.defaults, weights, default_rate)
    return weights * weights.sum() / np.sum(weights**2)


def _update_parts(
    model: Model, origin: Origin, book: Book, weights: Floats, noise: float | None
) -> tuple[dict[int, Update], Floats]:
    """Update each rule list, known by its id, from the loans that it scores."""
    monotone = {*origin.spec.increasing, *origin.spec.decreasing}
    trained_per_new_loan = (origin.worth or origin.rows * (1 - origin.spec.holdout)) / len(book)
    updates, forecasts = {}, np.empty(len(book))
    for rules, rows, loans in model.parts(book.loans):
        assert isinstance(rules, RuleList)
        keep_sign = [any(x.column in monotone for x in rule.conditions) for rule in rules.rules]
        updates[id(rules)] = update = update_rules(
            rules,
            loans,
            book.defaults[rows],
            weights[rows],
            training_loans=trained_per_new_loan * len(loans),
            keep_sign=np.array(keep_sign, dtype=bool),
            noise=noise,
        )
        forecasts[rows] = update.forecasts
    return updates, forecasts


def _baseline(book: Book, spec: RunSpec) -> Baseline:
    """Fit the plain regression on the columns that the model reads."""
    folds, everyone = split_book(book, 0, FOLDS, spec.seed), np.ones(len(book), dtype=bool)
    return Judge.of(book, spec, folds, sample_of(book, folds, everyone)).baseline(everyone)


def _weight_changes(old: Model, new: Model) -> tuple[WeightChange, ...]:
    changes = []
    for loan_type in (None, *old.by_type):
        before, after = (
            model.by_type.get(loan_type or "", model.predictor) for model in (old, new)
        )
        rows = [("base", before.base, after.base)] + [
            (" and ".join(test.phrase for test in rule.conditions), rule.weight, moved.weight)
            for rule, moved in zip(before.rules, after.rules, strict=True)
        ]
        changes += [
            WeightChange(loan_type=loan_type, rule=number, words=words, before=first, after=second)
            for number, (words, first, second) in enumerate(rows)
        ]
    return tuple(changes)
