"""Whether a book holds loans that a model was trained on, judged without keeping those loans."""

import numpy as np
import pandas as pd
from pydantic import BaseModel
from scipy.special import bdtrc

from riskfront.arrays import Array
from riskfront.data.schema import Loans, Schema

KEPT = 1_024
CHANCE_FLOOR = 0.005
DOUBT = 1e-4


class Sketch(BaseModel, frozen=True):
    """The smallest hashes of the training loans that have no twin, which are a random sample.

    A hash covers all of `inputs`. `chance` is how often a new loan would equal one of the loans
    without a twin by accident (the Good-Turing estimate).
    """

    inputs: Schema
    hashes: tuple[int, ...]
    ceiling: int
    chance: float

    def share_seen(self, loans: Loans) -> float:
        """Estimate the share of the loans that were trained on; 0 if chance could explain it."""
        sample = _hashes(loans)
        sample = sample[sample <= self.ceiling]
        seen = np.isin(sample, np.array(self.hashes, dtype=np.uint64)).sum()
        by_accident = bdtrc(seen - 1, len(sample), min(1, 2 * self.chance + CHANCE_FLOOR))
        return float(seen / len(sample)) if by_accident < DOUBT else 0.0


def sketch_of(loans: Loans) -> Sketch:
    hashes, counts = np.unique(_hashes(loans), return_counts=True)
    single = hashes[counts == 1]
    return Sketch(
        inputs=loans.schema,
        hashes=single[:KEPT].tolist(),
        ceiling=int(single[KEPT - 1]) if len(single) > KEPT else 2**48,
        chance=2 * np.sum(counts == 2) / len(loans),
    )


def _hashes(loans: Loans) -> Array:
    # Single precision forgives the last digits that a spreadsheet drops; 48 bits are exact in JSON.
    with np.errstate(over="ignore"):
        values = np.nan_to_num(loans.values.astype(np.float32), nan=-np.inf) + np.float32(0)
    hashes = pd.util.hash_pandas_object(pd.DataFrame(values.T), index=False).to_numpy()
    return hashes >> np.uint64(16)
