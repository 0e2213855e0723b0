"""The kernels that pick paths by forward selection on their covariances, and score loans."""

import numpy as np
from numba import njit

from riskfront.arrays import Floats, Ints, Mask

SIZE, DEPTH, LEAF, TREES, RIDGE, TILT = range(6)
"""The columns of a candidate's settings."""
MIN_NEW = 1e-3
"""A path is passed over if the earlier picks explain all but this share of its variance."""


@njit(cache=True, nogil=True)
def fire(bins: Ints, columns: Ints, members: Ints) -> Ints:
    """Give uint8 (paths, loans): 1 where the loan takes the path."""
    fired = np.ones((len(columns), bins.shape[1]), dtype=np.uint8)
    for path in range(len(columns)):
        out = fired[path]
        for test in range(columns.shape[1]):
            if columns[path, test] >= 0:
                cells, bits = bins[columns[path, test]], members[path, test]
                for loan in range(len(out)):
                    out[loan] &= np.uint8(bits >> np.uint64(cells[loan]) & np.uint64(1))
    return fired


@njit(cache=True, nogil=True, error_model="numpy")
def select(
    gram: Floats, gains: Floats, lengths: Ints, allowed: Mask, size: int, ridge: float, tilt: float
) -> tuple[Ints, Floats]:
    """Give the picks and their ridge least-squares weights, within `size` tests in all.

    Each pick saves the most squared error per (its number of tests) ** `tilt`. A Cholesky factor
    grows by one row per pick, so a pick costs paths × picks and never touches a loan.
    """
    paths = np.flatnonzero(allowed)
    count = len(paths)
    left, room = np.empty(count, np.float32), np.empty(count, np.float32)
    floors, prices = np.empty(count, np.float32), np.empty(count, np.float32)
    rates = np.arange(lengths.max() + 1 if count else 0) ** -tilt
    for at, path in enumerate(paths):
        left[at], room[at] = gains[path], gram[path, path] + ridge
        floors[at], prices[at] = ridge + MIN_NEW * (1 + gram[path, path]), rates[lengths[path]]
    factor = np.empty((min(size, count), count), np.float32)
    picks, steps = np.empty(len(factor), np.int64), np.empty(len(factor))
    worth = np.empty(count, np.float32)
    made = 0
    while made < len(factor):
        for at in range(count):
            saving = prices[at] * left[at] * left[at] / room[at]
            worth[at] = saving if room[at] > floors[at] else np.float32(0)
        best, most = -1, np.float32(1e-6)
        for at in range(count):
            if worth[at] > most and lengths[paths[at]] <= size:
                best, most = at, worth[at]
        if best < 0:
            break
        row, covariances, root = factor[made], gram[paths[best]], np.sqrt(room[best])
        for at in range(count):
            row[at] = covariances[np.uint64(paths[at])]
        row[best] += ridge
        for earlier in range(made):
            shared, other = factor[earlier, best], factor[earlier]
            for at in range(count):
                row[at] -= shared * other[at]
        step = left[best] / root
        for at in range(count):
            row[at] /= root
            left[at] -= step * row[at]
            room[at] -= row[at] * row[at]
        picks[made], steps[made], prices[best] = best, step, 0
        size -= lengths[paths[best]]
        made += 1
    for pick in range(made - 1, -1, -1):
        for later in range(pick + 1, made):
            steps[pick] -= factor[pick, picks[later]] * steps[later]
        steps[pick] /= factor[pick, picks[pick]]
    return paths[picks[:made]], steps[:made]


@njit(cache=True, nogil=True)
def allowed_paths(paths: tuple[Ints, Ints, Floats], settings: Floats, usable: Mask) -> Mask:
    """Mark the paths, given as (columns, trees, shares), that one candidate's limits let in."""
    columns, trees, shares = paths
    allowed = np.empty(len(columns), dtype=np.bool_)
    for path in range(len(columns)):
        fits = (
            trees[path] < settings[TREES] and settings[LEAF] <= shares[path] <= 1 - settings[LEAF]
        )
        for test in range(columns.shape[1]):
            if columns[path, test] >= 0:
                fits &= test < settings[DEPTH] and usable[columns[path, test]]
        allowed[path] = fits
    return allowed


@njit(cache=True, nogil=True)
def held_scores(
    paths: tuple[Ints, Ints, Floats],
    moments: tuple[Floats, Floats, Ints],
    fired: Ints,
    settings: Floats,
    usable: Mask,
) -> Floats:
    """Give (candidates, loans): each one's least-squares scores for loans that the paths never saw.

    `moments` are (gram, gains, lengths), and `fired` is (paths, loans).
    """
    gram, gains, lengths = moments
    scores = np.zeros((len(settings), fired.shape[1]), dtype=np.float32)
    for candidate in range(len(settings)):
        own, out = settings[candidate], scores[candidate]
        allowed = allowed_paths(paths, own, usable[candidate])
        picks, weights = select(
            gram, gains, lengths, allowed, int(own[SIZE]), own[RIDGE], own[TILT]
        )
        centre = 0.0
        for pick in range(len(picks)):
            centre += weights[pick] * paths[2][picks[pick]]
        out[:] = -centre
        for pick in range(len(picks)):
            weight, takes = np.float32(weights[pick]), fired[picks[pick]]
            for loan in range(len(out)):
                out[loan] += weight * np.float32(takes[loan])
    return scores
