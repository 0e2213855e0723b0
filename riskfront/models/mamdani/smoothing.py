"""What a rule base's score should rise with.

Millions of candidates fit the noise in a small book's outcomes. So the target is partly each
loan's rank under an additive model of all the fuzzy sets, and the more so the smaller the book.
"""

from collections.abc import Sequence

import numpy as np

from riskfront.arrays import Floats
from riskfront.data.schema import Loans
from riskfront.models.logistic import fit_logistic
from riskfront.models.partition import HIGH, LOW, MISSING, Partition
from riskfront.models.rule_list import Condition, degrees_of

RIDGE = 3.0
EVEN_LOANS = 2_000
"""With this many loans, the outcomes and the additive model count alike."""
PLACES = ((0.05, 0.35, 0.6, 0.85), (0.05, 0.95, 1.0, 1.0))


def smoothed_targets(
    partitions: Sequence[Partition], loans: Loans, targets: Floats, weights: Floats
) -> Floats:
    """Blend `targets` (loans,), which run from 0 to 1, with those ranks."""
    sets: list[Condition] = []
    for partition in partitions:
        knots, wide = map(partition.knots_at, PLACES)
        sets += [partition.condition(LOW, knots), partition.condition(LOW, wide)]
        sets += [
            partition.condition(t, knots) for t in partition.terms(knots) if t in (HIGH, MISSING)
        ]
    degrees = degrees_of(dict.fromkeys(sets), loans)
    scores = fit_logistic(degrees, targets, weights, RIDGE)[1:] @ degrees
    _, levels = np.unique(scores.round(9), return_inverse=True)
    shares = np.bincount(levels, weights) / weights.sum()
    ranks = (shares.cumsum() - shares / 2)[levels]
    trust = len(loans) / (len(loans) + EVEN_LOANS)
    return trust * targets + (1 - trust) * ranks
