import pytest

from riskfront.data.names import match_column
from riskfront.errors import RiskfrontError


@pytest.mark.parametrize("typed", ["Loan Amount", " loan.amount", "LOANAMOUNT", "loan-amount"])
def test_case_and_spacing_do_not_matter(typed):
    assert match_column(typed, ["amount", "loan_amount"]) == "loan_amount"


def test_signs_do_matter():
    assert match_column("rate", ["rate %"]) is None


def test_the_closest_spelling_wins_and_a_tie_is_refused():
    assert match_column("PAY 1", ["pay1", "pay 1"]) == "pay 1"
    with pytest.raises(RiskfrontError, match="could be any of"):
        match_column("age", ["Age", "AGE"])
