"""Sets of detectors as genomes: int8 (detectors × inputs), each a centre's value in hundredths."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from riskfront.arrays import Floats, Ints, Mask

UNUSED = -1
TOP = 100
STEP = 15
"""The standard deviation of a centre's move."""


@dataclass(frozen=True)
class DetectorSpace:
    """Up to `slots` detectors, which read `max_size` inputs at most between them.

    `leanings` has one entry per input. Where it is not 0, its sign says which end a new centre
    favours, and its magnitude how often the input is drawn.
    """

    slots: int
    max_size: int
    leanings: Floats

    def detectors(self, widths: Ints, rng: Generator) -> Ints:
        """Draw (detectors, inputs), each detector on as many inputs as its entry in `widths`."""
        shape = (len(widths), len(self.leanings))
        # The order of exponential draws over the weights is a weighted draw without replacement.
        turns = rng.exponential(size=shape) / (self.leanings**2 + 1e-12)
        used = turns.argsort(axis=1).argsort(axis=1) < widths[:, None]
        return np.where(used, self._values(np.broadcast_to(self.leanings, shape), rng), UNUSED)

    def _values(self, leanings: Floats, rng: Generator) -> Ints:
        draws = rng.random(leanings.shape)
        values = np.where(leanings == 0, draws, 0.5 + np.sign(leanings) * np.sqrt(draws) / 2)
        return (TOP * values).round().astype(np.int8)

    def _widths(self, count: int, rng: Generator) -> Ints:
        widest = min(len(self.leanings), self.max_size)
        return ((widest + 1) ** rng.random(count)).astype(int)

    def sample(self, count: int, rng: Generator) -> Ints:
        cells = self._shaped(self.detectors(self._widths(count * self.slots, rng), rng))
        cells[np.arange(self.slots) >= rng.geometric(0.6, (count, 1))] = UNUSED
        return self._repaired(cells, rng)

    def vary(self, mothers: Ints, fathers: Ints, rng: Generator) -> Ints:
        swapped = rng.random((len(mothers), self.slots, 1)) < 0.3
        return self.mutate(np.where(swapped, self._shaped(fathers), self._shaped(mothers)), rng)

    def mutate(self, genomes: Ints, rng: Generator) -> Ints:
        """Move a centre along one input, add or drop an input, or replace or drop a detector."""
        cells = self._shaped(genomes).copy()
        count, width = len(cells), len(self.leanings)
        every = np.arange(count)
        slot, gene = np.divmod(_any_of(cells.reshape(count, self.slots * width) >= 0, rng), width)
        move = rng.choice(5, count, p=(0.4, 0.25, 0.2, 0.1, 0.05))
        moved = (cells[every, slot, gene] + STEP * rng.standard_normal(count)).clip(0, TOP)
        gene = np.where(move == 1, _any_of(cells[every, slot] < 0, rng), gene)
        cells[every, slot, gene] = np.select(
            [move == 0, move == 1, move == 2],
            [moved.round(), self._values(self.leanings[gene], rng), UNUSED],
            cells[every, slot, gene],
        )
        renewed = np.flatnonzero(move == 3)
        fresh = self.detectors(self._widths(len(renewed), rng), rng)
        cells[renewed, rng.integers(self.slots, size=len(renewed))] = fresh
        cells[every[move == 4], slot[move == 4]] = UNUSED
        return self._repaired(cells, rng)

    def _shaped(self, genomes: Ints) -> Ints:
        return genomes.reshape(-1, self.slots, len(self.leanings))

    def _repaired(self, cells: Ints, rng: Generator) -> Ints:
        """Give an empty set a detector, and drop inputs at random from one that is too large."""
        empty = ~(cells >= 0).any(axis=(1, 2))
        cells[empty, 0] = self.detectors(self._widths(empty.sum(), rng), rng)
        genomes = cells.reshape(len(cells), self.slots * len(self.leanings))
        large = (genomes >= 0).sum(axis=1) > self.max_size
        turns = rng.random(genomes[large].shape) + (genomes[large] < 0)
        kept = turns.argsort(axis=1).argsort(axis=1) < self.max_size
        genomes[large] = np.where(kept, genomes[large], UNUSED)
        return genomes


def _any_of(marks: Mask, rng: Generator) -> Ints:
    """Draw one marked position from each row, or any position if none is marked."""
    return (rng.random(marks.shape, dtype=np.float32) + marks).argmax(axis=1)
