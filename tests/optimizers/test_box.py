import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from riskfront.optimizers.box import Box, _cross


@given(
    st.lists(st.tuples(st.floats(-1e6, 1e6), st.floats(0, 1e6)), min_size=1, max_size=5),
    st.integers(0, 12),
)
def test_every_move_stays_in_the_box_and_leaves_the_parents_alone(ranges, count):
    low, spans = np.array(ranges).T
    box, rng = Box(low, low + spans), np.random.default_rng(0)
    parents = box.sample(count, rng)
    parents.flags.writeable = False
    for genomes in (parents, box.vary(parents, parents[::-1], rng), box.mutate(parents, rng)):
        assert genomes.shape == (count, len(low))
        assert ((box.low <= genomes) & (genomes <= box.high)).all()


def test_a_neighbour_differs_in_one_gene():
    box, rng = Box(np.zeros(6), np.ones(6)), np.random.default_rng(0)
    genomes = box.sample(50, rng)
    assert ((box.mutate(genomes, rng) != genomes).sum(axis=1) == 1).all()


def test_the_crossover_kernel_is_simulated_binary_crossover():
    rng = np.random.default_rng(0)
    mothers, fathers = rng.random((2, 30, 7))
    draws = rng.random((30, 7), dtype=np.float32)
    quarter, u = np.divmod(4 * draws.astype(float), 1)
    beta = np.where(u <= 0.5, 2 * u, 1 / (2 - 2 * u)) ** (1 / 16)
    near_mother = ((1 + beta) * mothers + (1 - beta) * fathers) / 2
    choices = [mothers + fathers - near_mother, near_mother, mothers, fathers]
    expected = np.choose(quarter.astype(int), choices).clip(0, 1)
    np.testing.assert_allclose(
        _cross(mothers, fathers, np.zeros(7), np.ones(7), draws), expected, atol=1e-6
    )


@pytest.mark.parametrize("high", [-1.0, np.inf, np.nan])
def test_bad_bounds_are_refused(high):
    with pytest.raises(ValueError, match="finite bounds"):
        Box(np.zeros(1), np.array([high]))
