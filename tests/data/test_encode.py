import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from riskfront.data.encode import encode, encode_records
from riskfront.data.schema import UNSEEN, Column, Schema
from riskfront.errors import RiskfrontError

AGE = Column(name="Age", kind="number", low=18, high=80, special=(999,), gap_words=("refused",))
HOME = Column(name="home_type", kind="category", levels=("1", "Own", "rent"))
SCHEMA = Schema(columns=(AGE, HOME))


def one(column, cells):
    return encode(pd.DataFrame({column.name: cells}), Schema(columns=(column,))).values[0]


def test_columns_are_found_by_name_and_no_other_is_read():
    frame = pd.DataFrame({"junk": [object()], "Home Type": [" OWN"], "age ": [30]})
    assert encode(frame, SCHEMA).values.tolist() == [[30], [1]]


def test_a_missing_column_is_named_with_its_near_miss():
    with pytest.raises(RiskfrontError, match=r"no column 'home_type'.*'home_typ'"):
        encode(pd.DataFrame({"Age": [1], "home_typ": ["a"]}), SCHEMA)


@pytest.mark.parametrize("repeat", [1, 20])
def test_gaps_codes_and_unseen_values_are_told_apart(repeat):
    ages = one(AGE, [30, None, 999, "Refused", np.inf, -np.inf, pd.NA] * repeat)
    np.testing.assert_array_equal(ages[:7], [30, np.nan, np.nan, np.nan, 80, 18, np.nan])
    homes = one(HOME, [1.0, "01", "RENT", "tent", None, np.nan, "n/a"] * repeat)
    np.testing.assert_array_equal(homes[:7], [0, 0, 2, UNSEEN, np.nan, np.nan, np.nan])


def test_the_caller_s_frame_is_not_changed():
    frame = pd.DataFrame({"Age": [999.0, np.inf]})
    encode(frame, Schema(columns=(AGE,)))
    assert frame["Age"].tolist() == [999, np.inf]


def test_numbers_that_have_become_text_name_the_first_bad_cell():
    with pytest.raises(RiskfrontError, match="'old' in row 1 of column 'Age' is not a number"):
        one(AGE, ["30", "old", "young"])


def test_another_unit_is_refused():
    term = Column(name="term", kind="number", low=6, high=60, unit="month")
    assert one(term, ["36", "12 mo"]).tolist() == [36, 12]
    with pytest.raises(RiskfrontError, match="in year, but the model was trained on month"):
        one(term, ["3 years"])


def test_percentages_and_fractions_are_not_confused():
    fraction = Column(name="use", kind="number", low=0, high=0.99)
    assert one(fraction, ["83.7%", "0.5%"]).tolist() == [0.837, 0.005]
    percent = Column(name="use", kind="number", low=0, high=99, unit="%")
    assert one(percent, [83.7, 0.5]).tolist() == [83.7, 0.5]
    with pytest.raises(RiskfrontError, match="seems to hold fractions"):
        one(percent, [0.837, 0.5, 0.1, 0.2, 0.9])
    rate = Column(name="rate", kind="number", low=5, high=25, unit="%")
    with pytest.raises(RiskfrontError, match="write 12% or 12"):
        encode_records([{"rate": 0.12}], Schema(columns=(rate,)))


@given(
    st.lists(
        st.fixed_dictionaries(
            {
                "age": st.one_of(
                    st.none(), st.floats(), st.sampled_from([999, 10**40, "41", True])
                ),
                "home_type": st.sampled_from([None, 1, 1.0, "own", "Own", "tent", ""]),
            }
        ),
        min_size=1,
        max_size=40,
    )
)
def test_records_are_encoded_as_a_frame_is(records):
    values = encode_records(records, SCHEMA).values
    np.testing.assert_array_equal(
        values, encode(pd.DataFrame(records, dtype=object), SCHEMA).values
    )
    assert not np.isinf(values).any()


def test_a_record_without_a_column_is_named():
    with pytest.raises(RiskfrontError, match="no column 'Age' for loan 2"):
        encode_records([{"Age": 1, "home_type": "a"}, {"home_type": "a"}], SCHEMA)
