"""Cells as dates."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from riskfront.arrays import Array
from riskfront.data.labels import GAPS, cell_at, distinct, label_key, tidy
from riskfront.errors import RiskfrontError

MONTH = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\.?"
)
TIME = r"(?:[t ,:]+\d\d?:\d\d.*)?"
YEAR = r"(?:1[3-9]|2\d)\d\d"
YEAR_LAST = re.compile(rf"(\d\d?)([-/.])(\d\d?)\2(\d{{4}}|\d\d)({TIME})", re.IGNORECASE)
MONTH_AND_YEAR = re.compile(rf"({MONTH})[- /'](\d\d)|(\d\d?)[-/]({YEAR})", re.IGNORECASE)
DATE = re.compile(
    rf"{YEAR_LAST.pattern}|{MONTH_AND_YEAR.pattern}"
    rf"|{YEAR}[-/.]\d\d?[-/.]\d\d?{TIME}|{YEAR}[-/](?:0\d|1[012])|{YEAR}[- ]?q[1-4]"
    rf"|(?:\d\d?(?:st|nd|rd|th)?[- /.]*)?{MONTH}[- /,]*(?:\d\d?(?:st|nd|rd|th)?,? )?"
    rf"(?:\d{{4}}|\d\d){TIME}",
    re.IGNORECASE,
)
ISO_DAY = r"\d{4}-\d\d-\d\d"
SPREADSHEET_EPOCH = pd.Timestamp("1899-12-30")


def is_date(cell: object) -> bool:
    return bool(DATE.fullmatch(tidy(str(cell))))


def date_from_number(number: float) -> pd.Timestamp | None:
    """Read 2024, 202401, 20240131, a spreadsheet's day count, or Unix (milli)seconds."""
    for low, pattern in ((1900, "%Y"), (1900_00, "%Y%m"), (1900_00_00, "%Y%m%d")):
        if low <= number < low * 1.2 and number == int(number):
            date = pd.to_datetime(str(int(number)), format=pattern, errors="coerce")
            return None if pd.isna(date) else date
    if 7_000 <= number < 80_000:
        return SPREADSHEET_EPOCH + pd.Timedelta(days=number)
    for per_second in (1, 1_000):
        if 3e8 <= number / per_second < 4e9:
            return pd.Timestamp(number / per_second, unit="s")
    return None


def read_dates(cells: pd.Series, order: str | None = None) -> Array:
    """Give datetime64[s] in UTC, with NaT for a gap. `order` settles dates such as 01/02/2024."""
    if cells.dtype.kind == "M":
        return _in_utc(pd.to_datetime(cells, utc=True))
    if cells.dtype.kind in "OU" and cells.astype("string").str.match(ISO_DAY).fillna(False).all():
        # Timestamps may all differ, and there may be millions.
        dates = _in_utc(pd.to_datetime(cells, format="ISO8601", utc=True, errors="coerce"))
        if not np.isnat(dates).any():
            return dates
    positions, values = distinct(cells)
    texts = [tidy(str(value)) for value in values]
    day_first = _day_comes_first(texts, order)
    if day_first is None:
        first = next(place for place, text in enumerate(texts) if _reads_both_ways(text))
        raise RiskfrontError(
            f"{cell_at(cells, int((positions == first).argmax()))} could have the day or the "
            "month first: say --date-order day-first or month-first"
        )
    spelt = pd.Series([_respell(text, day_first) for text in texts], dtype=object)
    dates = _in_utc(pd.to_datetime(spelt, format="ISO8601", utc=True, errors="coerce"))
    # What is left has a month's name or a 12-hour clock, or else is no such day.
    worded = np.isnat(dates) & spelt.str.contains("[A-SU-Za-z]", na=False).to_numpy(bool)
    dates[worded] = _in_utc(
        pd.to_datetime(spelt[worded], format="mixed", utc=True, errors="coerce")
    )
    filled = np.array([text.casefold() not in GAPS for text in texts], dtype=bool)
    strays = np.append(np.isnat(dates) & filled, False)[positions]
    if strays.any():
        raise RiskfrontError(f"{cell_at(cells, int(strays.argmax()))} is not a date")
    return np.append(dates, np.datetime64("NaT"))[positions]


def _in_utc(dates: pd.Series) -> Array:
    return dates.dt.tz_localize(None).to_numpy().astype("datetime64[s]")


def _reads_both_ways(text: str) -> bool:
    parts = YEAR_LAST.fullmatch(text)
    return parts is not None and int(parts[1]) != int(parts[3])


def _day_comes_first(texts: Sequence[str], order: str | None) -> bool | None:
    if order:
        return order == "day-first"
    for parts in filter(None, map(YEAR_LAST.fullmatch, texts)):
        if max(int(parts[1]), int(parts[3])) > 12:
            return int(parts[1]) > 12
    return None if any(map(_reads_both_ways, texts)) else True


def _respell(text: str, day_first: bool) -> str | None:
    """Put the year first wherever a parser would have to guess. None is not a date."""
    if parts := YEAR_LAST.fullmatch(text):
        day, month = (parts[1], parts[3]) if day_first else (parts[3], parts[1])
        return f"{_full_year(parts[4])}-{month:0>2}-{day:0>2}{parts[5]}"
    if parts := MONTH_AND_YEAR.fullmatch(text):
        return f"1 {parts[1]} {_full_year(parts[2])}" if parts[1] else f"{parts[4]}-{parts[3]:0>2}"
    if DATE.fullmatch(text):
        return text
    if re.fullmatch(r"\d+(\.\d+)?", key := label_key(text)):
        date = date_from_number(float(key))
        return None if date is None else date.round("s").isoformat()
    return None


def _full_year(year: str) -> str:
    """Read two digits as POSIX does: from 1969 to 2068."""
    return year if len(year) == 4 else ("19" if year >= "69" else "20") + year
