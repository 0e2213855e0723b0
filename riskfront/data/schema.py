"""The columns that a model may read, and loans encoded by them."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
from pydantic import BaseModel, ConfigDict

from riskfront.arrays import Array, Floats

UNSEEN = -1.0
"""The code of a category that is not among its column's levels."""


class Column(BaseModel):
    """One input column, as it was when the model was trained."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    name: str
    kind: Literal["number", "category"]
    levels: tuple[str, ...] = ()
    low: float | None = None
    high: float | None = None


class Schema(BaseModel):
    """The input columns, in order."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    columns: tuple[Column, ...]

    @cached_property
    def positions(self) -> dict[str, int]:
        return {column.name: position for position, column in enumerate(self.columns)}

    def column(self, name: str) -> Column:
        return self.columns[self.positions[name]]

    def select(self, names: Iterable[str]) -> "Schema":
        """Keep only the named columns, in their present order."""
        wanted = set(names)
        return Schema(columns=tuple(column for column in self.columns if column.name in wanted))


@dataclass(frozen=True)
class Loans:
    """Loans encoded by a schema.

    `values` is C-ordered float64 (columns, loans). A category is its position among the column's
    levels, or `UNSEEN`. A gap is NaN. Nothing is infinite.
    """

    schema: Schema
    values: Floats

    def __len__(self) -> int:
        return self.values.shape[1]

    def column(self, name: str) -> Floats:
        return self.values[self.schema.positions[name]]

    def take(self, rows: Array) -> "Loans":
        """Select loans by position or by mask."""
        return Loans(self.schema, np.ascontiguousarray(self.values[:, rows]))
