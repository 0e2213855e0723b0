"""The loop that NSGA-II and the genetic algorithm share. They differ only in how they judge."""

import numpy as np
from numpy.random import Generator

from riskfront.arrays import Array, Floats
from riskfront.optimizers.protocol import Space, State
from riskfront.optimizers.survivors import Survivors


class Evolution:
    """Parents win tournaments of two, and their children compete with them for survival."""

    def __init__(self, space: Space, survivors: Survivors) -> None:
        self.space = space
        self.survivors = survivors

    def ask(self, rng: Generator) -> Array:
        living = self.survivors
        if not len(living):
            return self.space.sample(living.capacity, rng)
        # Scaling uniform draws takes a third of the time of `rng.integers` at island sizes.
        first, second = (rng.random((2, 2, living.capacity)) * len(living)).astype(np.intp)
        winners = np.where(living.standings[first] <= living.standings[second], first, second)
        mothers, fathers = living.genomes.take(winners, axis=0)
        return self.space.vary(mothers, fathers, rng)

    def tell(self, genomes: Array, objectives: Floats, rng: Generator) -> None:
        self.survivors.offer(genomes, objectives)

    admit = tell

    @property
    def state(self) -> State:
        return self.survivors.state
