"""Deciding what each column is: a number, a category, or nothing that a model should read."""

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from riskfront.arrays import Floats
from riskfront.data.dates import date_from_number, is_date
from riskfront.data.encode import HUGE, cells_of, place_numbers
from riskfront.data.labels import Labels, cell_at, read_labels
from riskfront.data.names import name_words
from riskfront.data.numbers import (
    NUMBER_GAPS,
    Mark,
    Numbers,
    cast_numbers,
    read_cell,
    read_numbers,
    require_numbers,
)
from riskfront.data.schema import UNSEEN, Column, Schema
from riskfront.errors import RiskfrontError

MAX_LEVELS = 100
MIN_LEVEL_LOANS = 10  # where there are more than MAX_LEVELS
MANY = 20
SAMPLE, TRIED = 1_000, 100

# Patterns of a name's words. Capitals may be all that parted them, so a space is often optional.
OWNER = r"(loan|cust|customer|client|member|borrower|app|application|account|acct|contract|user)"
IDENTIFIER = re.compile(rf"(.* |{OWNER})?(id|uuid|guid|ssn|iban)( \d+)?|(sk )?id .*")
SERIAL = re.compile(
    rf"(.* |{OWNER})?(no|nr( .*)?|num|number|key|ref|reference|serial)|.*code|index|row|unnamed \d+"
)
CODE = re.compile(r".*code|(.* )?(zip|naics|sic|mcc)")
DATED = re.compile(r"(?!.*(to ?date|since|days|months))(.*date|(.* )?(dt|timestamp|dob))( .*)?")
NINES = re.compile(r"-?9{3,}|-99")

EMPTY, CONSTANT, DATE = "empty", "constant", "a date"
AN_IDENTIFIER, FREE_TEXT = "an identifier", "an identifier or free text"


@dataclass(frozen=True)
class Wish:
    """What the user has said about a column. `gap_words` are the keys of --missing values."""

    kind: Literal["number", "category"] | None = None
    keep: bool = False
    gap_words: tuple[str, ...] = ()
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


def infer_column(
    cells: pd.Series, wish: Wish, decimal: Mark = "point", out: Floats | None = None
) -> Finding | str:
    """Read a column, or give the reason to leave it out. Its values may be written to `out`."""
    words = " ".join(name_words(str(cells.name)))
    if wish.kind == "number":
        return _as_numbers(cells, require_numbers(cells, decimal, wish.gap_words, out), words, wish)
    if wish.kind == "category" or isinstance(cells.dtype, pd.CategoricalDtype):
        return _as_category(cells, wish, out)
    if cells.dtype.kind in "fiub":
        return _as_numbers(cells, read_numbers(cells), words, wish)
    if cells.dtype.kind == "m":
        return "a length of time"
    if (plain := cast_numbers(cells, decimal, out)) is not None:
        return _as_numbers(cells, Numbers(plain), words, wish)

    sample = _sample(cells, wish.gap_words)
    # The commonest cells, with their counts, stand for a column with too many to try.
    tried = sample.most_common(TRIED)
    size = sum(count for _, count in tried)
    if not wish.keep:
        if cells.dtype.kind == "M" or sum(n for cell, n in tried if is_date(cell)) > 0.8 * size:
            return DATE
        if IDENTIFIER.fullmatch(words) and len(sample) > min(MAX_LEVELS, sample.total() / 2):
            return AN_IDENTIFIER
    if sum(count for cell, count in tried if read_cell(cell)) >= size / 2:
        return _as_numbers(cells, read_numbers(cells, decimal, wish.gap_words), words, wish)
    if not wish.keep and len(sample) > 0.98 * SAMPLE:
        return FREE_TEXT
    return _as_category(cells, wish, out)


def _sample(cells: pd.Series, gap_words: Collection[str]) -> Counter[str]:
    """Count the filled cells of ten stretches from all over a column."""
    counts: Counter[str] = Counter()
    cells = cells.dropna() if cells.hasnans else cells
    for start in range(0, len(cells), max(len(cells), SAMPLE) // 10):
        counts.update(map(str, cells.array[start : start + SAMPLE // 10].to_numpy(object)))
    gaps = NUMBER_GAPS.union(gap_words)
    return Counter({text: n for text, n in counts.items() if text.strip().casefold() not in gaps})


def _as_numbers(cells: pd.Series, numbers: Numbers, words: str, wish: Wish) -> Finding | str:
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
        return _as_category(cells, wish)

    codes = [reading.point for reading in map(read_cell, wish.gap_words) if reading]
    special = sorted(code for code in codes if code is not None and np.isfinite(code))
    remarks = []
    usable = values[~np.isin(values, special)] if special else values
    low, high = _extremes(usable)
    if low <= -HUGE or high >= HUGE:
        remarks.append("has infinities, read as its largest or smallest number")
        usable = usable[np.abs(usable) < HUGE]
        low, high = _extremes(usable)
    if low > high:
        return _as_category(cells, wish) if cells.dtype.kind in "OU" else EMPTY
    if not wish.kind:
        role = None if numbers.unit else _role_of_integers(usable, words)
        if role == "category":
            return _as_category(pd.Series(values, name=cells.name), wish)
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
        gap_words=tuple(word for word in wish.gap_words if read_cell(word) is None),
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
    if DATED.fullmatch(words) and all(
        map(date_from_number, levels[levels > 0][:MANY].tolist() or [0])
    ):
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


def _as_category(cells: pd.Series, wish: Wish, out: Floats | None = None) -> Finding | str:
    labels = read_labels(cells, wish.gap_words)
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
    column = Column(name=str(cells.name), kind="category", levels=levels, gap_words=wish.gap_words)
    remark = f"has {count:,} values, of which the model can name the {len(kept)} commonest"
    values = recode.take(labels.codes, out=out, mode="wrap")
    return Finding(column, values, (remark,) if len(kept) < count else ())


def _common_levels(labels: Labels, most: int) -> list[int]:
    if len(labels.keys) <= most:
        return list(range(len(labels.keys)))
    commonest = np.argsort(-labels.counts, kind="stable")[:most]
    return sorted(commonest[labels.counts[commonest] >= MIN_LEVEL_LOANS].tolist())
