"""What every fitted model can do, whatever its family."""

from typing import Protocol, Self, runtime_checkable

from riskfront.arrays import Floats
from riskfront.data.schema import Loans


class Predictor(Protocol):
    """A frozen pydantic model that scores loans. It names columns and categories by their text."""

    @property
    def size(self) -> int:
        """How many things a reader of `describe` must check."""

    @property
    def columns(self) -> frozenset[str]:
        """The columns that it reads."""

    def log_odds(self, loans: Loans) -> Floats:
        """Give each loan's calibrated log-odds of default. They are finite for any input."""

    def describe(self) -> str:
        """Say the whole model in words, with every number needed to get the PD by hand."""

    def shifted(self, offset: float) -> Self:
        """Give the same model with `offset` added to every loan's log-odds."""


@runtime_checkable
class GradePredictor(Protocol):
    """A predictor that may have been trained on several ordered grades."""

    @property
    def grade_names(self) -> tuple[str, ...]:
        """The grades, best first. It is empty if the target was only good or bad."""

    def grade_probabilities(self, loans: Loans) -> Floats:
        """Give (loans, grades). Each row sums to 1."""
