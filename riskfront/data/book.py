"""A loan book with outcomes, ready for a search."""

from dataclasses import dataclass, replace

import pandas as pd

from riskfront.arrays import Array, Floats, Ints
from riskfront.data.schema import Loans
from riskfront.data.spec import BookSpec


@dataclass(frozen=True)
class Book:
    """The loans that have an outcome. Every array has one entry per loan.

    `spec` is the spec with each open choice settled: exact column names, the bad and good values.
    `defaults` is 1.0 for a bad loan and 0.0 for a good one. `grades` are positions in
    `spec.grades`, best first. `roles` holds the loan type, amount, group, date and protected
    columns under their own names. `notes` say what was left out, and why.
    """

    spec: BookSpec
    loans: Loans
    defaults: Floats
    weights: Floats
    grades: Ints | None
    roles: pd.DataFrame
    fingerprint: str
    notes: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.defaults)

    def take(self, rows: Array) -> "Book":
        """Select loans by position or by mask."""
        return replace(
            self,
            loans=self.loans.take(rows),
            defaults=self.defaults[rows],
            weights=self.weights[rows],
            grades=None if self.grades is None else self.grades[rows],
            roles=self.roles.iloc[rows].reset_index(drop=True),
        )
