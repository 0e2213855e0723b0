"""Cells as numbers: decimal and thousands marks, signs, currencies and units."""

import re
from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Literal, NamedTuple, TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from riskfront.arrays import Floats, Mask
from riskfront.data.labels import FEW, GAPS, cell_at, distinct, label_key, tidy
from riskfront.errors import RiskfrontError

Mark: TypeAlias = Literal["point", "comma"] | None
"""A decimal mark. None: nothing has shown which."""

NUMBER_GAPS = GAPS | {"-", "--", "..", "none", "nil", "missing", "unknown", "not available"}
UPPER_GAPS = sorted(gap.upper() for gap in NUMBER_GAPS)
WORDS = {"true": 1.0, "false": 0.0, "inf": np.inf, "+inf": np.inf, "-inf": -np.inf}
WORDS |= {"infinity": np.inf, "-infinity": -np.inf, "∞": np.inf, "-∞": -np.inf}

CURRENCY = (
    r"(?:us|r|a|c)?\$|[€£¥₹₽₺₩₦₪₱]|zł|kč|kr\.?|rs\.?|rp|dm|rials?"
    r"|usd|eur|gbp|chf|jpy|cny|inr|irr|cad|aud|brl|mxn|zar|sek|nok|dkk|pln|czk|rub|aed|ngn|kes"
)
PERIODS = {"mo": "month", "mth": "month", "yr": "year"}
UNIT = rf"%|{CURRENCY}|(?:month|mth|mo|year|yr|week|day)s?"
DRESSED = re.compile(
    rf"(?P<lead>[-+(]?) ?(?P<before>{CURRENCY})? ?(?P<sign>[-+(]?)"
    r"(?P<digits>[.,]?\d(?:[\d.,' ]*\d)?\.?)(?P<exponent>e[-+]?\d+)?"
    rf"(?P<close>\)?) ?(?P<after>{UNIT})? ?(?P<trail>[-)]?)"
)
ACCOUNTING_ZERO = re.compile(rf"(?:{CURRENCY}) ?-|- ?(?:{CURRENCY})")
# Thousands come in threes, or in India in twos before the last three.
WITH_POINT = re.compile(r"(?:\d*|[1-9]\d{0,2}(?:[,' ]\d{2,3})*[,' ]\d{3})(?:\.\d*)?")
WITH_COMMA = re.compile(r"(?:\d*|[1-9]\d{0,2}(?:[.' ]\d{3})+)(?:,\d+)?")
UNDRESSED = re.compile(r"-?[0-9]*[.,]?[0-9]+([eE][-+]?[0-9]+)?")
NO_POINT = str.maketrans(",", ".", ".' ")
NO_COMMA = str.maketrans("", "", ",' ")
PROBE = 100


class Reading(NamedTuple):
    """A cell's value under each decimal mark, or None if it can't have that mark."""

    point: float | None
    comma: float | None
    unit: str = ""


@dataclass(frozen=True)
class Numbers:
    """A column as numbers. `strays` marks the cells that are neither a number nor a gap."""

    values: Floats
    unit: str = ""
    strays: Mask | None = None


def read_cell(cell: object) -> Reading | None:
    """Read one cell. A gap is NaN, and text is None."""
    text = tidy(str(cell)).casefold()
    if text in NUMBER_GAPS or text in WORDS:
        return Reading(WORDS.get(text, np.nan), WORDS.get(text, np.nan))
    if not (parts := DRESSED.fullmatch(text)):
        return Reading(0.0, 0.0) if ACCOUNTING_ZERO.fullmatch(text) else None
    signs = parts["lead"] + parts["sign"] + parts["close"] + parts["trail"]
    if signs not in ("", "+", "-", "()") or (parts["before"] and parts["after"]):
        return None
    sign = -1 if signs in ("-", "()") else 1
    digits, exponent = parts["digits"], parts["exponent"] or ""
    point = comma = None
    if WITH_POINT.fullmatch(digits):
        point = sign * float(digits.translate(NO_COMMA) + exponent)
    if WITH_COMMA.fullmatch(digits):
        comma = sign * float(digits.translate(NO_POINT) + exponent)
    if point is None and comma is None:
        return None
    unit = parts["before"] or parts["after"] or ""
    if point is not None and comma is not None and point != comma:
        # Money has no three decimals, and a percentage or a mantissa no thousands.
        if unit == "%" or exponent:
            point = comma = min(point, comma, key=abs)
        elif unit:
            point = comma = max(point, comma, key=abs)
    unit = unit.rstrip(".").removesuffix("s")
    return Reading(point, comma, PERIODS.get(unit, unit))


