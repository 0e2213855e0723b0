"""From packed rules and their weights to the rule list that people read."""

import numpy as np

from riskfront.arrays import Floats, Ints
from riskfront.models.rule_list import Condition, Rule, RuleList
from riskfront.models.rules.genome import MISSING, SET, unpack, unpack_knots
from riskfront.models.rules.grid import Scale

DECIMALS = 3


def rule_list(scales: tuple[Scale, ...], rules: Ints, coefficients: Floats) -> RuleList:
    """Word the rules, in the order given. `coefficients` are the base, then a weight per rule.

    A lone condition is turned round where that reads better, and the base makes up for it.
    The weights are rounded here, so the printed model is the model.
    """
    base = coefficients[0]
    worded = []
    for rule, weight in zip(rules.tolist(), coefficients[1:].tolist(), strict=True):
        conditions = [_condition(scales, code) for code in rule if code]
        if len(conditions) == 1 and (opposite := _plainer(scales, rule[0], conditions[0], weight)):
            conditions, base, weight = [opposite], base + weight, -weight
        if rounded := round(weight, DECIMALS):
            worded.append(Rule(conditions=tuple(conditions), weight=rounded))
    return RuleList(base=round(float(base), DECIMALS), rules=tuple(worded))


def _condition(scales: tuple[Scale, ...], code: int, flip: bool = False) -> Condition:
    kind, column, shape = unpack(code)
    scale = scales[column]
    if kind == MISSING:
        return scale.missing()
    if kind == SET:
        return scale.one_of((shape >> np.arange(len(scale.shares)) & 1).astype(bool))
    knots = unpack_knots(shape)
    rises, falls = (edge if edge[1] else None for edge in (knots[:2], knots[2:]))
    return scale.ramp(falls, rises) if flip else scale.ramp(rises, falls)


def _plainer(
    scales: tuple[Scale, ...], code: int, condition: Condition, weight: float
) -> Condition | None:
    """Give the opposite of a set that says "none of", or of a ramp that lowers the risk."""
    if condition.kind == "one_of" and condition.negated:
        return condition.model_copy(update={"negated": False})
    if condition.kind == "ramp" and weight < 0:
        one_edge = not (condition.rises and condition.falls)
        if one_edge and not scales[unpack(code)[1]].gaps:
            return _condition(scales, code, flip=True)
    return None
