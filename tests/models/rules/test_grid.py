import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from riskfront.data.schema import UNSEEN, Column, Loans, Schema
from riskfront.models.rules.grid import GROUPS, KNOTS, make_grid


def loans_of(values, **column):
    column = Column(name="x", kind="category" if column else "number", **column)
    return Loans(Schema(columns=(column,)), np.array([values], dtype=float))


@given(st.lists(st.floats(-1e29, 1e29) | st.just(np.nan), min_size=1, max_size=200))
def test_knots_rise_strictly_on_any_numbers(values):
    grid = make_grid(loans_of(values))
    for scale, knots, encoded in zip(grid.scales, grid.knots, grid.values, strict=True):
        assert len(scale.knots) <= KNOTS
        assert (np.diff(scale.knots) > 0).all() and (np.diff(knots[: len(scale.knots)]) > 0).all()
        assert np.isnan(encoded).any() == scale.gaps and not np.isinf(encoded).any()


def test_knots_are_round_numbers():
    (scale,) = make_grid(loans_of(np.random.default_rng(0).uniform(1e4, 9e4, 5000))).scales
    assert len(scale.knots) == KNOTS and all(knot % 100 == 0 for knot in scale.knots)


def test_a_column_that_is_mostly_zero_has_knots_over_the_rest():
    (scale,) = make_grid(loans_of([0] * 5000 + list(range(1, 101)))).scales
    assert scale.knots[0] == 0 and len(scale.knots) > 20 and scale.knots[-1] > 90


def test_a_constant_column_is_left_out():
    assert make_grid(loans_of([3] * 50)).scales == ()
    assert make_grid(loans_of([0] * 50, levels=("a", "b"))).scales == ()


def test_a_gap_that_training_never_met_counts_as_the_median():
    (scale,) = make_grid(loans_of([0, 10, 40] * 5)).scales
    assert scale.ramp((0, 2), None).gap == 0.25 and scale.ramp(None, (0, 2)).gap == 0.75


def test_an_unseen_category_goes_with_the_majority():
    (scale,) = make_grid(loans_of([0] * 90 + [1] * 10, levels=("big", "small"))).scales
    unseen = loans_of([UNSEEN], levels=("big", "small"))
    assert scale.one_of(np.array([False, True, False])).degrees(unseen) == 1
    assert scale.one_of(np.array([False, False, True])).degrees(unseen) == 0


def test_only_the_commonest_categories_are_named():
    levels = tuple(f"branch {number}" for number in range(80))
    (scale,) = make_grid(loans_of(np.repeat(range(80), range(80)), levels=levels)).scales
    assert set(scale.levels) == set(levels[-(GROUPS - 1) :])
