"""The plain logistic regression that stands beside every front."""

from dataclasses import dataclass

import numpy as np

from riskfront.arrays import Floats, Ints
from riskfront.data.schema import Loans
from riskfront.models.logistic import fit_logistic
from riskfront.models.problem import Sample
from riskfront.models.scaling import fit_scaling

MAX_CELLS = 10_000_000
"""The regression is fitted on at most this many loans × inputs, and scores as many at a time."""


@dataclass(frozen=True)
class BaselineScores:
    """Log-odds of the sample's loans, each from the other folds, and of the holdout's."""

    size: int
    validation: Floats
    holdout: Floats


def score_baseline(sample: Sample, holdout: Loans) -> BaselineScores:
    scaling = fit_scaling(sample.loans, sample.defaults, sample.weights)
    most = max(1_000, MAX_CELLS // len(scaling))
    rows = np.sort(np.random.default_rng(0).permutation(len(sample.loans))[:most])
    inputs = scaling.matrix(sample.loans.take(rows))
    defaults, weights = sample.defaults[rows], sample.weights[rows]
    whole = fit_logistic(inputs, defaults, weights)

    def log_odds(coefficients: Floats, loans: Loans, chosen: Ints) -> Floats:
        parts = np.array_split(chosen, 1 + len(chosen) // most)
        sums = [coefficients[1:] @ scaling.matrix(loans.take(part)) for part in parts]
        return coefficients[0] + np.concatenate(sums)

    validation = np.empty(len(sample.loans))
    for fold in np.unique(sample.folds):
        own = fit_logistic(inputs, defaults, weights * (sample.folds[rows] != fold), start=whole)
        inside = np.flatnonzero(sample.folds == fold)
        validation[inside] = log_odds(own, sample.loans, inside)
    held = log_odds(whole, holdout, np.arange(len(holdout)))
    return BaselineScores(len(scaling), validation, held)
