import contextlib

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from riskfront.data.schema import Column, Loans, Schema
from riskfront.errors import RiskfrontError
from riskfront.models.expert.parser import parse_rules

LEVELS = ("car", "car (used)", "rent or lease", "< 100 DM", "not stated", "Café")
LOANS = Loans(
    Schema(
        columns=(
            Column(name="age", kind="number"),
            Column(name="age_of_account", kind="number"),
            Column(name="goods and services", kind="category", levels=LEVELS),
        )
    ),
    np.array(
        [
            [20, 25, 30, 40, 50, 60, np.nan],
            [1, 2, 3, 4, 5, 6, 7],
            [0, 1, 2, 3, 4, 5, np.nan],
        ]
    ),
)
GOODS = "goods and services"


@pytest.mark.parametrize(
    ("condition", "degrees"),
    [
        ("age < 25", "1000000"),
        ("age<=25", "1100000"),
        ("AGE is at least 25", "0111110"),
        ("age ≥ 25", "0111110"),
        ("age is over 25", "0011110"),
        ("age is not above 25", "1100000"),
        ("age = 30", "0010000"),
        ("age between 25 and 40", "0111000"),
        ("age is missing", "0000001"),
        ("age is not missing", "1111110"),
        ("age is old (rises from 30 to 40)", "0001110"),
        ("age is not old (rises from 30 to 40)", "1110000"),
        ("age rises from 20 to 25, falls from 40 to 50", "0111000"),
        ("Age of account > 6", "0000001"),
        ('("age" > 20) & (age_of_account < 4)', "0110000"),
        (f"{GOODS} is car", "1000000"),
        (f"{GOODS} is car (used) or car", "1100000"),
        (f"{GOODS} is rent or lease and age > 1", "0010000"),
        (f"{GOODS} = “< 100 DM”", "0001000"),
        (f"{GOODS} is not stated", "0000100"),
        (f"{GOODS} is not car", "0111111"),
        (f"{GOODS} != 'CAR'", "0111111"),
        (f"{GOODS} not in (car, cafe\u0301, missing)", "0111100"),
        (f'{GOODS} is one of "car", "Café"', "1000010"),
    ],
)
def test_a_condition_means_what_it_says(condition, degrees):
    (rule,) = parse_rules(f"if {condition} then risk is high", LOANS)
    assert rule.firing(LOANS).tolist() == list(map(int, degrees))


def test_words_take_their_numbers_from_the_loans():
    text = "".join(f"if age is {word} then bad\n" for word in ("young", "medium", "high"))
    low, medium, high = (rule.firing(LOANS)[:6] for rule in parse_rules(text, LOANS))
    assert low + medium + high == pytest.approx(1)
    assert (low[0], medium[2], high[5]) == (1, 1, 1)


def test_a_file_may_be_laid_out_as_people_type():
    text = (
        "\ufeff# Retail\r\n\r\n1. IF age is low THEN Risk is VERY HIGH.  # young\r\n"
        "Rule 2: if age\xa0is high,\r\n\tand age_of_account > 2,\r\n then low risk\r\n"
        "- when age is medium -> medium; if age > 3 then the loan is approved"
    )
    rules = parse_rules(text, LOANS)
    assert [(len(rule.conditions), rule.weight) for rule in rules] == [
        (1, 2),
        (2, -1),
        (1, 0),
        (1, -1),
    ]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("if aeg is low then bad", "did you mean 'age'"),
        (f"if {GOODS} is cart then bad", "did you mean 'car'"),
        ("if age is tall then bad", "age is a number"),
        ("if age > 10,000 then bad", "such as 10000"),
        ("if age > 15% then bad", "such as 10000"),
        ("if age > 10k then bad", "such as 10000"),
        ("if age is low or age_of_account is low then bad", "two rules"),
        ("if age is not medium then bad", "two sides"),
        ("if age between 9 and 3 then bad", "smaller number"),
        ("if age is low then creditworthiness is high", "risk is"),
        ("if age is low then risk is not high", "risk is"),
        ("if age is low then bad unless age is high", 'starts with "if"'),
        ("if age is low", "at the end"),
    ],
)
def test_a_mistake_names_its_line_and_its_cause(line, cause):
    with pytest.raises(RiskfrontError, match="line 3") as refusal:
        parse_rules(f"# Title\nif age is low then bad\n{line}\n", LOANS)
    assert cause in str(refusal.value)


def test_a_file_without_rules_is_refused():
    with pytest.raises(RiskfrontError, match="empty"):
        parse_rules("# nothing yet\n", LOANS)


PIECES = "age is not very low then bad and or ( ) 5 -1e99 > between car ' İ , # rises from to"


@given(st.lists(st.sampled_from([*PIECES.split(), GOODS, "\n"]), max_size=8))
def test_any_text_is_read_or_refused(words):
    with contextlib.suppress(RiskfrontError):
        for rule in parse_rules(" ".join(["if age", *words, "then bad"]), LOANS):
            assert np.isfinite(rule.firing(LOANS)).all()
