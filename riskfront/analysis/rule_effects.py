"""What each column adds to a loan's log-odds under a rule list, against the safest loan."""

from collections.abc import Set

import numba
import numpy as np

from riskfront.analysis.wording import Wording
from riskfront.arrays import Floats, Ints, Mask
from riskfront.data.schema import Column, Loans, Schema
from riskfront.models.rule_list import Condition, Missing, OneOf, Ramp, RuleList

DESCENTS = 3


class RuleEffects:
    """Reads the effects off the rules' terms, at about the cost of scoring the loans."""

    def __init__(self, rules: RuleList, inputs: Schema, fixed: Set[str], wording: Wording) -> None:
        self._rules = rules
        conditions = rules.conditions
        weights = np.array([rule.weight for rule in rules.rules], dtype=float)
        starts = np.cumsum([0, *(len(rule.conditions) for rule in rules.rules)])
        columns = np.array([inputs.positions[test.column] for test in conditions], dtype=np.int64)
        safest = _safest_degrees(rules, inputs, columns, weights, starts)
        self.reference_log_odds = rules.base + float(_totals(safest[:, None], weights, starts)[0])
        self._tables = (
            weights,
            starts,
            columns,
            safest,
            np.array([wording.condition(test) for test in conditions], np.int32).reshape(-1, 4),
            np.array([column.kind == "category" for column in inputs.columns], dtype=bool),
            np.array([column.name in fixed for column in inputs.columns], dtype=bool),
            wording.starts,
            wording.values,
        )

    def effects(self, loans: Loans, alone: bool) -> tuple[Floats, Ints]:
        return _effects(loans.values, self._rules.degrees(loans), alone, *self._tables)


def _safest_degrees(
    rules: RuleList, inputs: Schema, columns: Ints, weights: Floats, starts: Ints
) -> Floats:
    """Give the conditions' degrees for a loan that no change of one column would make safer."""
    conditions = rules.conditions
    choices = [
        _choices(column, [test for test in conditions if test.column == column.name])
        for column in inputs.columns
    ]
    longest = max(map(len, choices), default=1)
    values = np.array([np.resize(own, longest) for own in choices]).reshape(-1, longest)
    degrees = rules.degrees(Loans(inputs, values))

    def totals_by_choice(column: int, others: Floats) -> Floats:
        own = degrees[:, : len(choices[column])]
        return _totals(
            np.where((columns == column)[:, None], own, others[:, None]), weights, starts
        )

    # Where the rest of the loan switches a column's rules off, its pull on half-met rules decides.
    halves = np.full(len(conditions), 0.5)
    pulls = {column: totals_by_choice(column, halves) for column in np.unique(columns)}
    safest = halves.copy()
    for _ in range(DESCENTS):
        for column, pull in pulls.items():
            best = np.argmin(totals_by_choice(column, safest) + 1e-6 * pull)
            safest[columns == column] = degrees[columns == column, best]
    return safest


def _choices(column: Column, conditions: list[Condition]) -> Floats:
    """List the values at which a column's effect can be least. A gap counts if a rule names it."""
    values = list(map(float, range(len(column.levels))))
    for test in conditions:
        if isinstance(test, Ramp):
            knots = [*(test.rises or ()), *(test.falls or ())]
            values += [*knots, *np.nextafter(knots, np.inf)]
    names_gap = any(
        isinstance(test, Missing) or (None in test.levels if isinstance(test, OneOf) else test.gap)
        for test in conditions
    )
    return np.unique([*(values or [0.0]), *([np.nan] if names_gap else [])])


def _totals(degrees: Floats, weights: Floats, starts: Ints) -> Floats:
    if not len(weights):
        return np.zeros(degrees.shape[1])
    return weights @ np.multiply.reduceat(degrees, starts[:-1])


@numba.njit(cache=True, nogil=True)
def _effects(
    values: Floats,
    degrees: Floats,
    alone: bool,
    weights: Floats,
    starts: Ints,
    columns: Ints,
    safest: Floats,
    condition_codes: Ints,
    is_category: Mask,
    is_fixed: Mask,
    value_starts: Ints,
    value_codes: Ints,
) -> tuple[Floats, Ints]:
    """Sum, over each rule and column, weight × the other columns' degrees × (own − safest).

    A number is worded by the condition that costs the loan most.
    """
    width, count = values.shape
    effects = np.zeros((count, width))
    codes = np.zeros((count, width), dtype=np.int32)
    worst = np.empty(width)
    blamed = np.zeros(width, dtype=np.int64)
    for loan in range(count):
        worst[:] = 0.0
        for rule in range(len(weights)):
            for test in range(starts[rule], starts[rule + 1]):
                column = columns[test]
                scale, own, reference, is_first = weights[rule], 1.0, 1.0, True
                for other in range(starts[rule], starts[rule + 1]):
                    if columns[other] != column:
                        scale *= safest[other] if alone else degrees[other, loan]
                    else:
                        own *= degrees[other, loan]
                        reference *= safest[other]
                        is_first = is_first and other >= test
                if is_first:
                    effects[loan, column] += scale * (own - reference)
                cost = min(scale * (own - reference), scale * (degrees[test, loan] - safest[test]))
                if cost > worst[column]:
                    worst[column], blamed[column] = cost, test
        for column in range(width):
            value = values[column, loan]
            if is_fixed[column] or effects[loan, column] <= 0:
                effects[loan, column] = min(effects[loan, column], 0.0)
            elif np.isnan(value):
                codes[loan, column] = value_codes[value_starts[column]]
            elif is_category[column]:
                codes[loan, column] = value_codes[value_starts[column] + int(value) + 2]
            else:
                test = blamed[column]
                degree = degrees[test, loan]
                state = 2 * (degree > safest[test]) + (degree >= 0.5)
                codes[loan, column] = condition_codes[test, state]
    return effects, codes
