import numpy as np
import pytest

from riskfront.data.load import load_book
from riskfront.data.simulate import FACTORS, LOAN_TYPES, simulate
from riskfront.data.spec import BookSpec


def test_a_seed_gives_one_book():
    assert simulate(50, 1).frame.equals(simulate(50, 1).frame)
    assert not simulate(50, 1).frame.equals(simulate(50, 2).frame)


def test_defaults_follow_the_true_pd_in_every_type():
    book = simulate(60_000)
    seen = book.frame.groupby("loan_type")["default"].agg(["mean", "size"])
    assert set(seen.index) == set(LOAN_TYPES) and len(seen) == 14
    assert seen["size"].max() > 50 * seen["size"].min()
    for name, rate in book.true_rates.items():
        error = np.sqrt(rate * (1 - rate) / seen["size"][name])
        assert seen["mean"][name] == pytest.approx(rate, abs=4 * error)


@pytest.mark.parametrize("rows", [100, 3_000])
def test_a_default_search_reads_the_factors_and_nothing_of_the_truth(rows):
    book = load_book(simulate(rows).frame, BookSpec(target="default", loan_type="loan_type"))
    factors = {name for columns in FACTORS.values() for name in columns}
    assert set(book.loans.schema.positions) == factors | {"loan_type", "sex"}


def test_a_shift_moves_the_borrowers_and_their_risk():
    calm, shifted = simulate(3_000), simulate(3_000, shift=1)
    assert shifted.frame["debt_to_income"].mean() > 1.2 * calm.frame["debt_to_income"].mean()
    assert shifted.true_pd.mean() > 1.5 * calm.true_pd.mean()
