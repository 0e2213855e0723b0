"""A table's rows below its header, and the clearing away of what in them is not data."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from riskfront.arrays import Ints, Mask
from riskfront.data.formats.layout import Layout
from riskfront.data.labels import quoted, tidy
from riskfront.data.limits import MAX_CELL_LENGTH, MAX_COLUMNS, check_limit
from riskfront.data.names import UNNAMED, positional_name
from riskfront.data.numbers import read_cell
from riskfront.errors import RiskfrontError

TOTAL = re.compile(r"(grand |sub-?)?(totals?|sum|summe|gesamt|average)\s*:?", re.IGNORECASE)
REMARK = re.compile(r"# |```|\x1a$|[^\W\d].*(: |\s\S+\s)|\(?\d+ (rows?|records?)\b")
FOOT_ROWS = 5


@dataclass(frozen=True)
class Grid:
    """Consecutive rows. `rows` are their numbers in a spreadsheet; an empty cell is null.

    `share` is how much of the file has been read with them. No cell is longer than `longest`.
    """

    names: list[str]
    columns: list[pa.Array | pa.ChunkedArray]
    rows: Ints
    share: float = 1.0
    notes: tuple[str, ...] = ()
    has_header: bool = True
    separator: str = ""
    longest: float = np.inf

    def without(self, dropped: Mask, notes: Iterable[str] = ()) -> "Grid":
        kept = pa.array(~dropped)
        columns = [column.filter(kept) for column in self.columns]
        return replace(self, columns=columns, rows=self.rows[~dropped], notes=(*self.notes, *notes))


def columns_of_rows(rows: Sequence[Sequence[str]], width: int) -> list[pa.Array]:
    """Turn rows of `width` cells into columns."""
    columns = zip(*rows, strict=True) if rows else [()] * width
    return [pa.array([cell or None for cell in cells], pa.string()) for cells in columns]


def clear_grids(grids: Iterable[Grid], layout: Layout) -> Iterator[Grid]:
    """Name the columns, and drop blank rows, nameless empty columns, totals and footnotes."""
    names: dict[int, str] = {}
    notes = layout.notes
    for grid in grids:
        if not len(grid.rows):
            notes += grid.notes
            continue
        names = names or _name_columns(grid, layout)
        grid = replace(grid, notes=notes + grid.notes, has_header=layout.names is not None)
        grid = _keep_columns(grid, names)
        notes = ()
        yield _drop_foot(_drop_blank_rows_and_headers(grid))


def _is_blank(cells: pa.Array) -> Mask:
    return np.asarray(pc.utf8_is_space(cells).fill_null(True))


def _is_empty(cells: pa.Array) -> bool:
    return cells.null_count == len(cells) or bool(_is_blank(cells).all())


def _name_columns(grid: Grid, layout: Layout) -> dict[int, str]:
    if layout.names is None:
        used = [at for at, cells in enumerate(grid.columns) if not _is_empty(cells)] or [0]
        names = {at: positional_name(at - used[0]) for at in range(used[0], used[-1] + 1)}
    else:
        names = {
            at: name or f"unnamed_{at + 1}"
            for at, (name, cells) in enumerate(zip(layout.names, grid.columns, strict=False))
            if not (UNNAMED.fullmatch(name) and _is_empty(cells))
        }
    check_limit(len(names), MAX_COLUMNS, "columns")
    return names


def _keep_columns(grid: Grid, names: dict[int, str]) -> Grid:
    kept: dict[str, pa.Array] = {}
    for at, cells in enumerate(grid.columns):
        if at not in names:
            if not _is_empty(cells):
                first = int(_is_blank(cells).argmin())
                raise RiskfrontError(
                    f"row {grid.rows[first]} has {quoted(cells[first].as_py())} in column "
                    f"{at + 1}, which has no name: name it, or quote cells that hold a separator"
                )
        # A join repeats its key, which does no harm.
        elif kept.setdefault(names[at], cells) is not cells and not kept[names[at]].equals(cells):
            raise RiskfrontError(f"two different columns are named {quoted(names[at])}: rename one")
        elif grid.longest > MAX_CELL_LENGTH:
            longest = pc.max(pc.utf8_length(cells)).as_py() or 0
            check_limit(longest, MAX_CELL_LENGTH, f"characters in a cell of {quoted(names[at])}")
    return replace(grid, names=list(kept), columns=list(kept.values()))


def _drop_blank_rows_and_headers(grid: Grid) -> Grid:
    """Files that were joined end to end repeat their header."""
    blank = np.ones(len(grid.rows), dtype=bool)
    header = np.full(len(grid.rows), len(grid.names) > 1)
    for name, cells in zip(grid.names, grid.columns, strict=True):
        if blank.any():
            blank &= _is_blank(cells)
        if header.any() and not UNNAMED.fullmatch(name):
            header &= np.asarray(pc.equal(cells, name).fill_null(False))
    header &= not all(map(UNNAMED.fullmatch, grid.names))
    if not (blank | header).any():
        return grid
    notes = [f"Skipped row {row}, which repeats the header." for row in grid.rows[header][:3]]
    return grid.without(blank | header, notes)


def _drop_foot(grid: Grid) -> Grid:
    dropped = np.zeros(len(grid.rows), dtype=bool)
    notes: list[str] = []
    for at in range(len(grid.rows) - 1, 0, -1)[:FOOT_ROWS]:
        cells = [tidy(column[at].as_py() or "") for column in grid.columns]
        first, *rest = [cell for cell in cells if cell] or [""]
        # A borrower may be called Total, but then has other words in its row.
        if TOTAL.fullmatch(first) and rest and all(map(read_cell, rest)):
            notes.insert(0, f"Skipped row {grid.rows[at]}, a row of totals.")
        elif not rest and len(cells) > 2 and REMARK.match(first):
            notes.insert(0, f"Skipped row {grid.rows[at]}, a remark: {quoted(first)}.")
        else:
            break
        dropped[at] = True
    return grid.without(dropped, notes) if notes else grid
