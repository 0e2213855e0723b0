import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from riskfront.data.numbers import read_numbers, require_numbers
from riskfront.data.spec import ReadSpec
from riskfront.data.table import read_table
from riskfront.errors import RiskfrontError


def column(*cells):
    return pd.Series(cells, dtype="string[pyarrow]", name="x")


@pytest.mark.parametrize(
    ("cell", "value", "unit"),
    [
        ("83.7%", 83.7, "%"),
        ("1,125 %", 1.125, "%"),
        ("$1,200", 1200, "$"),
        ("-$1,200.50", -1200.5, "$"),
        ("($1,200)", -1200, "$"),
        ("1.200,50 €", 1200.5, "€"),
        ("1'200.50", 1200.5, ""),
        ("12,34,567", 1234567, ""),
        ("0,125", 0.125, ""),
        ("−4", -4, ""),
        ("4-", -4, ""),
        ("４２", 42, ""),
        (" 36 months", 36, "month"),
        ("$ -", 0, ""),
        ("TRUE", 1, ""),
    ],
)
def test_a_dressed_number_is_read(cell, value, unit):
    numbers = require_numbers(column(cell), None)
    assert (numbers.values[0], numbers.unit) == (value, unit)


@pytest.mark.parametrize("cell", ["860xx", "10+", "2-3", "1.2.3", "5k", "--4", "(4", "1_000"])
def test_what_only_looks_like_a_number_is_not_one(cell):
    assert read_numbers(column(cell)).strays.all()


def test_two_units_in_a_column_are_not_one_scale():
    with pytest.raises(RiskfrontError, match=r"'2 years' in row 2 .* unit \(month\)"):
        require_numbers(column("6 months", "1 month", "2 years"))


@pytest.mark.parametrize("content", ['a,b\n"1,234",7\n', "a;b\n1.234;7\n", "a;b\n1,234;7\n"])
def test_an_ambiguous_mark_is_asked_for(content, save):
    with pytest.raises(RiskfrontError, match=r"row 2 of column 'a'.*--decimal"):
        read_table(save(content))
    marks = ("point", "comma")
    assert {read_table(save(content), ReadSpec(decimal=mark))["a"][0] for mark in marks} == {
        1234,
        1.234,
    }


@pytest.mark.parametrize(
    ("content", "value"),
    [
        ("a,b\n1.234,7\n", 1.234),
        ("a;b\n1.234;7,5\n", 1234),
        ("a;b\n1.234;7.5\n", 1.234),
        ("a;b\n1,234;7\n0,5;7\n", 1.234),
    ],
)
def test_other_cells_settle_the_mark(content, value, save):
    assert read_table(save(content))["a"][0] == value


@given(
    st.lists(st.integers(-(10**9), 10**9), min_size=1, max_size=50),
    st.sampled_from(["{:.2f}", "{:,.2f}", " {:.2f} ", "${:,.2f}", "{:.2f}%"]),
    st.sampled_from(["point", "comma"]),
)
def test_cents_come_back_exactly_in_any_dress(cents, pattern, mark):
    swap = str.maketrans(",.", ".," if mark == "comma" else ",.")
    cells = [pattern.format(cent / 100).translate(swap) for cent in cents]
    values = require_numbers(column(*cells), None).values
    assert values.tolist() == [cent / 100 for cent in cents]


@given(
    st.sampled_from(["1", "1.5", "1,5", "1.500", "1,500"]),
    st.sampled_from(["2", "2.25", "2,25", "2.250", "2,250", "NA", "1e3", "inf", "1.234,5", None]),
    st.sampled_from(["point", "comma", None]),
)
def test_a_long_column_reads_as_a_short_one_does(usual, odd, mark):
    def read(count):
        try:
            return require_numbers(column(*[usual] * count, odd), mark).values[-2:]
        except RiskfrontError:
            return None

    np.testing.assert_array_equal(read(150), read(1))
