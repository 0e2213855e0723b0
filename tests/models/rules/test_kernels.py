from dataclasses import replace
from functools import cache

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from riskfront.models.rules.fitness import make_regression
from riskfront.models.rules.genome import (
    MISSING,
    OCCUPIED,
    RAMP,
    SET,
    firings,
    genome_of,
    rules_of,
    unpack,
    unpack_knots,
)
from riskfront.models.rules.greedy import greedy_front, single_rules, top_end
from riskfront.models.rules.wording import rule_list
from tests.models.messy_sample import messy_sample, problem_of

SEEDS = st.integers(0, 2**32 - 1)
SAMPLE = messy_sample()
RIDGE = 0.5


@cache
def problem():
    return problem_of("rules", SAMPLE, max_size=10)


@cache
def regression():
    free = np.zeros(len(problem().grid.scales), dtype=int)
    return make_regression(problem().grid, SAMPLE.defaults, SAMPLE.weights, free, RIDGE)


def evolved(seed, count=20, generations=15):
    rng, space = np.random.default_rng(seed), problem().space
    genomes = space.sample(count, rng)
    for _ in range(generations):
        genomes = space.vary(genomes, rng.permutation(genomes), rng)
    return genomes


def slow_firing(rule):
    grid = problem().grid
    firing = np.ones(len(SAMPLE.loans))
    for kind, column, shape in map(unpack, rule[rule != 0]):
        values, knots = grid.values[column], grid.knots[column]
        if kind == SET:
            firing *= [shape >> int(group) & 1 for group in values]
        elif kind == MISSING:
            firing *= np.isnan(values)
        else:
            rise_start, rise_end, fall_start, fall_end = unpack_knots(shape)
            if rise_end:
                firing *= np.interp(values, knots[[rise_start, rise_end]], [0, 1])
            if fall_end:
                firing *= np.interp(values, knots[[fall_start, fall_end]], [1, 0])
    return np.nan_to_num(firing)


def slow_loss(rules):
    design = np.array([np.ones(len(SAMPLE.loans)), *map(slow_firing, rules)])
    penalty = np.diag([0] + [RIDGE] * len(rules))
    weighted = design * SAMPLE.weights
    weights = np.linalg.solve(weighted @ design.T + penalty, weighted @ SAMPLE.defaults)
    squares = SAMPLE.weights @ (SAMPLE.defaults - weights @ design) ** 2
    return (squares + weights @ penalty @ weights) / (2 * len(SAMPLE.loans))


@given(SEEDS)
def test_the_kernel_gives_the_loss_of_ridge_least_squares(seed):
    genomes = evolved(seed, count=4)
    losses, sizes = regression().evaluate(genomes).T
    np.testing.assert_allclose(losses, [slow_loss(rules_of(one)) for one in genomes], rtol=2e-3)
    assert sizes.tolist() == [np.count_nonzero(rules_of(one)) for one in genomes]


def test_a_loss_does_not_depend_on_the_rest_of_the_batch():
    genomes = evolved(0, count=1500)
    alone = [regression().evaluate(genome[None])[0] for genome in genomes]
    assert np.array_equal(regression().evaluate(genomes), alone)


@given(SEEDS)
def test_variation_gives_valid_genomes_in_one_standard_form(seed):
    for genome in evolved(seed):
        rules = rules_of(genome)
        assert np.array_equal(genome_of(rules, 10), genome)
        assert len(rules) and list(map(tuple, rules)) == sorted(set(map(tuple, rules)))[::-1]
        for rule in rules:
            conditions = [unpack(code) for code in rule if code]
            assert len({column for _, column, _ in conditions}) == len(conditions)
            for kind, column, shape in conditions:
                scale, occupied = (
                    problem().grid.scales[column],
                    problem().space.columns[column, OCCUPIED],
                )
                assert (kind == SET) == scale.is_category
                if kind == SET:
                    assert 0 < shape < occupied and shape & occupied == shape
                elif kind == RAMP:
                    knots = unpack_knots(shape)
                    edges = [edge for edge in (knots[:2], knots[2:]) if edge != (0, 0)]
                    flat = [knot for edge in edges for knot in edge]
                    assert edges and all(start < end for start, end in edges)
                    assert flat == sorted(flat) and flat[-1] < len(scale.knots)


@given(SEEDS)
def test_the_worded_rules_score_as_the_packed_ones(seed):
    grid, rules = problem().grid, rules_of(evolved(seed, count=1)[0])
    coefficients = np.random.default_rng(seed).normal(size=1 + len(rules))
    packed = coefficients[0] + coefficients[1:] @ firings(grid.values, grid.knots, rules)
    worded = rule_list(grid.scales, rules, coefficients)
    np.testing.assert_allclose(worded.log_odds(SAMPLE.loans), packed, atol=0.01)


def test_no_swap_improves_a_member_of_the_greedy_front():
    singles = single_rules(
        problem().grid, SAMPLE.defaults, np.arange(len(problem().grid.scales)), 1000
    )
    *_, best = greedy_front(regression(), singles, 3)
    swapped = [
        genome_of(np.vstack([np.delete(best, place, axis=0), rule]), 3)
        for place in range(3)
        for rule in singles
        if rule[0] not in best[:, 0]
    ]
    assert regression().evaluate(np.array(swapped))[:, 0].min() > slow_loss(best) * (1 - 2e-3)


def test_the_top_end_grows_within_its_limit_and_keeps_gaining():
    lists = top_end(regression(), np.unique(problem().space.hints, axis=0), 10, 50)
    sizes = [np.count_nonzero(rules) for rules in lists]
    assert len(sizes) > 1 and sizes == sorted(sizes) and sizes[0] > 10 and sizes[-1] <= 50
    assert (np.diff([slow_loss(rules) for rules in lists]) < 0).all()


def test_a_genome_that_breaks_a_constraint_scores_as_no_rules():
    debt = [scale.column.name for scale in problem().grid.scales].index("debt")
    start = problem().starts[:1]
    assert unpack(start[0, 0])[1] == debt
    losses = []
    for direction in (1, -1):
        directions = direction * (np.arange(len(problem().grid.scales)) == debt)
        losses.append(replace(regression(), directions=directions).evaluate(start)[0, 0])
    np.testing.assert_allclose(losses, [slow_loss(rules_of(start[0])), slow_loss([])], rtol=2e-3)
