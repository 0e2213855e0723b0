"""Reading loans to score, a part at a time, by a model's schema. No outcome is needed."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from riskfront.arrays import Array, Floats
from riskfront.data.encode import cells_of, encode
from riskfront.data.labels import read_labels
from riskfront.data.numbers import Mark, require_numbers
from riskfront.data.schema import UNSEEN, Loans, Schema
from riskfront.data.spec import ReadSpec
from riskfront.data.table import Source, Table, naming, read_parts
from riskfront.errors import RiskfrontError


@dataclass(frozen=True)
class Chunk:
    """Consecutive loans. `cells` has all their columns as written: a text file's are text.

    `gaps`, `unseen` and `out_of_range` count loans by input column, and leave out zeros.
    `notes` say which lines of the file were not loans.
    """

    cells: pd.DataFrame
    loans: Loans
    decimal: Mark = "point"
    notes: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.cells)

    def numbers(self, name: str) -> Floats:
        """Read any column, such as the amount, as numbers. A gap is NaN."""
        return require_numbers(cells_of(self.cells, name), self.decimal).values

    def labels(self, name: str) -> pd.Categorical:
        """Read any column as categories. Across chunks, match them by `label_key`."""
        return read_labels(cells_of(self.cells, name)).categorical()

    @property
    def gaps(self) -> dict[str, int]:
        return _counted(
            {name: np.isnan(self.loans.column(name)) for name in self.loans.schema.positions}
        )

    @property
    def unseen(self) -> dict[str, int]:
        categories = [column for column in self.loans.schema.columns if column.kind == "category"]
        return _counted(
            {column.name: self.loans.column(column.name) == UNSEEN for column in categories}
        )

    @property
    def out_of_range(self) -> dict[str, int]:
        outside = {}
        for column, values in zip(self.loans.schema.columns, self.loans.values, strict=True):
            if column.low is not None and column.high is not None:
                outside[column.name] = (values < column.low) | (values > column.high)
        return _counted(outside)


def read_loans(source: Source, schema: Schema, spec: ReadSpec | None = None) -> Iterator[Chunk]:
    """Give every loan in order. `spec` is about this file, not the one that trained the model."""
    with naming(source):
        for table in read_parts(source, spec or ReadSpec(), schema.positions):
            yield Chunk(table.cells, encode_table(table, schema), table.decimal, table.notes)


def encode_table(table: Table, schema: Schema) -> Loans:
    width = len(table.cells.columns)
    if schema.widths and not table.has_header and width not in schema.widths:
        raise RiskfrontError(
            f"it has no header and {width} columns, but the model's book had {max(schema.widths)}: "
            "give it the same columns in the same order"
        )
    return encode(table.cells, schema, table.decimal)


def _counted(marks: dict[str, Array]) -> dict[str, int]:
    return {name: count for name, mask in marks.items() if (count := int(np.count_nonzero(mask)))}
