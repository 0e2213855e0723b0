"""The committee: a large, accurate sum of rules that the small models learn to imitate.

A search that fits outcomes keeps finding their noise. One that fits the committee's smoothed
log-odds can only come closer to the committee, however long it runs.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from riskfront.arrays import Floats, Ints
from riskfront.models.logistic import fit_logistic
from riskfront.models.problem import Mapper, Sample
from riskfront.models.rules.boosting import CHECK_EVERY, boost
from riskfront.models.rules.genome import firings
from riskfront.models.rules.grid import GAP_BIN, Grid


class Style(NamedTuple):
    """How one kind of committee member grows. `charge` is the gain that a conjunct must add."""

    depth: int
    rate: float
    ridge: float
    charge: float
    column_share: float
    max_steps: int


STYLES = (Style(1, 0.1, 5.0, 0.0, 0.25, 2000), Style(3, 0.3, 2.0, 0.0, 0.5, 3000))


@dataclass(frozen=True)
class Committee:
    """Its calibrated log-odds, and its rules, the most useful first.

    `log_odds` is (loans,). Row k of `fold_log_odds` (folds, loans) never saw fold k's outcomes.
    """

    log_odds: Floats
    fold_log_odds: Floats
    rules: Ints


@dataclass(frozen=True)
class _Task:
    grid: Grid
    bins: Ints
    means: Floats
    columns: Ints
    defaults: Floats
    weights: Floats
    folds: Ints
    seed: int


def grow_committee(grid: Grid, columns: Ints, sample: Sample, seed: int, run: Mapper) -> Committee:
    """Boost each style without each inner fold, and blend the styles by their validation scores."""
    bins = grid.bins()
    task = _Task(
        grid,
        bins,
        _bin_means(grid, bins),
        columns,
        sample.defaults,
        sample.weights,
        sample.folds,
        seed,
    )
    fold_count = sample.folds.max() + 1
    units = [(style, fold) for style in range(len(STYLES)) for fold in range(fold_count)]
    grown = run(_grow, task, units)
    kept = []
    for first in range(0, len(units), fold_count):
        peers = grown[first : first + fold_count]
        length = _best_length([losses for _, _, losses in peers])
        kept += [(rules[:length], steps[:length]) for rules, steps, _ in peers]
    added = run(_add_up, task, kept)
    scores = np.reshape([total for total, _ in added], (len(STYLES), fold_count, -1))
    unseen = np.take_along_axis(scores, sample.folds[None, None].astype(int), axis=1)[:, 0]
    blend = _blend(unseen, sample)
    fold_log_odds = blend[0] + np.tensordot(blend[1:], scores, axes=1)
    rules = np.vstack([rules for rules, _ in kept])
    worth = np.concatenate(
        [worth * blend[1 + style] for (_, worth), (style, _) in zip(added, units, strict=True)]
    )
    distinct, positions = np.unique(-np.sort(-rules, axis=1), axis=0, return_inverse=True)
    order = np.argsort(-np.bincount(positions, worth), kind="stable")
    ranked = distinct[order]
    return Committee(fold_log_odds.mean(axis=0), fold_log_odds, ranked[ranked[:, 0] != 0])


def _bin_means(grid: Grid, bins: Ints) -> Floats:
    means = np.zeros((len(grid.values), GAP_BIN + 1))
    for column, values in enumerate(grid.values):
        counts = np.bincount(bins[:, column], minlength=GAP_BIN + 1)
        means[column] = np.bincount(bins[:, column], values, GAP_BIN + 1) / np.maximum(counts, 1)
    return means


def _grow(task: _Task, unit: tuple[int, int]) -> tuple[Ints, Floats, Floats]:
    style, fold = unit
    training = task.folds != fold
    goods, bads = (np.flatnonzero(training & (task.defaults == value)) for value in (0, 1))
    return boost(
        (task.grid.values, task.grid.knots, task.bins, task.means, task.columns),
        (task.defaults, task.weights, goods, bads, np.flatnonzero(~training)),
        tuple(STYLES[style]),
        np.random.default_rng([task.seed, style, fold]).integers(2**32),
    )


def _best_length(curves: list[Floats]) -> int:
    """Give the number of steps that is best for all folds together."""
    longest = max(map(len, curves))
    total = sum(np.pad(curve, (0, longest - len(curve)), mode="edge") for curve in curves)
    return (int(np.argmin(total)) + 1) * CHECK_EVERY


def _add_up(task: _Task, member: tuple[Ints, Floats]) -> tuple[Floats, Floats]:
    """Give a member's log-odds for every loan, and how far each of its rules moves them."""
    rules, steps = member
    total = np.full(len(task.defaults), steps[:, 0].sum())
    worth = np.empty(len(rules))
    batch = max(1, 2**18 // len(total))
    for first in range(0, len(rules), batch):
        part = slice(first, first + batch)
        fired = firings(task.grid.values, task.grid.knots, rules[part])
        total += steps[part, 1].astype(np.float32) @ fired
        worth[part] = np.abs(steps[part, 1]) * fired[:, :1024].std(axis=1)
    return total, worth


def _blend(scores: Floats, sample: Sample) -> Floats:
    """Give an intercept and a weight per style, none negative."""
    blend = np.zeros(1 + len(scores))
    used = np.ones(len(scores), dtype=bool)
    while True:
        fitted = fit_logistic(scores[used], sample.defaults, sample.weights, ridge=1.0)
        if (fitted[1:] >= 0).all():
            blend[np.r_[True, used]] = fitted
            return blend
        used[np.flatnonzero(used)[fitted[1:].argmin()]] = False
