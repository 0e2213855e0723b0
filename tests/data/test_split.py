import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from riskfront.data.book import Book
from riskfront.data.spec import BookSpec
from riskfront.data.split import HOLDOUT, split_book
from riskfront.errors import RiskfrontError

SEEDS = st.integers(0, 2**32 - 1)


def book_of(seed, count=600, rate=0.2, months=24, **roles):
    rng = np.random.default_rng(seed)
    days = pd.to_timedelta(30 * rng.integers(months, size=count), "D")
    table = pd.DataFrame({"who": rng.integers(300, size=count), "day": pd.Timestamp(0) + days})
    defaults = 1.0 * rng.permutation(np.arange(count) < rate * count)
    return Book(BookSpec(target="bad", **roles), None, defaults, np.ones(count), None, table, "")


@given(SEEDS, st.sampled_from([0, 0.1, 0.2, 0.5]))
def test_every_part_has_its_share_of_loans_and_of_defaults(seed, holdout):
    book = book_of(seed)
    parts = split_book(book, holdout, 5, seed)
    assert np.mean(parts == HOLDOUT) == pytest.approx(holdout, abs=0.005)
    for fold in range(5):
        assert np.mean(parts == fold) == pytest.approx((1 - holdout) / 5, abs=0.005)
        assert book.defaults[parts == fold].mean() == pytest.approx(0.2, abs=0.02)


@given(SEEDS, st.sampled_from([None, "day"]))
def test_a_borrower_is_in_one_part(seed, date):
    book = book_of(seed, group="who", split_by_date=date)
    parts = split_book(book, 0.2, 5, seed)
    assert pd.Series(parts).groupby(book.roles["who"]).nunique().max() == 1
    assert np.mean(parts == HOLDOUT) == pytest.approx(0.2, abs=0.07)


@given(SEEDS)
def test_by_date_each_part_is_later_than_the_next(seed):
    book = book_of(seed, split_by_date="day")
    days = book.roles["day"].groupby(split_book(book, 0.2, 5, seed))
    assert days.ngroups == 6 and (days.min().to_numpy()[:-1] > days.max().to_numpy()[1:]).all()


def test_two_dates_give_a_holdout_and_random_inner_folds():
    book = book_of(0, months=2, split_by_date="day")
    parts = split_book(book, 0.2, 5, 0)
    assert np.array_equal(parts == HOLDOUT, book.roles["day"] == book.roles["day"].max())
    assert parts.max() == 4


def test_loans_that_name_no_borrower_are_not_one_borrower():
    book = book_of(0, group="who")
    book.roles.loc[:400, "who"] = np.nan
    assert len(set(split_book(book, 0.2, 5, 0)[:400])) == 6


def test_what_cannot_be_split_is_named():
    with pytest.raises(RiskfrontError, match="too few loans"):
        split_book(book_of(0, count=10, rate=0.1), 0.2, 5, 0)
    with pytest.raises(RiskfrontError, match="one date"):
        split_book(book_of(0, months=1, split_by_date="day"), 0.2, 5, 0)
    undated = book_of(0, split_by_date="day")
    undated.roles.loc[3, "day"] = pd.NaT
    with pytest.raises(RiskfrontError, match="no 'day'"):
        split_book(undated, 0.2, 5, 0)
