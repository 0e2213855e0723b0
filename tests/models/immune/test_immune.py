import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from riskfront.errors import RiskfrontError
from riskfront.models.immune.censoring import Tolerance, censor
from riskfront.models.immune.genome import DetectorSpace
from tests.models.messy_sample import messy_sample, problem_of


@pytest.mark.parametrize(
    "tolerance", [Tolerance(0.0, 0.0), Tolerance(0.0, 0.1), Tolerance(0.12, 0.02)]
)
def test_the_kernel_censors_and_scores_as_the_definition_does(tolerance):
    rng = np.random.default_rng(0)
    inputs = rng.random((6, 50), dtype=np.float32)
    sets = DetectorSpace(3, 18, np.zeros(6)).sample(40, rng).reshape(40, 3, 6)
    expected, sizes = np.full((40, 50), -1.0), np.zeros(40)
    for number, slot in zip(*np.nonzero((sets >= 0).any(axis=2)), strict=True):
        used = sets[number, slot] >= 0
        distances = np.sqrt(((inputs[used].T - sets[number, slot, used] / 100) ** 2).mean(axis=1))
        free = distances[:30].min() - tolerance.margin
        if free > tolerance.radius:
            expected[number] = np.maximum(expected[number], (tolerance.radius or free) - distances)
            sizes[number] += used.sum()
    scores, counted = censor(sets, inputs, 30, tolerance)
    assert sizes.any()
    np.testing.assert_allclose(scores, expected, atol=1e-6)
    np.testing.assert_array_equal(counted, sizes)


@given(st.integers(1, 4), st.integers(1, 12), st.lists(st.floats(-1, 1), min_size=1, max_size=6))
def test_every_move_gives_a_set_within_the_size_limit(slots, max_size, leanings):
    space, rng = DetectorSpace(slots, max_size, np.array(leanings)), np.random.default_rng(0)
    drawn = space.sample(20, rng)
    drawn.flags.writeable = False
    for genomes in (drawn, space.mutate(drawn, rng), space.vary(drawn, drawn[::-1], rng)):
        assert genomes.dtype == np.int8
        assert genomes.min() >= -1 and genomes.max() <= 100
        assert set((genomes >= 0).sum(axis=1)) <= set(range(1, max_size + 1))


@pytest.mark.parametrize("guided", ["true", "false"])
@pytest.mark.parametrize("radius", ["variable", "0.15"])
def test_no_detector_matches_a_good_training_loan(guided, radius):
    sample = messy_sample()
    problem = problem_of("immune", sample, options={"guided": guided, "radius": radius})
    goods = sample.loans.take(sample.training & (sample.defaults == 0))
    for genome in problem.direct:
        model = problem.decode(genome).predictor
        highest = model.scores(goods).max()
        assert highest <= 0
        if radius == "variable":
            assert highest > -0.002
        else:
            assert {one.radius for one in model.detectors} == {0.15}


def test_plain_negative_selection_needs_only_good_loans_to_train():
    sample = messy_sample()
    sample.folds[sample.defaults == 1] = 0
    problem = problem_of("immune", sample, options={"guided": False, "detectors": 300})
    model = problem.decode(problem.direct[-1]).predictor
    assert len(model.detectors) == 300
    assert model.size == 300 * len(model.scaling)


def test_a_radius_that_nothing_survives_is_refused():
    with pytest.raises(RiskfrontError, match="lower the option radius"):
        problem_of("immune", options={"radius": 1})


def test_the_printed_detectors_give_the_log_odds():
    sample = messy_sample()
    problem = problem_of("immune", sample)
    model = problem.decode(problem.direct[-1]).predictor
    text, inputs, depths = model.describe(), model.scaling.matrix(sample.loans), []
    for radius, centre in re.findall(r"radius (\S+) around (.*)", text):
        gaps = [
            inputs[int(at) - 1] - float(x) for at, x in re.findall(r"x(\d+) = ([\d.]+)", centre)
        ]
        depths.append(float(radius) - np.sqrt(np.mean(np.square(gaps), axis=0)))
    intercept, slope = map(float, re.search(r"total = (\S+) \+ (\S+) × score", text).groups())
    np.testing.assert_allclose(
        intercept + slope * np.max(depths, axis=0), model.log_odds(sample.loans)
    )
