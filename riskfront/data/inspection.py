"""What a search would make of a book, column by column."""

from typing import Literal

import numpy as np
from pydantic import BaseModel

from riskfront.data.inputs import Inputs, choose_inputs, find_giveaways
from riskfront.data.load import survey_table
from riskfront.data.roles import SINGLE, columns_of, settle_names
from riskfront.data.spec import BookSpec
from riskfront.data.table import Source, naming, read_whole

ROLES = (*SINGLE, "protected", "ignore")


class ColumnReport(BaseModel, frozen=True):
    """One column. `kind` and what follows it are given for inputs only."""

    name: str
    roles: list[str] = []
    left_out: str | None = None
    gives_outcome_away: bool = False
    kind: Literal["number", "category"] | None = None
    gaps: int | None = None
    low: float | None = None
    high: float | None = None
    unit: str = ""
    levels: tuple[str, ...] = ()
    special: tuple[float, ...] = ()


class Inspection(BaseModel, frozen=True):
    """With a target, `rows` counts the loans that have an outcome."""

    rows: int
    bads: int | None = None
    set_aside: int = 0
    bad: tuple[str, ...] = ()
    good: tuple[str, ...] = ()
    fingerprint: str | None = None
    columns: list[ColumnReport]
    notes: list[str]


def inspect_book(source: Source, spec: BookSpec) -> Inspection:
    """Read a book as a search would, but report a give-away. The target may be empty."""
    with naming(source):
        table = read_whole(source, spec, columns_of(spec, *SINGLE))
        names = list(table.cells.columns)
        if not spec.target:
            spec = settle_names(spec, names)
            inputs = choose_inputs(table.cells, spec, table.decimal)
            return Inspection(
                rows=len(table.cells),
                columns=[_report(name, spec, inputs, []) for name in names],
                notes=[*table.notes, *inputs.notes],
            )
        survey = survey_table(table, spec)
        book = survey.book
        giveaways = find_giveaways(survey.inputs, survey.cells, book.spec, book.defaults)
    return Inspection(
        rows=len(book),
        bads=int(book.defaults.sum()),
        set_aside=len(table.cells) - len(book),
        bad=book.spec.bad,
        good=book.spec.good,
        fingerprint=book.fingerprint,
        columns=[_report(name, book.spec, survey.inputs, giveaways) for name in names],
        notes=list(book.notes),
    )


def _report(name: str, spec: BookSpec, inputs: Inputs, giveaways: list[str]) -> ColumnReport:
    facts = {}
    if name in inputs.loans.schema.positions:
        facts = inputs.loans.schema.column(name).model_dump(exclude={"name", "gap_words"})
        facts["gaps"] = int(np.isnan(inputs.loans.column(name)).sum())
    return ColumnReport(
        name=name,
        roles=[role for role in ROLES if name in columns_of(spec, role)],
        left_out=inputs.left_out.get(name),
        gives_outcome_away=name in giveaways,
        **facts,
    )
