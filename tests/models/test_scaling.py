import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from riskfront.data.schema import Column, Loans, Schema
from riskfront.models.scaling import BLOCK, fit_scaling
from tests.models.messy_sample import messy_sample


def scaling_of(sample, **settings):
    return fit_scaling(sample.loans, sample.defaults, sample.weights, **settings)


@given(
    st.lists(st.floats(allow_infinity=False), max_size=60),
    st.sampled_from(["trimmed", "thirds", "maximum"]),
)
def test_any_numbers_give_inputs_from_0_to_1(values, ranges):
    values = np.array([[0.0, 1.0, *values]])
    loans = Loans(Schema(columns=(Column(name="x", kind="number"),)), values)
    ones = np.ones(len(loans))
    matrix = fit_scaling(loans, ones, ones, ranges=ranges).matrix(loans)
    assert ((matrix >= 0) & (matrix <= 1)).all()
    assert np.ptp(matrix, axis=1).max() > 0


def test_the_printed_ranges_give_the_matrix():
    sample = messy_sample(BLOCK + 50)
    scaling = scaling_of(sample, ranges="thirds")
    pattern = (
        r"x(\d+) = (\w+), scaled from 0 at (\S+) or less to 1 at (\S+) or more; (\S+) if missing"
    )
    found = re.findall(pattern, scaling.describe())
    assert len(found) == 9
    for number, column, low, high, gap in found:
        scaled = np.interp(sample.loans.column(column), [float(low), float(high)], [0, 1])
        expected = np.nan_to_num(scaled, nan=float(gap))
        np.testing.assert_allclose(
            scaling.matrix(sample.loans)[int(number) - 1], expected, atol=1e-12
        )


def test_maximum_divides_by_the_largest_value():
    sample = messy_sample()
    ages = sample.loans.column("age")
    scaling = scaling_of(sample, ranges="maximum")
    (position,) = [at for at, one in enumerate(scaling.inputs) if one.column == "age"]
    assert scaling.matrix(sample.loans)[position] == pytest.approx(ages / ages.max(), abs=1e-3)


def test_categories_give_a_flag_each_or_the_riskier_side():
    sample = messy_sample(3000)
    each, split = (
        [one.levels for one in scaling_of(sample, categories=way).inputs if one.column == "home"]
        for way in ("each", "split")
    )
    assert each == [("own",), ("rent",), ("other",), (None,)]
    assert [set(levels) - {None} for levels in split] == [{"rent"}]
