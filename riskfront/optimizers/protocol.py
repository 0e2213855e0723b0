"""What an optimizer and a search space promise each other.

Genomes are a C-ordered (candidates, width) array of one dtype. Objectives are float64
(candidates, objectives), finite, and minimised. All randomness comes from the generator passed in.
"""

from typing import Protocol

from numpy.random import Generator

from riskfront.arrays import Array, Floats

State = dict[str, Array]


class Space(Protocol):
    """The valid genomes, and the moves between them. Every result is repaired and valid."""

    def sample(self, count: int, rng: Generator) -> Array:
        """Draw `count` random genomes."""

    def vary(self, mothers: Array, fathers: Array, rng: Generator) -> Array:
        """Make one child per pair, by crossover and mutation."""

    def mutate(self, genomes: Array, rng: Generator) -> Array:
        """Make one near neighbour of each genome."""


class Optimizer(Protocol):
    """One population. Its whole memory is `state`, so it can move between processes."""

    def ask(self, rng: Generator) -> Array:
        """Propose the next genomes. An empty population proposes a random sample."""

    def tell(self, genomes: Array, objectives: Floats, rng: Generator) -> None:
        """Learn the objectives of the genomes last asked for, in the same order."""

    def admit(self, genomes: Array, objectives: Floats, rng: Generator) -> None:
        """Take in evaluated outsiders, such as seeds or migrants, between a tell and an ask."""

    @property
    def state(self) -> State:
        """Numeric arrays from which the constructor rebuilds this optimizer exactly."""
