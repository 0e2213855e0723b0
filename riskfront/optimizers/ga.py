"""An elitist genetic algorithm on one cost."""

from functools import partial

import numpy as np

from riskfront.arrays import Floats
from riskfront.optimizers.evolution import Evolution
from riskfront.optimizers.front import priced
from riskfront.optimizers.protocol import Space, State
from riskfront.optimizers.survivors import Survivors


def ga(space: Space, population: int, state: State | None, *, size_price: float) -> Evolution:
    judge = partial(cost_standings, size_price=size_price)
    return Evolution(space, Survivors(population, judge, state))


def cost_standings(objectives: Floats, size_price: float) -> Floats:
    """Give each row its place by cost. Repeats of a cost come last, so that clones can't crowd."""
    costs = priced(objectives, size_price)
    order = np.argsort(costs, kind="stable")
    places = np.arange(len(costs), dtype=float)
    places[1:] += len(costs) * (np.diff(costs[order]) == 0)
    standings = np.empty(len(costs))
    standings[order] = places
    return standings
