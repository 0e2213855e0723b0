"""Any source as a table of cells: the one way in for every command."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa

from riskfront.data.formats.grid import Grid
from riskfront.data.formats.source import open_source, shown
from riskfront.data.labels import GAPS, quoted, tidy
from riskfront.data.limits import MAX_CELLS, MAX_COLUMNS, check_limit
from riskfront.data.numbers import Mark, marks_shown, read_cell, read_numbers
from riskfront.data.spec import ReadSpec
from riskfront.errors import RiskfrontError

Source: TypeAlias = str | Path | pd.DataFrame
"""A path, an fsspec URL or a DataFrame."""

MARK_ROWS, MARK_CELLS = 200, 30
FRAME_PART = 100_000


@dataclass(frozen=True)
class Table:
    """Cells under their column names. Those of a text file or a sheet are text, as written.

    A file's cells are indexed by row number. `decimal` is the mark that the file uses, if it shows.
    """

    cells: pd.DataFrame
    decimal: Mark = "point"
    has_header: bool = True
    notes: tuple[str, ...] = ()


@contextmanager
def naming(source: Source) -> Iterator[None]:
    """Put the file's name before the message of any mistake in it."""
    try:
        yield
    except MemoryError:
        raise RiskfrontError("the book does not fit in this machine's memory") from None
    except RiskfrontError as error:
        if isinstance(source, pd.DataFrame):
            raise
        raise type(error)(f"{shown(source)}: {error}") from None


def read_parts(source: Source, spec: ReadSpec, expected: Collection[str] = ()) -> Iterator[Table]:
    """Give a table in parts of bounded size. `expected` names help to find the header."""
    if isinstance(source, pd.DataFrame):
        whole = _table_of_frame(source, spec)
        for start in range(0, len(source), FRAME_PART):
            yield Table(whole.cells.iloc[start : start + FRAME_PART], whole.decimal)
        return
    decimal: Mark = None
    for grid in _read_grids(source, spec, expected):
        table = _table_of_grids([grid], decimal or spec.decimal)
        decimal = table.decimal
        yield table


def read_whole(source: Source, spec: ReadSpec, expected: Collection[str] = ()) -> Table:
    if isinstance(source, pd.DataFrame):
        return _table_of_frame(source, spec)
    grids, cells = [], 0
    for grid in _read_grids(source, spec, expected):
        grids.append(grid)
        cells += len(grid.rows) * len(grid.columns)
        check_limit(cells, MAX_CELLS, "cells", grid.share)
    return _table_of_grids(grids, spec.decimal)


def read_table(
    source: Source, spec: ReadSpec | None = None, expected: Collection[str] = ()
) -> pd.DataFrame:
    """Read a small table: columns of numbers as floats, the others as tidy text. A gap is NaN."""
    with naming(source):
        table = read_whole(source, spec or ReadSpec(), expected)
        columns = {}
        for name, cells in table.cells.items():
            numbers = read_numbers(cells, table.decimal)
            texts = (tidy(str(cell)) for cell in cells.astype(object).fillna(""))
            columns[name] = (
                numbers.values
                if numbers.strays is None
                else [np.nan if text.casefold() in GAPS else text for text in texts]
            )
        return pd.DataFrame(columns)


def _read_grids(source: str | Path, spec: ReadSpec, expected: Collection[str]) -> Iterator[Grid]:
    empty = True
    with open_source(source) as opened:
        # A format's library is loaded only for a file of that format.
        read = getattr(
            import_module(f"riskfront.data.formats.{opened.kind}"), f"read_{opened.kind}"
        )
        for grid in read(opened, spec, expected):
            if len(grid.rows):
                empty = False
                yield grid
    if empty:
        raise RiskfrontError("it has column names, but no rows")


def _table_of_frame(frame: pd.DataFrame, spec: ReadSpec) -> Table:
    check_limit(len(frame.columns), MAX_COLUMNS, "columns")
    cells = frame.set_axis([str(label) for label in frame.columns], axis="columns")
    _check_unique(cells.columns)
    if not len(cells):
        raise RiskfrontError("the table has no rows")
    return Table(cells, spec.decimal or _decimal_mark(cells, ""))


def _check_unique(names: pd.Index) -> None:
    if not names.is_unique:
        twice = names[names.duplicated()][0]
        raise RiskfrontError(f"two columns are named {quoted(twice)}: rename one")


def _table_of_grids(grids: list[Grid], decimal: Mark) -> Table:
    first = grids[0]
    _check_unique(pd.Index(first.names))
    columns = pa.concat_tables(pa.table(grid.columns, names=grid.names) for grid in grids)
    cells = columns.to_pandas(types_mapper=_pandas_type, use_threads=False)
    cells.index = pd.Index(np.concatenate([grid.rows for grid in grids]))
    notes = tuple(note for grid in grids for note in grid.notes)
    return Table(cells, decimal or _decimal_mark(cells, first.separator), first.has_header, notes)


def _pandas_type(kind: pa.DataType) -> pd.ArrowDtype | None:
    """Leave text where Arrow has it, and don't let a gap turn integers into floats."""
    return (
        None if pa.types.is_floating(kind) or pa.types.is_timestamp(kind) else pd.ArrowDtype(kind)
    )


def _decimal_mark(cells: pd.DataFrame, separator: str) -> Mark:
    """Find the decimal mark that the table's top rows show, for the columns that show none."""
    marks: set[Mark] = set()
    has_commas = False
    for _, column in cells.head(MARK_ROWS).items():
        if column.dtype.kind in "OU":
            texts = dict.fromkeys(map(str, column.to_numpy(object)))
            marked = [text for text in texts if "," in text or "." in text][:MARK_CELLS]
            readings = list(filter(None, map(read_cell, marked)))
            if len(readings) > len(marked) / 2:
                marks |= marks_shown(readings)
                has_commas |= any("," in text for text in marked)
    if len(marks) == 1:
        return marks.pop()
    # Where decimal commas are written, semicolons or tabs part the cells, and 1.234 may be 1234.
    return None if marks or has_commas or separator in (";", "\t") else "point"
