"""A fitted Mamdani rule base: a rule fires by its minimum, and a class by its maximum."""

from collections.abc import Hashable, Sequence
from typing import Literal, Self

import numpy as np
from pydantic import BaseModel, Field, model_validator

from riskfront.arrays import Floats, Ints
from riskfront.data.schema import Loans
from riskfront.models.link import Link
from riskfront.models.rule_list import FROZEN, Condition, degrees_of, number_text

Voters = Literal["rules", "classes"]


class ClassRule(BaseModel):
    """Supports one class, a position in the rule base's `classes`."""

    model_config = FROZEN

    conditions: tuple[Condition, ...] = Field(min_length=1)
    concludes: int = Field(ge=0)


def infer(
    rules: Sequence[ClassRule], points: Sequence[float], voters: Voters, loans: Loans
) -> tuple[Floats, Floats]:
    """Give each class's support (classes, loans), and the score (loans,)."""
    supports, scores = np.zeros((len(points), len(loans))), np.zeros(len(loans))
    for rule in rules:
        firing = degrees_of(rule.conditions, loans).min(axis=0)
        np.maximum(supports[rule.concludes], firing, out=supports[rule.concludes])
        scores += points[rule.concludes] * firing
    if voters == "classes":
        scores = (np.array(points)[:, None] * supports).sum(axis=0)
    return supports, scores


def q_cplx(premises: Sequence[Sequence[Hashable]], used: int, columns: int, sets: int) -> float:
    """Give the Bank Melli paper's complexity of rules that test these sets, on `used` columns.

    `columns` and `sets` count those that were on offer.
    """
    length = sum(map(len, premises)) / len(premises)
    by_column = (length - 1 + used - 1) / max(columns - 1, 1)
    return (by_column + (len(set().union(*premises)) - 1) / max(sets - 1, 1)) / 3


class RuleBase(BaseModel):
    """The strongest class wins; `fallback` is the class of a loan that no rule fires on.

    The PD comes from a score, to which each of the `voters` adds its class's `points` times its
    strength. `q_rmse` is from the training loans.
    """

    model_config = FROZEN

    classes: tuple[str, ...] = Field(min_length=2)
    points: tuple[float, ...]
    voters: Voters
    rules: tuple[ClassRule, ...] = Field(min_length=1)
    fallback: int = Field(ge=0)
    link: Link
    q_rmse: float
    q_cplx: float

    @model_validator(mode="after")
    def _check_classes(self) -> Self:
        if len(self.points) != len(self.classes):
            raise ValueError("each class needs its points")
        if max(self.fallback, *(rule.concludes for rule in self.rules)) >= len(self.classes):
            raise ValueError("a rule concludes a class that is not listed")
        return self

    @property
    def size(self) -> int:
        return sum(len(rule.conditions) for rule in self.rules)

    @property
    def columns(self) -> frozenset[str]:
        return frozenset(test.column for rule in self.rules for test in rule.conditions)

    @property
    def grade_names(self) -> tuple[str, ...]:
        return self.link.grade_names

    def supports(self, loans: Loans) -> Floats:
        return infer(self.rules, self.points, self.voters, loans)[0]

    def winners(self, loans: Loans) -> Ints:
        """Give each loan's strongest class. A tie goes to the worse one."""
        supports = self.supports(loans)
        strongest = len(self.classes) - 1 - supports[::-1].argmax(axis=0)
        return np.where(supports.any(axis=0), strongest, self.fallback)

    def scores(self, loans: Loans) -> Floats:
        return infer(self.rules, self.points, self.voters, loans)[1]

    def log_odds(self, loans: Loans) -> Floats:
        return self.link.log_odds(self.scores(loans))

    def grade_probabilities(self, loans: Loans) -> Floats:
        return self.link.grade_probabilities(self.scores(loans))

    def shifted(self, offset: float) -> "RuleBase":
        return self.model_copy(update={"link": self.link.shifted(offset)})

    def describe(self) -> str:
        lines = []
        for number, rule in enumerate(self.rules, start=1):
            lines.append(f'{number}. The loan is "{self.classes[rule.concludes]}"')
            for position, condition in enumerate(rule.conditions):
                lines.append(f"   {'and' if position else ' if'} {condition.describe()}")
            lines.append("")
        used = sorted({rule.concludes for rule in self.rules}, reverse=True)
        strength = "total firing for" if self.voters == "rules" else "support of"
        terms = [f'{number_text(self.points[k])} × {strength} "{self.classes[k]}"' for k in used]
        lines += [
            f'If no rule fires, the loan is "{self.classes[self.fallback]}".',
            "",
            HOW_TO_READ,
            "",
            f"score = {' + '.join(terms)}".replace(" + -", " - "),
            self.link.describe(),
            "",
            f"Q_RMSE {self.q_rmse:.3f} on the training loans; Q_CPLX {self.q_cplx:.3f}.",
        ]
        return "\n".join(lines)


HOW_TO_READ = """\
A condition holds to a degree from 0 to 1. "Rises from a to b" is 0 up to a, 1 from b on, and a
straight line between; "falls" is the reverse. A missing number gives 0 unless the rule says
otherwise. A rule fires as far as its weakest condition holds. A class's support is the firing of
its strongest rule, and the class with the most support wins. The PD comes from a score:"""
