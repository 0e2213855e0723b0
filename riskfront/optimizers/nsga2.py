"""NSGA-II (Deb, Pratap, Agarwal and Meyarivan, 2002), on whole arrays.

One departure: a repeat of an objective point stands behind every distinct point. With an integer
objective, copies of a few good genomes would otherwise fill the population.
"""

import moocore
import numpy as np
from numba import njit

from riskfront.arrays import Floats, Ints, Mask
from riskfront.optimizers.evolution import Evolution
from riskfront.optimizers.front import repeats
from riskfront.optimizers.protocol import Space, State
from riskfront.optimizers.survivors import Survivors


def nsga2(space: Space, population: int, state: State | None, *, size_price: float) -> Evolution:
    return Evolution(space, Survivors(population, crowded_standings, state))


def crowded_standings(objectives: Floats) -> Floats:
    """Give each row its Pareto rank, plus a fraction that is smaller for a lonelier point."""
    order = np.lexsort(objectives.T[::-1])
    ordered = objectives.take(order, axis=0)
    if objectives.shape[1] == 2:
        return _standings_in_plane(ordered, order)
    distinct = ~repeats(ordered)
    points = ordered[distinct]
    ranks = moocore.pareto_rank(points) if points.shape[1] > 1 else np.arange(len(points))
    ranks = (ranks - ranks.min()).astype(np.int64)
    room = np.zeros(len(points))
    for values in np.ascontiguousarray(points.T):
        _add_room(room, values, ranks, np.argsort(values, kind="stable"))
    return _spread_standings(ranks, room, distinct, order)


@njit(cache=True)
def _standings_in_plane(ordered: Floats, order: Ints) -> Floats:
    """Rank two sorted objectives in one sweep. Each front is then in order on both of them."""
    distinct = np.zeros(len(order), dtype=np.bool_)
    xs, ys, floors = np.empty(len(order)), np.empty(len(order)), np.empty(len(order))
    ranks = np.empty(len(order), dtype=np.int64)
    count = fronts = 0
    for row in range(len(order)):
        x, y = ordered[row, 0], ordered[row, 1]
        if count and x == xs[count - 1] and y == ys[count - 1]:
            continue
        # A point joins the first front whose lowest y so far is above its own.
        rank, span = 0, fronts
        while span:
            half = span // 2
            beaten = floors[rank + half] <= y
            rank += beaten * (half + 1)
            span = span - half - 1 if beaten else half
        fronts = max(fronts, rank + 1)
        floors[rank] = y
        distinct[row], xs[count], ys[count], ranks[count] = True, x, y, rank
        count += 1
    room, sweep = np.zeros(count), np.arange(count)
    _add_room(room, xs, ranks, sweep)
    _add_room(room, ys, ranks, sweep)
    return _spread_standings(ranks, room, distinct, order)


@njit(cache=True)
def _add_room(room: Floats, values: Floats, ranks: Ints, sweep: Ints) -> None:
    """Add one objective's crowding distance. `sweep` visits each front in that one's order."""
    firsts, lasts = np.full(len(room), -1), np.full(len(room), -1)
    before, after = np.full(len(room), -1), np.full(len(room), -1)
    for point in sweep:
        rank = ranks[point]
        if lasts[rank] < 0:
            firsts[rank] = point
        else:
            before[point], after[lasts[rank]] = lasts[rank], point
        lasts[rank] = point
    for point in range(len(room)):
        span = values[lasts[ranks[point]]] - values[firsts[ranks[point]]]
        if before[point] < 0 or after[point] < 0:
            room[point] = np.inf
        elif span:
            room[point] += (values[after[point]] - values[before[point]]) / span


@njit(cache=True)
def _spread_standings(ranks: Ints, room: Floats, distinct: Mask, order: Ints) -> Floats:
    """Give standings in the caller's order. Each further repeat of a point falls further back."""
    standings = np.empty(len(order))
    point, standing = 0, 0.0
    for row in range(len(order)):
        if distinct[row]:
            standing = ranks[point] + 1 / (2 + room[point])
            point += 1
        else:
            standing += len(order)
        standings[order[row]] = standing
    return standings
