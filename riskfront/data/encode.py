"""Cells into the arrays that a model reads, by its schema."""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd

from riskfront.arrays import Floats
from riskfront.data.labels import GAPS, distinct, label_key, quoted, tidy
from riskfront.data.names import find_column
from riskfront.data.numbers import Mark, Numbers, require_numbers
from riskfront.data.schema import UNSEEN, Column, Loans, Schema
from riskfront.data.spec import ReadSpec
from riskfront.errors import RiskfrontError

HUGE = 1e30
"""From here on a number counts as infinite: single precision can't hold its square."""

GROUPED = re.compile(r"\d{1,3}([,. ]\d{3})+")
PERIODS = {"day", "week", "month", "year"}


def encode(frame: pd.DataFrame, schema: Schema, decimal: Mark = "point") -> Loans:
    """Encode the schema's columns, found by name. No other column is touched."""
    values = np.empty((len(schema.columns), len(frame)))
    for column, row in zip(schema.columns, values, strict=True):
        encode_column(cells_of(frame, column.name), column, decimal, row)
    return Loans(schema, values)


def encode_records(
    records: Sequence[Mapping[str, object]], schema: Schema, spec: ReadSpec | None = None
) -> Loans:
    """Encode loans given as JSON objects. Each needs every column; null is a gap."""
    decimal = (spec.decimal if spec else None) or "point"
    values = np.empty((len(schema.columns), len(records)))
    for column, row in zip(schema.columns, values, strict=True):
        name = column.name
        cells: list[Any] = [
            record[name if name in record else find_column(name, record, f"loan {number}")]
            for number, record in enumerate(records, start=1)
        ]
        if column.kind == "category":
            row[:] = _level_codes(cells, column)
        elif all(_is_ordinary(cell, column) for cell in cells):
            row[:] = cells
            if column.unit == "%":
                _in_trained_unit(Numbers(row), column)
        else:
            series = pd.Series(cells, range(1, len(cells) + 1), dtype=object, name=name)
            encode_column(series, column, decimal, row)
    return Loans(schema, values)


def cells_of(frame: pd.DataFrame, name: str) -> pd.Series:
    """Give the column that a model knows as `name`."""
    label: object = name
    if name not in frame.columns:
        labels = {str(label): label for label in frame.columns}
        label = labels[find_column(name, labels, "the model")]
    cells = frame[label]
    if cells.ndim > 1:
        raise RiskfrontError(f"two columns are named {quoted(name)}")
    return cells


def encode_column(cells: pd.Series, column: Column, decimal: Mark, out: Floats) -> None:
    if column.kind == "number":
        numbers = require_numbers(cells, decimal, column.gap_words, out)
        place_numbers(_in_trained_unit(numbers, column), column, out)
        return
    positions, values = distinct(cells)
    np.array(_level_codes([*values, None], column)).take(positions, out=out, mode="wrap")


def place_numbers(values: Floats, column: Column, out: Floats) -> None:
    """Copy numbers, with special codes as gaps and infinities as the training extremes."""
    if values is not out:
        out[:] = values
    for code in column.special:
        out[out == code] = np.nan
    if np.fmax.reduce(out, initial=0) >= HUGE:
        out[out >= HUGE] = np.nan if column.high is None else column.high
    if np.fmin.reduce(out, initial=0) <= -HUGE:
        out[out <= -HUGE] = np.nan if column.low is None else column.low


def _is_ordinary(cell: Any, column: Column) -> bool:
    is_number = type(cell) in (int, float)
    return cell is None or (is_number and -HUGE < cell < HUGE and cell not in column.special)


def _level_codes(cells: Sequence[object], column: Column) -> list[float]:
    codes = _codes_by_spelling(column.levels, column.gap_words)
    texts = ("" if cell is None else str(cell) for cell in cells)
    return [codes[text] if text in codes else _respelt_code(text, codes) for text in texts]


def _respelt_code(text: str, codes: dict[str, float]) -> float:
    key = label_key(text)
    if key not in codes and GROUPED.fullmatch(text := tidy(text)):
        key = re.sub(r"\D", "", text)  # a spreadsheet has put thousands marks in a code
    return codes.get(key, UNSEEN)


@lru_cache(maxsize=1024)
def _codes_by_spelling(levels: tuple[str, ...], gap_words: tuple[str, ...]) -> dict[str, float]:
    codes = dict.fromkeys([*GAPS, *gap_words], np.nan)
    for code, level in enumerate(levels):
        codes[level] = codes[label_key(level)] = float(code)
    return codes


def _in_trained_unit(numbers: Numbers, column: Column) -> Floats:
    """Catch months that have become years, and 12% that a spreadsheet has made 0.12."""
    values, units = numbers.values, {numbers.unit, column.unit}
    if len(units) == 1 or column.low is None or column.high is None:
        return values
    if "" not in units and (units & {"%", *PERIODS} or len({len(u) > 1 for u in units}) == 1):
        # A currency's sign and its code may well be one currency.
        raise RiskfrontError(
            f"column {quoted(column.name)} is in {numbers.unit}, "
            f"but the model was trained on {column.unit}"
        )
    if "%" not in units:
        return values
    sizes = np.abs(values[np.isfinite(values) & (values != 0)])
    largest = max(abs(column.low), abs(column.high))
    if numbers.unit == "%":
        fractions = largest <= 1 or (len(sizes) > 0 and np.median(sizes) > 5 * largest)
        return (values / 100).round(12) if fractions else values
    if len(sizes) and sizes.max() <= largest / 50 and (len(sizes) >= 5 or sizes.max() < column.low):
        raise RiskfrontError(
            f"column {quoted(column.name)} seems to hold fractions, such as {sizes[0]:g}, but the "
            f"model was trained on percentages: write {100 * sizes[0]:g}% or {100 * sizes[0]:g}"
        )
    return values
