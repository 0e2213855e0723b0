"""The columns that a spec gives a role: finding them, and reading them."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from riskfront.arrays import Floats
from riskfront.data.dates import read_dates
from riskfront.data.encode import HUGE
from riskfront.data.labels import cell_at, label_key, quoted, read_labels
from riskfront.data.limits import MAX_LOAN_TYPES, check_limit
from riskfront.data.names import find_column, match_column, positional_name
from riskfront.data.numbers import Mark, read_numbers, require_numbers
from riskfront.data.schema import UNSEEN, Loans
from riskfront.data.spec import BookSpec
from riskfront.errors import RiskfrontError

SINGLE = ("target", "loan_type", "amount", "weight", "group", "split_by_date")
SEVERAL = ("ignore", "protected", "keep", "categories", "numbers")
NEVER_INPUTS = ("target", "weight", "group", "split_by_date", "ignore", "protected")
CLASHES = (
    *(("target", role) for role in (*SINGLE[1:], "ignore", "protected")),
    *(("keep", role) for role in NEVER_INPUTS),
    *(("numbers", role) for role in ("categories", "loan_type")),
    *(("amount", role) for role in ("categories", "loan_type", "group", "split_by_date")),
    ("loan_type", "split_by_date"),
)


def columns_of(spec: BookSpec, *roles: str) -> list[str]:
    """Give the columns that have any of these roles."""
    named = (getattr(spec, role) for role in roles)
    return [name for one in named for name in ([one] if isinstance(one, str) else one or ())]


def option(role: str) -> str:
    return "--" + role.replace("_", "-")


def settle_names(spec: BookSpec, columns: Sequence[str]) -> BookSpec:
    """Spell each column as the book does."""
    names: dict[str, Any] = {}
    for role in (*SINGLE, *SEVERAL):
        found = [_find(name, columns, option(role)) for name in columns_of(spec, role) if name]
        names[role] = tuple(dict.fromkeys(found)) if role in SEVERAL else next(iter(found), None)
    names["target"] = names["target"] or ""
    names["missing"] = tuple(
        f"{_find(name, columns, '--missing')}={value}" if name else value
        for name, _, value in (entry.rpartition("=") for entry in spec.missing)
    )
    spec = spec.model_copy(update=names)
    for first, second in CLASHES:
        if both := set(columns_of(spec, first)) & set(columns_of(spec, second)):
            raise RiskfrontError(
                f"{quoted(min(both))} can't be both {option(first)} and {option(second)}"
            )
    return spec


def adopt_names(spec: BookSpec, cells: pd.DataFrame) -> tuple[BookSpec, pd.DataFrame]:
    """Spell a later book's columns as a model's spec does, and drop the roles that it lacks."""
    columns = list(cells.columns)
    spellings = {match_column(spec.target, columns): spec.target}
    present: dict[str, Any] = {}
    for role in (*SINGLE[1:], "protected"):
        found = {match_column(name, columns): name for name in columns_of(spec, role)}
        kept = {column: name for column, name in found.items() if column is not None}
        present[role] = tuple(kept.values()) if role in SEVERAL else next(iter(kept.values()), None)
        spellings.update(kept.items())
    return spec.model_copy(update=present), cells.rename(columns=spellings)


def missing_in(spec: BookSpec, column: str) -> tuple[str, ...]:
    """Give the keys of the values that --missing names for a column."""
    entries = (entry.rpartition("=") for entry in spec.missing)
    return tuple(sorted({label_key(value) for name, _, value in entries if name in ("", column)}))


def read_weights(cells: pd.Series, decimal: Mark) -> Floats:
    weights = require_numbers(cells, decimal).values
    if (wrong := ~((weights >= 0) & (weights < HUGE))).any():
        raise RiskfrontError(f"{cell_at(cells, int(wrong.argmax()))} is no weight: give 0 or more")
    return weights


def read_roles(cells: pd.DataFrame, spec: BookSpec, loans: Loans, decimal: Mark) -> pd.DataFrame:
    """Give amounts as floats, dates as datetime64, and labels as pandas categories."""
    roles: dict[str, Any] = {}
    for name in spec.protected:
        numbers = read_numbers(cells[name], decimal)
        is_number = numbers.strays is None and name not in spec.categories
        roles[name] = numbers.values if is_number else read_labels(cells[name]).categorical()
    if spec.group:
        roles[spec.group] = _read_groups(cells[spec.group])
    if spec.loan_type:
        roles[spec.loan_type] = _read_loan_types(cells[spec.loan_type], spec, loans)
    if spec.amount and spec.amount in loans.schema.positions:
        roles[spec.amount] = loans.column(spec.amount)
    elif spec.amount:
        amounts = require_numbers(cells[spec.amount], decimal).values
        roles[spec.amount] = np.where(np.abs(amounts) < HUGE, amounts, np.nan)
    if spec.split_by_date:
        roles[spec.split_by_date] = read_dates(cells[spec.split_by_date], spec.date_order)
    return pd.DataFrame(roles, index=pd.RangeIndex(len(cells)))


def _find(name: str, columns: Sequence[str], purpose: str) -> str:
    if name.isdecimal() and match_column(name, columns) is None and 0 < int(name) <= len(columns):
        unnamed = positional_name(int(name) - 1)
        return unnamed if unnamed in columns else columns[int(name) - 1]
    return find_column(name, columns, purpose)


def _read_groups(cells: pd.Series) -> pd.Categorical:
    """A loan with no group is a group of its own."""
    labels = read_labels(cells)
    alone = np.flatnonzero(labels.codes < 0)
    codes = labels.codes.copy()
    codes[alone] = len(labels.names) + np.arange(len(alone))
    return pd.Categorical.from_codes(codes, labels.names + [f" loan {row + 1}" for row in alone])


def _read_loan_types(cells: pd.Series, spec: BookSpec, loans: Loans) -> pd.Categorical:
    """Spell each type as the schema does, if it is there."""
    name = str(cells.name)
    if name in loans.schema.positions and not (loans.column(name) == UNSEEN).any():
        codes = np.nan_to_num(loans.column(name), nan=-1).astype(np.int16)
        types = pd.Categorical.from_codes(codes, loans.schema.column(name).levels)
        return (
            types
            if np.bincount(codes + 1, minlength=len(types.categories) + 1)[1:].all()
            else types.remove_unused_categories()
        )
    labels = read_labels(cells, missing_in(spec, name))
    check_limit(len(labels.keys), MAX_LOAN_TYPES, f"loan types in {quoted(name)}")
    levels = loans.schema.column(name).levels if name in loans.schema.positions else ()
    spellings = dict(zip(labels.keys, labels.names, strict=True))
    spellings |= {label_key(level): level for level in levels}
    return pd.Categorical.from_codes(labels.codes, [spellings[key] for key in labels.keys])
