"""Particle swarm optimization (Kennedy and Eberhart, 1995), global-best or ring."""

from collections.abc import Callable
from functools import partial

import numpy as np
from numpy.random import Generator

from riskfront.arrays import Floats, Ints
from riskfront.optimizers.box import bounds_of
from riskfront.optimizers.front import check_finite, priced
from riskfront.optimizers.protocol import Space, State

INERTIA = 0.6
PULL = 1.7
"""With the inertia, Trelea's (2003) first set."""
MAX_SPEED = 0.2
"""As a share of each gene's range."""
SCOUTS = 0.2
"""The share of each generation that tries mutants of the best point, as a swarm alone stalls."""


class Swarm:
    """Each particle is pulled towards its own best point and towards its guide's.

    `guides` gives each particle's guide, from the costs of the particles' best points.
    """

    def __init__(
        self,
        guides: Callable[[Floats], Ints],
        space: Space,
        population: int,
        state: State | None,
        *,
        size_price: float,
    ) -> None:
        self.guides, self.space, self.size_price = guides, space, size_price
        self.low, self.high = bounds_of(space, "pso")
        self.scouts = int(SCOUTS * population)
        self.particles = population - self.scouts
        none = np.empty((0, len(self.low)))
        self.positions, self.velocities, self.bests, self.costs = (
            np.array(state[name]) if state else none
            for name in ("positions", "velocities", "bests", "costs")
        )

    def ask(self, rng: Generator) -> Floats:
        if not len(self.costs):
            return self.space.sample(self.particles + self.scouts, rng)
        own, social = PULL * rng.random((2, *self.positions.shape))
        limit = MAX_SPEED * (self.high - self.low)
        velocities = np.clip(
            INERTIA * self.velocities
            + own * (self.bests - self.positions)
            + social * (self.bests[self.guides(self.costs)] - self.positions),
            -limit,
            limit,
        )
        leader = self.bests[np.full(self.scouts, self.costs.argmin())]
        moved = np.clip(self.positions + velocities, self.low, self.high)
        return np.concatenate([moved, self.space.mutate(leader, rng)])

    def tell(self, genomes: Floats, objectives: Floats, rng: Generator) -> None:
        if not len(self.costs):
            return self.admit(genomes, objectives, rng)
        check_finite(objectives)
        costs = priced(objectives, self.size_price)
        moved = np.array(genomes[: self.particles])
        # The step really taken is the velocity, so a particle loses its speed at a wall.
        self.velocities, self.positions = moved - self.positions, moved
        improved = np.flatnonzero(costs[: self.particles] <= self.costs)
        self.bests[improved], self.costs[improved] = moved[improved], costs[improved]
        leader, found = self.costs.argmin(), costs.argmin()
        if costs[found] < self.costs[leader]:
            self.bests[leader], self.costs[leader] = genomes[found], costs[found]
        return None

    def admit(self, genomes: Floats, objectives: Floats, rng: Generator) -> None:
        """The best outsiders take the places of the worst particles, if they are better."""
        if not len(genomes):
            return
        check_finite(objectives)
        costs = priced(objectives, self.size_price)
        if not len(self.costs):
            seeds = genomes[np.arange(self.particles) % len(genomes)]
            self.positions = self.space.vary(seeds, self.space.sample(self.particles, rng), rng)
            self.velocities = np.zeros_like(self.positions)
            self.bests, self.costs = self.positions.copy(), np.full(self.particles, np.inf)
        comers = np.argsort(costs, kind="stable")[: self.particles]
        places = np.argsort(-self.costs, kind="stable")[: len(comers)]
        better = costs[comers] < self.costs[places]
        comers, places = comers[better], places[better]
        self.positions[places] = self.bests[places] = genomes[comers]
        self.costs[places] = costs[comers]

    @property
    def state(self) -> State:
        if not len(self.costs):
            return {}
        names = ("positions", "velocities", "bests", "costs")
        return {name: getattr(self, name).copy() for name in names}


def _best_of_all(costs: Floats) -> Ints:
    return np.full(len(costs), costs.argmin())


def _best_neighbour(costs: Floats) -> Ints:
    places = np.arange(len(costs))
    neighbours = (places + np.array([[0], [-1], [1]])) % len(costs)
    return neighbours[costs[neighbours].argmin(axis=0), places]


global_best = partial(Swarm, _best_of_all)
ring = partial(Swarm, _best_neighbour)
