"""From a model's score to calibrated log-odds, and to a probability for each ordered grade."""

from typing import Self

import numpy as np
from pydantic import BaseModel, model_validator
from scipy.optimize import brentq
from scipy.special import expit, logit

from riskfront.arrays import Floats, Mask
from riskfront.models.logistic import calibrate, fit_logistic
from riskfront.models.problem import Sample
from riskfront.models.rule_list import FROZEN, number_text

SCORE_BINS = 256
MOST_SHRUNK = 0.3


class Link(BaseModel):
    """The log-odds of default are `intercept + slope × score`.

    With ordered grades it is a proportional-odds model: the log-odds of a grade worse than
    `grade_names[g]` are those of default plus `offsets[g]`.
    """

    model_config = FROZEN

    intercept: float
    slope: float
    grade_names: tuple[str, ...] = ()
    offsets: tuple[float, ...] = ()

    @model_validator(mode="after")
    def _check_offsets(self) -> Self:
        if len(self.offsets) != max(len(self.grade_names) - 1, 0):
            raise ValueError("each grade but the worst needs one offset")
        if list(self.offsets) != sorted(self.offsets, reverse=True):
            raise ValueError("the offsets must fall from the best grade to the worst")
        return self

    def log_odds(self, scores: Floats) -> Floats:
        return self.intercept + self.slope * scores

    def grade_probabilities(self, scores: Floats) -> Floats:
        """Give (loans, grades). Without grades, the two columns are good and bad."""
        offsets = np.array([np.inf, *(self.offsets or [0.0]), -np.inf])
        this_or_worse = expit(self.log_odds(scores)[:, None] + offsets)
        return this_or_worse[:, :-1] - this_or_worse[:, 1:]

    def shifted(self, offset: float) -> "Link":
        return self.model_copy(update={"intercept": round(self.intercept + offset, 4)})

    def describe(self) -> str:
        lines = [
            f"total = {number_text(self.intercept)} + {number_text(self.slope)} × score",
            "PD = 1 / (1 + exp(-total))",
        ]
        if self.offsets:
            lines += ["", "For the chance of a grade worse than one below, first add to the total:"]
            lines += [
                f'  "{name}": {number_text(offset)}'
                for name, offset in zip(self.grade_names, self.offsets, strict=False)
            ]
        return "\n".join(lines)


def severities(sample: Sample) -> Floats:
    """Give what a score should rise with, from 0 to 1: the default, or the grade's position."""
    if sample.grades is None:
        return sample.defaults
    return sample.grades / (len(sample.grade_names) - 1)


def fit_link(scores: Floats, sample: Sample, rows: Mask, freedom: float = 0.0) -> Link:
    """Calibrate `scores`, which belong to the sample's `rows`.

    Scores that were fitted to those rows flatter them, so the slope is cut by the share of the
    fit that their degrees of `freedom` would explain by chance.
    """
    link = _fitted(scores, sample, rows)
    if not (freedom and link.slope):
        return link
    defaults, weights = sample.defaults[rows], sample.weights[rows]
    rate = np.average(defaults, weights=weights)
    log_odds = link.log_odds(scores)
    gains = defaults * (log_odds - logit(rate)) - np.logaddexp(0, log_odds) - np.log1p(-rate)
    chi_squared = 2 * (weights @ gains) * weights.sum() / (weights @ weights)
    slope = link.slope * max(1 - freedom / max(chi_squared, freedom), MOST_SHRUNK)
    # The intercept follows, so that the mean PD stays where it was.
    mean, reach = weights @ expit(log_odds), np.abs(slope * scores).max() + 50
    intercept = brentq(lambda at: weights @ expit(at + slope * scores) - mean, -reach, reach)
    return link.model_copy(
        update={"intercept": round(intercept, 4), "slope": round(float(slope), 4)}
    )


def _fitted(scores: Floats, sample: Sample, rows: Mask) -> Link:
    defaults, weights = sample.defaults[rows], sample.weights[rows]
    if sample.grades is None:
        intercept, slope = calibrate(scores, defaults, weights)
        return Link(intercept=round(intercept, 4), slope=round(slope, 4))

    # Every cut between two grades is a yes/no question. All of them share one slope.
    cuts = [sample.grades[rows] > grade for grade in range(len(sample.grade_names) - 1)]
    same = [np.array_equal(cut, defaults) for cut in cuts]
    questions = cuts if any(same) else [*cuts, defaults == 1]
    slope, intercepts = _fit_questions(scores, questions, weights)
    intercept = intercepts[same.index(True) if any(same) else -1]
    offsets = np.minimum.accumulate(intercepts[: len(cuts)] - intercept).round(4)
    return Link(
        intercept=round(intercept, 4),
        slope=round(slope, 4),
        grade_names=sample.grade_names,
        offsets=tuple(offsets),
    )


def _fit_questions(scores: Floats, questions: list[Mask], weights: Floats) -> tuple[float, Floats]:
    """Give one slope, and an intercept for each question. Loans of like score are pooled."""
    edges = np.quantile(scores, np.linspace(0, 1, SCORE_BINS + 1)[1:-1])
    _, bins = np.unique(np.searchsorted(edges, scores), return_inverse=True)
    totals = np.bincount(bins, weights) + 1e-12
    means = np.bincount(bins, weights * scores) / totals
    shares = np.array([np.bincount(bins, weights * answers) / totals for answers in questions])
    # Half a loan on either side keeps the intercept of an empty grade finite.
    shares = (shares * len(scores) + 0.5) / (len(scores) + 1)

    centre, spread = scores.mean(), scores.std() or 1.0
    count = len(questions)
    features = np.vstack(
        [np.tile((means - centre) / spread, count), np.repeat(np.eye(count), len(means), axis=1)]
    )
    fitted = fit_logistic(features, shares.ravel(), np.tile(totals, count), ridge=1e-3)
    slope = max(fitted[1], 0.0) / spread
    return float(slope), fitted[0] + fitted[2:] - slope * centre
