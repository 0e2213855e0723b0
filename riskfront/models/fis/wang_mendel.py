"""Rules read off the loans, as Wang and Mendel (1992) do.

Each loan proposes the rule made of its strongest set in each column. Loans that propose the same
rule disagree on the outcome, so a rule concludes the log-odds of all loans that fire it, weighted
by their firing. The sets sum to 1, so the weighted mean of the conclusions is a plain sum.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import logit

from riskfront.arrays import Floats, Ints, Mask
from riskfront.models.partition import make_partitions, strongest_columns
from riskfront.models.problem import Sample
from riskfront.models.rule_list import Condition, Rule
from riskfront.models.rules.grid import Grid

PRIOR_LOANS = 10
CANDIDATES = 60


@dataclass(frozen=True)
class RuleTable:
    """The rules on some columns, most telling first.

    `cells` (rules, columns) holds positions in each column's `sets`. A weight is the rule's
    log-odds less the book's.
    """

    sets: tuple[tuple[Condition, ...], ...]
    cells: Ints
    weights: Floats

    def rules(self, count: int) -> tuple[Rule, ...]:
        return tuple(
            Rule(
                conditions=tuple(sets[term] for sets, term in zip(self.sets, cell, strict=True)),
                weight=weight,
            )
            for cell, weight in zip(self.cells[:count], self.weights, strict=False)
        )


def rule_tables(sample: Sample, grid: Grid, rows: Mask, columns: int) -> list[RuleTable]:
    """Give the tables on the best column, the best two, and so on, learning from `rows` alone."""
    weights = sample.weights * rows
    partitions = make_partitions(grid, sample.defaults, weights)
    loans, defaults, own = sample.loans.take(rows), sample.defaults[rows], weights[rows]
    sets, degrees = [], []
    for column in strongest_columns(grid, sample.defaults, weights)[:CANDIDATES]:
        partition = partitions[column]
        knots = partition.knots_at()
        sets.append(tuple(partition.condition(term, knots) for term in partition.terms(knots)))
        degrees.append(np.array([condition.degrees(loans) for condition in sets[-1]]))
    strongest = [column.argmax(axis=0) for column in degrees]

    tables = []
    chosen: list[int] = []
    cells, firing = np.zeros(len(own), dtype=np.intp), own[None]
    for _ in range(min(columns, len(sets))):
        trials = {
            column: cells * len(sets[column]) + strongest[column]
            for column in range(len(sets))
            if column not in chosen
        }
        best = min(trials, key=lambda column: _left_out_error(trials[column], defaults, own))
        chosen.append(best)
        cells = trials[best]
        firing = (firing[:, None] * degrees[best]).reshape(-1, len(own))
        tables.append(_table(tuple(sets[column] for column in chosen), cells, firing, defaults))
    return tables


def _left_out_error(cells: Ints, defaults: Floats, weights: Floats) -> float:
    """The squared error of judging each loan by the other loans in its cell."""
    prior = PRIOR_LOANS * np.average(defaults, weights=weights)
    bads = np.bincount(cells, weights * defaults)[cells] - weights * defaults
    totals = np.bincount(cells, weights)[cells] - weights
    return float(np.sum(weights * (defaults - (bads + prior) / (totals + PRIOR_LOANS)) ** 2))


def _table(
    sets: tuple[tuple[Condition, ...], ...], cells: Ints, firing: Floats, defaults: Floats
) -> RuleTable:
    """`firing` is (every combination of sets, loans), times the loans' weights."""
    totals, bads = firing.sum(axis=1), (firing * defaults).sum(axis=1)
    rate = (bads.sum() + 0.5) / (totals.sum() + 1)
    # The prior holds as many loans of the rarer class as it would in a balanced book.
    prior = PRIOR_LOANS / (2 * min(rate, 1 - rate))
    weights = logit((bads + prior * rate) / (totals + prior)) - logit(rate)
    proposed = np.unique(cells)
    proposed = proposed[np.argsort(-(totals * weights**2)[proposed], kind="stable")]
    terms = np.unravel_index(proposed, [len(column) for column in sets])
    return RuleTable(sets, np.transpose(terms), weights[proposed])
