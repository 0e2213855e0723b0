"""The `rules` family: a committee is grown, and small rule lists are evolved to imitate it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from pydantic import BaseModel
from scipy.special import expit, logit

from riskfront.arrays import Floats, Ints
from riskfront.errors import RiskfrontError, validating
from riskfront.models.expert.parser import parse_rules
from riskfront.models.logistic import fit_logistic
from riskfront.models.problem import Family, FamilySpec, Fit, Mapper, Sample
from riskfront.models.rule_list import RuleList
from riskfront.models.rules.committee import grow_committee
from riskfront.models.rules.fitness import Regression, make_regression
from riskfront.models.rules.genome import MAX_COLUMNS, column_table, firings, genome_of, rules_of
from riskfront.models.rules.greedy import greedy_front, required_signs, single_rules, top_end
from riskfront.models.rules.grid import Grid, make_grid
from riskfront.models.rules.seeds import on_grid
from riskfront.models.rules.variation import RuleSpace
from riskfront.models.rules.wording import rule_list

EVOLVED_SIZE = 24
"""Larger members are cut from the committee instead."""
TOP_SIZE = 1024
MAX_FITTED = 50_000
"""The committee's PDs have no noise to average out, so this many loans pin a rule list down."""
MAX_LISTED = 1_500
HINTS = 500
RIDGE = 0.3
REACH = 0.3


class Options(BaseModel, extra="forbid"):
    """`rules` is the text of an expert's rules, which seed the search."""

    rules: str | None = None


@dataclass(frozen=True)
class RulesProblem:
    """`pds` and `weights` belong to the regression's loans, and `grid` and `folds` to all loans.

    Row k of `pds` comes from the member of the committee that never saw fold k, and the last row
    from the whole committee.
    """

    space: RuleSpace
    starts: Ints
    direct: Sequence[Ints]
    regression: Regression
    pds: Floats
    weights: Floats
    grid: Grid
    folds: Ints

    def evaluate(self, genomes: Ints) -> Floats:
        return self.regression.evaluate(genomes)

    def decode(self, genome: Ints) -> Fit:
        rules = rules_of(genome)
        fired = firings(self.regression.values, self.grid.knots, rules)[:, : len(self.weights)]
        signs = required_signs(rules, self.regression.directions)
        while True:
            coefficients = fit_logistic(fired, self.pds[-1], self.weights, RIDGE)
            monotone = (signs != 2) & (signs * coefficients[1:] >= 0)
            if monotone.all():
                break
            rules, signs, fired = rules[monotone], signs[monotone], fired[monotone]
        order = np.argsort(-np.abs(coefficients[1:]) * fired.std(axis=1), kind="stable")
        predictor = rule_list(self.grid.scales, rules[order], coefficients[np.r_[0, order + 1]])
        return Fit(predictor, self._validate(rules, fired, coefficients))

    def _validate(self, rules: Ints, fired: Floats, start: Floats) -> Floats:
        """Score each fold with weights that imitate the member which never saw it."""
        own = np.array(
            [fit_logistic(fired, pds, self.weights, RIDGE, start) for pds in self.pds[:-1]]
        )
        validation = own[self.folds, 0]
        length = 2**22 // (len(rules) + 1)
        for first in range(0, len(validation), length):
            part = slice(first, first + length)
            sums = own[:, 1:] @ firings(self.grid.take(part).values, self.grid.knots, rules)
            validation[part] += np.take_along_axis(sums, self.folds[None, part], axis=0)[0]
        return validation


def build(sample: Sample, spec: FamilySpec, run: Mapper) -> RulesProblem:
    with validating("--option"):
        options = Options.model_validate(spec.options)
    grid = make_grid(sample.loans)
    if not 0 < len(grid.scales) <= MAX_COLUMNS:
        raise RiskfrontError(
            f"rules need 1 to {MAX_COLUMNS:,} input columns that vary, not {len(grid.scales):,}"
        )
    seeds = on_grid(parse_rules(options.rules, sample.loans) if options.rules else (), grid)
    max_size = min(spec.max_size or TOP_SIZE, TOP_SIZE)
    committee = grow_committee(grid, sample, max_size, spec.seed, run)

    fitted = np.sort(np.random.default_rng(spec.seed).permutation(len(sample.loans))[:MAX_FITTED])
    thinned, weights = grid.take(fitted), sample.weights[fitted]
    log_odds = committee.fold_log_odds[:, fitted]
    log_odds = np.vstack([log_odds, log_odds.mean(axis=0)])
    regression = _imitation(thinned, log_odds[-1], weights, spec)

    width = min(max_size, EVOLVED_SIZE)
    singles = single_rules(thinned, log_odds[-1], committee.columns, MAX_LISTED)
    greedy = list(greedy_front(regression, singles, width))
    expert = [seeds[:count] for count in range(1, min(len(seeds), width) + 1)]
    hints = np.vstack([committee.rules[:HINTS], greedy[-1], seeds])
    listed = np.unique(np.vstack([committee.rules[:MAX_LISTED], greedy[-1]]), axis=0)
    return RulesProblem(
        space=RuleSpace(width, column_table(grid), hints),
        starts=np.array([genome_of(rules, width)[:width] for rules in greedy + expert]),
        direct=[genome_of(rules) for rules in top_end(regression, listed, width, max_size)],
        regression=regression,
        pds=expit(log_odds),
        weights=weights,
        grid=grid,
        folds=sample.folds,
    )


def _imitation(grid: Grid, log_odds: Floats, weights: Floats, spec: FamilySpec) -> Regression:
    """Turn the log-loss against the committee's PDs into a weighted sum of squares.

    That is one Newton step's view of the loss. It is taken part of the way from the book's average
    to the committee, which is about where a small model lies.
    """
    pds = expit(log_odds)
    average = logit(np.average(pds, weights=weights))
    near = average + REACH * (log_odds - average)
    curvatures = np.maximum(expit(near) * expit(-near), 1e-6)
    targets = near + (pds - expit(near)) / curvatures
    names = [scale.column.name for scale in grid.scales]
    directions = np.array([(name in spec.increasing) - (name in spec.decreasing) for name in names])
    return make_regression(grid, targets, weights * curvatures, directions, RIDGE)


FAMILY = Family(
    build=build,
    predictor=RuleList,
    optimizers=("nsga2", "ga", "clonal"),
    population=1024,
    epoch=100,
    budget=4e10,
    size_price=2e-4,
    takes_monotone=True,
)
