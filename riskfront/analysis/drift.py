"""The population stability index (PSI), with thresholds that allow for the size of both samples."""

from typing import Literal, TypeAlias

import numpy as np
from pydantic import BaseModel
from scipy.special import chdtri

from riskfront.analysis.bins import Bins
from riskfront.arrays import Floats

Status: TypeAlias = Literal["ok", "watch", "alert"]

WATCH_PSI = 0.02
ALERT_PSI = 0.1


class Drift(BaseModel, frozen=True):
    """How far one column, or the PD, has moved. Chance alone would seldom pass `chance_psi`."""

    name: str
    psi: float
    chance_psi: float
    threshold: float
    missing: float
    missing_before: float
    status: Status


def drift_of(name: str, before: Bins, values: Floats, doubt: float) -> Drift:
    """Compare encoded values with their training bins. `doubt` is the chance of a false alarm."""
    counts = np.array([before.counts, before.count(values)], dtype=float)
    sizes = counts.sum(axis=1)
    missing_before, missing = counts[:, -1] / sizes
    counts = counts[:, counts.any(axis=0)]
    # Pulling both samples alike toward their pooled shares, by one loan for each bin of the
    # smaller one, keeps an empty bin finite and adds no difference of its own.
    shares = counts / sizes[:, None]
    old, new = shares + shares.mean(axis=0) * counts.shape[1] / sizes.min()
    psi = np.sum((new - old) * np.log(new / old))
    # Without drift, PSI / (1/n + 1/m) is chi-squared with one degree less than there are bins.
    chance_psi = np.sum(1 / sizes) * chdtri(max(1, counts.shape[1] - 1), doubt)
    threshold = max(chance_psi, ALERT_PSI)
    return Drift(
        name=name,
        psi=psi,
        chance_psi=chance_psi,
        threshold=threshold,
        missing=missing,
        missing_before=missing_before,
        status=status_of(psi > max(chance_psi, WATCH_PSI), psi > threshold),
    )


def status_of(beyond_chance: bool | np.bool_, large: bool | np.bool_) -> Status:
    """A finding is an alert only if chance can't explain it and it is large enough to matter."""
    if not beyond_chance:
        return "ok"
    return "alert" if large else "watch"
