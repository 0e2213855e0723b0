"""Promises that the three families share, checked on their problems directly."""

from dataclasses import replace

import numpy as np
import pytest

from riskfront.analysis.metrics import score
from riskfront.data.schema import Loans
from riskfront.errors import RiskfrontError
from tests.models.messy_sample import SCHEMA, messy_sample, problem_of

SEARCHED = [("trees", "pso"), ("net", "pso"), ("immune", "clonal")]
each_family = pytest.mark.parametrize(("family", "optimizer"), SEARCHED)


def genomes_of(problem, count=10):
    rng = np.random.default_rng(0)
    drawn = problem.space.sample(count, rng)
    return np.vstack([problem.starts, problem.space.vary(drawn, drawn[::-1], rng)])


@each_family
def test_an_evaluation_does_not_depend_on_its_batch(family, optimizer):
    problem = problem_of(family, optimizer=optimizer)
    genomes = genomes_of(problem)
    alone = np.vstack([problem.evaluate(genome[None]) for genome in genomes])
    assert np.isfinite(alone).all()
    np.testing.assert_array_equal(problem.evaluate(genomes), alone)


@each_family
def test_no_model_is_larger_than_max_size(family, optimizer):
    problem = problem_of(family, optimizer=optimizer, max_size=5)
    sizes = {problem.decode(genome).predictor.size for genome in genomes_of(problem)}
    assert max(sizes) <= 5
    assert len(sizes) >= 3


@each_family
def test_the_search_never_sees_the_validation_outcomes(family, optimizer):
    sample = messy_sample()
    flipped = replace(
        sample, defaults=np.where(sample.training, sample.defaults, 1 - sample.defaults)
    )
    first, second = (problem_of(family, one, optimizer=optimizer) for one in (sample, flipped))
    np.testing.assert_array_equal(first.starts, second.starts)
    genomes = genomes_of(first)
    np.testing.assert_array_equal(first.evaluate(genomes), second.evaluate(genomes))


@pytest.mark.parametrize("family", ["trees", "net", "immune"])
def test_the_best_model_ranks_and_is_calibrated_on_new_loans(family):
    sample, new = messy_sample(3000), messy_sample(20_000, seed=1)
    problem = problem_of(family, sample)

    def validated(fit):
        rows = ~np.isnan(fit.validation)
        return score(fit.validation[rows], sample.defaults[rows]).metrics

    best = min(
        map(problem.decode, problem.direct or problem.starts), key=lambda fit: validated(fit).loss
    )
    log_odds = best.predictor.log_odds(new.loans)
    figures = score(log_odds, new.defaults).metrics
    assert figures.auc > 0.76
    assert figures.loss == pytest.approx(validated(best).loss, abs=0.04)
    assert np.mean(1 / (1 + np.exp(-log_odds))) == pytest.approx(new.defaults.mean(), abs=0.04)


@pytest.mark.parametrize("family", ["trees", "net", "immune"])
def test_weights_move_the_pd(family):
    sample = messy_sample(signal=0)
    weights = 1 + 3 * sample.defaults
    problem = problem_of(family, replace(sample, weights=weights / weights.mean()))
    predictor = problem.decode((problem.direct or problem.starts)[0]).predictor
    pds = 1 / (1 + np.exp(-predictor.log_odds(sample.loans)))
    assert pds.mean() == pytest.approx(0.8, abs=0.05)


@each_family
def test_any_loan_gets_finite_log_odds(family, optimizer):
    problem = problem_of(family, optimizer=optimizer)
    values = np.tile([np.nan, 1e308, -1e308, 0.0], (5, 1))
    values[3] = np.nan, -1, 2, 0
    for genome in problem.starts:
        predictor = problem.decode(genome).predictor
        assert np.isfinite(predictor.log_odds(Loans(SCHEMA, values))).all()
        assert type(predictor).model_validate_json(predictor.model_dump_json()) == predictor


@pytest.mark.parametrize(
    ("family", "options"),
    [
        ("net", {"hidden": "0"}),
        ("net", {"hiden": 3}),
        ("trees", {"depth": "deep"}),
        ("immune", {"radius": "wide"}),
        ("immune", {"radius": "7"}),
    ],
)
def test_a_bad_option_is_named(family, options):
    with pytest.raises(RiskfrontError, match=f"options of {family}: {min(options)}"):
        problem_of(family, options=options)


@pytest.mark.parametrize("family", ["trees", "net", "immune"])
def test_constant_columns_alone_are_refused(family):
    sample = messy_sample()
    constant = replace(sample, loans=Loans(SCHEMA, np.ones_like(sample.loans.values)))
    with pytest.raises(RiskfrontError, match="no input column varies"):
        problem_of(family, constant)
