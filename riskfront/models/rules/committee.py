"""The committee: a large, accurate sum of rules that the small models learn to imitate.

A search that fits outcomes keeps finding their noise. One that fits the committee's smoothed
PDs can only come closer to the committee, however long it runs.
"""

from dataclasses import dataclass

import numpy as np

from riskfront.arrays import Floats, Ints, read_only
from riskfront.models.logistic import calibrate
from riskfront.models.problem import Mapper, Sample
from riskfront.models.rules.boosting import CHECK_EVERY, boost
from riskfront.models.rules.genome import column_table, firings
from riskfront.models.rules.grid import GAP_BIN, Grid

MAX_STEPS = 2_500
STEPS_PER_CONDITION = 60
"""A small model can't follow the detail that later steps add."""


@dataclass(frozen=True)
class Committee:
    """Each member's calibrated log-odds (folds, loans), and all their rules, most useful first.

    Member k never saw fold k's outcomes. The committee's log-odds are the members' mean.
    """

    fold_log_odds: Floats
    rules: Ints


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
    grown = run(_grow, task, range(sample.folds.max() + 1))
    length = _best_length([losses for _, _, losses in grown])
    members = [(rules[:length], steps[:length]) for rules, steps, _ in grown]
    totals, worths = zip(*run(_add_up, task, members), strict=True)
    scores = np.array(totals)
    unseen = scores[sample.folds, np.arange(len(sample.folds))]
    intercept, slope = calibrate(unseen, sample.defaults, sample.weights)

    rules = np.vstack([rules for rules, _ in members])
    distinct, positions = np.unique(-np.sort(-rules, axis=1), axis=0, return_inverse=True)
    ranked = distinct[np.argsort(-np.bincount(positions, np.concatenate(worths)), kind="stable")]
    return Committee(intercept + slope * scores, ranked[ranked[:, 0] != 0])


def _bin_means(grid: Grid, bins: Ints) -> Floats:
    means = np.zeros((len(grid.values), GAP_BIN + 1))
    for column, values in enumerate(grid.values):
        own = bins[:, column].astype(np.intp)
        counts = np.bincount(own, minlength=GAP_BIN + 1)
        means[column] = np.bincount(own, values, GAP_BIN + 1) / np.maximum(counts, 1)
    return read_only(means)


def _grow(task: _Task, fold: int) -> tuple[Ints, Floats, Floats]:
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
    return boost(task.grid, outcomes, base, task.max_steps, seed)


def _best_length(curves: list[Floats]) -> int:
    longest = max(map(len, curves))
    total = sum(np.pad(curve, (0, longest - len(curve)), mode="edge") for curve in curves)
    return (int(np.argmin(total)) + 1) * CHECK_EVERY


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
