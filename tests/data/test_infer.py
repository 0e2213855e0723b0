import numpy as np
import pandas as pd
import pytest

from riskfront.data.encode import encode
from riskfront.data.infer import MAX_LEVELS, infer_schema
from riskfront.data.schema import UNSEEN
from riskfront.errors import RiskfrontError

N = 200
COUNT = np.arange(N)


def infer(name, values):
    return next(iter(infer_schema(pd.DataFrame({name: values})).columns), None)


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("loan_id", COUNT * 7),
        ("CUSTOMERID", COUNT),
        ("LoanNr_ChkDgt", COUNT + 10**9),
        ("account number", COUNT * 13),
        ("reference", [f"L-{n}" for n in COUNT]),
        ("remarks", [f"called on day {n // 3 * 2 + n % 2}" for n in COUNT]),
        ("country", ["DE"] * N),
        ("fee", [2.5] * N),
        ("unused", [None] * N),
        ("blank", ["n/a"] * N),
        ("issued", pd.date_range("2020-01-01", periods=N)),
        ("issued", ["Dec-11", "Jan-12"] * 100),
        ("ApprovalDate", 16_000 + COUNT % 9),
        ("CHGOFFDATE", 20240101 + COUNT % 9),
    ],
)
def test_what_cannot_describe_a_new_loan_is_left_out(name, values):
    assert infer(name, values) is None


@pytest.mark.parametrize(
    "name",
    ["income", "x0", "paid", "number_of_cards", "account_balance", "paid_to_date", "price index"],
)
def test_an_all_distinct_measurement_is_a_number(name):
    assert infer(name, 20_000 + COUNT).kind == "number"
    assert infer(name, COUNT / 7).kind == "number"


def test_integer_codes_are_categories_only_if_the_name_or_the_caller_says_so():
    codes = COUNT % 3 + 1
    assert infer("education", codes).kind == "number"
    assert infer("branch_id", codes).levels == ("1", "2", "3")
    assert infer("product code", codes * 1.0).levels == ("1", "2", "3")
    assert infer("education", pd.Categorical(codes)).kind == "category"
    assert infer_schema(pd.DataFrame({"a": codes}), ["a"]).columns[0].kind == "category"


def test_a_code_matches_with_thousands_marks():
    schema = infer_schema(pd.DataFrame({"zip": ["78,760", "91,345"] * 20}))
    later = pd.DataFrame({"zip": [78760, "91.345", "78 760", "91,345"]})
    assert encode(later, schema).values.tolist() == [[0, 1, 0, 1]]


def test_a_constant_with_gaps_still_says_something():
    assert infer("flag", ["Y", None] * 20).levels == ("Y",)


def test_a_far_run_of_nines_is_a_special_code():
    column = infer("months", np.r_[COUNT % 60, 9999, 9999, -999])
    assert (column.special, column.low, column.high) == ((9999, -999), 0, 59)
    assert infer("price", np.r_[COUNT * 40, 9999]).special == ()


def test_infinities_do_not_stretch_the_range():
    column = infer("ratio", [1.0, 2.0, np.inf, -np.inf, 1e300])
    assert (column.low, column.high) == (1, 2)


def test_a_category_with_thousands_of_values_keeps_the_commonest():
    towns = [f"town {n % 30}" for n in range(6_000)] + [f"village {n}" for n in range(3_000)]
    frame = pd.DataFrame({"town": towns})
    schema = infer_schema(frame)
    assert len(schema.columns[0].levels) == 30 <= MAX_LEVELS
    assert (encode(frame, schema).values == UNSEEN).sum() == 3_000


def test_a_word_among_numbers_is_named():
    with pytest.raises(RiskfrontError, match="'about 5' in row 200 of column 'years'"):
        infer("years", [*map(str, COUNT % 8), "about 5"])


def test_bands_that_are_partly_numbers_are_categories():
    assert infer("children", ["0", "1", "2", "3+"] * 50).levels == ("0", "1", "2", "3+")


def test_spellings_of_a_value_are_one_level_under_the_commonest():
    assert infer("home", ["Rent", "rent ", "Rent", "OWN", "none"]).levels == ("none", "OWN", "Rent")
