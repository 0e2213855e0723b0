import re
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from riskfront.errors import RiskfrontError
from riskfront.models.mamdani.family import RANKING
from riskfront.models.mamdani.genome import unpack
from riskfront.models.mamdani.rule_base import q_cplx
from riskfront.models.rule_list import degrees_of
from tests.models.awkward import (
    NUMBER,
    awkward_sample,
    frame_of,
    printed_degree,
    printed_pd,
    problem_of,
    with_fold_flipped,
)

SAMPLE = awkward_sample()
PROBLEM = problem_of("mamdani", SAMPLE)


def wandered(space, seed, count=30, steps=25):
    rng = np.random.default_rng(seed)
    genomes = space.sample(count, rng)
    for _ in range(steps):
        genomes = space.vary(genomes, rng.permutation(genomes), rng)
    return genomes


@pytest.mark.parametrize(("rows", "graded"), [(900, False), (3_000, False), (900, True)])
@pytest.mark.parametrize("loss", ["ranking", "rmse"])
def test_the_kernel_agrees_with_the_decoded_model(rows, graded, loss):
    sample = awkward_sample(rows, graded=graded)
    problem = problem_of("mamdani", sample, loss=loss)
    loans, weights = sample.loans.take(sample.training), sample.weights[sample.training]
    targets = problem.rows.moments[: len(loans)] / problem.rows.weights[: len(loans)]
    genomes = wandered(problem.space, 0, count=20)
    for genome, (found, size) in zip(genomes, problem.evaluate(genomes), strict=True):
        model = problem.decode(genome).predictor
        expected = model.q_rmse**2
        if loss == "ranking":
            (spread, shared), (_, variance) = np.cov(model.scores(loans), targets, aweights=weights)
            expected += RANKING * (1 - max(shared, 0) ** 2 / max(spread * variance, 1e-12))
        assert (found, size) == (pytest.approx(expected, abs=0.01), model.size)


@given(st.integers(0, 2**32), st.integers(1, 12))
def test_variation_gives_only_valid_rule_bases(seed, max_size):
    space = replace(PROBLEM.space, shape=PROBLEM.space.shape._replace(max_size=max_size))
    for genome in wandered(space, seed, count=6):
        slots, knots = unpack(genome, space.shape)
        rules = [tuple(slot) for slot in slots.tolist() if any(slot)]
        assert 1 <= np.count_nonzero(slots[:, 1:]) <= max_size
        assert len(set(rules)) == len(rules)
        assert slots[: len(rules), 1].all()
        for _, *codes in rules:
            columns = [(code - 1) // 4 for code in codes if code]
            assert columns == sorted(set(columns))
            assert all(codes[: len(columns)])
            assert (np.diff(knots[columns].astype(int)) >= 0).all()
        assert (knots < space.shape.counts[:, None]).all()
        assert np.array_equal(space.repaired(genome), genome)


@given(st.integers(0, 5), st.lists(st.floats(0, 1), min_size=4, max_size=4))
def test_the_sets_of_a_column_sum_to_one(column, shares):
    partition = PROBLEM.partitions[column]
    knots = partition.knots_at(sorted(shares))
    sets = [partition.condition(term, knots) for term in partition.terms(knots)]
    loans = SAMPLE.loans.take(SAMPLE.training)
    assert degrees_of(sets, loans).sum(axis=0) == pytest.approx(1, abs=0.016)


@pytest.mark.parametrize("loss", ["ranking", "rmse"])
@pytest.mark.parametrize("graded", [False, True])
def test_the_printed_rules_give_the_same_pd_by_hand(loss, graded):
    seeds = (
        "if debt is high and income is medium then very high; if income is missing then high;"
        "if late > 0 and home is rent or missing then high; if debt is low then very low"
    )
    problem = problem_of("mamdani", awkward_sample(graded=graded), loss=loss, rules=seeds)
    model = problem.decode(problem.starts[0]).predictor
    text, loans = model.describe(), awkward_sample(60, seed=9).loans
    rules = re.findall(r'The loan is "(\w+)"\n((?:   .*\n)+)', text)
    votes = re.findall(rf'({NUMBER}) × (total|support) [\w ]+"(\w+)"', text.replace("- ", "-"))
    by_hand = []
    for _, loan in frame_of(loans).iterrows():
        firings = {}
        for name, lines in rules:
            degrees = [printed_degree(line[7:], loan) for line in lines.splitlines()]
            firings.setdefault(name, []).append(min(degrees))
        joins = {"total": sum, "support": max}
        score = sum(float(points) * joins[how](firings[name]) for points, how, name in votes)
        by_hand.append(printed_pd(text, score))
    assert np.ptp(by_hand) > 0.2
    assert by_hand == pytest.approx(1 / (1 + np.exp(-model.log_odds(loans))))


def test_validation_scores_ignore_the_validation_outcomes():
    genome = wandered(PROBLEM.space, 2)[0]
    flipped = problem_of("mamdani", with_fold_flipped(SAMPLE))
    assert np.array_equal(PROBLEM.evaluate(genome[None]), flipped.evaluate(genome[None]))
    validation = PROBLEM.decode(genome).validation
    assert np.array_equal(np.isnan(validation), SAMPLE.training)
    assert np.array_equal(validation, flipped.decode(genome).validation, equal_nan=True)


def test_an_experts_rules_are_the_first_start():
    text = "if debt > 0.5 and home is rent then bad\nif income is high then good\n"
    problem = problem_of("mamdani", SAMPLE, rules=text + "if income is missing then bad")
    model = problem.decode(problem.starts[0]).predictor
    found = {(rule.concludes, *sorted(c.phrase for c in rule.conditions)) for rule in model.rules}
    assert (0, "income is high") in found
    assert (1, "income is missing") in found
    frame = frame_of(SAMPLE.loans)
    meant = (frame.debt > 0.5) & (frame.home == "rent") | frame.income.isna()
    assert np.mean(model.supports(SAMPLE.loans)[1] == meant) > 0.95
    assert len(problem.starts) == 4


def test_the_strongest_class_wins_and_the_default_rule_covers_the_rest():
    text = "if debt rises from 0.6 to 1 then bad; if late > 1 then good"
    problem = problem_of("mamdani", SAMPLE, rules=text)
    model = problem.decode(problem.starts[0]).predictor.model_copy(update={"fallback": 1})
    loans = SAMPLE.loans.take(np.arange(3))
    loans.values[[0, 2]] = [[0.8, 0.8, 0.1], [0, 3, 0]]
    assert model.winners(loans).tolist() == [1, 0, 1]


def test_q_cplx_is_the_mean_of_its_three_shares():
    found = q_cplx([("a is low", "b is high"), ("b is high",)], used=2, columns=5, sets=11)
    assert found == pytest.approx((0.5 / 4 + 1 / 4 + 1 / 10) / 3)


@pytest.mark.parametrize("options", [{"max_rules": "0"}, {"loss": "auc"}, {"rule": "3"}])
def test_a_bad_option_is_named(options):
    with pytest.raises(RiskfrontError, match=next(iter(options))):
        problem_of("mamdani", SAMPLE, **options)
