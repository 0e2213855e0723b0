"""Deciding what each column is: a number, a category, or nothing that a model should read."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from riskfront.arrays import Floats
from riskfront.data.dates import date_from_number, is_date
from riskfront.data.encode import HUGE, cells_of, place_numbers
from riskfront.data.labels import Labels, cell_at, label_key, read_labels
from riskfront.data.names import name_words
from riskfront.data.numbers import NUMBER_GAPS, Mark, read_cell, read_numbers, require_numbers
from riskfront.data.schema import UNSEEN, Column, Schema
from riskfront.errors import RiskfrontError

MAX_LEVELS = 100
MIN_LEVEL_LOANS = 10  # where there are more than MAX_LEVELS
MANY = 20
SAMPLE = 1_000

IDENTIFIER = re.compile(
    r"(.* )?(id|uuid|guid|ssn|iban)( \d+)?|(id|sk id) .*|(loan|cust\w*|member)id"
)
SERIAL = re.compile(
    r"(.* )?(no|nr|num|number|key|ref|reference|serial|code)|(.* )?nr .*|index|row|unnamed \d+"
)
CODE = re.compile(r"(.* )?(code|zip|zipcode|postcode|naics|sic|mcc)")
DATED = re.compile(r"(?!.*\b(to date|since|days|months)\b)(.* )?(date|dt|timestamp|dob)( .*)?")
NINES = re.compile(r"-?9{3,}|-99")

EMPTY, CONSTANT, DATE = "empty", "constant", "a date"
AN_IDENTIFIER, FREE_TEXT = "an identifier", "an identifier or free text"


@dataclass(frozen=True)
class Wish:
    """What the user has said about a column. `missing` are more values that mean a gap."""

    kind: Literal["number", "category"] | None = None
    keep: bool = False
    missing: tuple[str, ...] = ()
    max_levels: int = MAX_LEVELS


@dataclass(frozen=True)
class Finding:
    """A column with its encoded values, and what the user should know about its reading."""

    column: Column
    values: Floats
    remarks: tuple[str, ...] = ()


def infer_schema(frame: pd.DataFrame, categories: Collection[str] = ()) -> Schema:
    """Give the columns that a model may read, in the frame's order. There may be none."""
    findings = (
        infer_column(cells_of(frame, name), Wish("category" if name in categories else None))
        for name in map(str, frame.columns)
    )
    return Schema(columns=tuple(found.column for found in findings if isinstance(found, Finding)))


def infer_column(cells: pd.Series, wish: Wish, decimal: Mark = "point") -> Finding | str:
    """Read a column, or give the reason to leave it out."""
    words = " ".join(name_words(str(cells.name)))
    gap_words = tuple(sorted({label_key(value) for value in wish.missing}))
    if wish.kind == "number":
        return _as_numbers(cells, words, wish, decimal, gap_words)
    if wish.kind == "category" or isinstance(cells.dtype, pd.CategoricalDtype):
        return _as_category(cells, wish, gap_words)
    if cells.dtype.kind in "fiub":
        return _as_numbers(cells, words, wish, decimal, gap_words)
    if cells.dtype.kind == "m":
        return "a length of time: give it as a number"

    sample = _sample(cells, gap_words)
    if not wish.keep:
        if cells.dtype.kind == "M" or sum(map(is_date, sample)) > 0.8 * len(sample):
            return DATE
        if IDENTIFIER.fullmatch(words) and len(set(sample)) > min(MAX_LEVELS, len(sample) / 2):
            return AN_IDENTIFIER
    if sum(read_cell(cell) is not None for cell in sample) >= len(sample) / 2:
        return _as_numbers(cells, words, wish, decimal, gap_words)
    if not wish.keep and len(set(sample)) > 0.98 * SAMPLE:
        return FREE_TEXT
    return _as_category(cells, wish, gap_words)


def _sample(cells: pd.Series, gap_words: Collection[str]) -> list[str]:
    """Give filled cells from all over a column."""
    cells = cells.dropna() if cells.hasnans else cells
    rows = np.linspace(0, len(cells) - 1, min(len(cells), SAMPLE)).astype(int)
    texts = map(str, cells.iloc[rows].tolist())
    gaps = NUMBER_GAPS.union(gap_words)
    return [text for text in texts if text.strip().casefold() not in gaps]


