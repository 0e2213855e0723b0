import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from riskfront.data.schema import UNSEEN, Column, Loans, Schema
from riskfront.errors import RiskfrontError
from riskfront.models.rule_list import Missing, OneOf, Ramp, Rule, RuleList

X = Column(name="x", kind="number")
HOME = Column(name="home", kind="category", levels=("own", "rent"))


def loans_of(column, values):
    return Loans(Schema(columns=(column,)), np.array([values], dtype=float))


@given(st.lists(st.integers(-50, 50), min_size=4, max_size=4, unique=True).map(sorted))
def test_a_trapezoid_is_straight_between_its_knots(knots):
    values = np.linspace(-60, 60, 2501)
    ramp = Ramp(column="x", word="medium", rises=knots[:2], falls=knots[2:])
    expected = np.interp(values, knots, [0, 1, 1, 0])
    np.testing.assert_allclose(ramp.degrees(loans_of(X, values)), expected, atol=1e-12)
    rules = RuleList(base=1, rules=(Rule(conditions=(ramp, ramp), weight=2),))
    np.testing.assert_allclose(rules.log_odds(loans_of(X, values)), 1 + 2 * expected**2)


def test_steps_gaps_and_unseen_categories_have_the_stated_degrees():
    numbers, homes = loans_of(X, [4, 5, 6, np.nan]), loans_of(HOME, [0, 1, UNSEEN, np.nan])
    for condition, loans, expected in (
        (Ramp(column="x", word="high", rises=(5, 5), gap=0.3), numbers, [0, 0, 1, 0.3]),
        (Ramp(column="x", word="low", falls=(5, 5)), numbers, [1, 1, 0, 0]),
        (Missing(column="x"), numbers, [0, 0, 0, 1]),
        (OneOf(column="home", levels=("rent", None)), homes, [0, 1, 0, 1]),
        (OneOf(column="home", levels=("rent",), negated=True), homes, [1, 0, 1, 1]),
    ):
        assert condition.degrees(loans).tolist() == expected


def test_a_copy_with_other_rules_scores_by_those():
    rules = RuleList(base=0, rules=(Rule(conditions=(Missing(column="x"),), weight=1),))
    loans = loans_of(X, [np.nan])
    assert rules.log_odds(loans) == 1
    assert rules.model_copy(update={"rules": ()}).log_odds(loans) == 0
    assert rules == RuleList.model_validate_json(rules.model_dump_json())


def test_a_set_of_categories_on_a_number_is_refused():
    with pytest.raises(RiskfrontError, match="broken"):
        OneOf(column="x", levels=("a",)).degrees(loans_of(X, [1e9]))
