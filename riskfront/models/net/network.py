"""A fitted net: score = Σ output weight × sigmoid(bias + Σ weight × input)."""

from typing import Self

import numpy as np
from pydantic import BaseModel, Field, model_validator
from scipy.special import expit

from riskfront.arrays import Floats
from riskfront.data.schema import Loans
from riskfront.models.link import Link
from riskfront.models.rule_list import FROZEN, number_text
from riskfront.models.scaling import Scaling


class Unit(BaseModel):
    """A hidden unit. `weights` pairs a position among the net's inputs with its weight."""

    model_config = FROZEN

    bias: float
    weights: tuple[tuple[int, float], ...] = Field(min_length=1)
    output: float


class Network(BaseModel):
    """Its size counts the weights into and out of the hidden units."""

    model_config = FROZEN

    scaling: Scaling
    units: tuple[Unit, ...]
    link: Link

    @model_validator(mode="after")
    def _check_inputs(self) -> Self:
        if any(not 0 <= at < len(self.scaling) for unit in self.units for at, _ in unit.weights):
            raise ValueError("a hidden unit reads an input that the net does not have")
        return self

    @property
    def size(self) -> int:
        return sum(1 + len(unit.weights) for unit in self.units)

    @property
    def columns(self) -> frozenset[str]:
        return self.scaling.columns

    def scores(self, loans: Loans) -> Floats:
        weights = np.zeros((len(self.units), len(self.scaling)))
        for row, unit in zip(weights, self.units, strict=True):
            for position, weight in unit.weights:
                row[position] += weight
        biases = np.array([unit.bias for unit in self.units])[:, None]
        outputs = np.array([unit.output for unit in self.units])
        scores = np.empty(len(loans))
        for rows, inputs in self.scaling.blocks(loans):
            scores[rows] = outputs @ expit(biases + weights @ inputs)
        return scores

    def log_odds(self, loans: Loans) -> Floats:
        return self.link.log_odds(self.scores(loans))

    def shifted(self, offset: float) -> Self:
        return self.model_copy(update={"link": self.link.shifted(offset)})

    def describe(self) -> str:
        lines = ["Inputs:", self.scaling.describe(), ""]
        lines.append("Hidden units, where sigmoid(z) = 1 / (1 + exp(-z)):")
        for number, unit in enumerate(self.units, start=1):
            terms = [_term(weight, f"x{position + 1}") for position, weight in unit.weights]
            lines.append(f"h{number} = sigmoid({number_text(unit.bias)}{''.join(terms)})")
        terms = [_term(unit.output, f"h{at}") for at, unit in enumerate(self.units, start=1)]
        score = "".join(terms).removeprefix(" +") or " 0"
        return "\n".join([*lines, "", f"score ={score}", self.link.describe()])


def _term(weight: float, name: str) -> str:
    return f" {'-' if weight < 0 else '+'} {number_text(abs(weight))} × {name}"
