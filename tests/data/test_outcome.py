import pandas as pd
import pytest

from riskfront.data.outcome import read_outcomes
from riskfront.data.spec import BookSpec
from riskfront.errors import RiskfrontError

GRADES = ("AA", "A", "BBB", "BB", "B")


def outcomes(target, cells, **settings):
    return read_outcomes(pd.Series(cells), BookSpec(target=target, **settings))


@pytest.mark.parametrize(
    ("target", "cells"),
    [
        ("class", ["bad", "Good"]),
        ("status", ["Charged Off", "Fully Paid"]),
        ("status", ["CHGOFF", "P I F"]),
        ("BAD", [1, 0]),
        ("default payment next month", ["1.0", "0"]),
        ("IsDefault", ["yes", "no"]),
        ("defaulted", [True, False]),
    ],
)
def test_an_evident_bad_value_needs_no_option(target, cells):
    assert outcomes(target, cells).defaults.tolist() == [1, 0]


@pytest.mark.parametrize(
    ("target", "cells"),
    [("credit_risk", [1, 0]), ("default", [1, 2]), ("no_default", [1, 0]), ("good_bad", [1, 0])],
)
def test_a_doubtful_bad_value_is_asked_for(target, cells):
    with pytest.raises(RiskfrontError, match="--bad"):
        outcomes(target, cells)
    assert outcomes(target, cells, bad=[cells[1]]).defaults.tolist() == [0, 1]
    assert outcomes(target, cells, good=[cells[1]]).defaults.tolist() == [1, 0]


def test_a_loan_with_no_outcome_is_set_aside_and_counted():
    cells = ["Charged Off", "Current", None, "Fully Paid"]
    with pytest.raises(RiskfrontError, match="--good"):
        outcomes("status", cells, bad=["charged off"])
    found = outcomes("status", cells, bad=["charged off"], good=["fully paid"])
    assert (found.known.tolist(), found.defaults.tolist()) == ([True, False, False, True], [1, 0])
    assert found.notes == ("Set aside 2 rows with no outcome: 'status' is 'Current' or empty.",)
    assert found.spec.bad == ("Charged Off",)


@pytest.mark.parametrize(
    ("cells", "settings", "message"),
    [
        ([0, 0], {}, "'0' for every loan"),
        ([None, ""], {}, "no loan has an outcome"),
        ([0, 1], {"bad": ["2"]}, "no value '2', only '0', '1'"),
        ([0, 1], {"bad": ["1"], "good": ["1"]}, "both --bad and --good"),
        (["Default", "Current"], {"bad": ["Default"]}, "looks like no outcome yet"),
        (["A", "B"], {"grades": GRADES, "bad": ["AA"]}, "best first"),
        (["x", "y"], {"grades": GRADES}, "holds 'x', 'y'"),
    ],
)
def test_a_target_that_cannot_be_used_says_why(cells, settings, message):
    with pytest.raises(RiskfrontError, match=message):
        outcomes("default", cells, **settings)


def test_grades_are_bad_from_the_one_named():
    found = outcomes("rating", ["B", "aa", "BB", "NR", "BBB"], grades=GRADES, bad=["BB"])
    assert (found.grades.tolist(), found.defaults.tolist()) == ([4, 0, 3, 2], [1, 0, 1, 0])
    assert (found.spec.good, found.spec.bad) == (GRADES[:3], GRADES[3:])


def test_without_a_bad_grade_the_loans_are_halved():
    found = outcomes("rating", ["AA", "A", "A", "BBB", "BB", "B"], grades=GRADES)
    assert found.spec.bad == ("BBB", "BB", "B")
    assert "'BBB' and worse count as bad" in found.notes[0]
