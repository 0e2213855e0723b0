"""Probability trees are grown once, and every path in them becomes a 0/1 feature."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from riskfront.arrays import Floats, Ints, Mask, read_only
from riskfront.models.rules.grid import Scale
from riskfront.models.trees.bins import BINS, GAP, bins_in_use, orderings
from riskfront.models.trees.selection import RIDGE, SIZE, TILT, allowed_paths, fire, select

CELLS_PER_TREE = 200_000
LOANS_PER_TREE = (2_000, 8_000)
"""The cap on a tree's loans lies in this range: the wider the book, the lower."""
MIN_LEAF = 8
COLUMN_SHARE = 0.35
MAX_PATHS = 1_500
BLOCK = 4_096

Path = tuple[tuple[int, int], ...]
"""Tests as (column, set of bins), one for each column on the path, in order of column."""


@dataclass(frozen=True)
class Forest:
    """The distinct paths of the trees, and their weighted moments on the loans that grew them.

    `columns` and `members` are (paths, depth): a test's column, or -1, and its set of bins. `trees`
    gives the first tree that has each path, and `shares` the share of loans that take it.
    `gram` (paths, paths) holds covariances between paths, and `gains` those with default, both
    times the number of loans.
    """

    columns: Ints
    members: Ints
    trees: Ints
    shares: Floats
    gram: Floats
    gains: Floats

    @property
    def paths(self) -> tuple[Ints, Ints, Floats]:
        return self.columns, self.trees, self.shares

    @property
    def moments(self) -> tuple[Floats, Floats, Ints]:
        return self.gram, self.gains, (self.columns >= 0).sum(axis=1)

    def picks(self, settings: Floats, usable: Mask) -> Ints:
        """Give the paths that one candidate selects."""
        allowed = allowed_paths(self.paths, settings, usable)
        size, ridge, tilt = int(settings[SIZE]), settings[RIDGE], settings[TILT]
        return select(*self.moments, allowed, size, ridge, tilt)[0]


def grow_forest(
    scales: Sequence[Scale],
    rows: tuple[Ints, Floats, Floats],
    trees: int,
    depth: int,
    rng: np.random.Generator,
) -> Forest:
    """Grow each tree on a random half of the `rows`, which are (bins, defaults, weights)."""
    # Scoring a model imports this file too, and scikit-learn would double its start-up.
    from sklearn import config_context
    from sklearn.tree import DecisionTreeRegressor

    bins, defaults, weights = rows
    lines = [
        (column, places)
        for column, scale in enumerate(scales)
        for places in orderings(scale, bins[column], defaults, weights)
    ]
    features = np.array([places.astype(np.uint8)[bins[column]] for column, places in lines])
    cuts = [(column, _sets_up_to(places)) for column, places in lines]
    in_use = [bins_in_use(scale) for scale in scales]
    count = max(min(len(lines), 2), round(COLUMN_SHARE * len(lines)))
    most = np.clip(CELLS_PER_TREE // count, *LOANS_PER_TREE)
    drawn = min(int(most), max(len(defaults) // 2, min(len(defaults), 100)))
    found: dict[Path, int] = {}
    stream = np.random.RandomState(rng.integers(2**32))
    for number in range(trees):
        loans = rng.choice(len(defaults), drawn, replace=False)
        offered = rng.choice(len(lines), count, replace=False)
        tree = DecisionTreeRegressor(
            max_depth=depth, min_samples_leaf=min(MIN_LEAF, 1 + drawn // 10), random_state=stream
        )
        inputs = features[offered].take(loans, axis=1).T.astype(np.float32)
        with config_context(skip_parameter_validation=True, assume_finite=True):
            tree.fit(inputs, defaults[loans], weights[loans], check_input=False)
        for path in _paths(tree, [cuts[line] for line in offered], in_use):
            found.setdefault(path, number)
    return _measured(dict(list(found.items())[:MAX_PATHS]), depth, rows)


def _sets_up_to(places: Ints) -> list[int]:
    """Give, for each place, the set of the bins at or before it."""
    bits = np.uint64(1) << np.argsort(places).astype(np.uint64)
    return np.cumsum(bits).tolist()


def _paths(tree: Any, cuts: list[tuple[int, list[int]]], in_use: list[int]) -> Iterator[Path]:
    """Give the path to every node, and each split alone. Tests on one column merge into one."""
    nodes = tree.tree_
    lefts, rights = nodes.children_left.tolist(), nodes.children_right.tolist()
    features, thresholds = nodes.feature.tolist(), nodes.threshold.tolist()
    reached: dict[int, dict[int, int]] = {0: {}}
    for node, left in enumerate(lefts):
        if left < 0:
            continue
        column, sets = cuts[features[node]]
        below, every = sets[min(int(thresholds[node]), BINS - 1)], in_use[column]
        sides = (every & below, every & ~below)
        yield ((column, min(side for side in sides if side != every & ~GAP)),)
        for child, side in zip((left, rights[node]), sides, strict=True):
            reached[child] = reached[node] | {column: reached[node].get(column, every) & side}
            # No condition says only "is present". The paths through "is missing" make up for it.
            path = [test for test in reached[child].items() if test[1] != in_use[test[0]] & ~GAP]
            if node and path:
                yield tuple(sorted(path))


def _measured(found: dict[Path, int], depth: int, rows: tuple[Ints, Floats, Floats]) -> Forest:
    bins, defaults, weights = rows
    padded = [path + ((-1, 0),) * (depth - len(path)) for path in found]
    columns = np.array([[test[0] for test in path] for path in padded], dtype=np.int64)
    members = np.array([[test[1] for test in path] for path in padded], dtype=np.uint64)
    columns, members = columns.reshape(-1, depth), members.reshape(-1, depth)
    residuals = defaults - np.average(defaults, weights=weights)
    gram, sums = np.zeros((len(found), len(found))), np.zeros((len(found), 2))
    for first in range(0, len(defaults), BLOCK):
        block = slice(first, first + BLOCK)
        roots = np.sqrt(weights[block], dtype=np.float32)
        scaled = fire(np.ascontiguousarray(bins[:, block]), columns, members) * roots
        gram += scaled @ scaled.T
        sums += scaled @ np.c_[roots, roots * residuals[block]].astype(np.float32)
    shares = sums[:, 0] / weights.sum()
    gram -= np.outer(shares, sums[:, 0])
    trees = np.array(list(found.values()), dtype=np.int64)
    arrays = columns, members, trees, shares, gram.astype(np.float32), sums[:, 1].copy()
    return Forest(*map(read_only, arrays))
