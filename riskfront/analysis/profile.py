"""What is remembered of a training book: enough to rank its loan types and to notice drift.

Only counts, sums and a few hashes are kept, never a loan.
"""

from collections.abc import Mapping
from typing import Literal

from pydantic import BaseModel

from riskfront.analysis.bins import Bins, category_bins, number_bins
from riskfront.analysis.overlap import Sketch, sketch_of
from riskfront.analysis.type_totals import Factors, Groups, TypeTotals, total_types
from riskfront.data.book import Book
from riskfront.models.model import Model


class Scores(BaseModel, frozen=True):
    """One model on the book. `types` is empty if the book has no loan types to rank."""

    pds: Bins
    types: tuple[TypeTotals, ...]


class Profile(BaseModel, frozen=True):
    """The training book as one model saw it."""

    loans: int
    columns: dict[str, Bins]
    scores: Scores
    sketch: Sketch | None = None


class RunProfile(BaseModel, frozen=True):
    """The profiles of a front's members, with what they share held once."""

    format: Literal[1] = 1
    loans: int
    columns: dict[str, Bins]
    members: dict[int, Scores]
    sketch: Sketch

    def of(self, member: int, model: Model) -> Profile:
        return Profile(
            loans=self.loans,
            columns={name: self.columns[name] for name in model.inputs.positions},
            scores=self.members[member],
            sketch=self.sketch,
        )


def profile_run(book: Book, models: Mapping[int, Model], factors: Factors) -> RunProfile:
    """Profile the book that `models`, by member id, were trained on."""
    types = None
    if book.spec.loan_type:
        types = Groups.of(book.roles[book.spec.loan_type], book.weights)
    members = {}
    for member, model in models.items():
        pds = model.pd(book.loans)
        totals: tuple[TypeTotals, ...] = ()
        if types:
            totals = total_types(model, book, types, pds, factors)
        # Rounded, so that equal loans stay in one bin whatever the last bit of their PD.
        members[member] = Scores(pds=number_bins(pds.round(9)), types=totals)
    used = book.loans.schema.select(
        name for model in models.values() for name in model.inputs.positions
    )
    columns = {
        column.name: (number_bins if column.kind == "number" else category_bins)(
            book.loans.column(column.name)
        )
        for column in used.columns
    }
    return RunProfile(
        loans=len(book), columns=columns, members=members, sketch=sketch_of(book.loans)
    )
