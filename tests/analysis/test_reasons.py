import re
from dataclasses import dataclass

import numpy as np
import pytest
from hypothesis import given

from riskfront.analysis.reasons import LEAST_EFFECT, NO_REASON, Explainer
from riskfront.data.schema import Loans
from riskfront.models.rule_list import Missing, OneOf, Ramp, RuleList
from tests.given_models import INPUTS, LEVELS, high, model_of, random_loans, rule_lists, rules_of


def explained(model, loans):
    """Give each loan's (text, effect) pairs."""
    explainer = Explainer(model)
    reasons = explainer.explain(loans, model.log_odds(loans))
    return [
        [
            (explainer.texts[code], size)
            for code, size in zip(*row, strict=True)
            if code != NO_REASON
        ]
        for row in zip(reasons.codes, reasons.effects, strict=True)
    ]


def reasons_for(model, **values):
    loan = Loans(INPUTS, np.array([[float(values.get(name, 0))] for name in INPUTS.positions]))
    return [text for text, _ in explained(model, loan)[0]]


def is_true(text, loan):
    """Read a reason as a person would."""
    name, claim = text.split(" is ", 1)
    value = loan[INPUTS.positions[name]]
    if np.isnan(value) or "missing" in claim:
        return claim == ("missing" if np.isnan(value) else "not missing")
    if INPUTS.column(name).kind == "category":
        return "not seen" in claim if value < 0 else claim == f'"{LEVELS[int(value)]}"'
    holds = [
        {"above": value > float(bound), "below": value < float(bound)}.get(
            side, value <= float(bound)
        )
        for side, bound in re.findall(r"(above|below|at most)(?: the typical)? ([\d.]+)", claim)
    ]
    return bool(holds) and (any(holds) if " or " in claim else all(holds))


def gains(model, loan, name):
    """Give how far the log-odds fall under each value that the column could have had."""
    is_number = INPUTS.column(name).kind == "number"
    choices = [*range(11), *(np.arange(11) + 1e-9)] if is_number else [0, 1, 2]
    trials = np.repeat(loan[:, None], len(choices) + 2, axis=1)
    trials[INPUTS.positions[name], 1:] = [*choices, np.nan]
    log_odds = model.log_odds(Loans(INPUTS, trials))
    return log_odds[0] - log_odds[1:]


@given(rule_lists)
def test_reasons_are_true_distinct_and_largest_first(rules):
    model, loans = model_of(rules), random_loans(60)
    for loan, reasons in zip(loans.values.T, explained(model, loans), strict=True):
        columns = [text.split()[0] for text, _ in reasons]
        sizes = [size for _, size in reasons]
        assert len(set(columns)) == len(columns)
        assert sizes == sorted(sizes, reverse=True)
        assert all(size >= LEAST_EFFECT for size in sizes)
        assert all(is_true(text, loan) for text, _ in reasons), (reasons, loan)


@given(rule_lists)
def test_with_one_column_to_a_rule_the_effect_is_what_the_best_value_would_save(rules):
    simple = [rule for rule in rules.rules if len({x.column for x in rule.conditions}) == 1]
    simple = [rule.model_copy(update={"conditions": rule.conditions[:1]}) for rule in simple]
    model = model_of(RuleList(base=0, rules=simple))
    loans = random_loans(30)
    for loan, reasons in zip(loans.values.T, explained(model, loans), strict=True):
        for text, size in reasons:
            possible = gains(model, loan, text.split()[0])
            assert np.isclose(possible, size, atol=1e-6).any()
            assert size >= possible[:-1].max() - 1e-6


@given(rule_lists)
def test_a_reason_is_a_column_whose_change_lowers_the_pd_or_one_of_several_that_together_do(rules):
    model, loans = model_of(rules), random_loans(30)
    log_odds = model.log_odds(loans)
    has_conjunctions = any(len(rule.conditions) > 1 for rule in rules.rules)
    for at, reasons in enumerate(explained(model, loans)):
        alone = [
            np.isclose(gains(model, loans.values[:, at], text.split()[0]), size, atol=1e-6).any()
            for text, size in reasons
        ]
        if not all(alone):
            assert has_conjunctions
            assert log_odds[at] > model.log_odds(random_loans(20_000)).min()