def marks_shown(readings: Iterable[Reading | None]) -> set[Mark]:
    """Give the decimal marks that some cell can't be read without."""
    return {
        "comma" if reading.point is None else "point"
        for reading in readings
        if reading and (reading.point is None or reading.comma is None)
    }


def read_numbers(
    cells: pd.Series,
    decimal: Mark = "point",
    gap_words: Collection[str] = (),
    out: Floats | None = None,
) -> Numbers:
    """Read a column. `decimal` settles cells such as 1,234 if no other cell in the column does.

    The values may be written to `out`, which saves a copy.
    """
    if cells.dtype.kind in "fiub":
        if isinstance(cells.dtype, np.dtype):
            return Numbers(cells.to_numpy().astype(float, copy=False))
        return Numbers(cells.to_numpy(float, na_value=np.nan))
    if (plain := cast_numbers(cells, decimal, out)) is not None:
        return Numbers(plain)

    positions, values = distinct(cells)
    gap = Reading(np.nan, np.nan)
    readings = [
        gap if gap_words and label_key(value) in gap_words else read_cell(value) for value in values
    ]
    units = Counter(reading.unit for reading in readings if reading and reading.unit)
    unit = max(sorted(units), key=units.__getitem__, default="")
    shown = marks_shown(readings)
    mark = decimal if not shown else shown.pop() if len(shown) == 1 else None

    numbers = np.full(len(values) + 1, np.nan)
    strays = np.zeros(len(values) + 1, dtype=bool)
    for position, reading in enumerate(readings):
        if reading is None or reading.unit not in ("", unit):
            strays[position] = True
        elif reading.point is None or reading.comma is None:
            numbers[position] = reading.comma if reading.point is None else reading.point
        elif mark or not abs(reading.point - reading.comma) > 0:
            numbers[position] = reading.comma if mark == "comma" else reading.point
        elif (uses := positions == position).any():
            mend = "the column has both decimal marks" if shown else "say --decimal point or comma"
            raise RiskfrontError(
                f"{cell_at(cells, int(uses.argmax()))} could be {reading.point:g} "
                f"or {reading.comma:g}: {mend}"
            )
    stray_cells = strays[positions]
    return Numbers(numbers[positions], unit, stray_cells if stray_cells.any() else None)


def require_numbers(
    cells: pd.Series,
    decimal: Mark = "point",
    gap_words: Collection[str] = (),
    out: Floats | None = None,
) -> Numbers:
    """Read a column in which text is a mistake."""
    numbers = read_numbers(cells, decimal, gap_words, out)
    if numbers.strays is not None:
        unit = f" in the column's unit ({numbers.unit})" if numbers.unit else ""
        raise RiskfrontError(
            f"{cell_at(cells, int(numbers.strays.argmax()))} is not a number{unit}"
        )
    return numbers


def cast_numbers(cells: pd.Series, decimal: Mark, out: Floats | None = None) -> Floats | None:
    """Convert a long column of text with undressed numbers at Arrow's speed, or give None."""
    if len(cells) <= FEW or getattr(cells.dtype, "storage", "") != "pyarrow":
        return None
    text = pa.chunked_array(pa.array(cells.array))
    if not (pa.types.is_string(text.type) or pa.types.is_large_string(text.type)):
        return None
    # A cast that fails is slow, so it is tried only where the first cells promise well.
    probe = {cell for cell in text[:PROBE].to_pylist() if cell is not None}
    untidy = [cell for cell in probe if not UNDRESSED.fullmatch(cell)]
    if not all(
        UNDRESSED.fullmatch(cell.strip()) or cell.strip().upper() in UPPER_GAPS for cell in untidy
    ):
        return None
    shown = (
        marks_shown(map(read_cell, probe)) if decimal != "point" or "," in "".join(probe) else set()
    )
    shown = shown or {decimal}
    if shown != {"point"} and pc.any(pc.match_substring(text, ".")).as_py():
        return None
    if shown == {"comma"}:
        text = pc.replace_substring(text, ",", ".")
    elif "," in "".join(probe):
        return None
    out = np.empty(len(cells)) if out is None else out
    done = 0
    for part in text.chunks:
        if (numbers := _cast(part, bool(untidy))) is None:
            return None
        out[done : done + len(part)] = numbers.to_numpy(zero_copy_only=False)
        done += len(part)
    return out


def _cast(text: pa.Array, untidy: bool) -> pa.Array | None:
    if untidy:
        text = pc.ascii_trim_whitespace(text)
        text = pc.if_else(pc.is_in(pc.ascii_upper(text), pa.array(UPPER_GAPS)), None, text)
    try:
        return text.cast(pa.float64())
    except pa.ArrowInvalid:
        return None if untidy else _cast(text, True)
