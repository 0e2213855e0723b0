"""Sizes that spread a front evenly on a log scale."""

import numpy as np

from riskfront.arrays import Floats, Ints


def size_ladder(smallest: int, largest: int) -> Ints:
    """Give 1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 64, 128… from `smallest` up, ending on `largest`."""
    rungs = np.r_[1, 2, 3, 4, 6, 8, 12, 16, 24, 2 ** np.arange(5, 40)]
    return np.append(rungs[(smallest <= rungs) & (rungs < largest)], largest)


def pick(options: Ints, genes: Floats) -> Ints:
    """Read genes from 0 to 1 as choices, with an equal stretch for each option."""
    return options[np.minimum(genes * len(options), len(options) - 1).astype(np.intp)]
