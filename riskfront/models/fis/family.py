"""The `fis` family. Nothing is searched: each genome names rules that are already written."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from pydantic import BaseModel, Field

from riskfront.arrays import Floats, Ints, Mask
from riskfront.data.schema import Loans
from riskfront.errors import RiskfrontError, validating
from riskfront.models.expert.parser import parse_rules
from riskfront.models.fis.wang_mendel import RuleTable, rule_tables
from riskfront.models.logistic import calibrate, fit_logistic
from riskfront.models.problem import Family, FamilySpec, Fit, Mapper, Sample
from riskfront.models.rule_list import FROZEN, Rule, RuleList
from riskfront.models.rules.grid import make_grid
from riskfront.models.thinning import thinned
from riskfront.optimizers.box import Box

MAX_LOANS = 30_000
TOP_SIZE = 400
RULE_COUNTS = (1, 2, 4, 8, 16, 32, 80)


class Options(BaseModel):
    model_config = FROZEN

    max_conditions: int = Field(default=5, ge=1, le=5)
    rules: str | None = None
    refit: bool = False


class Unsearched:
    """What a problem that no optimizer searches has to say of its space."""

    space = Box(np.zeros(1), np.zeros(1))
    starts = np.empty((0, 1))

    def evaluate(self, genomes: Ints) -> Floats:
        raise RiskfrontError("fis is fitted directly, and takes no optimizer")


@dataclass(frozen=True)
class Fold:
    """Validation loans, their `rows` in the sample, and tables that were made without them."""

    rows: Mask
    loans: Loans
    tables: list[RuleTable]


@dataclass(frozen=True)
class WangMendel(Unsearched):
    """A genome is a table, and how many of its rules to keep."""

    direct: Sequence[Ints]
    tables: list[RuleTable]
    folds: list[Fold]
    defaults: Floats
    weights: Floats

    def decode(self, genome: Ints) -> Fit:
        table, count = map(int, genome)
        scores = np.full(len(self.defaults), np.nan)
        for fold in self.folds:
            rules = fold.tables[table].rules(count)
            scores[fold.rows] = RuleList(base=0, rules=rules).log_odds(fold.loans)
        return _calibrated(self.tables[table].rules(count), scores, self.defaults, self.weights)


@dataclass(frozen=True)
class ExpertRules(Unsearched):
    """The one model is the expert's. `refit` gives each rule the weight that the loans suggest."""

    rules: tuple[Rule, ...]
    refit: bool
    sample: Sample
    direct: Sequence[Ints] = (np.zeros(1, dtype=np.int64),)

    def decode(self, genome: Ints) -> Fit:
        sample, typed = self.sample, RuleList(base=0, rules=self.rules)
        defaults, weights = sample.defaults, sample.weights
        if not self.refit:
            return _calibrated(self.rules, typed.log_odds(sample.loans), defaults, weights)
        firings = typed.firings(sample.loans)
        fitted = fit_logistic(firings, defaults, weights)
        validation = np.empty(len(defaults))
        for fold in np.unique(sample.folds):
            held = sample.folds == fold
            own = fit_logistic(firings, defaults, weights * ~held, start=fitted)
            validation[held] = own[0] + own[1:] @ firings[:, held]
        return Fit(_reweighted(self.rules, fitted[0], fitted[1:]), validation)


def _calibrated(rules: Sequence[Rule], scores: Floats, defaults: Floats, weights: Floats) -> Fit:
    """Scale all weights alike, as suits the validation `scores` of the rules."""
    held = ~np.isnan(scores)
    base, slope = calibrate(scores[held], defaults[held], weights[held])
    scaled = slope * np.array([rule.weight for rule in rules])
    return Fit(_reweighted(rules, base, scaled), base + slope * scores)


def _reweighted(rules: Sequence[Rule], base: float, weights: Floats) -> RuleList:
    pairs = zip(rules, (weights.round(3) + 0.0).tolist(), strict=True)
    rounded = tuple(Rule(conditions=rule.conditions, weight=weight) for rule, weight in pairs)
    return RuleList(base=round(base, 3), rules=rounded)


def build(sample: Sample, spec: FamilySpec, run: Mapper) -> WangMendel | ExpertRules:
    with validating("the options of fis"):
        options = Options.model_validate(spec.options)
    if options.rules is None:
        if options.refit:
            raise RiskfrontError("the option refit needs an expert's rules: give --rules FILE")
        return _wang_mendel(sample, spec, options.max_conditions)
    rules = parse_rules(options.rules, sample.loans)
    size = RuleList(base=0, rules=rules).size
    if spec.max_size and size > spec.max_size:
        raise RiskfrontError(f"the rules have size {size}, above --max-size {spec.max_size}")
    return ExpertRules(rules, options.refit, sample)


def _wang_mendel(whole: Sample, spec: FamilySpec, columns: int) -> WangMendel:
    """The whole recipe, with its choice of columns, is repeated for each validation fold."""
    sample = thinned(whole, MAX_LOANS, spec.seed)
    grid = make_grid(sample.loans)
    tables = rule_tables(sample, grid, np.full(len(sample.loans), True), columns)
    folds = []
    # One fold of a large sample holds loans enough.
    for fold in np.unique(whole.folds) if sample is whole else [0]:
        rows = whole.folds == fold
        own = rule_tables(sample, grid, sample.folds != fold, columns)
        folds.append(Fold(rows, whole.loans.take(rows), own))
    limit = min(spec.max_size or TOP_SIZE, TOP_SIZE)
    genomes = {
        (table, min(count, len(tables[table].cells), limit // (table + 1)))
        for table in range(min(len(tables), limit))
        for count in RULE_COUNTS
        if count > table
    }
    direct = [np.array(genome) for genome in sorted(genomes)]
    return WangMendel(direct, tables, folds, whole.defaults, whole.weights)


FAMILY = Family(
    build=build,
    predictor=RuleList,
    optimizers=("none",),
    population=4,
    epoch=1,
    budget=0,
    size_price=0,
)
