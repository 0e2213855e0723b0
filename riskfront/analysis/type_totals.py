"""Sums over each loan type: all that a ranking needs, and nothing about any one loan."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from pydantic import BaseModel

from riskfront.arrays import Array, Floats, Ints
from riskfront.data.book import Book
from riskfront.data.names import match_column
from riskfront.data.schema import Loans
from riskfront.models.model import Model

USUAL_TYPE_COLUMN = "loan_type"
NO_VALUE = "(missing)"

Factors = Mapping[str, tuple[str, ...]]


class TypeTotals(BaseModel, frozen=True):
    """One loan type under one model. Rates and means are weighted.

    `effective` is the number of equally weighted loans that would be as precise (Kish).
    `mix_pd` is the mean PD with the loan type itself hidden from the model, and `factor_pds` the
    mean PD when the model sees one factor's columns only. `at_risk` is Σ PD × amount.
    """

    loan_type: str
    loans: int
    weight: float
    effective: float
    defaults: int | None
    raw_rate: float | None
    mean_pd: float
    mix_pd: float
    factor_pds: dict[str, float] = {}
    exposure: float | None = None
    at_risk: float | None = None


@dataclass(frozen=True)
class Groups:
    """Weighted loans, sorted into named groups. `codes` are positions in `names`."""

    names: list[str]
    codes: Ints
    weights: Floats

    @classmethod
    def of(cls, labels: pd.Series, weights: Floats) -> Self:
        codes, names = pd.factorize(labels.astype("string").fillna(NO_VALUE), sort=True)
        return cls(list(names), codes, weights)

    def count(self, values: Floats | None = None) -> Array:
        return np.bincount(self.codes, values, minlength=len(self.names))

    def total(self, values: Floats | float) -> Floats:
        return self.count(self.weights * values)

    def mean(self, values: Floats) -> Floats:
        """Give each group's weighted mean, or NaN if it has no weight."""
        with np.errstate(invalid="ignore"):
            return self.total(values) / self.total(1.0)

    def effective(self) -> Floats:
        with np.errstate(invalid="ignore"):
            return np.nan_to_num(self.total(1.0) ** 2 / self.total(self.weights))


def with_typical(model: Model, loans: Loans, names: Collection[str]) -> Loans:
    """Give the loans with an ordinary loan's values in the named columns."""
    loans = model_columns(model, loans)
    for name in model.typical.keys() & names & loans.schema.positions.keys():
        loans.column(name)[:] = model.typical[name]
    return loans


def model_columns(model: Model, loans: Loans) -> Loans:
    """Copy the columns that are the model's inputs."""
    positions = [loans.schema.positions[column.name] for column in model.inputs.columns]
    return Loans(model.inputs, loans.values[positions])


def factor_inputs(model: Model, factors: Factors) -> dict[str, set[str]]:
    """Give each factor's columns that the model reads, spelt as the model does."""
    inputs = list(model.inputs.positions)
    return {
        factor: set(filter(None, (match_column(column, inputs) for column in columns)))
        for factor, columns in factors.items()
    }


def total_types(
    model: Model, book: Book, types: Groups, pds: Floats, factors: Factors
) -> tuple[TypeTotals, ...]:
    """Sum up a book in which every loan has an outcome, or none has. `pds` are the model's."""
    has_outcomes = not np.isnan(book.defaults).any()
    inputs = model.inputs.positions.keys()
    mix_pds = pds
    if book.spec.loan_type in inputs:
        mix_pds = model.pd(with_typical(model, book.loans, {book.spec.loan_type or ""}))
    factor_pds = {
        factor: types.mean(model.pd(with_typical(model, book.loans, inputs - columns)))
        for factor, columns in factor_inputs(model, factors).items()
    }
    amounts = None
    if book.spec.amount:
        amounts = np.nan_to_num(book.roles[book.spec.amount].to_numpy(float, na_value=np.nan))
    weights = types.total(1.0)
    figures = {
        "loans": types.count(),
        "weight": weights,
        "effective": types.effective(),
        "defaults": types.count(book.defaults) if has_outcomes else None,
        "raw_rate": types.mean(book.defaults) if has_outcomes else None,
        "mean_pd": types.mean(pds),
        "mix_pd": types.mean(mix_pds),
        "exposure": None if amounts is None else types.count(amounts),
        "at_risk": None if amounts is None else types.count(amounts * pds),
    }
    return tuple(
        TypeTotals.model_validate(
            {key: None if values is None else values[at].item() for key, values in figures.items()}
            | {"loan_type": name, "factor_pds": {key: pd[at] for key, pd in factor_pds.items()}}
        )
        for at, name in enumerate(types.names)
        if weights[at] > 0
    )
