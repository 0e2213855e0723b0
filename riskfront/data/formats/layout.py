"""Finding the header, and the first row of data, among a table's top rows."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

from riskfront.data.dates import is_date
from riskfront.data.labels import tidy
from riskfront.data.limits import MAX_WIDTH, check_limit
from riskfront.data.names import name_key
from riskfront.data.numbers import NUMBER_GAPS, UNIT, read_cell
from riskfront.errors import RiskfrontError

TOP_ROWS = 120
COMMENT = re.compile(r"#|```")
UNIT_CELL = re.compile(
    rf"[(\[].*[)\]]|(?:in )?(?:{UNIT}|percent|count|ratio|text|number|date|-|k|m)", re.IGNORECASE
)


@dataclass(frozen=True)
class Layout:
    """`names` is None if there is no header. `start` is the first row of data, from 0."""

    names: list[str] | None
    start: int
    notes: tuple[str, ...] = ()


@lru_cache(maxsize=4096)
def _is_figure(cell: str) -> bool | None:
    """Tell numbers and dates from words. A gap is neither."""
    if cell.casefold() in NUMBER_GAPS:
        return None
    return read_cell(cell) is not None or is_date(cell)


@dataclass(frozen=True)
class TopRows:
    """The rows that hold anything, by position: the filled cells of each, by column."""

    rows: dict[int, dict[int, str]]

    @cached_property
    def body(self) -> list[dict[int, str]]:
        """Give rows that are far enough down to be data."""
        return list(self.rows.values())[len(self.rows) // 2 :][-20:]

    @cached_property
    def figure_columns(self) -> set[int]:
        votes: dict[int, int] = {}
        for row in self.body:
            for column, cell in row.items():
                vote = {True: 1, False: -1, None: 0}[_is_figure(cell)]
                votes[column] = votes.get(column, 0) + vote
        return {column for column, vote in votes.items() if vote > 0}

    @cached_property
    def width(self) -> int:
        return max(map(len, self.body))

    def is_full(self, at: int) -> bool:
        """Tell a header or a loan from a title, or a line such as `Exported:, 1 May`."""
        row = self.rows[at]
        return 2 * len(row) > self.width and not COMMENT.fullmatch(row.get(0, "")[:2].strip())

    def is_title(self, at: int) -> bool:
        first, *rest = self.rows[at].values()
        is_phrase = " " in first and not rest and not _is_figure(first)
        return not self.is_full(at) and (is_phrase or bool(COMMENT.match(first)))

    def tally(self, at: int) -> tuple[int, int]:
        """Count the figures and the words that a row has in the columns of figures."""
        row = self.rows[at]
        kinds = [_is_figure(cell) for column, cell in row.items() if column in self.figure_columns]
        return kinds.count(True), kinds.count(False)

    def is_data(self, at: int) -> bool:
        cells = list(self.rows[at].values())
        if len(cells) > 3 and cells == [str(number) for number in range(len(cells))]:
            return False  # the header of a DataFrame that had no names
        figures, words = self.tally(at)
        if self.figure_columns:
            return figures >= words and not self.is_units(at)
        others = [row for position, row in self.rows.items() if position != at]
        return all(
            any(row.get(column) == cell for row in others) for column, cell in self.rows[at].items()
        )

    def is_units(self, at: int) -> bool:
        return bool(self.figure_columns) and all(
            UNIT_CELL.fullmatch(cell) and not _is_figure(cell) for cell in self.rows[at].values()
        )

    def is_second_header(self, at: int) -> bool:
        figures, words = self.tally(at)
        return self.is_units(at) or (not figures and words > max(1, len(self.figure_columns) / 2))


def find_layout(
    rows: Sequence[Sequence[str]], header_row: int | None, expected: Collection[str]
) -> Layout:
    """Find the header: the row with the `expected` names, or else words that stand over figures."""
    check_limit(max(map(len, rows), default=0), MAX_WIDTH, "columns")
    filled = (
        {column: cell.strip() for column, cell in enumerate(row) if cell and not cell.isspace()}
        for row in rows
    )
    top = TopRows({at: row for at, row in enumerate(filled) if row})
    if not top.rows:
        raise RiskfrontError("it is empty")
    if header_row == 0:
        return Layout(None, 0)
    if header_row and header_row - 1 not in top.rows:
        raise RiskfrontError(f"--header-row: row {header_row} is empty")
    header = header_row - 1 if header_row else _find_header(top, expected)
    if header is None:
        start = next((at for at in top.rows if not top.is_title(at)), 0)
        return Layout(None, start, ("No header: the columns are column_1, column_2 and so on.",))

    notes = [f"The column names are in row {header + 1}."] if header > min(top.rows) else []
    start = header + 1
    if start in top.rows and top.is_second_header(start):
        notes.append(f"Skipped row {start + 1}, a second header.")
        start += 1
    return Layout([tidy(name) for name in rows[header]], start, tuple(notes))


def count_names(row: Sequence[str], expected: Collection[str]) -> int:
    """Count the expected names in a row. A position such as 21 is no name."""
    keys = {name_key(name) for name in expected if not name.isdecimal()}
    return len(keys.intersection(name_key(cell) for cell in row if cell))


def _find_header(top: TopRows, expected: Collection[str]) -> int | None:
    full = [at for at in top.rows if top.is_full(at)]
    if top.figure_columns:
        first_data = next((at for at in full if top.is_data(at)), max(top.rows) + 1)
    else:
        first_data = next((at if top.is_data(at) else at + 1 for at in full), 0)
    names = {
        at: count_names(list(row.values()), expected)
        for at, row in top.rows.items()
        if at < first_data or at in full[:1]
    }
    # A header of years looks like data, but for the names beside them.
    candidates = [
        at
        for at in names
        if (names[at] and (at in full or len(top.rows[at]) > 1))
        or (at in full and at < first_data and not top.is_units(at))
    ]
    return max(
        candidates,
        key=lambda at: (names[at], len(set(top.rows[at].values())), at),
        default=None,
    )
