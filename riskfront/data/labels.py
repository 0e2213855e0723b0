"""Cells as labels: which spellings are the same value, and which mean "missing"."""

import re
import unicodedata
from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from riskfront.arrays import Ints

GAPS = frozenset(
    {
        "",
        "?",
        ".",
        "na",
        "n/a",
        "n.a",
        "n.a.",
        "nan",
        "nat",
        "null",
        "(null)",
        "<na>",
        "\\n",
        "(blank)",
    }
    | {"#n/a", "#na", "#div/0!", "#value!", "#ref!", "#num!", "#name?", "#null!"}
)
"""Keys of a gap in any column. "none", "unknown" and "-" are real categories, so are not here."""

PUNCTUATION = str.maketrans("‘’“”–—−", "''\"\"---", "\0\u200b\u200e\u200f\ufeff")
# With three digits after it, a comma may be a thousands mark.
DECIMAL = re.compile(r"(-?)0*(\d+)(?:(?:\.|,(?!\d{3}$))(\d*?)0*)?")
FEW = 32


def tidy(text: str) -> str:
    """Drop the differences that a reader can't see."""
    if not text.isascii() or "\0" in text:
        text = unicodedata.normalize("NFKC", text).translate(PUNCTUATION)
    return " ".join(text.split())


def label_key(value: object) -> str:
    """Give what all spellings of a value share: ` Rent.` is `RENT`, and `01` is `1.0`."""
    key = tidy(str(value)).casefold()
    if key[-1:] == "." and key[-2:-1].isalnum():
        key = key[:-1]
    if number := DECIMAL.fullmatch(key):
        sign, whole, fraction = number.groups()
        return f"{sign}{whole}.{fraction}" if fraction else sign + whole
    return key


def quoted(value: object) -> str:
    """Show a cell in a message."""
    text = str(value)
    return repr(text if len(text) <= 60 else text[:57] + "...")


def listed(values: Sequence[object], most: int = 8) -> str:
    shown = ", ".join(quoted(value) for value in values[:most])
    return shown if len(values) <= most else f"{shown} and {len(values) - most:,} more"


def cell_at(cells: pd.Series, position: int) -> str:
    """Point to a cell in a message. A file's cells are indexed by their row in a spreadsheet."""
    cell = cells.iloc[position]
    shown = "an empty cell" if pd.isna(cell) is True else quoted(cell)
    return f"{shown} in row {cells.index[position]} of column {quoted(cells.name)}"


def distinct(cells: pd.Series) -> tuple[Ints, list[object]]:
    """Give the distinct cells, and each cell's position among them: -1 if it is null."""
    if isinstance(cells.dtype, pd.CategoricalDtype):
        return cells.array.codes, cells.dtype.categories.tolist()
    if len(cells) <= FEW:  # pandas' fixed cost would be most of the time to score one loan
        seen: dict[str, int] = {}
        codes = [
            -1 if cell is None else seen.setdefault(str(cell), len(seen)) for cell in cells.tolist()
        ]
        return np.array(codes, dtype=int), list(seen)
    try:
        positions, values = cells.factorize()
    except TypeError:  # lists or dicts in the cells
        positions, values = cells.map(str, na_action="ignore").factorize()
    return positions, values.tolist()


@dataclass(frozen=True)
class Labels:
    """A column as categories, in the order of their keys.

    `codes` has each cell's category, or -1 for a gap. `names` are the commonest spellings.
    """

    codes: Ints
    keys: list[str]
    names: list[str]
    counts: Ints

    def categorical(self) -> pd.Categorical:
        return pd.Categorical.from_codes(self.codes, self.names)


def read_labels(cells: pd.Series, gap_words: Collection[str] = ()) -> Labels:
    positions, values = distinct(cells)
    uses = np.bincount(np.add(positions, 1, dtype=int), minlength=len(values) + 1)[1:]
    keys = [label_key(value) for value in values]
    spellings: dict[str, tuple[int, str]] = {}
    for key, value, count in zip(keys, values, uses.tolist(), strict=True):
        if count and key not in GAPS and key not in gap_words:
            spelling = (-count, key if DECIMAL.fullmatch(key) else tidy(str(value)))
            spellings[key] = min(spelling, spellings.get(key, spelling))
    order = {key: code for code, key in enumerate(sorted(spellings))}
    recode = np.array([*(order.get(key, -1) for key in keys), -1])
    counts = np.bincount(recode[:-1] + 1, uses, len(order) + 1)[1:].astype(int)
    codes = recode.astype(np.int32).take(positions, mode="wrap")
    return Labels(codes, list(order), [spellings[key][1] for key in order], counts)
