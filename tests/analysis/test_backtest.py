import numpy as np
import pandas as pd
import pytest
from scipy.stats import binom

from riskfront.analysis.backtest import backtest, power_of
from riskfront.analysis.fairness import group_rates
from riskfront.analysis.type_totals import Groups


def one_group(loans, bads, pd, training_loans=1e9, **options):
    group = Groups(["g"], np.zeros(loans, dtype=int), np.ones(loans))
    defaults = (np.arange(loans) < bads).astype(float)
    return backtest(group, np.full(loans, pd), defaults, 0.01, training_loans, **options)[0]


def test_exact_pds_allow_the_binomial_range():
    result = one_group(1_000, 130, 0.1)
    assert [result.rate_low, result.rate_high] == list(
        binom.ppf([0.005, 0.995], 1_000, 0.1) / 1_000
    )
    assert result.p_value == pytest.approx(2 * binom.sf(129, 1_000, 0.1))


@pytest.mark.parametrize(
    ("bads", "status"), [(10_050, "ok"), (11_000, "watch"), (14_000, "alert"), (7_000, "alert")]
)
def test_an_alert_needs_a_miss_that_is_both_sure_and_large(bads, status):
    assert one_group(100_000, bads, 0.1).status == status


def test_pds_from_a_small_book_are_allowed_a_wider_miss():
    assert one_group(100_000, 13_000, 0.1, training_loans=300).status == "ok"


def test_a_miss_that_was_there_in_training_is_only_watched():
    assert one_group(100_000, 14_000, 0.1, known_gaps={"g": 0.35}).status == "watch"


def test_a_fall_in_auc_is_an_alert_only_beyond_chance():
    random = np.random.default_rng(0)
    defaults = np.tile([0.0, 0, 0, 1], 1_000)
    log_odds = random.normal(0.5 * defaults)
    assert power_of(log_odds, defaults, np.ones(4_000), 0.001, (0.8, 2_000)).status == "alert"
    assert power_of(log_odds[:8], defaults[:8], np.ones(8), 0.001, (0.8, 2_000)).status == "ok"


def test_group_rates_are_those_counted_by_hand():
    sex = pd.Series(["f"] * 40 + ["m"] * 40 + [None], name="sex")
    refused = np.r_[np.arange(40) < 20, np.arange(40) < 8, False]
    defaults = np.r_[np.arange(40) % 4 == 0, np.full(40, np.nan), 0]
    missing, women, men = group_rates(sex, np.full(81, 0.1), refused, defaults, np.ones(81))
    assert (women.approval_rate, men.approval_rate) == (0.5, 0.8)
    assert (women.approval_ratio, men.approval_ratio) == (0.625, 1)
    assert (women.good_refused, women.bad_approved, women.default_rate) == (0.5, 0.5, 0.25)
    assert men.good_refused is None
    assert (missing.group, missing.thin) == ("(missing)", True)


def test_a_measure_such_as_age_is_cut_into_quarters_in_order():
    age = pd.Series(np.arange(1, 101.0), name="age")
    groups = group_rates(age, np.zeros(100), age.to_numpy() > 50, np.zeros(100), np.ones(100))
    assert [(group.group, group.approval_rate) for group in groups] == [
        ("1 to 25", 1),
        ("26 to 50", 1),
        ("51 to 75", 0),
        ("76 to 100", 0),
    ]
