"""Fitted detectors: a loan scores by how far it lies inside the detector that holds it deepest."""

from typing import Self

import numpy as np
from pydantic import BaseModel, Field, model_validator

from riskfront.arrays import Floats
from riskfront.data.schema import Loans
from riskfront.models.link import Link
from riskfront.models.rule_list import FROZEN, number_text
from riskfront.models.scaling import Scaling


class Detector(BaseModel):
    """A ball on a few inputs. `centre` pairs a position among the inputs with a value."""

    model_config = FROZEN

    centre: tuple[tuple[int, float], ...] = Field(min_length=1)
    radius: float = Field(gt=0)

    def distances(self, inputs: Floats) -> Floats:
        """Give the root mean square gap from the centre, for `inputs` (inputs, loans)."""
        positions, values = zip(*self.centre, strict=True)
        gaps = inputs[list(positions)] - np.array(values)[:, None]
        return np.sqrt(np.einsum("il,il->l", gaps, gaps) / len(values))


class Detectors(BaseModel):
    """Its size counts the inputs of every detector."""

    model_config = FROZEN

    scaling: Scaling
    detectors: tuple[Detector, ...]
    link: Link

    @model_validator(mode="after")
    def _check_inputs(self) -> Self:
        if any(not 0 <= at < len(self.scaling) for one in self.detectors for at, _ in one.centre):
            raise ValueError("a detector reads an input that the model does not have")
        return self

    @property
    def size(self) -> int:
        return sum(len(one.centre) for one in self.detectors)

    @property
    def columns(self) -> frozenset[str]:
        return self.scaling.columns

    def scores(self, loans: Loans) -> Floats:
        """Give signed distances. A loan above 0 is matched by a detector: it is "not self"."""
        scores = np.full(len(loans), -1.0)
        for rows, inputs in self.scaling.blocks(loans):
            for one in self.detectors:
                np.maximum(scores[rows], one.radius - one.distances(inputs), out=scores[rows])
        return scores

    def log_odds(self, loans: Loans) -> Floats:
        return self.link.log_odds(self.scores(loans))

    def shifted(self, offset: float) -> Self:
        return self.model_copy(update={"link": self.link.shifted(offset)})

    def describe(self) -> str:
        lines = ["Inputs:", self.scaling.describe(), "", "Detectors:"]
        for number, one in enumerate(self.detectors, start=1):
            centre = ", ".join(f"x{at + 1} = {number_text(value)}" for at, value in one.centre)
            lines.append(f"{number}. radius {number_text(one.radius)} around {centre}")
        return "\n".join([*lines, "", HOW_TO_READ, self.link.describe()])


HOW_TO_READ = """\
A loan's distance from a detector is the square root of the mean of (its input - the centre's)²,
over the inputs that the detector lists.
score = the largest (radius - distance) among the detectors, and at least -1"""
