"""The `mamdani` family: one individual is a whole knowledge base, rules and fuzzy sets alike."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from pydantic import BaseModel, Field

from riskfront.arrays import Floats, Ints, Mask, read_only
from riskfront.data.schema import Loans
from riskfront.errors import RiskfrontError, validating
from riskfront.models.expert.parser import parse_rules
from riskfront.models.link import fit_link, severities
from riskfront.models.mamdani import fitness
from riskfront.models.mamdani.genome import MAX_COLUMNS, RuleBaseSpace, Shape, unpack
from riskfront.models.mamdani.rule_base import ClassRule, RuleBase, Voters, infer, q_cplx
from riskfront.models.mamdani.seeding import seed_genomes
from riskfront.models.mamdani.smoothing import smoothed_targets
from riskfront.models.partition import Partition, make_partitions, strongest_columns
from riskfront.models.problem import Family, FamilySpec, Fit, Mapper, Sample
from riskfront.models.rule_list import FROZEN, Rule
from riskfront.models.rules.grid import GROUPS, Grid, make_grid
from riskfront.models.thinning import thinned
from riskfront.optimizers.front import non_dominated

MAX_LOANS = 40_000
MAX_GRADES = 32
"""With more, the kernel's sums could overflow."""
FIRST_DRAWS = 4_096
"""Without an expert's rules, the search starts from the best of this many small rule bases."""
FREEDOM = 2.5
"""The degrees of freedom that the search spends on a condition: its column, set and knots."""
RANKING = 2.0
"""How much the default loss cares for the order of the scores, beside Q_RMSE squared."""


class Options(BaseModel):
    model_config = FROZEN

    max_rules: int = Field(default=12, ge=1, le=64)
    max_conditions: int = Field(default=3, ge=1, le=8)
    loss: Literal["ranking", "rmse"] = "ranking"
    rules: str | None = None


@dataclass(frozen=True)
class MamdaniProblem:
    """The search reads the training loans of `sample`, which may be thinned.

    `held` are the loans of fold 0, and `held_rows` marks them in the whole sample.
    """

    space: RuleBaseSpace
    starts: Ints
    rows: fitness.Rows
    ranking: float
    partitions: Sequence[Partition]
    offered: tuple[int, int]
    sample: Sample
    held: Loans
    held_rows: Mask
    direct: Sequence[Ints] = ()

    def evaluate(self, genomes: Ints) -> Floats:
        shape = self.space.shape
        return fitness.evaluate(genomes, self.rows, shape.rules, shape.length + 1, self.ranking)

    def decode(self, genome: Ints) -> Fit:
        sample, points, rules = self.sample, self.rows.points.tolist(), self._rules(genome)
        training, classes = sample.training, _classes(sample)
        voters: Voters = "rules" if self.ranking else "classes"
        supports, scores = infer(rules, points, voters, sample.loans)
        validation = np.full(len(self.held_rows), np.nan)
        freedom = FREEDOM * sum(len(rule.conditions) for rule in rules)
        link = fit_link(scores[training], sample, training, freedom)
        validation[self.held_rows] = link.log_odds(infer(rules, points, voters, self.held)[1])

        link = fit_link(scores, sample, np.full(len(scores), True), freedom)
        errors = (supports - (classes == np.arange(len(points))[:, None])) ** 2
        uncovered = sample.weights * (~supports.any(axis=0) + 1e-9)
        premises = [rule.conditions for rule in rules]
        used = {condition.column for premise in premises for condition in premise}
        predictor = RuleBase(
            classes=sample.grade_names or ("good", "bad"),
            points=tuple(points),
            voters=voters,
            rules=rules,
            fallback=int(np.bincount(classes, uncovered).argmax()),
            link=link,
            q_rmse=round(np.average(errors.mean(0), weights=sample.weights * training) ** 0.5, 4),
            q_cplx=round(q_cplx(premises, len(used), *self.offered), 4),
        )
        return Fit(predictor, validation)

    def _rules(self, genome: Ints) -> tuple[ClassRule, ...]:
        slots, knots = unpack(genome, self.space.shape)
        rules = []
        for concludes, *codes in sorted(slots[slots[:, 1] > 0].tolist(), key=lambda s: -s[0]):
            terms = [divmod(code - 1, 4) for code in codes if code]
            tests = [self.partitions[at].condition(term, knots[at]) for at, term in terms]
            rules.append(ClassRule(conditions=tuple(tests), concludes=concludes))
        return tuple(rules)


