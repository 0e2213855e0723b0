import moocore
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from riskfront.optimizers.front import non_dominated
from riskfront.optimizers.nsga2 import crowded_standings
from riskfront.optimizers.survivors import Survivors

TIED = arrays(float, st.tuples(st.integers(1, 30), st.integers(1, 4)), elements=st.integers(0, 4))


def slow_front(points, among):
    def beaten(row):
        return any(
            (points[o] <= points[row]).all() and (points[o] < points[row]).any() for o in among
        )

    return [row for row in among if not beaten(row)]


def firsts(points):
    return sorted(np.unique(points, axis=0, return_index=True)[1])


@given(TIED)
def test_the_front_is_the_first_of_each_unbeaten_point(points):
    assert non_dominated(points).tolist() == slow_front(points, firsts(points))


@pytest.mark.parametrize("objectives", [1, 2, 3])
def test_nothing_has_an_empty_front(objectives):
    assert len(non_dominated(np.empty((0, objectives)))) == 0


def test_a_front_refuses_nan():
    with pytest.raises(ValueError, match="NaN"):
        non_dominated(np.array([[np.nan, 1.0]]))


@given(TIED)
def test_standings_follow_pareto_rank_and_repeats_come_last(points):
    standings, left, rank = crowded_standings(points), firsts(points), 0
    assert (np.delete(standings, left) > standings[left].max()).all()
    while left:
        front = slow_front(points, left)
        assert (np.floor(standings[front]) == rank).all()
        left, rank = [row for row in left if row not in front], rank + 1


@pytest.mark.parametrize("objectives", [2, 3])
def test_crowding_is_the_scaled_distance_between_neighbours(objectives):
    points = np.random.default_rng(0).dirichlet(np.ones(objectives), 40) * [1, 50, 7][:objectives]
    room = np.zeros(len(points))
    for values in points.T:
        order = values.argsort()
        room[order] += np.r_[np.inf, values[order][2:] - values[order][:-2], np.inf] / np.ptp(
            values
        )
    np.testing.assert_allclose(crowded_standings(points), 1 / (2 + room))


def test_ten_thousand_points_are_ranked_as_moocore_ranks_them():
    points = np.random.default_rng(0).random((10_000, 2))
    ranks = moocore.pareto_rank(points)
    np.testing.assert_array_equal(np.floor(crowded_standings(points)), ranks - ranks.min())


@given(st.integers(1, 8), st.lists(st.lists(st.integers(0, 6), max_size=12), max_size=5))
def test_survivors_are_the_best_offered_and_keep_their_own_objectives(capacity, batches):
    survivors, offered = Survivors(capacity, lambda objectives: objectives[:, 0]), []
    for batch in batches:
        costs = np.array(batch, dtype=float)[:, None]
        survivors.offer(np.c_[costs, -costs].astype(int), costs)
        offered += batch
        assert sorted(survivors.standings) == sorted(offered)[:capacity]
        assert survivors.genomes.tolist() == [[cost, -cost] for (cost,) in survivors.objectives]


def test_copies_of_the_best_point_do_not_crowd_out_worse_ones():
    survivors = Survivors(4, crowded_standings)
    points = np.array([[0.0, 1.0]] * 10 + [[1.0, 2.0], [2.0, 3.0], [3.0, 4.0]])
    survivors.offer(np.arange(13)[:, None], points)
    assert sorted(survivors.genomes[:, 0]) == [0, 10, 11, 12]
