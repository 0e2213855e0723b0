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
    """One input column, as it was when the model was trained.

    `unit` is what stood beside its numbers, such as % or month. The numbers in `special` and the
    words in `gap_words` mean "missing". A column with very many values lists the commonest only.
    """

    model_config = ConfigDict(frozen=True, extra="forbid")

    name: str
    kind: Literal["number", "category"]
    levels: tuple[str, ...] = ()
    low: float | None = None
    high: float | None = None
    unit: str = ""
    special: tuple[float, ...] = ()
    gap_words: tuple[str, ...] = ()


class Schema(BaseModel):
    """The input columns, in order.

    If the training file had no header, `widths` are the numbers of columns that another such file
    may have. With any other, its columns would have moved.
    """

    model_config = ConfigDict(frozen=True, extra="forbid")

    columns: tuple[Column, ...]
    widths: tuple[int, ...] = ()

    @cached_property
    def positions(self) -> dict[str, int]:
        return {column.name: position for position, column in enumerate(self.columns)}

    def column(self, name: str) -> Column:
        return self.columns[self.positions[name]]

    def select(self, names: Iterable[str]) -> "Schema":
        """Keep only the named columns, in their present order."""
        wanted = set(names)
        columns = tuple(column for column in self.columns if column.name in wanted)
        return Schema(columns=columns, widths=self.widths)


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
