"""The `rules` family: a committee is grown, and small rule lists are evolved to imitate it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from riskfront.arrays import Floats, Ints
from riskfront.errors import RiskfrontError
from riskfront.models.logistic import fit_logistic
from riskfront.models.problem import Family, FamilySpec, Fit, Mapper, Sample
from riskfront.models.rule_list import RuleList
from riskfront.models.rules.committee import grow_committee
from riskfront.models.rules.fitness import Regression, make_regression
from riskfront.models.rules.genome import MAX_COLUMNS, firings, genome_of, rules_of, unpack
from riskfront.models.rules.greedy import forward_path, greedy_front, required_signs, single_rules
from riskfront.models.rules.grid import Grid, make_grid
from riskfront.models.rules.variation import RuleSpace
from riskfront.models.rules.wording import rule_list

EVOLVED_SIZE = 24
"""Larger members are cut from the committee instead."""
TOP_SIZE = 1024
MAX_FITTED = 50_000
"""The committee's log-odds have no noise to average out, so this many loans pin a rule list."""
MAX_LISTED = 1_500
HINTS = 500
RIDGE = 0.3
LABELS = 0.0
FLOOR = 0.0
SLACK = 0.0002
"""The top end stops growing within this loss of the closest imitation."""


@dataclass(frozen=True)
class RulesProblem:
    """`fitted` are the loans that weights are fitted on, and `pds` their targets.

    Row k of `pds` comes from the part of the committee that never saw fold k, and the last row
    from all of it.
    """

    space: RuleSpace
    starts: Ints
    direct: Sequence[Ints]
    regression: Regression
    grid: Grid
    folds: Ints
    fitted: Ints
    pds: Floats
    weights: Floats

    def evaluate(self, genomes: Ints) -> Floats:
        return self.regression.evaluate(genomes)

    def decode(self, genome: Ints) -> Fit:
        rules = rules_of(genome)
        signs = required_signs(rules, self.regression.directions)
        rules, signs = rules[signs != 2], signs[signs != 2]
        fired = firings(self.regression.values, self.grid.knots, rules)[:, : len(self.fitted)]
        while True:
            coefficients = fit_logistic(fired, self.pds[-1], self.weights, RIDGE)
            allowed = signs * coefficients[1:] >= 0
            if allowed.all():
                break
            rules, signs, fired = rules[allowed], signs[allowed], fired[allowed]
        order = np.argsort(-np.abs(coefficients[1:]) * fired.std(axis=1), kind="stable")
        predictor = rule_list(self.grid.scales, rules[order], coefficients[np.r_[0, order + 1]])
        return Fit(predictor, self._validate(rules, fired, coefficients))

    def _validate(self, rules: Ints, fired: Floats, start: Floats) -> Floats:
        """Score each fold with weights that imitate the members which never saw it."""
        validation = np.empty(len(self.folds))
        for fold, pds in enumerate(self.pds[:-1]):
            own = fit_logistic(fired, pds, self.weights, RIDGE, start)
            rows = np.flatnonzero(self.folds == fold)
            for part in np.array_split(rows, 1 + len(rows) * len(rules) // 2**23):
                grid = self.grid.take(part)
                validation[part] = own[0] + own[1:] @ firings(grid.values, grid.knots, rules)
        return validation


def build(sample: Sample, spec: FamilySpec, run: Mapper) -> RulesProblem:
    grid = make_grid(sample.loans)
    if not 0 < len(grid.scales) <= MAX_COLUMNS:
        raise RiskfrontError(
            f"rules need 1 to {MAX_COLUMNS:,} input columns that vary, not {len(grid.scales):,}"
        )
    columns = _column_table(grid)
    committee = grow_committee(grid, columns, sample, spec.seed, run)
    fitted = np.sort(np.random.default_rng(spec.seed).permutation(len(sample.loans))[:MAX_FITTED])
    log_odds, weights = committee.log_odds[fitted], sample.weights[fitted]
    pds = expit(np.vstack([committee.fold_log_odds[:, fitted], log_odds]))
    # Near the committee, the log-loss against its PDs is a square weighted by PD × (1 - PD).
    curvatures = pds[-1] * (1 - pds[-1])
    curvatures = curvatures + FLOOR * curvatures.mean()
    targets = log_odds + LABELS * (sample.defaults[fitted] - pds[-1]) / curvatures
    pds[-1] += LABELS * (sample.defaults[fitted] - pds[-1])
    thinned = grid.take(fitted)
    regression = make_regression(
        thinned, targets, weights * curvatures, _directions(grid, spec), RIDGE
    )
    width = min(spec.max_size or EVOLVED_SIZE, EVOLVED_SIZE)
    singles = single_rules(thinned, log_odds, _by_use(committee.rules, len(columns)), MAX_LISTED)
    starts = np.array(
        [genome_of(rules, width) for rules in greedy_front(regression, singles, width)]
    )
    hints = np.vstack([committee.rules[:HINTS], rules_of(starts[-1])])
    listed = np.unique(np.vstack([committee.rules[:MAX_LISTED], hints]), axis=0)
    direct = _top_end(regression, listed, min(spec.max_size or TOP_SIZE, TOP_SIZE))
    space = RuleSpace(width, columns, hints)
    return RulesProblem(space, starts, direct, regression, grid, sample.folds, fitted, pds, weights)


def _column_table(grid: Grid) -> Ints:
    occupied = [np.sum(1 << np.flatnonzero(scale.shares)) for scale in grid.scales]
    return np.column_stack([grid.counts, occupied * grid.categories, grid.gaps])


def _directions(grid: Grid, spec: FamilySpec) -> Ints:
    names = [scale.column.name for scale in grid.scales]
    return np.isin(names, spec.increasing).astype(np.int64) - np.isin(names, spec.decreasing)


def _by_use(rules: Ints, count: int) -> Ints:
    """Order the columns by their first place in a list of rules."""
    columns = [unpack(code)[1] for code in rules[:MAX_LISTED].ravel().tolist() if code]
    return np.array(list(dict.fromkeys([*columns, *range(count)])))


def _top_end(regression: Regression, rules: Ints, max_size: int) -> list[Ints]:
    """Cut ever longer lists from the committee's rules, each about twice the last."""
    if max_size <= EVOLVED_SIZE:
        return []
    path, savings = forward_path(regression, rules, max_size)
    useful = np.count_nonzero(np.cumsum(savings[::-1]) > SLACK)
    sizes = np.cumsum(np.count_nonzero(path[:useful], axis=1))
    limits = 2 ** np.arange(5, 11)
    counts = np.unique(np.searchsorted(sizes, limits, side="right"))
    return [
        genome_of(path[:count]) for count in counts if count and sizes[count - 1] > EVOLVED_SIZE
    ]


FAMILY = Family(
    build=build,
    predictor=RuleList,
    optimizers=("nsga2", "ga", "clonal"),
    population=1024,
    epoch=50,
    budget=4e10,
    size_price=2e-4,
    takes_monotone=True,
)
