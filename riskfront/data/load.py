"""From a file or a DataFrame to a `Book`."""

import json
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import xxhash

from riskfront.arrays import Array, Floats
from riskfront.data.book import Book
from riskfront.data.inputs import Inputs, choose_inputs, find_giveaways
from riskfront.data.labels import cell_at, label_key, listed, quoted
from riskfront.data.names import find_column, name_key
from riskfront.data.outcome import read_outcomes
from riskfront.data.roles import (
    SINGLE,
    adopt_names,
    columns_of,
    read_roles,
    read_weights,
    settle_names,
)
from riskfront.data.schema import Loans, Schema
from riskfront.data.spec import BookSpec
from riskfront.data.stream import encode_table
from riskfront.data.table import Source, Table, naming, read_whole
from riskfront.errors import RiskfrontError

HASHED = 2**15  # values at a time: they stay in the cache


@dataclass(frozen=True)
class Survey:
    """A book before the checks that would stop a search. `cells` are its loans' rows."""

    book: Book
    cells: pd.DataFrame
    inputs: Inputs


def load_book(
    source: Source, spec: BookSpec, schema: Schema | None = None, pending: bool = False
) -> Book:
    """Read the loans that have an outcome.

    With a model's `schema`, and its spec through `BookSpec.for_file`, nothing is inferred. Such a
    book may have one class only, and a role whose column it lacks is dropped from its spec.
    With `pending` too, it keeps the loans with no outcome: their default is NaN, their grade -1.
    """
    with naming(source):
        expected = [*columns_of(spec, *SINGLE), *(schema.positions if schema else ())]
        survey = survey_table(read_whole(source, spec, expected), spec, schema, pending)
        if schema is None:
            _check_fit_for_search(survey)
        return survey.book


def survey_table(
    table: Table, spec: BookSpec, schema: Schema | None = None, pending: bool = False
) -> Survey:
    cells = table.cells
    if schema is None:
        spec = settle_names(spec, list(cells.columns))
    else:
        spec, cells = adopt_names(spec, cells)
    if pending and spec.target not in cells:
        target = pd.Series(np.nan, index=cells.index)
    else:
        target = cells[find_column(spec.target, cells.columns, "the outcome")]
    outcomes = read_outcomes(target, spec, settled=schema is not None, pending=pending)
    spec, defaults, grades = outcomes.spec, outcomes.defaults, outcomes.grades
    notes = [*table.notes, *outcomes.notes]
    if not outcomes.known.all():
        cells = cells[outcomes.known]

    weights: Floats = np.ones(len(cells))
    if spec.weight:
        weights = read_weights(cells[spec.weight], table.decimal)
        if not (counted := weights > 0).all():
            if not counted.any():
                raise RiskfrontError(f"every weight in {quoted(spec.weight)} is 0")
            notes.append(f"Set aside the loans of weight 0: {int((~counted).sum()):,}.")
            cells, defaults, weights = cells[counted], defaults[counted], weights[counted]
            grades = None if grades is None else grades[counted]

    if schema is None:
        inputs = choose_inputs(cells, spec, table.decimal)
        loans = inputs.loans if table.has_header else _by_position(inputs.loans, cells, spec)
    else:
        loans = encode_table(replace(table, cells=cells), schema)
        inputs = Inputs(loans, {}, {})
    roles = read_roles(cells, spec, loans, table.decimal)
    book = Book(spec, loans, defaults, weights, grades, roles, "", (*notes, *inputs.notes))
    return Survey(replace(book, fingerprint=_fingerprint(book)), cells, inputs)


def _by_position(loans: Loans, cells: pd.DataFrame, spec: BookSpec) -> Loans:
    """Only an outcome that came last can be absent from a later file without moving the rest."""
    width = len(cells.columns)
    widths = (width - 1, width) if cells.columns[-1] == spec.target else (width,)
    return Loans(Schema(columns=loans.schema.columns, widths=widths), loans.values)


def _check_fit_for_search(survey: Survey) -> None:
    book, spec = survey.book, survey.book.spec
    if book.defaults.min() == book.defaults.max():
        kind = "bad" if book.defaults[0] else "good"
        raise RiskfrontError(f"every loan is {kind}: a model needs both bad and good ones")
    if not book.loans.schema.columns:
        raise RiskfrontError(" ".join(["no column is left for a model.", *survey.inputs.notes]))
    if spec.loan_type and book.roles[spec.loan_type].isna().all():
        raise RiskfrontError(f"--loan-type: {quoted(spec.loan_type)} is empty")
    if spec.split_by_date and (undated := book.roles[spec.split_by_date].isna().to_numpy()).any():
        cell = cell_at(survey.cells[spec.split_by_date], int(undated.argmax()))
        raise RiskfrontError(f"--split-by-date needs every loan's date, but finds {cell}")
    if names := find_giveaways(survey.inputs, survey.cells, spec, book.defaults):
        gives, it = ("gives", "it") if len(names) == 1 else ("each give", "them")
        raise RiskfrontError(
            f"{listed(names, 20)} {gives} the outcome away: leave {it} out with --ignore, or name "
            f"{it} in --keep if known before the loan is made"
        )


def _fingerprint(book: Book) -> str:
    """Hash what a search sees, and not how the file spells it."""
    columns = [
        [name_key(column.name), [label_key(level) for level in column.levels]]
        for column in book.loans.schema.columns
    ]
    arrays: list[Array] = [*book.loans.values, book.defaults, book.weights]
    if book.grades is not None:
        arrays.append(book.grades)
    for _, role in book.roles.items():
        arrays.append((role.cat.codes if role.dtype == "category" else role).to_numpy())
    digest = xxhash.xxh3_128(json.dumps(columns).encode())
    for array in arrays:
        numbers = array.view(np.int64) if array.dtype.kind == "M" else array
        for start in range(0, len(numbers), HASHED):
            digest.update((numbers[start : start + HASHED] + 0.0).data)  # -0.0 becomes 0.0
    return digest.hexdigest()
