"""Additive fuzzy rules: log-odds = base + Σ weight × the product of the rule's conditions."""

from functools import cached_property
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, model_validator

from riskfront.arrays import Floats
from riskfront.data.schema import Loans

FROZEN = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


def number_text(value: float) -> str:
    """Write a number with every digit that it has, and no more."""
    return repr(float(value)).removesuffix(".0")


class Ramp(BaseModel):
    """A fuzzy range of a numeric column. With both edges it is a trapezoid.

    The degree climbs from 0 to 1 over `rises`, and drops from 1 to 0 over `falls`. An edge whose
    two ends are equal is a sharp step: `rises=(5, 5)` is "above 5", `falls=(5, 5)` is "at most 5".
    A loan with a gap in the column gets the degree `gap`.
    """

    model_config = FROZEN

    kind: Literal["ramp"] = "ramp"
    column: str
    word: str
    rises: tuple[float, float] | None = None
    falls: tuple[float, float] | None = None
    gap: float = Field(default=0.0, ge=0, le=1)

    @model_validator(mode="after")
    def _check_edges(self) -> Self:
        knots = [*(self.rises or ()), *(self.falls or ())]
        if not knots or knots != sorted(knots):
            raise ValueError("a ramp needs an edge, and its numbers in rising order")
        return self

    def degrees(self, loans: Loans) -> Floats:
        values = loans.column(self.column)
        degrees = _climb(values, *self.rises) if self.rises else np.ones(len(values))
        if self.falls:
            degrees -= _climb(values, *self.falls)
        return np.where(np.isnan(values), self.gap, degrees)

    @property
    def phrase(self) -> str:
        return f"{self.column} is {self.word}"

    def describe(self) -> str:
        parts = []
        if self.rises:
            parts.append(_edge_text(*self.rises, "rises", "is above"))
        if self.falls:
            parts.append(_edge_text(*self.falls, "falls", "is at most"))
        gap = f"; if missing, {number_text(self.gap)}" if self.gap else ""
        return f"{self.phrase} ({', '.join(parts)}{gap})"


def _climb(values: Floats, start: float, end: float) -> Floats:
    if start == end:
        return (values > start).astype(float)
    return (np.clip(values, start, end) - start) / (end - start)


def _edge_text(start: float, end: float, slope: str, step: str) -> str:
    if start == end:
        return f"{step} {number_text(start)}"
    return f"{slope} from {number_text(start)} to {number_text(end)}"


class OneOf(BaseModel):
    """A set of categories, in which None stands for a gap.

    A category that training never saw is in no set, so it meets only `negated` conditions.
    """

    model_config = FROZEN

    kind: Literal["one_of"] = "one_of"
    column: str
    levels: tuple[str | None, ...] = Field(min_length=1)
    negated: bool = False

    def degrees(self, loans: Loans) -> Floats:
        known = loans.schema.column(self.column).levels
        # The two extra entries serve a gap, and the code -1 of an unseen category.
        listed = np.array([level in self.levels for level in (*known, None)] + [False])
        codes = np.nan_to_num(loans.column(self.column), nan=len(known)).astype(np.intp)
        return (listed != self.negated).astype(float)[codes]

    @property
    def phrase(self) -> str:
        names = ["missing" if level is None else f'"{level}"' for level in self.levels]
        if len(names) == 1:
            return f"{self.column} is {'not ' if self.negated else ''}{names[0]}"
        return f"{self.column} is {'none' if self.negated else 'one'} of {', '.join(names)}"

    def describe(self) -> str:
        return self.phrase


class Missing(BaseModel):
    """A gap in a column."""

    model_config = FROZEN

    kind: Literal["missing"] = "missing"
    column: str

    def degrees(self, loans: Loans) -> Floats:
        return np.isnan(loans.column(self.column)).astype(float)

    @property
    def phrase(self) -> str:
        return f"{self.column} is missing"

    def describe(self) -> str:
        return self.phrase


Condition = Annotated[Ramp | OneOf | Missing, Field(discriminator="kind")]


class Rule(BaseModel):
    """Adds `weight` to the log-odds, as far as all of its conditions hold."""

    model_config = FROZEN

    conditions: tuple[Condition, ...] = Field(min_length=1)
    weight: float

    def firing(self, loans: Loans) -> Floats:
        strength = self.conditions[0].degrees(loans)
        for condition in self.conditions[1:]:
            strength *= condition.degrees(loans)
        return strength


class RuleList(BaseModel):
    """The fitted model of the additive families."""

    model_config = FROZEN

    base: float
    rules: tuple[Rule, ...]

    @property
    def size(self) -> int:
        return sum(len(rule.conditions) for rule in self.rules)

    @cached_property
    def columns(self) -> frozenset[str]:
        return frozenset(test.column for rule in self.rules for test in rule.conditions)

    def firings(self, loans: Loans) -> Floats:
        """Give (rules, loans), each from 0 to 1."""
        return np.array([rule.firing(loans) for rule in self.rules]).reshape(-1, len(loans))

    def log_odds(self, loans: Loans) -> Floats:
        total = np.full(len(loans), self.base)
        for rule in self.rules:
            total += rule.weight * rule.firing(loans)
        return total

    def shifted(self, offset: float) -> "RuleList":
        return RuleList(base=round(self.base + offset, 4), rules=self.rules)

    def describe(self) -> str:
        lines = [f"Start from {number_text(self.base)}."]
        for number, rule in enumerate(self.rules, start=1):
            verb = "Add" if rule.weight >= 0 else "Subtract"
            lines += ["", f"{number}. {verb} {number_text(abs(rule.weight))}"]
            for position, condition in enumerate(rule.conditions):
                lines.append(f"   {'and' if position else ' if'} {condition.describe()}")
        return "\n".join([*lines, "", HOW_TO_READ])


HOW_TO_READ = """\
A condition holds to a degree from 0 to 1. "Rises from a to b" is 0 up to a, 1 from b on, and a
straight line between; "falls" is the reverse. A missing number gives 0 unless the rule says
otherwise. Multiply each rule's amount by the degrees of its conditions, and total the results.
PD = 1 / (1 + exp(-total))."""
