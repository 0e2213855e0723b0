"""Fewer loans that stand for a large sample, for families whose models have few parameters."""

import numpy as np

from riskfront.arrays import Array
from riskfront.models.problem import Sample


def subsample(sample: Sample, rows: Array) -> Sample:
    """Select loans by position or by mask."""
    weights = sample.weights[rows]
    return Sample(
        sample.loans.take(rows),
        sample.defaults[rows],
        weights / (weights.mean() if weights.any() else 1.0),
        sample.folds[rows],
        None if sample.grades is None else sample.grades[rows],
        sample.grade_names,
    )


def thinned(sample: Sample, limit: int, seed: int) -> Sample:
    """Draw `limit` loans, weighted to stand for all. A rare class keeps up to half the places."""
    if len(sample.loans) <= limit:
        return sample
    order = np.random.default_rng(seed).permutation(len(sample.loans))
    rare, common = sorted((order[sample.defaults[order] == kind] for kind in (0, 1)), key=len)
    rare_places = min(len(rare), limit // 2)
    rows = np.sort(np.r_[rare[:rare_places], common[: limit - rare_places]])
    result = subsample(sample, rows)
    for kind in (0, 1):
        kept = result.defaults == kind
        share = sample.weights[sample.defaults == kind].sum() / sample.weights.sum()
        result.weights[kept] *= share * limit / result.weights[kept].sum()
    return result
