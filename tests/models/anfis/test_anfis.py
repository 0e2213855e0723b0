import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit

from riskfront.analysis.metrics import score
from riskfront.errors import RiskfrontError
from riskfront.models.anfis import fitness, hybrid
from riskfront.models.anfis.network import Anfis
from riskfront.models.anfis.starts import forward_order, genes_of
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
FACTORS = {"means": ("Debt", "income"), "conduct": ("late", "flag", "left out")}
SHAPES = pytest.mark.parametrize("membership", ["bell", "sigmoid"])


def random_layouts(problem, count):
    genomes = problem.space.sample(count, np.random.default_rng(0))
    return genomes, [fitness.layout_of(genes, 0, 99, problem.training.sigmoid) for genes in genomes]


def slow_fit(training, layout, weights=None):
    """Give the penalised squared error, and each loan's output."""
    weights = training.weights.astype(float) if weights is None else weights
    inputs, rules = training.inputs.astype(float), len(layout.centres)
    z = (inputs[layout.premises] - layout.centres[..., None]) / layout.widths[..., None]
    firings = (expit(z) if training.sigmoid else 1 / (1 + z**4)).prod(axis=1)
    terms = np.vstack([np.ones(len(weights)), inputs[layout.linear]])
    features = np.vstack([share * terms for share in firings / firings.sum(axis=0)])
    mean = np.full((rules, rules), 1 / rules)
    slopes = np.ones(len(layout.linear))
    penalty = np.kron(mean / rules, np.diag(np.r_[1e-3, training.ridge * slopes]))
    penalty += np.kron(np.eye(rules) - mean, np.diag(np.r_[1, training.likeness * slopes]))
    weighted = features * weights
    best = np.linalg.solve(weighted @ features.T + penalty, weighted @ training.targets)
    outputs = best @ features
    return weights @ (outputs - training.targets) ** 2 + best @ penalty @ best, outputs


@SHAPES
def test_the_kernel_agrees_with_plain_least_squares(membership):
    problem = problem_of("anfis", SAMPLE, membership=membership)
    genomes, layouts = random_layouts(problem, 20)
    targets = problem.training.targets
    errors = [slow_fit(problem.training, layout)[0] for layout in layouts]
    losses = problem.evaluate(genomes)[:, 0]
    assert losses * targets.var() * len(targets) == pytest.approx(errors, rel=1e-4)


@SHAPES
def test_the_gradient_matches_finite_differences(membership):
    problem = problem_of("anfis", SAMPLE, membership=membership)
    training, step = problem.training, 1e-5
    for layout in random_layouts(problem, 4)[1]:
        found = hybrid.gradient(training, hybrid.solved(training, layout))
        expected = np.empty_like(found)
        for place in np.ndindex(found.shape):
            move = np.zeros_like(found)
            move[place] = step
            up, down = (
                layout._replace(centres=layout.centres + m[0], widths=layout.widths * np.exp(m[1]))
                for m in (move, -move)
            )
            expected[place] = (slow_fit(training, up)[0] - slow_fit(training, down)[0]) / (2 * step)
        assert found == pytest.approx(expected, rel=5e-3, abs=2e-3)


def test_hybrid_learning_lowers_the_error():
    problem = problem_of("anfis", SAMPLE)
    for layout in random_layouts(problem, 5)[1]:
        before, after = (hybrid.learn(problem.training, layout, epochs) for epochs in (0, 10))
        assert after.error < before.error


def test_left_out_outputs_equal_refits_without_the_loan():
    problem = problem_of("anfis", SAMPLE)
    training, (layout,) = problem.training, random_layouts(problem, 1)[1]
    found = hybrid.left_out(training, hybrid.solved(training, layout))
    for loan in range(5):
        weights = training.weights * (np.arange(len(found)) != loan)
        assert found[loan] == pytest.approx(slow_fit(training, layout, weights)[1][loan], abs=1e-4)


@given(st.integers(0, 2**32), st.integers(1, 60))
def test_a_layout_fits_its_size_and_survives_being_written_as_genes(seed, max_size):
    genes = np.random.default_rng(seed).choice([0, 0.2, 0.6, 0.9, 1], fitness.GATES + 8)
    layout = fitness.layout_of(genes, 3, max_size, False)
    assert 1 <= layout.centres.size + len(layout.centres) * len(layout.linear) <= max_size
    again = fitness.layout_of(genes_of(layout, np.arange(3, 11)), 3, max_size, False)
    for before, after in zip(layout, again, strict=True):
        assert after == pytest.approx(before)


