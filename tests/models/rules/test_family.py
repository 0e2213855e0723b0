from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from riskfront.analysis.metrics import score
from riskfront.data.schema import Column, Loans, Schema
from riskfront.errors import RiskfrontError
from riskfront.models.logistic import fit_logistic
from tests.models.messy_sample import SCHEMA, messy_sample, problem_of


@cache
def constrained():
    """In truth debt raises the PD, and age lowers it: the first constraint fights the data."""
    return problem_of("rules", decreasing=("debt", "age"), increasing=("income",), max_size=60)


@given(st.integers(0, 2**32 - 1))
def test_monotone_constraints_hold_for_any_genome_and_any_loan(seed):
    rng, problem = np.random.default_rng(seed), constrained()
    genomes = problem.space.sample(1, rng)
    for _ in range(10):
        genomes = problem.space.mutate(genomes, rng)
    loans = messy_sample(200, seed).loans
    for genome in (genomes[0], problem.starts[-1], *problem.direct):
        predictor = problem.decode(genome).predictor
        for name, direction in (("debt", -1), ("age", -1), ("income", 1)):
            raised = loans.values.copy()
            raised[SCHEMA.positions[name]] += 10 ** rng.uniform(-2, 3, len(loans))
            change = predictor.log_odds(Loans(SCHEMA, raised)) - predictor.log_odds(loans)
            assert (direction * change > -1e-9).all()


def test_the_pd_is_calibrated_on_fresh_loans():
    problem, fresh = problem_of("rules", messy_sample(6000)), messy_sample(20_000, seed=1)
    for genome in (problem.starts[3], problem.starts[-1], *problem.direct):
        log_odds = problem.decode(genome).predictor.log_odds(fresh.loans)
        intercept, slope = fit_logistic(log_odds[None], fresh.defaults, fresh.weights)
        assert abs(intercept) < 0.15 and 0.88 < slope < 1.12


def test_noise_gives_a_flat_model():
    sample = messy_sample(2000, signal=0)
    problem = problem_of("rules", sample)
    fit = problem.decode(problem.starts[-1])
    assert fit.predictor.log_odds(sample.loans).std() < 0.15
    assert score(fit.validation, sample.defaults).metrics.auc < 0.56


def test_a_column_of_many_meaningless_categories_stays_out():
    sample = messy_sample(4000, signal=0.4)
    states = Column(name="state", kind="category", levels=tuple(map(str, range(40))))
    codes = np.random.default_rng(0).integers(40, size=4000)
    loans = Loans(
        Schema(columns=(*SCHEMA.columns, states)), np.vstack([sample.loans.values, codes])
    )
    problem = problem_of("rules", replace(sample, loans=loans), max_size=4)
    assert "state" not in problem.decode(problem.starts[-1]).predictor.columns


def test_hundreds_of_meaningless_columns_cost_little_and_do_not_flatter():
    def widened(sample):
        noise = np.random.default_rng(len(sample.loans)).normal(size=(300, len(sample.loans)))
        columns = [Column(name=f"noise {number}", kind="number") for number in range(300)]
        schema = Schema(columns=(*SCHEMA.columns, *columns))
        return replace(sample, loans=Loans(schema, np.vstack([sample.loans.values, noise])))

    def largest(sample):
        problem = problem_of("rules", sample)
        return problem.decode([problem.starts[-1], *problem.direct][-1])

    sample, fresh = messy_sample(1500), widened(messy_sample(8000, seed=1))
    narrow, wide = largest(sample), largest(widened(sample))
    aucs = [
        score(fit.predictor.log_odds(fresh.loans), fresh.defaults).metrics.auc
        for fit in (narrow, wide)
    ]
    flattered = score(wide.validation, sample.defaults).metrics.auc
    assert aucs[1] > aucs[0] - 0.01
    assert flattered < score(narrow.validation, sample.defaults).metrics.auc + 0.01


def test_weights_decide_which_loans_count():
    sample = messy_sample(3000)
    flipped = np.arange(3000) % 3 > 0
    sample.defaults[flipped] = 1 - sample.defaults[flipped]
    sample.weights[:] = np.where(flipped, 0.01, 2.98)
    problem, fresh = problem_of("rules", sample, max_size=4), messy_sample(seed=1)
    log_odds = problem.decode(problem.starts[-1]).predictor.log_odds(fresh.loans)
    assert score(log_odds, fresh.defaults).metrics.auc > 0.75


def test_an_experts_rule_is_among_the_starts():
    text = "if age is low and home is rent then risk is high"
    problem = problem_of("rules", max_size=4, options={"rules": text})
    (rule,) = problem.decode(problem.starts[-1]).predictor.rules
    assert {condition.column for condition in rule.conditions} == {"age", "home"}
    assert rule.weight > 0.5


def test_an_unknown_option_is_named():
    with pytest.raises(RiskfrontError, match="hidden"):
        problem_of("rules", options={"hidden": 3})
