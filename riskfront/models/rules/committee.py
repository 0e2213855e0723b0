"""The committee: a large, accurate sum of rules that the small models learn to imitate.

A search that fits outcomes keeps finding their noise. One that fits the committee's smoothed
PDs can only come closer to the committee, however long it runs.
"""

from dataclasses import dataclass
from itertools import product

import numpy as np

from riskfront.arrays import Floats, Ints, read_only
from riskfront.models.logistic import calibrate
from riskfront.models.problem import Mapper, Sample
from riskfront.models.rules.boosting import CHECK_EVERY, boost
from riskfront.models.rules.genome import column_table, firings, unpack
from riskfront.models.rules.grid import GAP_BIN, Grid

MAX_STEPS = 2_500
STEPS_PER_CONDITION = 60
"""A small model can't follow the detail that later steps add."""
FEW_COLUMNS = 30
TOLLS = (0, 2, 5)
"""The luckiest of m useless columns gains about 2 log m, so in a wide book a column pays one of
these times log(m / FEW_COLUMNS). Whether few columns matter or many, only validation can tell."""


@dataclass(frozen=True)
class Committee:
    """Each member's calibrated log-odds (folds, loans); then rules and columns, best first.

    Member k never saw fold k's outcomes. The committee's log-odds are the members' mean.
    """

    fold_log_odds: Floats
    rules: Ints
    columns: Ints


@dataclass(frozen=True)
class _Task:
    grid: tuple[Floats, Floats, Ints, Floats, Ints]
    defaults: Floats
    weights: Floats
    folds: Ints
    max_steps: int
    seed: int


def grow_committee(grid: Grid, sample: Sample, max_size: int, seed: int, run: Mapper) -> Committee:
    """Boost once without each inner fold, for as many steps as suits all the folds together."""
    bins = grid.bins()
    arrays = (grid.values, grid.knots, read_only(bins), _bin_means(grid, bins), column_table(grid))
    max_steps = min(MAX_STEPS, STEPS_PER_CONDITION * max_size)
    task = _Task(arrays, sample.defaults, sample.weights, sample.folds, max_steps, seed)
    members = _best_members(task, run)
    totals, worths = zip(*run(_add_up, task, members), strict=True)
    scores = np.array(totals)
    unseen = scores[sample.folds, np.arange(len(sample.folds))]
    intercept, slope = calibrate(unseen, sample.defaults, sample.weights)

    rules = np.vstack([rules for rules, _ in members])
    distinct, positions = np.unique(-np.sort(-rules, axis=1), axis=0, return_inverse=True)
    worth = np.bincount(positions, np.concatenate(worths))
    ranked = distinct[np.argsort(-worth, kind="stable")]
    owners, slots = distinct.nonzero()
    used = np.array([unpack(code)[1] for code in distinct[owners, slots].tolist()], dtype=int)
    columns = np.argsort(-np.bincount(used, worth[owners], len(grid.scales)), kind="stable")
    return Committee(intercept + slope * scores, ranked[ranked[:, 0] != 0], columns)


def _bin_means(grid: Grid, bins: Ints) -> Floats:
    means = np.zeros((len(grid.values), GAP_BIN + 1))
    for column, values in enumerate(grid.values):
        own = bins[:, column].astype(np.intp)
        counts = np.bincount(own, minlength=GAP_BIN + 1)
        means[column] = np.bincount(own, values, GAP_BIN + 1) / np.maximum(counts, 1)
    return read_only(means)


def _best_members(task: _Task, run: Mapper) -> list[tuple[Ints, Floats]]:
    """Give each fold's rules and steps, for the toll and length that are best over all folds."""
    folds = task.folds.max() + 1
    crowding = max(0.0, np.log(len(task.grid[0]) / FEW_COLUMNS))
    tolls = sorted({toll * crowding for toll in TOLLS})
    grown = run(_grow, task, list(product(tolls, range(folds))))
    longest = max(len(losses) for _, _, losses in grown)
    curves = [np.pad(losses, (0, longest - len(losses)), mode="edge") for _, _, losses in grown]
    best, checks = divmod(int(np.reshape(curves, (-1, folds, longest)).sum(1).argmin()), longest)
    length = (checks + 1) * CHECK_EVERY
    return [(rules[:length], steps[:length]) for rules, steps, _ in grown[best * folds :][:folds]]


def _grow(task: _Task, unit: tuple[float, int]) -> tuple[Ints, Floats, Floats]:
    toll, fold = unit
    training = task.folds != fold
    goods, bads = (np.flatnonzero(training & (task.defaults == value)) for value in (0, 1))
    base = np.log((task.weights[bads].sum() + 0.5) / (task.weights[goods].sum() + 0.5))
    outcomes = (
        read_only(task.defaults),
        read_only(task.weights),
        goods,
        bads,
        np.flatnonzero(~training),
    )
    seed = int(np.random.default_rng([task.seed, fold]).integers(2**32))
    return boost(task.grid, outcomes, base, toll, task.max_steps, seed)


def _add_up(task: _Task, member: tuple[Ints, Floats]) -> tuple[Floats, Floats]:
    """Give a member's log-odds for every loan, and about how far each of its rules moves them."""
    rules, steps = member
    total = np.full(len(task.defaults), steps[:, 0].sum())
    worth = np.empty(len(rules))
    batch = max(4, 2**18 // len(total))
    for first in range(0, len(rules), batch):
        part = slice(first, first + batch)
        fired = firings(task.grid[0], task.grid[1], rules[part])
        total += steps[part, 1].astype(np.float32) @ fired
        worth[part] = np.abs(steps[part, 1]) * fired[:, :: 1 + len(total) // 1024].std(axis=1)
    return total, worth
