import re

import numpy as np
import pytest
from scipy.special import expit

from riskfront.analysis.metrics import score
from riskfront.models.net.backprop import backward
from tests.models.messy_sample import messy_sample, problem_of


def slow_loss(parameters, hidden, inputs, defaults, weights):
    inner, outputs = parameters[: -1 - hidden].reshape(hidden, -1), parameters[-1 - hidden : -1]
    log_odds = parameters[-1] + outputs @ np.tanh(inner @ inputs.T)
    return weights @ (np.logaddexp(0, log_odds) - defaults * log_odds)


@pytest.mark.parametrize(("hidden", "width"), [(1, 2), (5, 7)])
def test_the_gradient_matches_finite_differences(hidden, width):
    rng = np.random.default_rng(0)
    parameters = rng.normal(size=hidden * (width + 1) + 1).astype(np.float32)
    batch = rng.normal(size=(20, width)), rng.integers(2, size=20), rng.random(20)
    batch = tuple(part.astype(np.float32) for part in batch)
    gradient = np.empty_like(parameters)
    backward(parameters, batch, np.empty((hidden, 20), "f4"), np.empty(20, "f4"), gradient)
    expected = [
        (
            slow_loss(parameters + step, hidden, *batch)
            - slow_loss(parameters - step, hidden, *batch)
        )
        / 2e-6
        for step in 1e-6 * np.eye(len(parameters))
    ]
    np.testing.assert_allclose(gradient, expected, atol=2e-3)


def test_the_stored_net_is_the_one_that_was_trained():
    sample = messy_sample()
    problem = problem_of("net", sample)
    inputs = np.c_[problem.scaling.matrix(sample.loans).T - problem.centres, np.ones(900)]
    for net in problem.trained[-1]:
        stored = problem._network(net).log_odds(sample.loans)
        np.testing.assert_allclose(stored, net.scores(inputs.astype("f4")), atol=0.01)


def test_the_printed_formulas_give_the_log_odds_and_the_size():
    sample = messy_sample()
    problem = problem_of("net", sample)
    for genome in problem.direct:
        net = problem.decode(genome).predictor
        names = {f"x{at}": row for at, row in enumerate(net.scaling.matrix(sample.loans), start=1)}
        formulas = re.findall(r"^(?:h\d+|score|total) = .*", net.describe(), re.MULTILINE)
        exec("\n".join(formulas).replace("×", "*"), {"sigmoid": expit}, names)
        np.testing.assert_allclose(names["total"], net.log_odds(sample.loans), atol=1e-9)
        assert net.size == "".join(formulas[:-1]).count("×")


def test_the_papers_settings_give_one_whole_net():
    options = {"hidden": "23", "prune": "false", "ranges": "maximum", "penalty": "0"}
    problem = problem_of("net", options=options)
    (genome,) = problem.direct
    assert len(problem.decode(genome).predictor.units) == 23


def test_a_net_that_has_learnt_noise_validates_at_chance():
    sample = messy_sample(500, signal=0)
    problem = problem_of("net", sample, options={"penalty": 0, "epochs": 300, "prune": False})
    trained = problem._network(problem.trained[-1][0]).log_odds(sample.loans)
    assert score(trained, sample.defaults).metrics.auc > 0.75
    assert score(problem.decode(problem.direct[0]).validation, sample.defaults).metrics.auc < 0.56
