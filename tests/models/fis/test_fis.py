import re

import numpy as np
import pytest
from scipy.special import logit

from riskfront.analysis.metrics import score
from riskfront.data.schema import Column, Loans, Schema
from riskfront.errors import RiskfrontError
from riskfront.models.fis import family
from riskfront.models.problem import Sample
from tests.models.awkward import NUMBER, awkward_sample, frame_of, printed_degree, problem_of

SAMPLE = awkward_sample()
RULES = "if debt is high then very high\nif home is rent then high\nif noise is low then low"


def numeric_sample(values, defaults):
    columns = tuple(Column(name=f"c{number}", kind="number") for number in range(len(values)))
    count = len(defaults)
    loans = Loans(Schema(columns=columns), np.array(values, dtype=float))
    return Sample(loans, defaults.astype(float), np.ones(count), np.arange(count) % 5)


def test_rules_read_off_the_loans_conclude_their_own_default_rates():
    rng = np.random.default_rng(0)
    a, b, noise = rng.integers(2, size=(3, 20_000))
    rates = np.array([[0.1, 0.5], [0.7, 0.2]])[a, b]
    sample = numeric_sample([noise, a, b], rng.random(len(a)) < rates)
    model = problem_of("fis", sample).decode(np.array([1, 4])).predictor
    assert (model.columns, model.size) == ({"c1", "c2"}, 8)
    assert model.log_odds(sample.loans) == pytest.approx(logit(rates), abs=0.12)


def test_choosing_among_many_useless_columns_does_not_flatter_validation():
    rng = np.random.default_rng(0)
    sample = numeric_sample(rng.normal(size=(50, 600)), rng.random(600) < 0.5)
    problem = problem_of("fis", sample)
    fit = problem.decode(problem.direct[-1])
    assert score(fit.validation, sample.defaults).metrics.auc < 0.56


def test_a_thinned_sample_is_validated_on_all_of_one_fold(monkeypatch):
    monkeypatch.setattr(family, "MAX_LOANS", 500)
    fit = problem_of("fis", SAMPLE).decode(np.array([1, 8]))
    held = ~SAMPLE.training
    assert np.array_equal(~np.isnan(fit.validation), held)
    assert score(fit.validation[held], SAMPLE.defaults[held]).metrics.auc > 0.65


def test_the_printed_rules_give_the_same_pd_by_hand():
    model = problem_of("fis", SAMPLE).decode(np.array([3, 32])).predictor
    text, loans = model.describe(), awkward_sample(40, seed=9).loans
    rules = re.findall(rf"(Add|Subtract) ({NUMBER})\n((?:   .*\n)+)", text)
    totals = np.full(len(loans), float(re.search(rf"Start from ({NUMBER})\.", text)[1]))
    for row, loan in frame_of(loans).iterrows():
        for verb, amount, lines in rules:
            firing = np.prod([printed_degree(line[7:], loan) for line in lines.splitlines()])
            totals[row] += firing * float(amount) * (1 if verb == "Add" else -1)
    assert np.ptp(totals) > 1
    assert totals == pytest.approx(model.log_odds(loans))


def expert_weights(**options):
    problem = problem_of("fis", SAMPLE, rules=RULES, **options)
    (genome,) = problem.direct
    return np.array([rule.weight for rule in problem.decode(genome).predictor.rules])


def test_an_experts_rules_keep_their_relative_strengths():
    weights = expert_weights()
    assert weights[1] > 0.3
    assert weights / weights[1] == pytest.approx([2, 1, -1], abs=0.01)


def test_refitting_finds_out_an_experts_useless_rule():
    debt, _, noise = expert_weights(refit="true")
    assert abs(noise) < 0.4 < 1 < debt


def test_an_experts_rules_are_never_cut_to_fit():
    with pytest.raises(RiskfrontError, match="size 3, above --max-size 2"):
        expert_weights(max_size=2)
