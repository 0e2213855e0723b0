"""pymoo's algorithms behind `ask` and `tell`.

A pymoo algorithm is a web of objects, and some hold a running generator, so it can't be stored as
arrays. It is stored as what made it: its first population, a seed, and the objectives that it has
been told since. Replaying those rebuilds it exactly. To keep the replay short, the algorithm starts
afresh from its own population at fixed intervals, which is also when migrants join.
"""

import warnings
from copy import deepcopy
from dataclasses import dataclass
from functools import partial
from inspect import signature
from pkgutil import resolve_name
from typing import Any

import numpy as np
from numpy.random import Generator
from pymoo.core.population import Population
from pymoo.core.problem import Problem
from pymoo.core.termination import NoTermination
from pymoo.util.ref_dirs import get_reference_directions
from pymoo.util.reference_direction import get_partition_closest_to_points

from riskfront.arrays import Floats
from riskfront.errors import RiskfrontError
from riskfront.optimizers.box import bounds_of
from riskfront.optimizers.front import check_finite, priced
from riskfront.optimizers.ga import cost_standings
from riskfront.optimizers.nsga2 import crowded_standings
from riskfront.optimizers.protocol import Space, State
from riskfront.optimizers.survivors import Survivors

MAX_COVARIANCE = 200
"""With more genes, CMA-ES learns only their variances: a full matrix takes cubic time."""


@dataclass(frozen=True)
class Recipe:
    """Where an algorithm lives under `pymoo.algorithms`, and its generations between fresh starts.

    One that remembers little but its population loses nothing by a short `span`.
    """

    path: str
    span: int = 10

    @property
    def single_objective(self) -> bool:
        return self.path.startswith("soo")


RECIPES = {
    "NSGA2": Recipe("moo.nsga2:NSGA2"),
    "NSGA3": Recipe("moo.nsga3:NSGA3"),
    "UNSGA3": Recipe("moo.unsga3:UNSGA3"),
    "MOEAD": Recipe("moo.moead:ParallelMOEAD"),
    "AGEMOEA": Recipe("moo.age:AGEMOEA"),
    "AGEMOEA2": Recipe("moo.age2:AGEMOEA2"),
    "CTAEA": Recipe("moo.ctaea:CTAEA"),
    "SMSEMOA": Recipe("moo.sms:SMSEMOA"),
    "SPEA2": Recipe("moo.spea2:SPEA2"),
    "GDE3": Recipe("moo.gde3:GDE3"),
    "NSDE": Recipe("moo.nsde:NSDE"),
    "NSDER": Recipe("moo.nsder:NSDER"),
    "CMOPSO": Recipe("moo.cmopso:CMOPSO", 50),
    "GA": Recipe("soo.nonconvex.ga:GA"),
    "DE": Recipe("soo.nonconvex.de:DE"),
    "G3PCX": Recipe("soo.nonconvex.g3pcx:G3PCX", 100),
    "PSO": Recipe("soo.nonconvex.pso:PSO", 100),
    "ES": Recipe("soo.nonconvex.es:ES", 100),
    "SRES": Recipe("soo.nonconvex.sres:SRES", 100),
    "ISRES": Recipe("soo.nonconvex.isres:ISRES", 100),
    "CMAES": Recipe("soo.nonconvex.cmaes:CMAES", 200),
    "NelderMead": Recipe("soo.nonconvex.nelder:NelderMead", 500),
}


def recipe_named(name: str) -> Recipe:
    for known, recipe in RECIPES.items():
        if known.lower() == name.lower():
            return recipe
    raise RiskfrontError(f"pymoo:{name} is not available; choose from {', '.join(RECIPES)}")


