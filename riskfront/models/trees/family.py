"""The `trees` family: a search tunes which of a forest's paths a logistic model may weigh.

A genome is genes from 0 to 1: the size, depth, leaf share, number of trees, ridge and tilt against
long paths, then one gene per column that can shut it out.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from pydantic import BaseModel, Field

from riskfront.arrays import Floats, Ints, Mask, read_only
from riskfront.errors import RiskfrontError, validating
from riskfront.models.calibrated_loss import calibrated_losses
from riskfront.models.ladder import pick, size_ladder
from riskfront.models.logistic import calibrate, fit_logistic
from riskfront.models.problem import Family, FamilySpec, Fit, Mapper, Sample
from riskfront.models.rule_list import FROZEN, Rule, RuleList
from riskfront.models.rules.grid import Scale, make_grid
from riskfront.models.thinning import subsample, thinned
from riskfront.models.trees.bins import bins_of, condition_of
from riskfront.models.trees.forest import Forest, grow_forest
from riskfront.models.trees.selection import RIDGE, SIZE, fire, held_scores
from riskfront.optimizers.box import Box

MAX_LOANS = 50_000
SMALL_BOOK = 5_000
"""In a larger book, one inner fold is enough to tune on."""
DEFAULT_SIZE, MAX_SIZE = 64, 256
SETTINGS = 6
SHUT_OUT = 0.1
"""A column is shut out while its gene is under this."""


class Options(BaseModel):
    model_config = FROZEN

    trees: int = Field(default=40, ge=1, le=500)
    depth: int = Field(default=3, ge=1, le=6)


@dataclass(frozen=True)
class Part:
    """A forest, the loans that grew it, and the loans that test it, with the paths they take."""

    forest: Forest
    grown_on: Ints
    tested_on: Ints
    fired: Ints


@dataclass(frozen=True)
class _Rows:
    sample: Sample
    scales: Sequence[Scale]
    bins: Ints
    options: Options
    seed: int


@dataclass(frozen=True)
class TreesProblem:
    """The search sees only `tuning`, which cross-validates within the training loans.

    `validating` is grown on all of those and tested on fold 0, and `final` is grown on everything.
    `held` are the loans of fold 0 before any thinning, and `held_rows` marks them.
    """

    rows: _Rows
    tuning: Sequence[Part]
    validating: Part
    final: Part
    held: Sample
    held_rows: Mask
    sizes: Ints
    space: Box
    starts: Floats
    direct: Sequence[Floats] = ()

    def evaluate(self, genomes: Floats) -> Floats:
        settings, usable = self._read(genomes)
        scores = [
            held_scores(part.forest.paths, part.forest.moments, part.fired, settings, usable)
            for part in self.tuning
        ]
        sample, tested = self.rows.sample, np.concatenate([part.tested_on for part in self.tuning])
        losses = calibrated_losses(
            np.hstack(scores), sample.defaults[tested], sample.weights[tested]
        )
        return np.c_[losses, settings[:, SIZE]]

    def decode(self, genome: Floats) -> Fit:
        (settings,), (usable,) = self._read(genome[None])
        parts = [*self.tuning, self.validating]
        *fits, final = [self._fit(part, settings, usable) for part in [*parts, self.final]]
        scores = [
            weights[0] + weights[1:] @ part.fired[picks]
            for part, (picks, weights) in zip(parts, fits, strict=True)
        ]
        sample, tested = self.rows.sample, np.concatenate([part.tested_on for part in parts])
        link = calibrate(np.concatenate(scores), sample.defaults[tested], sample.weights[tested])
        validation = np.full(len(self.held_rows), np.nan)
        validated = self._rule_list(self.validating.forest, *fits[-1], link)
        validation[self.held_rows] = validated.log_odds(self.held.loans)
        return Fit(self._rule_list(self.final.forest, *final, link), validation)

    def _read(self, genomes: Floats) -> tuple[Floats, Mask]:
        size, depth, leaf, trees, ridge, tilt = genomes[:, :SETTINGS].T
        options = self.rows.options
        settings = np.c_[
            pick(self.sizes, size),
            pick(np.arange(options.depth) + 1, depth),
            0.1 * leaf**2,
            1 + (0.25 + 0.75 * trees) * options.trees,
            100**ridge,
            2 * tilt,
        ]
        return np.ascontiguousarray(settings), np.ascontiguousarray(
            genomes[:, SETTINGS:] >= SHUT_OUT
        )

    def _fit(self, part: Part, settings: Floats, usable: Mask) -> tuple[Ints, Floats]:
        """Give the chosen paths, and their logistic weights after the intercept."""
        forest, sample = part.forest, self.rows.sample
        picks = forest.picks(settings, usable)
        fired = fire(self.rows.bins, forest.columns[picks], forest.members[picks])[:, part.grown_on]
        defaults, weights = sample.defaults[part.grown_on], sample.weights[part.grown_on]
        # The log-loss curves p(1 - p) times as much as the squared error, and so must its ridge.
        rate = np.average(defaults, weights=weights).clip(1e-3, 1 - 1e-3)
        ridge = settings[RIDGE] * rate * (1 - rate)
        return picks, fit_logistic(fired.astype(float), defaults, weights, ridge)

    def _rule_list(
        self, forest: Forest, picks: Ints, weights: Floats, link: tuple[float, float]
    ) -> RuleList:
        intercept, slope = link
        rules = []
        for path, weight in zip(picks, (slope * weights[1:]).round(3), strict=True):
            tests = zip(forest.columns[path].tolist(), forest.members[path].tolist(), strict=True)
            conditions = [condition_of(self.rows.scales[at], bins) for at, bins in tests if at >= 0]
            rules.append(Rule(conditions=tuple(conditions), weight=weight))
        return RuleList(base=round(intercept + slope * weights[0], 3), rules=tuple(rules))


def _grow(rows: _Rows, split: tuple[Mask, Mask]) -> Part:
    grown_on, tested_on = (np.flatnonzero(mask) for mask in split)
    sample, options = rows.sample, rows.options
    own = rows.bins.take(grown_on, axis=1), sample.defaults[grown_on], sample.weights[grown_on]
    rng = np.random.default_rng([rows.seed, *tested_on[:1]])
    forest = grow_forest(rows.scales, own, options.trees, options.depth, rng)
    fired = fire(rows.bins.take(tested_on, axis=1), forest.columns, forest.members)
    return Part(forest, grown_on, tested_on, read_only(fired))


def build(whole: Sample, spec: FamilySpec, run: Mapper) -> TreesProblem:
    with validating("the options of trees"):
        options = Options.model_validate(spec.options)
    sample = thinned(whole, MAX_LOANS, spec.seed)
    grid = make_grid(sample.loans)
    if not grid.scales:
        raise RiskfrontError("no input column varies among the training loans")
    rows = _Rows(sample, grid.scales, read_only(bins_of(grid, sample.loans)), options, spec.seed)
    training, folds = sample.training, sample.folds
    inner = np.unique(folds[training])
    splits = [(training & (folds != fold), folds == fold) for fold in inner]
    if len(inner) == 1:
        splits = [(training, training)]
    splits = splits[: None if len(folds) <= SMALL_BOOK else 1]
    splits += [(training, ~training), (folds >= 0, folds < 0)]
    *tuning, validated, final = run(_grow, rows, splits)

    sizes = size_ladder(1, min(spec.max_size or DEFAULT_SIZE, MAX_SIZE))
    width = SETTINGS + len(grid.scales)
    held = ~whole.training
    space = Box(np.zeros(width), np.ones(width))
    starts = _starts(len(sizes), width)
    return TreesProblem(
        rows, tuning, validated, final, subsample(whole, held), held, sizes, space, starts
    )


def _starts(sizes: int, width: int) -> Floats:
    """Give each size with every column and tree: once with single tests, once with paths."""
    starts = np.full((2, sizes, width), 0.6)
    starts[:, :, 0] = (np.arange(sizes) + 0.5) / sizes
    starts[0, :, 1:SETTINGS] = 0.0, 0.3, 1.0, 0.6, 0.5
    starts[1, :, 1:SETTINGS] = 1.0, 0.3, 1.0, 0.4, 0.5
    return starts.reshape(-1, width)


FAMILY = Family(
    build=build,
    predictor=RuleList,
    optimizers=("pso", "pso-ring", "ga", "nsga2"),
    population=32,
    epoch=5,
    budget=1e5,
    size_price=2e-4,
    real_genome=True,
)