def test_failing_a_helpful_rule_is_a_reason():
    model = model_of(rules_of(0, [-2, high("a", 2, 6)], [1, high("b", 2, 6)]))
    assert reasons_for(model, a=1, b=9) == ["a is not high (below 6)", "b is high (above 2)"]
    assert reasons_for(model, a=5.5, b=3.5) == [
        "b is partly high (above 2)",
        "a is only partly high (below 6)",
    ]
    assert reasons_for(model, a=6, b=2) == []


def test_a_loan_that_fails_both_conditions_of_a_helpful_rule_is_told_of_both():
    model = model_of(rules_of(0, [-2, high("a", 2, 6), OneOf(column="use", levels=("home",))]))
    assert reasons_for(model, a=0, use=0) == ["a is not high (below 6)", 'use is "car"']
    assert reasons_for(model, a=9, use=0) == ['use is "car"']


def test_a_rule_that_fires_is_no_reason_if_its_column_helps_on_the_whole():
    model = model_of(rules_of(0, [-2, high("a", 2, 6)], [0.5, high("a", 1, 3)]))
    assert reasons_for(model, a=9) == []


def test_gaps_unseen_categories_and_steps_are_named_as_such():
    step = Ramp(column="b", word="low", falls=(3, 3))
    known = OneOf(column="use", levels=LEVELS)
    model = model_of(rules_of(0, [3, Missing(column="a")], [2, step], [-1, known]))
    assert reasons_for(model, a=np.nan, b=3, use=-1) == [
        "a is missing",
        "b is at most 3",
        "use is a category that the model has not seen",
    ]


def test_each_loan_type_is_explained_by_its_own_rules():
    own = {"home": rules_of(0, [1, high("b", 2, 6)])}
    model = model_of(rules_of(0, [1, high("a", 2, 6)]), by_type=own)
    assert reasons_for(model, a=9, b=9, kind=0) == ["a is high (above 2)"]
    assert reasons_for(model, a=9, b=9, kind=1) == ["b is high (above 2)"]


def test_reasons_do_not_depend_on_the_other_loans_of_a_batch():
    model = model_of(rules_of(0, [-2, high("a", 2, 6), high("b", 1, 9)], [1, high("c", 3, 4)]))
    loans = random_loans(2_100)
    assert explained(model, loans)[2_050:] == explained(model, loans.take(np.arange(2_050, 2_100)))


@dataclass(frozen=True)
class Opaque:
    """A predictor that offers nothing but its log-odds."""

    rules: RuleList

    @property
    def columns(self):
        return self.rules.columns

    def log_odds(self, loans):
        return self.rules.log_odds(loans)


def opaque(rules):
    return model_of(rules).model_copy(update={"predictor": Opaque(rules)})


@given(rule_lists)
def test_any_other_model_is_explained_against_the_typical_loan(rules):
    model, loans = opaque(rules), random_loans(20)
    for at, reasons in enumerate(explained(model, loans)):
        loan = loans.values[:, at]
        trials = np.repeat(loan[:, None], 7, axis=1)
        trials[np.arange(6), np.arange(1, 7)] = list(model.typical.values())
        log_odds = rules.log_odds(Loans(INPUTS, trials))
        expected = sorted(x for x in log_odds[0] - log_odds[1:] if x >= LEAST_EFFECT)[::-1][:4]
        assert all(is_true(text, loan) for text, _ in reasons)
        if expected:
            assert [size for _, size in reasons] == pytest.approx(expected)


def test_another_model_names_the_columns_that_only_matter_together():
    model = opaque(rules_of(0, [-2, high("a", 2, 4), high("b", 2, 4)]))
    assert reasons_for(model, a=1, b=1) == ["a is below the typical 5", "b is below the typical 5"]
