import moocore
import numpy as np
import pytest
from pymoo.core.problem import ElementwiseProblem
from pymoo.core.variable import Binary, Choice, Integer, Real
from pymoo.problems import get_problem
from pymoo.problems.functional import FunctionalProblem

from riskfront.cluster.pool import open_pool
from riskfront.errors import RiskfrontError
from riskfront.optimizers.pymoo_problem import minimize


@pytest.mark.parametrize("name", ["zdt1", "zdt3", "dtlz2"])
def test_nsga2_reaches_the_true_front(name):
    problem = get_problem(name)
    found = minimize(problem, generations=200)
    corner = np.full(problem.n_obj, 1.1)
    if name == "dtlz2":
        whole = 1.1**3 - np.pi / 6
    else:
        whole = moocore.hypervolume(problem.pareto_front(), ref=corner)
    assert moocore.hypervolume(found.objectives, ref=corner) > 0.97 * whole
    np.testing.assert_allclose(problem.evaluate(found.variables), found.objectives)
    assert found.evaluations == 20_000


@pytest.mark.parametrize("optimizer", ["ga", "pso", "pso-ring", "clonal"])
def test_single_objective_optimizers_find_the_global_minimum_of_rastrigin(optimizer):
    found = minimize(get_problem("rastrigin", n_var=5), optimizer, generations=200)
    assert found.objectives.item() < 0.01


def test_constraints_are_kept():
    problem = FunctionalProblem(2, [np.sum], constr_ieq=[lambda x: x @ x - 2], xl=-3, xu=3)
    found = minimize(problem, "ga", population=40, generations=80)
    assert -2 <= found.objectives.item() < -1.99


def test_a_problem_with_no_feasible_point_has_no_solutions():
    problem = FunctionalProblem(1, [np.sum], constr_ieq=[lambda x: 1.0], xl=0, xu=1)
    assert len(minimize(problem, population=8, generations=3).variables) == 0


def test_nan_counts_as_infeasible():
    problem = FunctionalProblem(1, [lambda x: x[0] if x[0] > 0 else np.nan], xl=-1, xu=1)
    assert 0 < minimize(problem, "pso", population=20, generations=20).objectives.item() < 0.01


def test_integer_variables_reach_their_bounds():
    problem = FunctionalProblem(2, [lambda x: x[0] - x[1]], xl=0, xu=5, vtype=int)
    assert minimize(problem, "ga", population=20, generations=20).variables.tolist() == [[0, 5]]


class Mixed(ElementwiseProblem):
    def __init__(self):
        kinds = {
            "on": Binary(),
            "way": Choice(options=["up", "down"]),
            "count": Integer(bounds=(1, 4)),
            "share": Real(bounds=(0, 1)),
        }
        super().__init__(vars=kinds)

    def _evaluate(self, x, out):
        out["F"] = x["share"] - x["on"] - x["count"] - (x["way"] == "down")


def test_mixed_variables_come_back_by_name():
    (best,) = minimize(Mixed(), "ga", population=30, generations=30).variables
    assert best == {"on": True, "way": "down", "count": 4, "share": pytest.approx(0, abs=0.01)}


def test_a_problem_without_bounds_is_refused():
    with pytest.raises(RiskfrontError, match="bounds"):
        minimize(FunctionalProblem(2, [np.sum]))


def test_ray_actors_give_the_same_solutions():
    settings = {"population": 20, "generations": 5}
    with open_pool(2) as pool:
        shared = minimize(get_problem("zdt1"), pool=pool, **settings)
    alone = minimize(get_problem("zdt1"), **settings)
    np.testing.assert_array_equal(shared.variables, alone.variables)
