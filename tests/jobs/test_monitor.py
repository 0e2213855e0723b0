import numpy as np
import pytest

from riskfront.errors import RiskfrontError
from riskfront.jobs.monitor import monitor
from riskfront.jobs.refresh import refresh
from riskfront.jobs.registry import get_model, publish
from riskfront.jobs.resolve import resolve_model
from riskfront.jobs.score import score_frame
from riskfront.store.open import open_store
from tests.given_models import loans_frame, store_run

TRAINING = loans_frame(5_000, 1)
FRESH = loans_frame(5_000, 2)
DOWNTURN, LATER_DOWNTURN = loans_frame(3_000, 3, shift=1), loans_frame(10_000, 4, shift=1)


@pytest.fixture
def retail():
    store = open_store()
    store_run(store, "march", TRAINING)
    publish(store, "march", "retail")
    return store


def log_loss(store, reference, loans):
    pds = score_frame(store, reference, loans)["pd"]
    return -np.log(np.where(loans["default"], pds, 1 - pds)).mean()


def test_monitor_is_quiet_on_fresh_samples_of_any_size(retail):
    for seed, rows in enumerate([1, 20, 200, 2_000, 40_000], start=10):
        assert monitor(retail, "retail", loans_frame(rows, seed)).alerts == []


def test_monitor_is_loud_on_a_downturn_and_names_what_moved(retail):
    result = monitor(retail, "retail", DOWNTURN)
    statuses = {drift.name: drift.status for drift in result.columns}
    assert result.status == result.score.status == result.overall.status == "alert"
    assert (statuses["inflation"], statuses["housing"]) == ("alert", "ok")


def test_drift_is_found_before_any_outcome_is_known(retail):
    result = monitor(retail, "retail", DOWNTURN.drop(columns="default"))
    assert (result.status, result.outcomes, result.power, result.grades) == ("alert", 0, None, ())
    assert [group.good_refused for group in result.groups] == [None, None]


def test_one_loan_type_that_goes_bad_is_found_though_no_column_moved(retail):
    fails = (FRESH["loan_type"] == "Jaala") & (FRESH.index % 4 == 0)
    result = monitor(retail, "retail", FRESH.assign(default=FRESH["default"] | fails))
    assert [test.group for test in result.types if test.status == "alert"] == ["Jaala"]
    assert result.score.status == "ok"


def test_a_model_that_no_longer_ranks_loans_is_found(retail):
    result = monitor(retail, "retail", FRESH.assign(default=FRESH["default"].to_numpy()[::-1]))
    assert result.power.status == "alert"


def test_only_loans_with_an_outcome_are_backtested(retail):
    result = monitor(retail, "retail", FRESH.assign(default=FRESH["default"][:1_000]))
    assert (result.loans, result.outcomes, result.overall.loans) == (5_000, 1_000, 1_000)
    assert result.overall.defaults == FRESH["default"][:1_000].sum()


def test_groups_are_those_of_the_run_and_those_asked_for(retail):
    result = monitor(retail, "retail", FRESH, protected=["Region", "SEX"])
    approved = score_frame(retail, "retail", FRESH)["decision"] == "approve"
    expected = {**approved.groupby(FRESH["region"]).mean(), **approved.groupby(FRESH["sex"]).mean()}
    assert len(result.groups) == len(expected)
    assert {group.group: group.approval_rate for group in result.groups} == pytest.approx(expected)
    with pytest.raises(RiskfrontError, match="no column 'race'"):
        monitor(retail, "retail", FRESH, protected=["race"])


def test_refresh_recovers_most_of_the_loss_and_publishes_nothing(retail):
    refreshed = refresh(retail, "retail", DOWNTURN, name="june")
    store_run(retail, "ideal", loans_frame(30_000, 5, shift=1))
    stale, fresh, ideal = (log_loss(retail, x, LATER_DOWNTURN) for x in ("retail", "june", "ideal"))
    assert (stale - fresh) / (stale - ideal) > 0.85
    assert refreshed.after.loss < refreshed.before.loss
    assert get_model(retail, "retail").version == 1

    assert publish(retail, "june", "retail", data=LATER_DOWNTURN).trial.loss_change.high < 0
    assert monitor(retail, "retail", LATER_DOWNTURN).alerts == []


def test_a_chain_of_small_refreshes_remembers_the_training_book(retail):
    refresh(retail, "retail", FRESH[:300], name="first", noise=0)
    assert resolve_model(retail, "first").origin.worth == pytest.approx(4_300, rel=0.2)
    second = refresh(retail, "first", FRESH[300:600], noise=0)
    assert max(abs(weight.after - weight.before) for weight in second.weights) < 0.15


def test_refresh_keeps_a_monotone_column_monotone(retail):
    store_run(retail, "monotone", TRAINING, increasing=("late_payments",))
    upside_down = FRESH.assign(late_payments=3 - FRESH["late_payments"])
    after = {
        run: {x.words: x.after for x in refresh(retail, run, upside_down).weights}
        for run in ("march", "monotone")
    }
    assert after["march"]["late_payments is high"] < -0.5
    assert after["monotone"]["late_payments is high"] == 0


def test_refresh_of_an_over_sampled_model_needs_the_true_rate_and_keeps_to_it(retail):
    store_run(retail, "rare", TRAINING, default_rate=0.03)
    with pytest.raises(RiskfrontError, match="--default-rate"):
        refresh(retail, "rare", FRESH)
    refresh(retail, "rare", FRESH, name="still-rare", default_rate=0.03)
    old, new = (score_frame(retail, run, FRESH)["pd"].mean() for run in ("rare", "still-rare"))
    assert new == pytest.approx(old, rel=0.1)


def test_refresh_updates_each_loan_types_own_rules_from_its_own_loans(retail):
    found = resolve_model(retail, "retail")
    split = found.model.model_copy(update={"by_type": {"Jaala": found.model.predictor.shifted(0)}})
    fails = (FRESH["loan_type"] == "Jaala") & (FRESH.index % 2 == 0)
    book = FRESH.assign(default=FRESH["default"] | fails)
    weights = refresh(retail, type(found)("split", split, found.origin), book).weights
    moves = {x.loan_type: x.after - x.before for x in weights if x.rule == 0}
    assert abs(moves[None]) < 0.3
    assert moves["Jaala"] > 1


def test_refresh_refuses_the_loans_that_the_model_was_trained_on(retail):
    with pytest.raises(RiskfrontError, match="would count twice"):
        refresh(retail, "retail", TRAINING[::2], name="again")
    assert retail.kind_of("again") is None