def build(whole: Sample, spec: FamilySpec, run: Mapper) -> MamdaniProblem:
    with validating("the options of mamdani"):
        options = Options.model_validate(spec.options)
    if len(whole.grade_names) > MAX_GRADES:
        raise RiskfrontError(f"mamdani takes at most {MAX_GRADES} grades")
    sample = thinned(whole, MAX_LOANS, spec.seed)
    expert = () if options.rules is None else parse_rules(options.rules, sample.loans)
    training = sample.training
    loans = sample.loans.take(training)
    grid = make_grid(loans)
    targets, weights = severities(sample)[training], sample.weights[training]
    every = make_partitions(grid, targets, weights)
    kept = _kept_columns(grid, strongest_columns(grid, targets, weights), expert)
    partitions = [every[column] for column in kept]

    values = np.array([every[column].positions(grid.values[column]) for column in kept])
    knots = np.tile(np.arange(GROUPS, dtype=np.float32), (len(kept), 1))
    numeric = np.array([not partition.scale.is_category for partition in partitions])
    knots[numeric, : grid.knots.shape[1]] = grid.knots[kept[numeric]]
    classes = _classes(sample)[training]
    points = _points(classes, weights, len(sample.grade_names) or 2)
    space = _space(partitions, len(points), options, spec.max_size, expert)
    held = ~whole.training
    wanted = classes == np.arange(len(points))[:, None]
    if options.loss == "ranking":
        targets = smoothed_targets(partitions, loans, targets, weights)
    problem = MamdaniProblem(
        space=space,
        starts=seed_genomes(expert, partitions, space, sample.loans),
        rows=fitness.make_rows(values, knots, weights, wanted, targets, points),
        ranking=RANKING if options.loss == "ranking" else 0.0,
        partitions=partitions,
        offered=(len(every), sum(partition.set_count for partition in every)),
        sample=sample,
        held=whole.loans.take(held),
        held_rows=held,
    )
    if len(problem.starts):
        return problem
    drawn = space.sample(FIRST_DRAWS, np.random.default_rng(spec.seed))
    return replace(problem, starts=drawn[non_dominated(problem.evaluate(drawn))])


def _classes(sample: Sample) -> Ints:
    return sample.defaults.astype(np.int64) if sample.grades is None else sample.grades


def _points(classes: Ints, weights: Floats, count: int) -> Ints:
    """Count -1, -3, … for the classes better than the mean, and 1, 3, … for those worse."""
    last_good = min(int(np.average(classes, weights=weights)), count - 2)
    return 2 * (np.arange(count) - last_good) - 1


def _kept_columns(grid: Grid, by_strength: Ints, expert: Sequence[Rule]) -> Ints:
    """Keep the strongest columns that a genome has room for, and those that the expert names."""
    named = {condition.column for rule in expert for condition in rule.conditions}
    first = sorted(by_strength, key=lambda column: grid.scales[column].column.name not in named)
    return np.array(first[:MAX_COLUMNS])


def _space(
    partitions: Sequence[Partition],
    classes: int,
    options: Options,
    max_size: int | None,
    expert: Sequence[Rule],
) -> RuleBaseSpace:
    rules, length = options.max_rules, options.max_conditions
    if "max_rules" not in options.model_fields_set:
        rules = min(max(rules, len(expert)), 64)
    if "max_conditions" not in options.model_fields_set:
        length = min(max([length, *(len(rule.conditions) for rule in expert)]), 8)
    shape = Shape(
        rules,
        length,
        classes,
        min(max_size or rules * length, rules * length),
        read_only(np.array([partition.count for partition in partitions])),
        read_only(np.array([partition.scale.is_category for partition in partitions])),
        read_only(np.array([partition.scale.gaps for partition in partitions])),
    )
    knots = [partition.knots_at() for partition in partitions]
    return RuleBaseSpace(shape, np.r_[np.zeros(shape.knots_start), *knots].astype(np.uint8))


FAMILY = Family(
    build=build,
    predictor=RuleBase,
    optimizers=("nsga2", "ga", "clonal"),
    population=512,
    epoch=100,
    budget=2e10,
    size_price=2e-3,
    takes_grades=True,
)
