"""Everything that is said about one loan: PD, grade, points, decision and reasons."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd
from pydantic import BaseModel

from riskfront.analysis.policy import Policy
from riskfront.analysis.reasons import MOST, NO_REASON, Explainer, Reasons
from riskfront.arrays import Floats, Ints, Mask
from riskfront.data.schema import Loans
from riskfront.models.model import Model, pd_of
from riskfront.models.predictor import GradePredictor

DECISIONS = ("approve", "refuse")


class LoanScore(BaseModel, frozen=True):
    """One loan's result. `chances` has the probability of each of the target's ordered grades."""

    pd: float
    grade: int
    points: int
    decision: Literal["approve", "refuse"]
    reasons: list[str]
    chances: dict[str, float] | None = None


@dataclass(frozen=True)
class ScoredLoans:
    """Results for a batch, one entry per loan."""

    pds: Floats
    grades: Ints
    points: Ints
    refused: Mask
    reasons: Reasons
    texts: list[str]
    chances: dict[str, Floats]

    def frame(self) -> pd.DataFrame:
        """Give the columns of `score`'s output."""
        texts = pd.CategoricalDtype(self.texts)
        reasons = {
            f"reason_{at + 1}": pd.Categorical.from_codes(self.reasons.codes[:, at], dtype=texts)
            for at in range(MOST)
        }
        decisions = pd.Categorical.from_codes(self.refused.astype(np.int8), DECISIONS)
        return pd.DataFrame(
            {"pd": self.pds, "grade": self.grades, "points": self.points, "decision": decisions}
            | reasons
            | {f"p_{grade}": chances for grade, chances in self.chances.items()}
        )

    def records(self) -> list[LoanScore]:
        arrays = (self.pds, self.grades, self.points, self.refused, self.reasons.codes)
        rows = zip(*(array.tolist() for array in arrays), strict=True)
        return [
            LoanScore(
                pd=pd,
                grade=grade,
                points=points,
                decision="refuse" if refused else "approve",
                reasons=[self.texts[code] for code in codes if code != NO_REASON],
                chances={name: chances[at] for name, chances in self.chances.items()} or None,
            )
            for at, (pd, grade, points, refused, codes) in enumerate(rows)
        ]


class Scorer:
    """A model and a policy, prepared once for many calls. Threads may share it."""

    def __init__(self, model: Model, policy: Policy | None = None) -> None:
        self.model = model
        self.policy = policy or Policy()
        self.cutoff = self.policy.cutoff or model.cutoff
        self._explainer = Explainer(model)
        is_graded = isinstance(model.predictor, GradePredictor)
        self._grade_names = model.predictor.grade_names if is_graded else ()

    def score(self, loans: Loans) -> ScoredLoans:
        """Score loans that are encoded by the model's inputs."""
        log_odds = self.model.log_odds(loans)
        pds = pd_of(log_odds)
        return ScoredLoans(
            pds=pds,
            grades=self.policy.grades(pds),
            points=self.policy.points(log_odds),
            refused=pds >= self.cutoff,
            reasons=self._explainer.explain(loans, log_odds),
            texts=self._explainer.texts,
            chances=self._chances(loans) if self._grade_names else {},
        )

    def _chances(self, loans: Loans) -> dict[str, Floats]:
        chances = np.empty((len(loans), len(self._grade_names)))
        for predictor, rows, part in self.model.parts(loans):
            assert isinstance(predictor, GradePredictor)
            chances[rows] = predictor.grade_probabilities(part)
        return dict(zip(self._grade_names, chances.T, strict=True))