def test_a_copy_of_a_chosen_input_comes_last():
    a, b = np.random.default_rng(0).normal(size=(2, 500))
    assert forward_order(np.array([b, a, a]), 2 * a + b, np.ones(500), 3).tolist() == [1, 0, 2]


def rules_by_hand(block, values):
    firings, outputs = [], []
    for premise, formula in re.findall(r"\d+\. (.*),\n   (.*)", block):
        firing = 1.0
        pattern = rf"(\w+) is (\w+) ({NUMBER}) \(width ({NUMBER})\)"
        for name, side, centre, width in re.findall(pattern, premise):
            z = (values[name] - float(centre)) / float(width)
            firing *= {"near": 1 / (1 + z**4), "above": expit(z), "below": expit(-z)}[side]
        terms = re.findall(rf"({NUMBER})(?: ([xf]\d+))?", formula.replace("- ", "-"))
        firings.append(firing)
        outputs.append(sum(float(factor) * values.get(name, 1) for factor, name in terms))
    return np.average(outputs, weights=firings)


def input_by_hand(formula, loan):
    if flag := re.fullmatch("1 if (.*), else 0", formula):
        return printed_degree(flag[1], loan)
    column, rest = formula.split(", ", 1)
    _, low, _, high, gap = map(float, re.findall(NUMBER, rest))
    return gap if np.isnan(loan[column]) else np.interp(loan[column], (low, high), (0, 1))


@SHAPES
@pytest.mark.parametrize("factors", [None, FACTORS])
def test_the_printed_network_gives_the_same_pd_by_hand(membership, factors):
    problem = problem_of("anfis", SAMPLE, factors=factors, membership=membership)
    model = problem.decode(problem.direct[-1]).predictor
    text, loans = model.describe(), awkward_sample(30, seed=9).loans
    by_hand = []
    for _, loan in frame_of(loans).iterrows():
        inputs = re.findall(r"^(x\d+) = (.*)", text, re.MULTILINE)
        values = {name: input_by_hand(formula, loan) for name, formula in inputs}
        for block in text.split("\n\n"):
            if title := re.match(r"f\d+|The score", block):
                values[title[0]] = rules_by_hand(block, values)
        by_hand.append(printed_pd(text, values["The score"]))
    assert np.ptp(by_hand) > 0.5
    assert by_hand == pytest.approx(expit(model.log_odds(loans)))
    assert model.size == len(re.findall(r"\d \(width|\d [xf]\d", text))


def test_each_factor_has_a_network_on_its_own_columns():
    problem = problem_of("anfis", SAMPLE, factors=FACTORS, max_size=40)
    objectives = problem.evaluate(problem.starts)
    best = objectives[:, 0].argmin()
    fit = problem.decode(problem.starts[best])
    model, held = fit.predictor, ~SAMPLE.training
    read = {f.name: {model.scaling.inputs[at].column for at in f.inputs} for f in model.factors}
    assert read == {
        "means": {"debt", "income"},
        "conduct": {"late", "flag"},
        "other columns": {"home", "noise"},
    }
    assert model.size <= objectives[best, 1] <= 40
    assert score(fit.validation[held], SAMPLE.defaults[held]).metrics.auc > 0.75
    with pytest.raises(RiskfrontError, match="--max-size of 11"):
        problem_of("anfis", SAMPLE, factors=FACTORS, max_size=10)


def test_validation_scores_ignore_the_validation_outcomes():
    plain, flipped = (problem_of("anfis", one) for one in (SAMPLE, with_fold_flipped(SAMPLE)))
    before, after = (problem.decode(problem.direct[-1]) for problem in (plain, flipped))
    assert np.array_equal(before.validation, after.validation, equal_nan=True)
    assert before.predictor != after.predictor


def test_a_model_file_that_reads_an_undefined_input_is_refused():
    problem = problem_of("anfis", SAMPLE)
    document = problem.decode(problem.direct[0]).predictor.model_dump()
    document["network"]["rules"][0]["slopes"][99] = 1.0
    with pytest.raises(ValueError, match="not defined"):
        Anfis.model_validate(document)
