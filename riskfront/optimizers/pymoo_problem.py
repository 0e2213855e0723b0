"""Any of pymoo's problems on riskfront's optimizers, in this process or on a pool."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from pymoo.core.population import Population
from pymoo.core.problem import Problem
from pymoo.core.variable import Binary, Choice, Real

from riskfront.arrays import Array, Floats
from riskfront.errors import RiskfrontError
from riskfront.optimizers.box import Box
from riskfront.optimizers.front import non_dominated
from riskfront.optimizers.table import make_optimizer

INFEASIBLE = 1e100
"""An infeasible point scores this times (1 + its violation) on every objective: Deb's rule."""


@dataclass(frozen=True)
class Solutions:
    """Every feasible point found that no other beats, as the problem's own variables."""

    variables: Array
    objectives: Floats
    evaluations: int


def minimize(
    problem: Problem,
    optimizer: str = "nsga2",
    *,
    population: int = 100,
    generations: int = 100,
    seed: int = 0,
    pool: Any = None,
) -> Solutions:
    """Search a problem. With a `pool`, each generation is shared among its workers.

    A single-objective optimizer minimises the sum of the objectives.
    """
    if population < 4 or generations < 1:
        raise RiskfrontError("a search needs a population of 4 or more, and a generation")
    search = make_optimizer(optimizer, box_of(problem), population, size_price=1.0)
    rng = np.random.default_rng(seed)
    found, scores, evaluations = [], [], 0
    for _ in range(generations):
        genomes = search.ask(rng)
        if pool is None:
            objectives = evaluate(problem, genomes)
        else:
            shares = np.array_split(genomes, min(len(genomes), max(1, pool.workers)))
            objectives = np.concatenate(pool.map(evaluate, problem, shares))
        search.tell(genomes, objectives, rng)
        evaluations += len(genomes)
        found.append(genomes)
        scores.append(objectives)
        # Sifting whenever the pile has doubled keeps both time and memory near linear.
        if sum(map(len, found)) > 2 * len(found[0]):
            found, scores = _sift(found, scores)
    (genomes,), (objectives,) = _sift(found, scores)
    feasible = objectives[:, 0] < INFEASIBLE
    return Solutions(variables_of(problem, genomes[feasible]), objectives[feasible], evaluations)


def _sift(found: list[Floats], scores: list[Floats]) -> tuple[list[Floats], list[Floats]]:
    objectives = np.concatenate(scores)
    kept = non_dominated(objectives)
    return [np.concatenate(found)[kept]], [objectives[kept]]


def evaluate(problem: Problem, genomes: Floats) -> Floats:
    """Give finite objectives, with the constraints folded in. A NaN counts as infeasible."""
    results = problem.evaluate(variables_of(problem, genomes), return_as_dictionary=True)
    objectives = np.array(results["F"], dtype=float)
    violation = np.zeros(len(genomes))
    if problem.has_constraints():
        violation = Population.new(**results).get("CV")[:, 0]
    violation[~np.isfinite(objectives.sum(axis=1) + violation)] = INFEASIBLE
    broken = violation > 0
    objectives[broken] = INFEASIBLE * (1 + violation[broken, None].clip(max=INFEASIBLE))
    return objectives


def box_of(problem: Problem) -> Box:
    """Give one real gene per variable. A discrete value owns a stretch of length 1."""
    if getattr(problem, "vars", None):
        low, high = np.array([_reading(kind)[:2] for kind in problem.vars.values()], dtype=float).T
    elif problem.has_bounds():
        low, high = np.array(problem.bounds(), dtype=float)
        high += problem.vtype in (int, bool)
    else:
        low = high = np.full(1, np.nan)
    if not np.isfinite(high - low).all():
        raise RiskfrontError("the problem needs finite bounds on every variable")
    return Box(low, high)


def variables_of(problem: Problem, genomes: Floats) -> Array:
    if getattr(problem, "vars", None):
        readers = {name: _reading(kind)[2] for name, kind in problem.vars.items()}
        rows = [dict(zip(readers, genome, strict=True)) for genome in genomes]
        return np.array([{name: readers[name](row[name]) for name in row} for row in rows])
    if problem.vtype in (int, bool):
        return np.minimum(np.floor(genomes), problem.xu).astype(problem.vtype)
    return genomes


def _reading(kind: Any) -> tuple[float, float, Callable[[float], Any]]:
    """Give the gene's bounds for a variable of a mixed problem, and how to read the gene."""
    if isinstance(kind, Real):
        return kind.bounds[0], kind.bounds[1], float
    if isinstance(kind, Binary | Choice):
        values = kind.options if isinstance(kind, Choice) else (False, True)
    else:
        values = range(kind.bounds[0], kind.bounds[1] + 1)
    return 0, len(values), lambda gene: values[min(int(gene), len(values) - 1)]
