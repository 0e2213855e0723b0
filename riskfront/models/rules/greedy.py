"""Greedy selection from a list of rules: the search's starting front, and its top end."""

from collections.abc import Iterator
from itertools import combinations

import numpy as np

from riskfront.arrays import Floats, Ints
from riskfront.models.rules.fitness import Regression
from riskfront.models.rules.genome import (
    MAX_CONDITIONS,
    MISSING,
    RAMP,
    SET,
    pack,
    pack_knots,
    required_sign,
)
from riskfront.models.rules.grid import Grid

COARSE_KNOTS = 9
NEGLIGIBLE = 1e-7
SLACK = 0.0002
"""The top end stops growing within this loss of the closest imitation."""


def single_rules(grid: Grid, log_odds: Floats, columns: Ints, most: int) -> Ints:
    """List about `most` one-condition rules, taking `columns` in their order.

    They are a ramp between any two coarse knots, each cut of the categories when ordered by risk,
    and "is missing".
    """
    conditions: list[int] = []
    for column in columns.tolist():
        scale = grid.scales[column]
        if scale.is_category:
            groups = np.flatnonzero(scale.shares)
            risks = np.bincount(grid.values[column].astype(int), log_odds)[groups]
            ordered = groups[np.argsort(risks / scale.shares[groups], kind="stable")]
            conditions += [pack(SET, column, cut) for cut in np.cumsum(1 << ordered)[:-1]]
        else:
            coarse = np.unique(np.linspace(0, len(scale.knots) - 1, COARSE_KNOTS).round())
            for start, end in combinations(coarse.astype(int).tolist(), 2):
                conditions.append(pack(RAMP, column, pack_knots(start, end, 0, 0)))
                if scale.gaps:  # without gaps, the falling ramp is one minus the rising one
                    conditions.append(pack(RAMP, column, pack_knots(0, 0, start, end)))
            if scale.gaps:
                conditions.append(pack(MISSING, column, 0))
        if len(conditions) >= most:
            break
    return np.pad(np.array(conditions)[:, None], ((0, 0), (0, MAX_CONDITIONS - 1)))


def required_signs(rules: Ints, directions: Ints) -> Ints:
    return np.array([required_sign(rules, rule, directions) for rule in range(len(rules))], int)


def greedy_front(regression: Regression, rules: Ints, max_count: int) -> Iterator[Ints]:
    """Give the best rules found for each count: add one, then swap until no swap gains."""
    gram, cross = regression.gram(rules)
    signs = required_signs(rules, regression.directions)
    picked: list[int] = []
    while len(picked) < min(max_count, len(rules)):
        gains = _move_gains(gram, cross, signs, picked)[-1]
        if picked and gains.max() <= NEGLIGIBLE:
            return
        picked.append(int(gains.argmax()))
        while (swaps := _move_gains(gram, cross, signs, picked)[:-1]).max() > NEGLIGIBLE:
            place, rule = divmod(int(swaps.argmax()), len(rules))
            picked[place] = rule
        yield rules[picked]


def _move_gains(gram: Floats, cross: Floats, signs: Ints, picked: list[int]) -> Floats:
    """Give the loss saved by each rule in place of each pick and, in the last row, beside all."""
    inverse = np.linalg.inv(gram[np.ix_(picked, picked)])
    loadings = inverse @ gram[picked]
    weights = inverse @ cross[picked]
    unexplained = cross - weights @ gram[picked]
    spreads = gram.diagonal() - np.einsum("pr,pr->r", loadings, gram[picked])
    # Dropping a pick gives back its share of each rule; the last row drops nothing.
    freed = np.vstack([loadings / np.sqrt(inverse.diagonal())[:, None], np.zeros(len(cross))])
    lost = np.r_[weights / np.sqrt(inverse.diagonal()), 0][:, None]
    gains = _gains(unexplained + freed * lost, spreads + freed**2, signs) - lost**2
    gains[:, picked] = -np.inf
    return gains


def _gains(unexplained: Floats, spreads: Floats, signs: Ints) -> Floats:
    allowed = (signs != 2) & (signs * unexplained >= 0)
    return np.where(allowed, unexplained**2 / np.maximum(spreads, 1e-300), 0)


def top_end(regression: Regression, rules: Ints, above: int, max_size: int) -> list[Ints]:
    """Cut lists larger than `above` from the rules, each about twice the size of the last."""
    if max_size <= above:
        return []
    path, savings = _forward_path(regression, rules, max_size)
    useful = np.count_nonzero(np.cumsum(savings[::-1]) > SLACK)
    sizes = np.cumsum(np.count_nonzero(path[:useful], axis=1))
    limits = 2 ** np.arange(above.bit_length(), max_size.bit_length() + 1)
    counts = np.unique(np.searchsorted(sizes, limits, side="right"))
    return [path[:count] for count in counts if count and sizes[count - 1] > above]


def _forward_path(regression: Regression, rules: Ints, max_size: int) -> tuple[Ints, Floats]:
    """Order rules by the loss that each saves per condition, and give those savings."""
    gram, unexplained = regression.gram(rules)
    signs = required_signs(rules, regression.directions)
    sizes = np.count_nonzero(rules, axis=1)
    spreads = gram.diagonal().copy()
    basis = np.empty((min(max_size, len(rules)), len(rules)))
    picked: list[int] = []
    savings = []
    for step in range(len(basis)):
        gains = _gains(unexplained, spreads, signs) * (sizes <= max_size)
        gains[picked] = 0
        best = int(np.argmax(gains / sizes))
        if gains[best] <= NEGLIGIBLE:
            break
        basis[step] = (gram[best] - basis[:step, best] @ basis[:step]) / np.sqrt(spreads[best])
        unexplained = unexplained - basis[step] * unexplained[best] / np.sqrt(spreads[best])
        spreads -= basis[step] ** 2
        max_size -= sizes[best]
        picked.append(best)
        savings.append(gains[best])
    return rules[picked], np.array(savings)
