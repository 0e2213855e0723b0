import numpy as np
import pytest
from scipy.special import expit

from riskfront.analysis.sigma_filter import update_rules
from riskfront.models.logistic import fit_logistic
from tests.given_models import high, random_loans, rules_of


def rules_with(base, *weights):
    terms = [[weight, high(name, 2, 8)] for weight, name in zip(weights, "abc", strict=True)]
    return rules_of(base, *terms)


def state_of(rules):
    return [rules.base, *(rule.weight for rule in rules.rules)]


def updated(old, truth, count=6_000, order=None, keep_sign=(False,) * 3, **options):
    loans = random_loans(count)
    defaults = 1.0 * (np.random.default_rng(1).random(count) < expit(truth.log_odds(loans)))
    rows = np.arange(count) if order is None else order(defaults)
    update = update_rules(
        old,
        loans.take(rows),
        defaults[rows],
        np.ones(count),
        training_loans=options.pop("training_loans", 20_000),
        keep_sign=np.array(keep_sign),
        **options,
    )
    return update, fit_logistic(old.firings(loans), defaults, np.ones(count), ridge=1e-6)


OLD = rules_with(-2, 1, 0.5, -1)
NEW = rules_with(-1.5, 2, -0.5, -1)


@pytest.mark.parametrize("noise", [1, 10])
def test_with_much_noise_the_filter_finds_the_plain_fit_to_the_new_loans(noise):
    update, plain = updated(OLD, NEW, noise=noise)
    assert state_of(update.rules) == pytest.approx(plain, abs=0.06)


def test_without_noise_old_and_new_loans_count_alike():
    update, plain = updated(OLD, rules_with(-1.8, 1.3, 0.3, -1), noise=0, training_loans=6_000)
    assert state_of(update.rules) == pytest.approx((plain + state_of(OLD)) / 2, abs=0.03)


def test_the_default_noise_follows_a_change_and_ignores_luck():
    moved, plain = updated(OLD, NEW)
    assert state_of(moved.rules) == pytest.approx(plain, abs=0.08)
    still, lucky = updated(OLD, OLD, count=500)
    distances = [
        np.abs(np.subtract(x, state_of(OLD))).max() for x in (state_of(still.rules), lucky)
    ]
    assert distances[0] < distances[1] / 3


def test_a_file_sorted_by_outcome_gives_the_same_weights():
    in_order, _ = updated(OLD, NEW, order=np.argsort)
    assert state_of(in_order.rules) == pytest.approx(state_of(updated(OLD, NEW)[0].rules), abs=0.03)


def test_a_constrained_weight_stops_at_zero_and_the_base_makes_up_for_it():
    update, plain = updated(OLD, NEW, keep_sign=(True, True, True))
    base, first, second, _ = state_of(update.rules)
    assert second == 0
    assert first > 1.5
    assert base < plain[0] - 0.1
    assert [rule.conditions for rule in update.rules.rules] == [x.conditions for x in OLD.rules]
