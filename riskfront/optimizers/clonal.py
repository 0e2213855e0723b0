"""Clonal selection (CLONALG: de Castro and Von Zuben, 2002) on one cost."""

from functools import partial

import numpy as np
from numpy.random import Generator

from riskfront.arrays import Array, Floats, Ints
from riskfront.optimizers.front import check_finite, priced
from riskfront.optimizers.ga import cost_standings
from riskfront.optimizers.protocol import Space, State
from riskfront.optimizers.survivors import Survivors

CLONES_PER_CELL = 5
FRESH = 0.1
"""The share of each generation that is drawn at random."""
MAX_MUTATIONS = 3


class ClonalSelection:
    """Better cells get more clones, and mutate less. A clone can replace only its own parent."""

    def __init__(
        self, space: Space, population: int, state: State | None, *, size_price: float
    ) -> None:
        self.space, self.population, self.size_price = space, population, size_price
        self.fresh = int(FRESH * population)
        judge = partial(cost_standings, size_price=size_price)
        self.cells = Survivors(max(2, population // CLONES_PER_CELL), judge, state)

    def _lineage(self) -> tuple[Ints, Ints]:
        """Give each clone's parent, and that parent's place. Clones go as 1 / (place + 1)."""
        shares = np.cumsum(1 / np.arange(1, len(self.cells) + 1))
        clones = self.population - self.fresh
        places = np.searchsorted(shares, (np.arange(clones) + 0.5) / clones * shares[-1])
        return np.argsort(self.cells.standings, kind="stable")[places], places

    def ask(self, rng: Generator) -> Array:
        if not len(self.cells):
            return self.space.sample(self.population, rng)
        parents, places = self._lineage()
        clones = self.cells.genomes[parents]
        for mutation in range(MAX_MUTATIONS):
            again = places * MAX_MUTATIONS >= mutation * len(self.cells)
            if again.any():
                clones[again] = self.space.mutate(clones[again], rng)
        if not self.fresh:
            return clones
        return np.concatenate([clones, self.space.sample(self.fresh, rng)])

    def tell(self, genomes: Array, objectives: Floats, rng: Generator) -> None:
        check_finite(objectives)
        cells = self.cells
        if len(cells):
            # Fresh cells found lines of their own. Clones come first, so they win ties.
            lines = np.r_[self._lineage()[0], -1 - np.arange(self.fresh), np.arange(len(cells))]
            genomes = np.concatenate([genomes, cells.genomes])
            objectives = np.concatenate([objectives, cells.objectives])
            order = np.argsort(priced(objectives, self.size_price), kind="stable")
            heirs = order[np.unique(lines[order], return_index=True)[1]]
            genomes, objectives = genomes[heirs], objectives[heirs]
        self.cells = Survivors(cells.capacity, cells.judge)
        self.cells.offer(genomes, objectives)

    def admit(self, genomes: Array, objectives: Floats, rng: Generator) -> None:
        self.cells.offer(genomes, objectives)

    @property
    def state(self) -> State:
        return self.cells.state
