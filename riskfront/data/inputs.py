"""Choosing a book's input columns, and saying what became of the others."""

import re
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa

from riskfront.arrays import Floats
from riskfront.data.infer import AN_IDENTIFIER, DATE, MANY, Finding, Wish, infer_column
from riskfront.data.labels import listed, quoted, read_labels
from riskfront.data.leaks import gives_away, rows_to_check
from riskfront.data.limits import MAX_LOAN_TYPES
from riskfront.data.names import name_key
from riskfront.data.numbers import Mark
from riskfront.data.roles import NEVER_INPUTS, columns_of, missing_in
from riskfront.data.schema import Loans, Schema
from riskfront.data.spec import BookSpec


@dataclass(frozen=True)
class Inputs:
    """`left_out` gives the reason by column. `remarks` are about columns that are inputs."""

    loans: Loans
    left_out: dict[str, str]
    remarks: dict[str, tuple[str, ...]]

    @property
    def notes(self) -> list[str]:
        by_reason: dict[str, list[str]] = {}
        for name, reason in self.left_out.items():
            by_reason.setdefault(reason, []).append(name)
        return [
            *(f"Left out as {reason}: {listed(names, 20)}." for reason, names in by_reason.items()),
            *(f"{quoted(name)} {one}." for name, own in self.remarks.items() for one in own),
        ]


def choose_inputs(cells: pd.DataFrame, spec: BookSpec, decimal: Mark) -> Inputs:
    """Read each column that may be an input.

    They are put in order of name, so that the order of a file's columns can't change a search.
    """
    barred = set(columns_of(spec, *NEVER_INPUTS))
    names = sorted((name for name in cells.columns if name not in barred), key=_natural_order)
    values = np.empty((len(names), len(cells)))

    def read(column: pd.Series, row: Floats) -> Finding | str:
        wish = _wish(spec, str(column.name))
        found = infer_column(column, wish, decimal, row)
        if isinstance(found, str):
            return found
        if not (wish.kind or wish.keep) and _counts_rows(found):
            return AN_IDENTIFIER
        if found.values is not row:
            row[:] = found.values
        return Finding(found.column, row, found.remarks)

    # Arrow and NumPy do the work, and release the interpreter's lock.
    with ThreadPoolExecutor(min(pa.cpu_count(), 8)) as threads:
        findings = list(threads.map(read, [cells[name] for name in names], values))
    kept: list[Finding] = []
    left_out = {}
    for position, (name, found) in enumerate(zip(names, findings, strict=True)):
        if isinstance(found, str):
            left_out[name] = found
            continue
        if position > len(kept):
            values[len(kept)] = values[position]
        kept.append(found)
    schema = Schema(columns=tuple(found.column for found in kept))
    remarks = {found.column.name: found.remarks for found in kept if found.remarks}
    return Inputs(Loans(schema, values[: len(kept)]), left_out, remarks)


def find_giveaways(
    inputs: Inputs, cells: pd.DataFrame, spec: BookSpec, defaults: Floats
) -> list[str]:
    """Give the inputs that tell the outcome and that the user has not vouched for."""
    rows = rows_to_check(defaults)
    found = [
        column.name
        for column, values in zip(inputs.loans.schema.columns, inputs.loans.values, strict=True)
        if column.name not in spec.keep
        and gives_away(values[rows], column.kind == "category", defaults[rows])
    ]
    # A charge-off date is left out anyway, but belongs in the list of what came after the outcome.
    dates = [name for name, reason in inputs.left_out.items() if found and reason == DATE]
    for name in dates:
        filled = read_labels(cells[name].iloc[rows]).codes >= 0
        if gives_away(filled.astype(float), True, defaults[rows]):
            found.append(name)
    return found


def _natural_order(name: str) -> tuple[str, str]:
    return re.sub(r"\d+", lambda digits: digits[0].zfill(12), name_key(name)), name


def _wish(spec: BookSpec, name: str) -> Wish:
    missing = missing_in(spec, name)
    if name == spec.loan_type:
        return Wish("category", keep=True, gap_words=missing, max_levels=MAX_LOAN_TYPES)
    if name in spec.categories:
        return Wish("category", name in spec.keep, missing)
    is_number = name in spec.numbers or name == spec.amount
    return Wish("number" if is_number else None, name in spec.keep, missing)


def _counts_rows(found: Finding) -> bool:
    """Spot a row number under any name: 0 or 1, then one more in nearly every row."""
    start = found.values[:1_000]
    if found.column.kind != "number" or len(start) < MANY or found.column.low not in (0, 1):
        return False
    steps = np.diff(start)
    return bool((steps >= 1).all() and np.median(steps) == 1)
