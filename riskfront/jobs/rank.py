"""Ranking loan types: those of a book, those that a model was trained on, or an expert's table."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from riskfront.analysis import ranking
from riskfront.analysis.ranking import LGD, Ranking, rank_types
from riskfront.analysis.type_totals import Factors, Groups, TypeTotals, total_types
from riskfront.data.book import Book
from riskfront.data.labels import cell_at, read_labels
from riskfront.data.limits import MAX_LOAN_TYPES, check_limit
from riskfront.data.load import load_book
from riskfront.data.names import find_column, match_column, name_key
from riskfront.data.numbers import require_numbers
from riskfront.data.spec import ReadSpec
from riskfront.data.table import Source, naming, read_whole
from riskfront.errors import RiskfrontError
from riskfront.jobs.resolve import (
    ModelLike,
    Resolved,
    StoreLike,
    later_spec,
    resolve_model,
    with_profile,
)

USUAL_TYPE_COLUMN = "loan_type"
EXPERT_RESULTS = {"rank", "band", "mostsensitive"}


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
        return rank_types(_stored_totals(with_profile(resolved)), lgd)

    model = resolved.model
    wanted = {"loan_type": loan_type or model.book.loan_type or USUAL_TYPE_COLUMN}
    wanted |= {"amount": amount} if amount else {}
    spec = later_spec(model, reading, protected=(), **wanted)
    book = load_book(source, spec, model.inputs, pending=True)
    for role, column in wanted.items():
        if getattr(book.spec, role) is None:
            option = "--" + role.replace("_", "-")
            raise RiskfrontError(f"the loans have no column {column!r}: name one with {option}")
    return rank_book(resolved, book, factors, lgd)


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
    factors = factors or (resolved.origin.spec.factors if resolved.origin else {})
    read = {}
    for factor, columns in factors.items():
        found = (match_column(column, list(model.inputs.positions)) for column in columns)
        read[factor] = tuple(filter(None, found))
        if not read[factor]:
            notes.append(f"The model reads no column of the factor {factor!r}.")
    if factors and (others := model.inputs.positions.keys() - set(sum(read.values(), ()))):
        notes.append(f"In no factor: {', '.join(sorted(others))}.")
    types = Groups.of(book.roles[book.spec.loan_type], book.weights)
    totals = total_types(model, book, types, model.pd(book.loans), read)
    return rank_types(totals, lgd).model_copy(update={"notes": tuple(notes)})


def _stored_totals(resolved: Resolved) -> tuple[TypeTotals, ...]:
    if resolved.profile is None:
        raise RiskfrontError(f"{resolved.label} carries no ranking: give DATA to rank")
    if not resolved.profile.scores.types:
        raise RiskfrontError(
            f"{resolved.label} was searched without --loan-type: give DATA and --loan-type COL"
        )
    return resolved.profile.scores.types


def rank_expert(
    source: Source,
    *,
    weights: Mapping[str, float] | None = None,
    loan_type: str | None = None,
    reading: ReadSpec | None = None,
) -> Ranking:
    """Rank a table with a row for each loan type, and a column of 0 to 10 for each factor.

    A factor that `weights` doesn't name has the weight 1.
    """
    with naming(source):
        scores = _read_scores(source, loan_type, reading or ReadSpec())
    settled = dict.fromkeys(scores.columns, 1.0)
    for factor, weight in (weights or {}).items():
        settled[find_column(factor, scores.columns, "--weights")] = weight
    if not all(0 <= weight < np.inf for weight in settled.values()) or not any(settled.values()):
        raise RiskfrontError("the weights must be 0 or more, and not all 0")
    return ranking.rank_expert(scores, settled)


def _read_scores(source: Source, loan_type: str | None, reading: ReadSpec) -> pd.DataFrame:
    table = read_whole(source, reading)
    cells = table.cells[[name for name in table.cells if name_key(name) not in EXPERT_RESULTS]]
    columns = list(cells.columns)
    if len(columns) < 2 or cells.empty:
        raise RiskfrontError("expert scores need a column of loan types and one for each factor")
    check_limit(len(cells), MAX_LOAN_TYPES, "loan types")
    type_column = match_column(USUAL_TYPE_COLUMN, columns) or columns[0]
    if loan_type:
        type_column = find_column(loan_type, columns, "--loan-type")
    types = pd.Series(read_labels(cells[type_column]).categorical())
    if (wrong := (types.isna() | types.duplicated()).to_numpy()).any():
        cell = cell_at(cells[type_column], int(wrong.argmax()))
        raise RiskfrontError(f"each row needs a loan type of its own, but there is {cell}")
    scores = {}
    for factor in (name for name in columns if name != type_column):
        # A score is at most 10, so neither mark can be one of thousands.
        text = cells[factor].astype("string").str.replace(",", ".")
        scores[factor] = require_numbers(text).values
        if (wrong := ~((scores[factor] >= 0) & (scores[factor] <= 10))).any():
            cell = cell_at(cells[factor], int(wrong.argmax()))
            raise RiskfrontError(f"{cell} is not a score from 0 to 10")
    return pd.DataFrame(scores, index=types.astype(str))
