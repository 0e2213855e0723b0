import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from riskfront.data.schema import Column, Schema
from riskfront.data.spec import BookSpec
from riskfront.models.model import Model
from riskfront.models.rule_list import OneOf, Ramp, Rule, RuleList
from riskfront.report.columns import column_views

KNOTS = st.lists(st.integers(0, 100).map(float), min_size=2, max_size=2).map(sorted).map(tuple)


def model_with(*ramps):
    columns = (
        Column(name="debt", kind="number", low=0, high=1e9),
        Column(name="home", kind="category", levels=("own", "rent")),
    )
    rules = [Rule(conditions=(ramp,), weight=2) for ramp in ramps]
    rules.append(Rule(conditions=(OneOf(column="home", levels=("rent",)),), weight=1))
    return Model(
        family="rules",
        book=BookSpec(target="default"),
        inputs=Schema(columns=columns),
        typical={"debt": 0, "home": 0},
        cutoff=0.5,
        predictor=RuleList(base=-1, rules=tuple(rules)),
    )


@given(KNOTS)
def test_a_set_is_drawn_through_its_knots_and_not_over_the_outliers(knots):
    debt, _ = column_views(model_with(Ramp(column="debt", word="high", rises=knots)))
    degrees = np.array(debt.sets[0].degrees)
    assert degrees[debt.values.index(knots[0])] == 0 and degrees[-1] == 1
    assert debt.values[-1] <= 150 or knots == (0, 0)
    assert debt.pds == pytest.approx(1 / (1 + np.exp(1 - 2 * degrees)), abs=1e-4)


def test_categories_come_riskiest_first():
    home = column_views(model_with())[0]
    assert (home.values, home.typical) == (["rent", "own"], "own")
    assert home.pds == pytest.approx([0.5, 1 / (1 + np.e)])


def test_of_many_sets_a_few_are_drawn_and_all_are_counted():
    ramps = [Ramp(column="debt", word="high", rises=(at, at + 1)) for at in range(20)]
    debt = column_views(model_with(*ramps, *ramps))[0]
    assert (len(debt.sets), debt.set_count) == (4, 20)
