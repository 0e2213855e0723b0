import numpy as np
import pytest

from riskfront.errors import RiskfrontError
from riskfront.optimizers.box import Box
from riskfront.optimizers.pymoo_algorithm import RECIPES
from riskfront.optimizers.table import BUILT_IN, make_optimizer

BOX = Box(np.full(4, -5.0), np.full(4, 5.0))
EVERY = [*BUILT_IN, *(f"pymoo:{name}" for name in RECIPES)]
SOME = [*BUILT_IN, "pymoo:NSGA3", "pymoo:CMAES"]


def bowl(genomes):
    """A loss and a whole-number size, as families give."""
    return np.c_[((genomes - 1) ** 2).sum(axis=1), 1 + (np.abs(genomes) > 2).sum(axis=1)]


def frozen(state):
    for array in state.values():
        assert array.dtype.kind in "fi"
        array.flags.writeable = False
    return state


def run(name, generations, population=16, rebuild_every=None):
    """Give every batch asked for. A migrant arrives every fifth generation."""
    optimizer = make_optimizer(name, BOX, population, size_price=0.01)
    batches = []
    for generation in range(generations):
        rng = np.random.default_rng(generation)
        if rebuild_every and generation % rebuild_every == 0:
            state = frozen(optimizer.state)
            optimizer = make_optimizer(name, BOX, population, state, size_price=0.01)
        batches.append(optimizer.ask(rng))
        optimizer.tell(batches[-1], bowl(batches[-1]), rng)
        if generation % 5 == 4:
            migrant = BOX.sample(1, rng)
            optimizer.admit(migrant, bowl(migrant), rng)
    return batches


@pytest.mark.parametrize("name", EVERY)
def test_a_rebuilt_optimizer_carries_on_identically(name):
    straight, resumed = run(name, 14), run(name, 14, rebuild_every=4)
    np.testing.assert_array_equal(np.concatenate(straight), np.concatenate(resumed))


@pytest.mark.parametrize("name", EVERY)
def test_it_stays_in_the_box_and_improves(name):
    first, *later = run(name, 40)
    genomes = np.concatenate(later)
    assert np.abs(genomes).max() <= 5
    assert bowl(genomes)[:, 0].min() < bowl(first)[:, 0].min() / 2


@pytest.mark.parametrize("name", EVERY)
def test_the_smallest_island_works(name):
    assert all(len(batch) for batch in run(name, 13, population=4))


@pytest.mark.parametrize("seeds", [0, 1, 3, 500])
@pytest.mark.parametrize("name", SOME)
def test_the_first_generation_is_bred_from_any_number_of_seeds(name, seeds):
    rng = np.random.default_rng(0)
    optimizer = make_optimizer(name, BOX, 200, size_price=0.01)
    genomes = rng.normal(4, 0.01, (seeds, 4))
    optimizer.admit(genomes, bowl(genomes), rng)
    optimizer = make_optimizer(name, BOX, 200, frozen(optimizer.state), size_price=0.01)
    children = optimizer.ask(rng)
    assert children.shape == (200, 4)
    assert (children.mean() > 1.5) == bool(seeds)
    optimizer.tell(children, bowl(children), rng)


@pytest.mark.parametrize("name", SOME)
def test_a_state_is_not_changed_by_later_generations(name):
    rng = np.random.default_rng(0)
    optimizer = make_optimizer(name, BOX, 16, size_price=0.01)
    states = []
    for _ in range(4):
        genomes = optimizer.ask(rng)
        optimizer.tell(genomes, bowl(genomes), rng)
        state = optimizer.state
        states.append((state, {key: array.copy() for key, array in state.items()}))
    for state, copy in states:
        np.testing.assert_equal(state, copy)


@pytest.mark.parametrize("name", SOME)
def test_nan_objectives_are_refused(name):
    rng = np.random.default_rng(0)
    optimizer = make_optimizer(name, BOX, 16, size_price=0.01)
    genomes = optimizer.ask(rng)
    with pytest.raises(ValueError, match="NaN"):
        optimizer.tell(genomes, bowl(genomes) * np.nan, rng)


@pytest.mark.parametrize("name", ["ga", "pso", "pso-ring", "clonal", "pymoo:DE"])
def test_a_single_objective_optimizer_pays_for_size(name):
    rng = np.random.default_rng(0)
    optimizer = make_optimizer(name, BOX, 40, size_price=2.0)
    for _ in range(60):
        genomes = optimizer.ask(rng)
        # x² + 2 × (−2x) is least at x = 2.
        optimizer.tell(genomes, np.c_[genomes[:, 0] ** 2, -2 * genomes[:, 0]], rng)
    assert np.median(genomes[:, 0]) == pytest.approx(2, abs=0.1)


def test_cmaes_leaves_numpys_global_generator_alone():
    before = np.random.get_state()[1].copy()  # noqa: NPY002
    run("pymoo:CMAES", 4)
    np.testing.assert_array_equal(before, np.random.get_state()[1])  # noqa: NPY002


@pytest.mark.parametrize(("name", "listed"), [("annealing", "pso-ring"), ("pymoo:X", "NSGA3")])
def test_an_unknown_name_is_refused_with_the_known_ones(name, listed):
    with pytest.raises(RiskfrontError, match=listed):
        make_optimizer(name, BOX, 8, size_price=0)


@pytest.mark.parametrize("name", ["pso", "pymoo:GA"])
def test_a_space_without_bounds_is_refused(name):
    with pytest.raises(RiskfrontError, match="real vectors"):
        make_optimizer(name, object(), 8, size_price=0)
