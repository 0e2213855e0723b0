"""How well log-odds tell bad loans from good ones, and whether one model beats another."""

from dataclasses import dataclass
from statistics import NormalDist

import numpy as np
from pydantic import BaseModel

from riskfront.arrays import Floats

Z_95 = NormalDist().inv_cdf(0.975)


class Metrics(BaseModel, frozen=True):
    """One model on one set of loans. `loss` is the log-loss."""

    auc: float
    gini: float
    ks: float
    brier: float
    loss: float


class Estimate(BaseModel, frozen=True):
    """A figure with its 95% interval."""

    value: float
    low: float
    high: float


@dataclass(frozen=True)
class Scored:
    """Loans of both classes, as one model ranks them.

    A loan's `placement` is the share of the other class that the model puts on the right side of
    it, with ties counting half. Either class's mean placement is the AUC, and their spread gives
    its variance (DeLong's method).
    """

    defaults: Floats
    weights: Floats
    placements: Floats
    metrics: Metrics

    def auc_interval(self) -> Estimate:
        return self._interval(self.placements)

    def auc_gain(self, other: "Scored") -> Estimate:
        """Give this model's AUC minus the other's, paired on the same loans."""
        return self._interval(self.placements - other.placements)

    def _interval(self, placements: Floats) -> Estimate:
        variance = 0.0
        for in_class in (self.defaults, 1 - self.defaults):
            shares = self.weights * in_class
            shares /= shares.sum()
            mean = float(np.sum(shares * placements))
            variance += np.sum((shares * (placements - mean)) ** 2)
        margin = Z_95 * variance**0.5
        return Estimate(value=mean, low=mean - margin, high=mean + margin)


def score(log_odds: Floats, defaults: Floats, weights: Floats | None = None) -> Scored:
    """Measure log-odds (loans,) against outcomes, which must include both classes."""
    weights = np.ones(len(defaults)) if weights is None else weights
    _, ranks = np.unique(log_odds, return_inverse=True)
    bads = np.bincount(ranks, weights * defaults)
    goods = np.bincount(ranks, weights * (1 - defaults))
    bads, goods = bads / bads.sum(), goods / goods.sum()
    bads_up_to, goods_up_to = bads.cumsum(), goods.cumsum()
    goods_below = goods_up_to - goods / 2
    bads_above = 1 - bads_up_to + bads / 2
    auc = float(np.sum(bads * goods_below))
    # -log(1 - PD), in a form that neither overflows nor loses small values
    surprise = np.maximum(log_odds, 0) + np.log1p(np.exp(-np.abs(log_odds)))
    metrics = Metrics(
        auc=auc,
        gini=2 * auc - 1,
        ks=np.abs(goods_up_to - bads_up_to).max(),
        brier=np.average((np.exp(log_odds - surprise) - defaults) ** 2, weights=weights),
        loss=np.average(surprise - defaults * log_odds, weights=weights),
    )
    placements = np.where(defaults == 1, goods_below[ranks], bads_above[ranks])
    return Scored(defaults, weights, placements, metrics)
