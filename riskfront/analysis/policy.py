"""From a PD to a grade, scorecard points and a decision."""

import math
from typing import Annotated, Self

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, model_validator

from riskfront.arrays import Floats, Ints

Probability = Annotated[float, Field(gt=0, lt=1)]


class Policy(BaseModel):
    """The lender's own scales. None of them changes a PD."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    grade_bounds: tuple[Probability, ...] = Field(
        default=(0.02, 0.05, 0.12, 0.3),
        min_length=1,
        max_length=50,
        description="The PDs at which grades 2, 3, … begin. Default: 0.02,0.05,0.12,0.3.",
    )
    cutoff: float | None = Field(
        default=None,
        gt=0,
        lt=1,
        description="Refuse a loan from this PD. Default: the model's cost cut-off.",
    )
    base_score: float = Field(
        default=600, ge=-1e6, le=1e6, description="The points at the base odds. Default: 600."
    )
    base_odds: float = Field(
        default=50, gt=0, description="Good loans per bad one at the base score. Default: 50."
    )
    pdo: float = Field(
        default=20, gt=0, le=1e6, description="Points to double the odds. Default: 20."
    )

    @model_validator(mode="after")
    def _check_bounds(self) -> Self:
        if list(self.grade_bounds) != sorted(set(self.grade_bounds)):
            raise ValueError("the grade bounds must rise")
        return self

    def grades(self, pds: Floats) -> Ints:
        """Give grades from 1, the safest. A PD on a bound takes the worse grade."""
        return np.array(self.grade_bounds).searchsorted(pds, side="right") + 1

    def points(self, log_odds: Floats) -> Ints:
        """Give whole scorecard points, higher for safer, from the log-odds of default."""
        per_log_odds = self.pdo / math.log(2)
        at_even_odds = self.base_score - per_log_odds * math.log(self.base_odds)
        return np.rint(at_even_odds - per_log_odds * log_odds.clip(-700, 700)).astype(np.int64)
