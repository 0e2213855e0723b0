import numpy as np
import pytest

from riskfront.models.rule_list import degrees_of
from riskfront.models.trees.bins import condition_of
from riskfront.models.trees.selection import fire, held_scores, select
from tests.models.messy_sample import messy_sample, problem_of


@pytest.fixture(scope="module")
def problem():
    sample = messy_sample()
    sample.loans.column("age")[:2] = np.nan  # too few gaps to learn from
    return problem_of("trees", sample, options={"depth": "4"})


def test_each_path_fires_as_its_printed_conditions_do(problem):
    forest, rows = problem.final.forest, problem.rows
    fired = fire(rows.bins, forest.columns, forest.members)
    assert len(fired) > 200
    for takes, columns, members in zip(fired, forest.columns, forest.members.tolist(), strict=True):
        tests = [(at, bins) for at, bins in zip(columns, members, strict=True) if at >= 0]
        conditions = [condition_of(rows.scales[at], bins) for at, bins in tests]
        assert len({one.column for one in conditions}) == len(conditions)
        np.testing.assert_array_equal(degrees_of(conditions, rows.sample.loans).prod(axis=0), takes)


def test_the_moments_are_weighted_covariances(problem):
    forest, sample = problem.final.forest, problem.rows.sample
    fired = fire(problem.rows.bins, forest.columns, forest.members)
    expected = (
        np.cov(fired, sample.defaults, aweights=sample.weights, ddof=0) * sample.weights.sum()
    )
    np.testing.assert_allclose(forest.gram, expected[:-1, :-1], atol=0.01)
    np.testing.assert_allclose(forest.gains, expected[-1, :-1], atol=0.01)


def slow_select(gram, gains, lengths, allowed, size, ridge, tilt):
    def fit(picks):
        return np.linalg.solve(
            gram[np.ix_(picks, picks)] + ridge * np.eye(len(picks)), gains[picks]
        )

    def worth(path):
        saving = gains[[*picks, path]] @ fit([*picks, path]) - gains[picks] @ fit(picks)
        return saving / lengths[path] ** tilt

    picks = []
    while open_paths := set(np.flatnonzero(allowed & (lengths <= size - lengths[picks].sum()))) - {
        *picks
    }:
        picks.append(max(open_paths, key=worth))
    return picks, fit(picks)


@pytest.mark.parametrize(("size", "ridge", "tilt"), [(1, 1.0, 0.0), (9, 3.0, 1.0), (20, 50.0, 2.0)])
def test_the_kernel_is_forward_selection_with_ridge_weights(size, ridge, tilt):
    rng = np.random.default_rng(size)
    features = rng.normal(size=(30, 8)) @ rng.normal(size=(8, 80)) + rng.normal(size=(30, 80))
    gram, gains = (features @ features.T).astype("f4"), features @ rng.normal(size=80)
    arguments = gram, gains, rng.integers(1, 4, 30), rng.random(30) < 0.8, size, ridge, tilt
    (picks, weights), expected = select(*arguments), slow_select(*arguments)
    assert picks.tolist() == expected[0]
    np.testing.assert_allclose(weights, expected[1], rtol=1e-3)


def test_held_scores_are_the_centred_sum_of_the_picked_paths(problem):
    part = problem.tuning[0]
    forest, (settings, usable) = part.forest, problem._read(problem.starts[-3:-2])
    picks = forest.picks(settings[0], usable[0])
    ridged = forest.gram[np.ix_(picks, picks)] + settings[0, 4] * np.eye(len(picks))
    centred = part.fired[picks] - forest.shares[picks, None]
    scores = held_scores(forest.paths, forest.moments, part.fired, settings, usable)
    np.testing.assert_allclose(
        scores[0], np.linalg.solve(ridged, forest.gains[picks]) @ centred, atol=1e-4
    )


def test_genes_limit_the_depth_and_shut_out_columns(problem):
    genome = problem.starts[-1].copy()
    model = problem.decode(genome).predictor
    assert "debt" in model.columns
    assert max(len(rule.conditions) for rule in model.rules) > 1
    genome[1] = genome[6] = 0
    model = problem.decode(genome).predictor
    assert "debt" not in model.columns
    assert {len(rule.conditions) for rule in model.rules} == {1}
