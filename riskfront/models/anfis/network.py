"""A fitted ANFIS: one network on the inputs, or one for each factor and a last that joins them."""

from typing import Literal, Self

import numpy as np
from pydantic import BaseModel, Field, model_validator

from riskfront.arrays import Floats
from riskfront.data.schema import Loans
from riskfront.models.link import Link
from riskfront.models.rule_list import FROZEN, number_text
from riskfront.models.scaling import Scaling

Shape = Literal["bell", "sigmoid"]


class FuzzySet(BaseModel):
    """A set on one of the network's inputs. A sigmoid of negative width falls."""

    model_config = FROZEN

    input: int = Field(ge=0)
    shape: Shape
    centre: float
    width: float

    @model_validator(mode="after")
    def _check_width(self) -> Self:
        if abs(self.width) < 1e-12:
            raise ValueError("a fuzzy set needs a width")
        return self

    def log_degrees(self, values: Floats) -> Floats:
        z = (values - self.centre) / self.width
        return -np.log1p((z * z) ** 2) if self.shape == "bell" else -np.logaddexp(0, -z)

    def describe(self, letter: str) -> str:
        side = "near" if self.shape == "bell" else "above" if self.width > 0 else "below"
        centre, width = number_text(self.centre), number_text(abs(self.width))
        return f"{letter}{self.input + 1} is {side} {centre} (width {width})"


class SugenoRule(BaseModel):
    """Where its `sets` hold, the output is `constant` plus each input times its slope."""

    model_config = FROZEN

    sets: tuple[FuzzySet, ...]
    constant: float
    slopes: dict[int, float]


class Network(BaseModel):
    """Its output is the mean of its rules' outputs, weighted by their firing."""

    model_config = FROZEN

    name: str = ""
    rules: tuple[SugenoRule, ...] = Field(min_length=1)

    @property
    def size(self) -> int:
        return sum(len(rule.sets) + len(rule.slopes) for rule in self.rules)

    @property
    def inputs(self) -> set[int]:
        premises = {one.input for rule in self.rules for one in rule.sets}
        return premises.union(*(rule.slopes for rule in self.rules))

    def outputs(self, inputs: Floats) -> Floats:
        """Turn (inputs, loans) into (loans,). Firings are logarithms, so none vanishes."""
        firings = np.zeros((len(self.rules), inputs.shape[1]))
        outputs = np.empty_like(firings)
        for rule, firing, output in zip(self.rules, firings, outputs, strict=True):
            for one in rule.sets:
                firing += one.log_degrees(inputs[one.input])
            output[:] = rule.constant
            for position, slope in rule.slopes.items():
                output += slope * inputs[position]
        firings = np.exp(firings - firings.max(axis=0))
        return (firings * outputs).sum(axis=0) / firings.sum(axis=0)

    def describe(self, letter: str) -> str:
        lines = []
        for number, rule in enumerate(self.rules, start=1):
            premise = " and ".join(one.describe(letter) for one in rule.sets)
            terms = [f"{number_text(slope)} {letter}{at + 1}" for at, slope in rule.slopes.items()]
            formula = " + ".join([number_text(rule.constant), *terms]).replace("+ -", "- ")
            lines += [f"{number}. {f'If {premise}' if premise else 'Always'},", f"   {formula}"]
        return "\n".join(lines)


class Anfis(BaseModel):
    """`network` gives the score. It reads the `factors`' outputs, or without any the inputs."""

    model_config = FROZEN

    scaling: Scaling
    factors: tuple[Network, ...] = ()
    network: Network
    link: Link

    @model_validator(mode="after")
    def _check_inputs(self) -> Self:
        offered = [(factor, len(self.scaling)) for factor in self.factors]
        for network, count in [*offered, (self.network, len(self.factors) or len(self.scaling))]:
            if not network.inputs <= set(range(count)):
                raise ValueError("a rule reads an input that is not defined")
        return self

    @property
    def size(self) -> int:
        return self.network.size + sum(factor.size for factor in self.factors)

    @property
    def columns(self) -> frozenset[str]:
        return self.scaling.columns

    @property
    def grade_names(self) -> tuple[str, ...]:
        return self.link.grade_names

    def factor_scores(self, loans: Loans) -> Floats:
        """Give (factors, loans): each factor's own estimate of the target, from 0 to 1 or near."""
        inputs = self.scaling.matrix(loans)
        outputs = [factor.outputs(inputs) for factor in self.factors]
        return np.reshape(outputs, (len(outputs), len(loans)))

    def scores(self, loans: Loans) -> Floats:
        inputs = self.factor_scores(loans) if self.factors else self.scaling.matrix(loans)
        return self.network.outputs(inputs)

    def log_odds(self, loans: Loans) -> Floats:
        return self.link.log_odds(self.scores(loans))

    def grade_probabilities(self, loans: Loans) -> Floats:
        return self.link.grade_probabilities(self.scores(loans))

    def shifted(self, offset: float) -> "Anfis":
        return self.model_copy(update={"link": self.link.shifted(offset)})

    def describe(self) -> str:
        sections = [self.scaling.describe()]
        for number, factor in enumerate(self.factors, start=1):
            sections.append(f'f{number}, the factor "{factor.name}":\n{factor.describe("x")}')
        sections.append(f"The score:\n{self.network.describe('f' if self.factors else 'x')}")
        shapes = {one.shape for rule in self.network.rules for one in rule.sets}
        how = "\n".join([*(DEGREES[shape] for shape in sorted(shapes)), HOW_TO_READ])
        return "\n\n".join([*sections, how, self.link.describe()])


DEGREES = {
    "bell": '"x is near c (width w)" holds to the degree 1 / (1 + ((x - c) / w)^4).',
    "sigmoid": '"x is above c (width w)" holds to the degree 1 / (1 + exp((c - x) / w)),\n'
    'and "below" to 1 minus that.',
}
HOW_TO_READ = """\
A rule's firing is the product of its degrees. A list of rules gives the mean of their formulas,
weighted by their firings."""
