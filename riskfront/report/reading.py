"""A model in the pieces that a page lays out."""

from typing import Self

from pydantic import BaseModel

from riskfront.jobs.front import Member
from riskfront.jobs.resolve import Resolved
from riskfront.models.rule_list import HOW_TO_READ, RuleList
from riskfront.report.columns import ColumnView, column_views


class RuleWords(BaseModel, frozen=True):
    """Adds `weight` to the log-odds, as far as all of its conditions hold."""

    weight: float
    conditions: list[str]


class RuleTable(BaseModel, frozen=True):
    """An additive model, which reads better as a table than as text."""

    base: float
    rules: list[RuleWords]
    how_to_read: str = HOW_TO_READ


class Reading(BaseModel, frozen=True):
    """One model. `text` is what `riskfront show` prints, and `model` a name that will not move."""

    model: str
    family: str
    size: int
    cutoff: float
    member: Member | None
    text: str
    table: RuleTable | None
    columns: list[ColumnView]

    @classmethod
    def of(cls, resolved: Resolved) -> Self:
        model, table = resolved.model, None
        if isinstance(model.predictor, RuleList) and not model.by_type:
            rules = [
                RuleWords(weight=rule.weight, conditions=[x.describe() for x in rule.conditions])
                for rule in model.predictor.rules
            ]
            table = RuleTable(base=model.predictor.base, rules=rules)
        return cls(
            model=resolved.label,
            family=model.family,
            size=model.size,
            cutoff=model.cutoff,
            member=resolved.member,
            text=str(model),
            table=table,
            columns=column_views(model),
        )
