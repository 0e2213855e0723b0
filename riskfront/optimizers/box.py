"""The space of real vectors between bounds."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numba import njit
from numpy.random import Generator

from riskfront.arrays import Floats, Ints
from riskfront.errors import RiskfrontError

DIFFERENTIAL_SHARE = 0.3
MUTATIONS_PER_CHILD = 0.7
MUTATION_INDEX = 12


@dataclass(frozen=True)
class Box:
    """Float64 genomes from `low` to `high`, both (width,).

    Variation is Deb's: simulated binary crossover, then polynomial mutation.
    Those move one gene at a time, so some children instead step along the difference between two
    other parents, as in differential evolution, which can follow a valley that runs aslant.
    """

    low: Floats
    high: Floats

    def __post_init__(self) -> None:
        for name in ("low", "high"):
            object.__setattr__(self, name, np.array(getattr(self, name), dtype=np.float64))
        if not (np.isfinite(self.high - self.low) & (self.low <= self.high)).all():
            raise ValueError("a box needs finite bounds, with low at most high")

    @property
    def width(self) -> int:
        return len(self.low)

    def sample(self, count: int, rng: Generator) -> Floats:
        return rng.uniform(self.low, self.high, (count, self.width))

    def vary(self, mothers: Floats, fathers: Floats, rng: Generator) -> Floats:
        draws = rng.random(mothers.shape, dtype=np.float32)
        children = _cross(mothers, fathers, self.low, self.high, draws)
        mutations = round(MUTATIONS_PER_CHILD * len(children))
        self._nudge(children, rng.integers(children.size or 1, size=mutations), rng)
        if few := int(DIFFERENTIAL_SHARE * len(children)):
            steps = rng.uniform(0, 2, (few, 1)) * (fathers[:few] - fathers[-few:])
            children[:few] = np.clip(mothers[:few] + steps, self.low, self.high)
        return children

    def mutate(self, genomes: Floats, rng: Generator) -> Floats:
        neighbours = np.array(genomes, order="C")
        genes = rng.integers(self.width, size=len(genomes))
        self._nudge(neighbours, np.arange(len(genomes)) * self.width + genes, rng)
        return neighbours

    def _nudge(self, genomes: Floats, cells: Ints, rng: Generator) -> None:
        """Move the given cells of the flattened genomes, in place, by polynomial mutation."""
        flat = genomes.reshape(-1)
        low, high = self.low[cells % self.width], self.high[cells % self.width]
        values, draws = flat[cells], rng.uniform(-1, 1, len(cells))
        room = np.where(draws < 0, values - low, high - values) / np.maximum(high - low, 1e-300)
        # The tail of the distribution is squeezed so that it ends at the bound.
        power = MUTATION_INDEX + 1
        step = 1 - (1 - np.abs(draws) * (1 - (1 - room.clip(0, 1)) ** power)) ** (1 / power)
        flat[cells] = np.clip(values + np.sign(draws) * step * (high - low), low, high)


@njit(cache=True, error_model="numpy")
def _cross(mothers: Floats, fathers: Floats, low: Floats, high: Floats, draws: Floats) -> Floats:
    """Blend half of the genes, with a distribution index of 15, and copy the rest from either.

    That index makes the power a 16th root, which four square roots give in vector registers. One
    draw per gene serves thrice: its quarter says whether to blend and towards whom, and its place
    in the quarter gives the spread.
    """
    count, width = mothers.shape
    children = np.empty((count, width))
    for child in range(count):
        for gene in range(width):
            quarter = np.floor(draws[child, gene] * np.float32(4))
            twice = draws[child, gene] * np.float32(8) - quarter * np.float32(2)
            ratio = twice if twice <= 1 else np.float32(1) / (np.float32(2) - twice)
            spread = np.sqrt(np.sqrt(np.sqrt(np.sqrt(ratio))))
            mother, father = mothers[child, gene], fathers[child, gene]
            value = (mother + father) / 2 + (quarter - 0.5) * spread * (mother - father)
            value = min(max(value, low[gene]), high[gene])
            children[child, gene] = value if quarter < 2 else mother if quarter < 3 else father
    return children


def bounds_of(space: Any, optimizer: str) -> tuple[Floats, Floats]:
    """Give the `low` and `high` of a space of real vectors, and refuse any other space."""
    if not (hasattr(space, "low") and hasattr(space, "high")):
        raise RiskfrontError(f"{optimizer} searches only genomes that are real vectors")
    return space.low, space.high