def _as_numbers(
    cells: pd.Series, words: str, wish: Wish, decimal: Mark, gap_words: tuple[str, ...]
) -> Finding | str:
    numbers = (require_numbers if wish.kind else read_numbers)(cells, decimal, gap_words)
    values = numbers.values
    if numbers.strays is not None:
        strays, filled = int(numbers.strays.sum()), values[~np.isnan(values)]
        measured = len(np.unique(filled)) > MANY and strays < len(filled)
        slip = strays <= 2 and len(filled) >= MANY * strays
        if (measured or slip) and not (SERIAL.fullmatch(words) or CODE.fullmatch(words)):
            raise RiskfrontError(
                f"{cell_at(cells, int(numbers.strays.argmax()))} is not a number like the rest: "
                "mend it, or name it in --missing, or name the column in --categories or --ignore"
            )
        return _as_category(cells, wish, gap_words)

    codes = [reading.point for reading in map(read_cell, gap_words) if reading]
    special = sorted(code for code in codes if code is not None and np.isfinite(code))
    remarks = []
    usable = values[~np.isin(values, special)] if special else values
    low, high = _extremes(usable)
    if low <= -HUGE or high >= HUGE:
        remarks.append("has infinities, read as its largest or smallest number")
        usable = usable[np.abs(usable) < HUGE]
        low, high = _extremes(usable)
    if low > high:
        return _as_category(cells, wish, gap_words) if cells.dtype.kind in "OU" else EMPTY
    if not wish.kind:
        role = None if numbers.unit else _role_of_integers(usable, words)
        if role == "category":
            return _as_category(cells, wish, gap_words)
        if role and not wish.keep:
            return role
        while (code := _special_code(usable, low, high)) is not None:
            remarks.append(f"has the special code {code:.0f}, read as missing")
            special.append(code)
            usable = usable[usable != code]
            low, high = _extremes(usable)

    column = Column(
        name=str(cells.name),
        kind="number",
        low=low,
        high=high,
        unit=numbers.unit,
        special=tuple(special),
        gap_words=tuple(word for word in gap_words if read_cell(word) is None),
    )
    if len(usable) < len(values):
        values = np.empty(len(values))
        place_numbers(numbers.values, column, values)
    if low == high and not np.isnan(values).any():
        return CONSTANT
    return Finding(column, values, tuple(remarks))


def _extremes(values: Floats) -> tuple[float, float]:
    low, high = np.fmin.reduce(values, initial=np.inf), np.fmax.reduce(values, initial=-np.inf)
    return float(low), float(high)


def _role_of_integers(values: Floats, words: str) -> str | None:
    """Tell codes from measurements. Numbers alone can't, so the name has to agree."""
    if not any(pattern.fullmatch(words) for pattern in (IDENTIFIER, SERIAL, CODE, DATED)):
        return None
    values = values[~np.isnan(values)]
    levels = pd.unique(values)
    if DATED.fullmatch(words) and all(map(date_from_number, levels[:MANY].tolist())):
        return DATE
    if (levels != levels.round()).any():
        return None
    if IDENTIFIER.fullmatch(words):
        return AN_IDENTIFIER if len(levels) > min(MAX_LEVELS, len(values) / 2) else "category"
    if SERIAL.fullmatch(words) and len(levels) > max(0.9 * len(values), MANY):
        return AN_IDENTIFIER
    return "category" if CODE.fullmatch(words) else None


def _special_code(values: Floats, low: float, high: float) -> float | None:
    """Find a run of nines that stands far outside the other numbers."""
    for code in (high, low):
        if code == round(code) and NINES.fullmatch(f"{code:.0f}"):
            rest_low, rest_high = _extremes(values[values != code])
            reach = rest_high if code > 0 else -rest_low
            if rest_low < rest_high and 3 * reach < abs(code):
                return code
    return None


def _as_category(cells: pd.Series, wish: Wish, gap_words: tuple[str, ...]) -> Finding | str:
    labels = read_labels(cells, gap_words)
    filled, count = int(labels.counts.sum()), len(labels.keys)
    if not count:
        return EMPTY
    kept = _common_levels(labels, wish.max_levels)
    if not wish.keep:
        if count == 1 and filled == len(cells):
            return CONSTANT
        scattered = count > max(MANY, filled / 2) or count == filled > MANY / 2
        if not wish.kind and (scattered or labels.counts[kept].sum() < filled / 20):
            return FREE_TEXT
    if not kept:
        return FREE_TEXT
    recode = np.append(np.full(count, UNSEEN), np.nan)
    recode[kept] = range(len(kept))
    levels = tuple(labels.names[level] for level in kept)
    column = Column(name=str(cells.name), kind="category", levels=levels, gap_words=gap_words)
    remark = f"has {count:,} values, of which the model can name the {len(kept)} commonest"
    return Finding(column, recode[labels.codes], (remark,) if len(kept) < count else ())


def _common_levels(labels: Labels, most: int) -> list[int]:
    if len(labels.keys) <= most:
        return list(range(len(labels.keys)))
    commonest = np.argsort(-labels.counts, kind="stable")[:most]
    return sorted(commonest[labels.counts[commonest] >= MIN_LEVEL_LOANS].tolist())
