from datetime import date

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from riskfront.data.dates import is_date, read_dates
from riskfront.errors import RiskfrontError

PATTERNS = [
    *("%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%Y%m%d", "%Y-%m-%dT00:00:00Z", "%Y-%m-%d 00:00"),
    *("%d/%m/%Y", "%m/%d/%Y", "%d.%m.%y", "%m/%d/%Y 12:00 AM", "%d-%m-%Y 00:00:00"),
    *("%d %b %Y", "%B %d, %Y", "%d-%b-%y", "%d%b%Y"),
]


def dates(*cells, order=None):
    return read_dates(pd.Series(cells, name="issued"), order).astype("datetime64[D]").tolist()


@pytest.mark.parametrize("pattern", PATTERNS)
@given(day=st.dates(date(1990, 1, 1), date(2040, 1, 1)))
def test_a_date_comes_back_in_any_spelling(pattern, day):
    days = [day, date(2024, 1, 31)]
    assert dates(*(one.strftime(pattern) for one in days)) == days


@pytest.mark.parametrize(
    "cell", ["Dec-11", "Dec-2011", "12/2011", "2011-12", "201112", 40878, 1322697600]
)
def test_months_and_counts_are_dates(cell):
    assert dates(cell, None) == [date(2011, 12, 1), None]


def test_day_or_month_first_is_asked_for():
    with pytest.raises(RiskfrontError, match=r"'01/02/2024' in row 1 .*--date-order"):
        dates("03/03/2024", "01/02/2024")
    assert dates("01/02/2024", order="day-first") == [date(2024, 2, 1)]
    assert dates("01/02/2024", order="month-first") == [date(2024, 1, 2)]


@pytest.mark.parametrize("cell", ["soon", "01/31/2024", "30/02/2024", "12", "01/31/2024 1:00 PM"])
def test_a_cell_that_is_no_date_is_named(cell):
    with pytest.raises(RiskfrontError, match=f"'{cell}' in row 1 of column 'issued' is not a date"):
        dates("31/01/2024", cell)


def test_offsets_become_utc():
    cells = pd.Series(["2024-01-01T05:30:00+05:30", "2023-12-31T19:00:00-0500"])
    assert (read_dates(cells) == np.datetime64("2024-01-01")).all()


@pytest.mark.parametrize("cell", ["market 12", "A11", "2-3", "1.234.567", "1500-2000", "may"])
def test_a_category_is_not_a_date(cell):
    assert not is_date(cell)
