"""Additive fuzzy rules: log-odds = base + Σ weight × the product of the rule's conditions."""

from collections.abc import Iterable
from typing import Annotated, Literal, NamedTuple, Self

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, model_validator

from riskfront.arrays import Floats, Ints
from riskfront.data.schema import Loans, Schema
from riskfront.errors import RiskfrontError
from riskfront.models.condition_table import ALWAYS, NEVER, ConditionTable, Entry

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

    def entry(self, schema: Schema) -> Entry:
        edges = (*(self.rises or ALWAYS), *(self.falls or NEVER))
        return Entry(_position(schema, self.column, "number"), self.gap, edges)

    def degrees(self, loans: Loans) -> Floats:
        return degrees_of([self], loans)[0]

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


def _position(schema: Schema, name: str, kind: str) -> int:
    if schema.column(name).kind != kind:
        raise RiskfrontError(f"the model is broken: it tests {name!r} as a {kind}, which it is not")
    return schema.positions[name]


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

    def entry(self, schema: Schema) -> Entry:
        listed = set(self.levels)
        known = [(level in listed) != self.negated for level in schema.column(self.column).levels]
        gap = (None in listed) != self.negated
        return Entry(
            _position(schema, self.column, "category"), gap, by_code=[self.negated, *known]
        )

    def degrees(self, loans: Loans) -> Floats:
        return degrees_of([self], loans)[0]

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

    def entry(self, schema: Schema) -> Entry:
        return Entry(schema.positions[self.column], gap=1.0)

    def degrees(self, loans: Loans) -> Floats:
        return degrees_of([self], loans)[0]

    @property
    def phrase(self) -> str:
        return f"{self.column} is missing"

    def describe(self) -> str:
        return self.phrase


Condition = Annotated[Ramp | OneOf | Missing, Field(discriminator="kind")]


def table_of(conditions: Iterable[Condition], schema: Schema) -> ConditionTable:
    return ConditionTable.of([condition.entry(schema) for condition in conditions])


def degrees_of(conditions: Iterable[Condition], loans: Loans) -> Floats:
    """Give (conditions, loans), each from 0 to 1."""
    return table_of(conditions, loans.schema).degrees(loans.values)


class Rule(BaseModel):
    """Adds `weight` to the log-odds, as far as all of its conditions hold."""

    model_config = FROZEN

    conditions: tuple[Condition, ...] = Field(min_length=1)
    weight: float

    def firing(self, loans: Loans) -> Floats:
        return degrees_of(self.conditions, loans).prod(axis=0)


class _Compiled(NamedTuple):
    rules: tuple[Rule, ...]
    schema: Schema
    table: ConditionTable
    ends: Ints
    weights: Floats


class RuleList(BaseModel):
    """The fitted model of the additive families."""

    model_config = FROZEN

    base: float
    rules: tuple[Rule, ...]

    @property
    def size(self) -> int:
        return sum(len(rule.conditions) for rule in self.rules)

    @property
    def conditions(self) -> list[Condition]:
        return [condition for rule in self.rules for condition in rule.conditions]

    @property
    def columns(self) -> frozenset[str]:
        return frozenset(condition.column for condition in self.conditions)

    def degrees(self, loans: Loans) -> Floats:
        """Give (conditions, loans), in the order of the rules."""
        return self._compiled(loans.schema).table.degrees(loans.values)

    def firings(self, loans: Loans) -> Floats:
        """Give (rules, loans), each from 0 to 1."""
        return np.array([rule.firing(loans) for rule in self.rules]).reshape(
            len(self.rules), len(loans)
        )

    def log_odds(self, loans: Loans) -> Floats:
        compiled = self._compiled(loans.schema)
        return compiled.table.total(loans.values, compiled.ends, compiled.weights, self.base)

    def _compiled(self, schema: Schema) -> _Compiled:
        """Keep the arrays for the last schema, as making them takes longer than scoring a loan."""
        last = self.__dict__.get("_last")
        if not (last and last.schema is schema and last.rules is self.rules):
            ends = np.cumsum([len(rule.conditions) for rule in self.rules], dtype=np.int64)
            weights = np.array([rule.weight for rule in self.rules], dtype=float)
            last = _Compiled(self.rules, schema, table_of(self.conditions, schema), ends, weights)
            self.__dict__["_last"] = last
        return last

    def __eq__(self, other: object) -> bool:
        return isinstance(other, RuleList) and (self.base, self.rules) == (other.base, other.rules)

    def __hash__(self) -> int:
        return hash((self.base, self.rules))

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
