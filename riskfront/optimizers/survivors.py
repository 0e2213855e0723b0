"""An elitist population: the best of everything that it has been offered."""

from collections.abc import Callable

import numpy as np
from numba import njit

from riskfront.arrays import Array, Floats, Ints
from riskfront.optimizers.front import check_finite
from riskfront.optimizers.protocol import State

Judge = Callable[[Floats], Floats]
"""Turns objectives into one standing per row. Lower is better."""


class Survivors:
    """At most `capacity` genomes, with their objectives and standings, in no special order."""

    def __init__(self, capacity: int, judge: Judge, state: State | None = None) -> None:
        self.capacity = capacity
        self.judge = judge
        self.genomes: Array = np.array(state["genomes"]) if state else np.empty((0, 0))
        self.objectives: Floats = state["objectives"] if state else np.empty((0, 0))
        self.standings: Floats = state["standings"] if state else np.empty(0)

    def __len__(self) -> int:
        return len(self.standings)

    def offer(self, genomes: Array, objectives: Floats) -> None:
        """Keep the best of the present and the offered. Newcomers win ties, to cross plateaus."""
        if not len(genomes):
            return
        check_finite(objectives)
        if not len(self):
            self.genomes, self.objectives = genomes[:0], objectives[:0]
        joint = np.concatenate([objectives, self.objectives], dtype=np.float64)
        standings = self.judge(joint)
        count = min(self.capacity, len(joint))
        if count != len(self):
            self.genomes = np.resize(self.genomes, (count, genomes.shape[1]))
        bar = np.partition(standings, count - 1)[count - 1]
        sources, vacated = _seat(standings, len(genomes), count, bar)
        # Genomes are wide and few newcomers survive, so only those are copied.
        self.genomes[vacated] = genomes.take(sources[vacated], axis=0)
        self.objectives = joint.take(sources, axis=0)
        self.standings = standings[sources]

    @property
    def state(self) -> State:
        if not len(self):
            return {}
        return {
            "genomes": self.genomes.copy(),
            "objectives": self.objectives,
            "standings": self.standings,
        }


@njit(cache=True)
def _seat(standings: Floats, newcomers: int, seats: int, bar: float) -> tuple[Ints, Ints]:
    """Give the row that takes each seat, and the seats that go to newcomers.

    The newcomers are the first rows. Any other row that passes the bar keeps the seat it had.
    """
    passed = standings < bar
    spare = seats - passed.sum()
    for row in range(len(standings)):
        if spare and standings[row] == bar:
            passed[row] = True
            spare -= 1
    sources = np.arange(newcomers, newcomers + seats)
    vacated = np.empty(seats, dtype=np.int64)
    count = newcomer = 0
    for seat in range(seats):
        if sources[seat] >= len(standings) or not passed[sources[seat]]:
            while not passed[newcomer]:
                newcomer += 1
            sources[seat], vacated[count] = newcomer, seat
            newcomer += 1
            count += 1
    return sources, vacated[:count]
