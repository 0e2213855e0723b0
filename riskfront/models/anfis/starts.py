"""The inputs that a network is offered, and the networks that need no search."""

import numpy as np

from riskfront.arrays import Floats, Ints
from riskfront.models.anfis.fitness import (
    CENTRES,
    CHOICES,
    GATES,
    NARROWEST,
    PREMISES,
    REACH,
    RULES,
    WIDEST,
    Layout,
    Training,
)
from riskfront.models.anfis.hybrid import clustered

LADDER = (
    (2, 1, 0),
    (2, 1, 1),
    (2, 1, 2),
    (2, 1, 3),
    (2, 1, 5),
    (2, 1, 8),
    (2, 2, 12),
    (2, 2, 18),
    (2, 2, 30),
    (3, 3, 8),
    (3, 3, 18),
    (4, 3, 30),
)
"""The rules, premise inputs and linear inputs of each network that is fitted directly."""


def forward_order(inputs: Floats, targets: Floats, weights: Floats, limit: int) -> Ints:
    """Choose inputs one by one, each adding most to a linear fit on those before it."""
    rows = np.vstack([inputs, targets]).astype(float)
    rows -= np.average(rows, axis=1, weights=weights)[:, None]
    rows *= np.sqrt(weights)
    # One loan's worth of ridge keeps a near copy of a chosen input from looking valuable.
    left, shared = np.einsum("il,il->i", rows, rows)[:-1] + 1, rows[:-1] @ rows[-1]
    chosen: list[int] = []
    factors = np.zeros((min(limit, len(inputs)), len(inputs)))
    for factor in factors:
        gains = shared**2 / left
        gains[chosen] = -1
        best = int(gains.argmax())
        chosen.append(best)
        root = np.sqrt(left[best])
        factor[:] = (rows[:-1] @ rows[best] - factors[:, best] @ factors) / root
        shared = shared - factor * shared[best] / root
        left = np.maximum(left - factor**2, 1)
    return np.array(chosen)


def ladder(training: Training, bounds: Ints) -> Floats:
    """Give genomes of growing size, on each network's best inputs and with clustered rules."""
    genomes = []
    for rules, premises, linear in LADDER:
        blocks = []
        for inputs in np.split(np.arange(bounds[-1]), bounds[1:-1]):
            layout = clustered(training, inputs[:premises], rules, inputs[:linear])
            blocks.append(genes_of(layout, inputs))
        genomes.append(np.concatenate(blocks))
    return np.unique(genomes, axis=0)


def genes_of(layout: Layout, inputs: Ints) -> Floats:
    """Give the block that `layout_of` reads as this layout. Earlier inputs get stronger gates."""
    rules, premises = layout.centres.shape
    genes = np.full(GATES + len(inputs), 0.5)
    genes[:CHOICES] = (rules - 1.5) / (RULES - 1), (premises - 0.5) / PREMISES
    genes[CHOICES:][:premises] = (layout.premises - inputs[0] + 0.5) / len(inputs)
    centres, widths = genes[CENTRES:GATES].reshape(2, RULES, PREMISES)
    centres[:rules, :premises] = (layout.centres / REACH + 1) / 2
    widths[:rules, :premises] = np.log(abs(layout.widths) / NARROWEST) / np.log(WIDEST / NARROWEST)
    fading = np.linspace(0.05, 0, len(inputs))
    genes[GATES:] = np.where(np.isin(inputs, layout.linear), 0.55, 0.4) + fading
    return genes.clip(0, 1)
