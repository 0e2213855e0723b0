"""A fitted model with everything that scoring needs. Its JSON is the exported model file."""

from collections.abc import Iterator
from typing import Any, Literal, Self

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, ValidationInfo, field_validator, model_validator

from riskfront.arrays import Floats, Ints
from riskfront.data.schema import Loans, Schema
from riskfront.data.spec import BookSpec
from riskfront.models.families import family_named
from riskfront.models.predictor import Predictor


def pd_of(log_odds: Floats) -> Floats:
    return 1 / (1 + np.exp(-log_odds.clip(-700, 700)))


class Model(BaseModel):
    """A predictor and the columns that it reads.

    `book` says how the training book was read and which columns had which role. `typical` is an
    ordinary training loan, as encoded values: each column's median or commonest category.
    A loan is refused from a PD of `cutoff`. The loan types in `by_type` have their own predictor.
    """

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    format: Literal[1] = 1
    family: str
    book: BookSpec
    inputs: Schema
    typical: dict[str, float]
    cutoff: float = Field(gt=0, lt=1)
    predictor: Any
    by_type: dict[str, Any] = {}

    @field_validator("predictor", "by_type")
    @classmethod
    def _parse_predictors(cls, value: Any, info: ValidationInfo) -> Any:
        parse = family_named(info.data.get("family", "")).predictor.model_validate
        if info.field_name == "predictor":
            return parse(value)
        return {loan_type: parse(own) for loan_type, own in value.items()}

    @model_validator(mode="after")
    def _check_columns(self) -> Self:
        needed = {name for part in self.predictors for name in part.columns}
        if self.by_type:
            needed.add(self.book.loan_type or "")
        if unknown := needed - (self.inputs.positions.keys() & self.typical.keys()):
            raise ValueError(f"the model reads {min(unknown)!r}, which is not among its inputs")
        return self

    @property
    def predictors(self) -> list[Predictor]:
        return [self.predictor, *self.by_type.values()]

    @property
    def size(self) -> int:
        return sum(part.size for part in self.predictors)

    def parts(self, loans: Loans) -> Iterator[tuple[Predictor, Ints | slice, Loans]]:
        """Give each predictor with the rows that it scores, and those loans."""
        if not self.by_type:
            yield self.predictor, slice(None), loans
            return
        column = loans.schema.column(self.book.loan_type or "")
        owners = np.zeros(len(loans), dtype=int)
        for owner, loan_type in enumerate(self.by_type, start=1):
            if loan_type in column.levels:
                owners[loans.column(column.name) == column.levels.index(loan_type)] = owner
        for owner in np.unique(owners):
            rows = np.flatnonzero(owners == owner)
            yield self.predictors[owner], rows, loans.take(rows)

    def log_odds(self, loans: Loans) -> Floats:
        result = np.empty(len(loans))
        for predictor, rows, part in self.parts(loans):
            result[rows] = predictor.log_odds(part)
        return result

    def pd(self, loans: Loans) -> Floats:
        """Give each loan's probability of default."""
        return pd_of(self.log_odds(loans))

    def __str__(self) -> str:
        sections = [
            f'If {self.book.loan_type} is "{loan_type}":\n\n{predictor.describe()}'
            for loan_type, predictor in self.by_type.items()
        ]
        sections += ["For any other loan:"] * bool(sections) + [self.predictor.describe()]
        for column in self.inputs.columns:
            if codes := [*(f"{code:.15g}" for code in column.special), *column.gap_words]:
                sections.append(f"In {column.name}, {' or '.join(codes)} counts as missing.")
        return "\n\n".join(sections)
