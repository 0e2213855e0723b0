import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from riskfront.analysis.bins import category_bins, number_bins
from riskfront.analysis.drift import drift_of

values = st.lists(st.one_of(st.floats(-1e6, 1e6), st.sampled_from([0, 1, np.nan])), min_size=1)


@given(values, values)
def test_bins_hold_every_loan_once(before, after):
    bins = number_bins(np.array(before, dtype=float))
    assert sum(bins.counts) == len(before)
    assert bins.count(np.array(after, dtype=float)).sum() == len(after)
    assert drift_of("x", bins, np.array(before, dtype=float), 0.01).psi == 0


def test_psi_is_the_textbook_figure_on_large_samples():
    before, after = np.repeat([0.0, 1, 2], [50_000, 30_000, 20_000]), np.repeat([0.0, 1, 2], 30_000)
    old = np.array([0.5, 0.3, 0.2])
    drift = drift_of("x", category_bins(before), after, 0.01)
    assert drift.psi == pytest.approx(np.sum((1 / 3 - old) * np.log(1 / 3 / old)), rel=1e-3)
    assert drift.status == "alert"


@pytest.mark.parametrize("loans", [5, 30, 300])
def test_a_small_sample_of_the_same_loans_seldom_raises_an_alarm(loans):
    random = np.random.default_rng(0)
    bins = number_bins(random.lognormal(size=2_000))
    drifts = [drift_of("x", bins, random.lognormal(size=loans), 0.01) for _ in range(500)]
    assert np.mean([drift.status != "ok" for drift in drifts]) < 0.025


def test_a_slight_shift_in_a_huge_sample_is_only_watched():
    random = np.random.default_rng(0)
    bins = number_bins(random.normal(size=100_000))
    assert drift_of("x", bins, random.normal(0.2, size=100_000), 0.01).status == "watch"


@pytest.mark.parametrize("newcomer", [np.nan, -1])
def test_new_gaps_and_unseen_categories_are_drift(newcomer):
    before = np.tile([0.0, 1], 500)
    after = np.r_[before[:900], np.full(100, newcomer)]
    assert drift_of("x", category_bins(before), after, 0.001).status == "alert"


@pytest.mark.parametrize("usual", [0, 1])
def test_a_rare_flag_that_becomes_common_is_drift(usual):
    before = np.where(np.arange(2_000) < 40, 1.0 - usual, usual)
    assert drift_of("x", number_bins(before), np.tile([0.0, 1], 500), 0.001).status == "alert"
