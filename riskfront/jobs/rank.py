"""Ranking loan types: those of a book, or those that a model was trained on."""

from dataclasses import replace

import numpy as np

from riskfront.analysis.ranking import LGD, Ranking, rank_types
from riskfront.analysis.type_totals import (
    USUAL_TYPE_COLUMN,
    Factors,
    Groups,
    TypeTotals,
    factor_inputs,
    total_types,
)
from riskfront.data.book import Book
from riskfront.data.load import load_book
from riskfront.data.names import find_column, match_column
from riskfront.data.spec import ReadSpec
from riskfront.data.table import Source, naming, read_parts
from riskfront.errors import RiskfrontError
from riskfront.jobs.resolve import (
    ModelLike,
    Resolved,
    StoreLike,
    later_spec,
    resolve_model,
    with_profile,
)


def rank(
    store: StoreLike,
    reference: ModelLike,
    source: Source | None = None,
    *,
    loan_type: str | None = None,
    amount: str | None = None,
    factors: Factors | None = None,
    lgd: float = LGD,
    reading: ReadSpec | None = None,
) -> Ranking:
    """Rank the loan types in `source`, or without it those of the model's training book.

    `loan_type`, `amount` and `factors` default to what the model's run was given.
    """
    if not 0 <= lgd <= 1:
        raise RiskfrontError("--lgd is a share of the amount, from 0 to 1")
    resolved = resolve_model(store, reference)
    if source is None:
        if loan_type or amount or factors:
            raise RiskfrontError("--loan-type, --amount and --factors need DATA to read them from")
        return _ranking(resolved, _stored_totals(with_profile(resolved)), None, lgd, [])

    model = resolved.model
    wanted = {"loan_type": loan_type or model.book.loan_type or USUAL_TYPE_COLUMN}
    wanted |= {"amount": amount} if amount else {}
    labels = [column.name for column in model.inputs.columns if column.kind == "category"]
    if amount and match_column(amount, list({*labels, wanted["loan_type"]})):
        raise RiskfrontError(f"{amount!r} is a column of categories, so it can't be --amount")
    spec = later_spec(model, reading, protected=(), **wanted)
    book = load_book(source, spec, model.inputs, pending=True)
    for role, column in wanted.items():
        if getattr(book.spec, role) is None:
            option = "--" + role.replace("_", "-")
            raise RiskfrontError(f"the loans have no column {column!r}: name one with {option}")
    if factors:
        _check_factors(factors, resolved, source, spec)
    return rank_book(resolved, book, factors, lgd)


def _check_factors(factors: Factors, resolved: Resolved, source: Source, spec: ReadSpec) -> None:
    """Catch a misspelt column, which would otherwise pass for one that the model doesn't read."""
    with naming(source):
        columns = list(next(read_parts(source, spec, resolved.model.inputs.positions)).cells)
    own = _own_factors(resolved).values()
    for name in sorted(set().union(*factors.values()).difference(*own)):
        find_column(name, columns, "--factors")


def rank_book(
    resolved: Resolved, book: Book, factors: Factors | None = None, lgd: float = LGD
) -> Ranking:
    """Rank a book with loan types. If any loan has an outcome, those without are left out."""
    model, notes = resolved.model, list(book.notes)
    known = ~np.isnan(book.defaults)
    if known.any() and not known.all():
        notes.append(f"Left out the loans with no outcome yet: {np.sum(~known):,}.")
        book = replace(
            book,
            loans=book.loans.take(known),
            defaults=book.defaults[known],
            weights=book.weights[known],
            roles=book.roles[known],
        )
    types = Groups.of(book.roles[book.spec.loan_type], book.weights)
    totals = total_types(
        model, book, types, model.pd(book.loans), factors or _own_factors(resolved)
    )
    return _ranking(resolved, totals, factors, lgd, notes)


def _own_factors(resolved: Resolved) -> Factors:
    return resolved.origin.spec.factors if resolved.origin else {}


def _ranking(
    resolved: Resolved,
    totals: tuple[TypeTotals, ...],
    factors: Factors | None,
    lgd: float,
    notes: list[str],
) -> Ranking:
    ranking = rank_types(totals, lgd)
    read = factor_inputs(resolved.model, factors or _own_factors(resolved))
    notes += [f"The model reads no column of the factor {x!r}." for x in read if not read[x]]
    if read and (others := set(resolved.model.inputs.positions).difference(*read.values())):
        notes.append(f"In no factor: {', '.join(sorted(others))}.")
    if ranking.basis == "outcomes" and resolved.origin and resolved.origin.spec.default_rate:
        notes.append(
            "Rates are those of these loans. Only the PDs are set to the true default rate."
        )
    return ranking.model_copy(update={"notes": tuple(notes)})


def _stored_totals(resolved: Resolved) -> tuple[TypeTotals, ...]:
    if resolved.profile is None:
        raise RiskfrontError(f"{resolved.label} carries no ranking: give DATA to rank")
    if not resolved.profile.scores.types:
        raise RiskfrontError(
            f"{resolved.label} was searched without --loan-type: give DATA and --loan-type COL"
        )
    return resolved.profile.scores.types
