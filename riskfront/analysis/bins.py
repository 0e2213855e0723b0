"""A column's distribution as counts in a few bins, and how far a later one has moved from it."""

from typing import Self

import numpy as np
from pydantic import BaseModel, model_validator

from riskfront.arrays import Floats, Ints

NUMBER_BINS = 10
CATEGORY_BINS = 20


class Bins(BaseModel, frozen=True):
    """Counts of loans. The last bin holds the gaps.

    A number's bins end at `edges`, inclusive. A category's are its commonest `levels`, then one for
    the other known levels, then one for unseen categories.
    """

    edges: tuple[float, ...] = ()
    levels: tuple[int, ...] | None = None
    counts: tuple[int, ...]

    @model_validator(mode="after")
    def _check_counts(self) -> Self:
        expected = len(self.edges) + 2 if self.levels is None else len(self.levels) + 3
        if len(self.counts) != expected or min(self.counts) < 0 or not any(self.counts):
            raise ValueError("the counts don't fit the bins")
        return self

    def count(self, values: Floats) -> Ints:
        """Count other loans' encoded values in the same bins."""
        return _count(values, self.edges, self.levels)


def number_bins(values: Floats) -> Bins:
    known = values[~np.isnan(values)]
    shares = np.arange(1, NUMBER_BINS) / NUMBER_BINS
    edges = np.unique(np.quantile(known, shares, method="lower")) if len(known) else np.empty(0)
    # An edge on the largest value would put a rare smaller one, such as a flag's 0, in its bin.
    if len(edges) and known.min() < edges[-1] == known.max():
        edges = np.union1d(edges, known[known < edges[-1]].max())
    return Bins(edges=edges.tolist(), counts=_count(values, tuple(edges), None).tolist())


def category_bins(codes: Floats) -> Bins:
    counts = np.bincount(codes[codes >= 0].astype(np.intp))
    levels = tuple(np.argsort(-counts, kind="stable")[:CATEGORY_BINS].tolist())
    return Bins(levels=levels, counts=_count(codes, (), levels).tolist())


def _count(values: Floats, edges: tuple[float, ...], levels: tuple[int, ...] | None) -> Ints:
    gaps = np.isnan(values).sum()
    if levels is None:
        up_to = [np.count_nonzero(values <= edge) for edge in edges]
        return np.r_[np.diff([0, *up_to, len(values) - gaps]), gaps]
    listed = np.array([np.count_nonzero(values == level) for level in levels], dtype=int)
    return np.r_[listed, np.sum(values >= 0) - listed.sum(), np.sum(values < 0), gaps]