class PymooOptimizer:
    """`founders` began the present algorithm. `waiting` will join the next one."""

    def __init__(
        self,
        recipe: Recipe,
        space: Space,
        population: int,
        state: State | None,
        *,
        size_price: float,
    ) -> None:
        self.recipe, self.space, self.population = recipe, space, population
        self.low, self.high = bounds_of(space, "pymoo")
        self.size_price = size_price
        state = state or {}
        self.founders = self._gather(_part(state, "founders"))
        self.waiting = self._gather(_part(state, "waiting"))
        self.seed = state.get("seed", np.zeros(1, dtype=np.int64))
        self.told: list[Floats] = []
        self.algorithm: Any = None
        self.asked: Any = None
        if len(self.founders):
            self._start()
            for objectives in np.split(state["told"], state["ends"])[:-1]:
                self._advance(objectives)

    def ask(self, rng: Generator) -> Floats:
        if self.asked is not None:
            return np.clip(np.atleast_2d(self.asked.get("X")).astype(float), self.low, self.high)
        if not len(self.waiting):
            return self.space.sample(self.population, rng)
        seeds = self.waiting.genomes[np.arange(self.population) % len(self.waiting)]
        return self.space.vary(seeds, self.space.sample(self.population, rng), rng)

    def tell(self, genomes: Floats, objectives: Floats, rng: Generator) -> None:
        check_finite(objectives)
        if self.asked is None:
            self.admit(genomes, objectives, rng)
        else:
            self._advance(self._as_seen(objectives))
            if self.asked is not None and len(self.told) < self.recipe.span:
                return
            for group in (self.algorithm.pop, self.algorithm.opt):
                self.waiting.offer(*group.get("X", "F"))
        self.founders, self.waiting = self.waiting, self._gather()
        self.seed = rng.integers(1, 2**31, size=1)
        self._start()

    def admit(self, genomes: Floats, objectives: Floats, rng: Generator) -> None:
        self.waiting.offer(genomes, self._as_seen(objectives))

    @property
    def state(self) -> State:
        state = {f"waiting_{name}": array for name, array in self.waiting.state.items()}
        if len(self.founders):
            state |= {f"founders_{name}": array for name, array in self.founders.state.items()}
            state["seed"] = self.seed
            state["told"] = np.concatenate([self.founders.objectives[:0], *self.told])
            state["ends"] = np.cumsum([len(batch) for batch in self.told], dtype=np.int64)
        return state

    def _as_seen(self, objectives: Floats) -> Floats:
        if self.recipe.single_objective:
            return priced(objectives, self.size_price)[:, None]
        return np.array(objectives)

    def _gather(self, state: State | None = None) -> Survivors:
        by_cost = partial(cost_standings, size_price=0)
        judge = by_cost if self.recipe.single_objective else crowded_standings
        return Survivors(self.population, judge, state)

    def _start(self) -> None:
        genomes, objectives = self.founders.genomes, self.founders.objectives
        goals, seed = objectives.shape[1], int(self.seed[0])
        problem = Problem(n_var=len(self.low), n_obj=goals, xl=self.low, xu=self.high)
        self.algorithm = _construct(self.recipe, self.population, problem, seed)
        self.algorithm.setup(problem, seed=seed, termination=NoTermination())
        count = len(self.algorithm.ask())
        best = np.resize(np.argsort(self.founders.standings, kind="stable"), count)
        self.asked = Population.new(X=genomes[best])
        self._advance(objectives[best])
        self.told = []

    def _advance(self, objectives: Floats) -> None:
        """Tell the algorithm, and have its next question ready."""
        self.told.append(objectives)
        # Some algorithms ask for one bare individual at a time.
        batch = isinstance(self.asked, Population)
        self.asked.set("F", np.array(objectives if batch else objectives[0]))
        # NSGA-III would switch off every warning in the process.
        with warnings.catch_warnings(action="ignore"):
            self.algorithm.tell(infills=self.asked)
            self.asked = self.algorithm.ask() if self.algorithm.has_next() else None


def _construct(recipe: Recipe, population: int, problem: Problem, seed: int) -> Any:
    kind = resolve_name(f"pymoo.algorithms.{recipe.path}")
    settings: dict[str, Any] = {"pop_size": population}
    if "ref_dirs" in signature(kind).parameters:
        parts = get_partition_closest_to_points(population, problem.n_obj)
        directions = get_reference_directions("uniform", problem.n_obj, n_partitions=parts)
        settings = {"ref_dirs": directions}
    elif kind.__name__ in ("ES", "SRES", "ISRES"):
        settings = {"n_offsprings": population}
    elif kind.__name__ == "CMAES":
        # Left alone, it would seed and draw from NumPy's global generator.
        normal = np.random.default_rng(seed).standard_normal
        settings["randn"] = lambda *shape: normal(shape)
        settings["CMA_diagonal"] = problem.n_var > MAX_COVARIANCE
    # Default operators are shared between instances, and some of them keep state.
    return deepcopy(kind(**settings))


def _part(state: State, name: str) -> State:
    prefix = f"{name}_"
    return {key.removeprefix(prefix): state[key] for key in state if key.startswith(prefix)}
