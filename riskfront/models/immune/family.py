"""The `immune` family: random detectors that match no good loan, perhaps matured by cloning."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Annotated, Literal

import numpy as np
from numpy.random import Generator
from pydantic import BaseModel, Field

from riskfront.arrays import Floats, Ints, read_only
from riskfront.data.schema import Loans
from riskfront.errors import RiskfrontError, validating
from riskfront.models.calibrated_loss import calibrated_losses
from riskfront.models.immune.censoring import Tolerance, censor, radius_of
from riskfront.models.immune.detectors import Detector, Detectors
from riskfront.models.immune.genome import TOP, UNUSED, DetectorSpace
from riskfront.models.ladder import size_ladder
from riskfront.models.link import Link, fit_link
from riskfront.models.problem import Family, FamilySpec, Fit, Mapper, Sample
from riskfront.models.rule_list import FROZEN
from riskfront.models.scaling import Ranges, Scaling, correlations, fit_scaling
from riskfront.models.thinning import subsample, thinned
from riskfront.optimizers.front import non_dominated

SEARCHED_LOANS = 8_000
MAX_INPUTS = 32
"""Guided detectors read only the inputs that go most with default."""
SLOTS = 4
POOL = 128
SHORTLIST = 32
MIN_SAVING = 0.003
"""The share of the loss that a further guided detector must save."""
TRIES_PER_DETECTOR = 20
BATCH = 256


class Options(BaseModel):
    model_config = FROZEN

    radius: Literal["variable"] | Annotated[float, Field(ge=0.001, le=1)] = "variable"
    self_radius: float = Field(default=0.0, ge=0, lt=1)
    guided: bool = True
    detectors: int | None = Field(default=None, ge=1, le=5_000)
    ranges: Ranges = "trimmed"


@dataclass(frozen=True)
class ImmuneProblem:
    """The search reads `inputs`, `defaults` and `weights`: some training loans, the good first.

    A fitted model is censored against all of the good training loans, `selves`, and calibrated on
    fold 0 of `sample`, whose loans are `held`.
    """

    scaling: Scaling
    tolerance: Tolerance
    inputs: Floats
    defaults: Floats
    weights: Floats
    selves: Loans
    sample: Sample
    held: Loans
    space: DetectorSpace
    starts: Ints
    direct: Sequence[Ints] = ()

    def censored(self, sets: Ints) -> tuple[Floats, Ints]:
        sets = np.array(sets, dtype=np.int8, order="C")
        return censor(sets, self.inputs, int((self.defaults == 0).sum()), self.tolerance)

    def evaluate(self, genomes: Ints) -> Floats:
        sets = genomes.reshape(len(genomes), self.space.slots, len(self.scaling))
        objectives = np.empty((len(sets), 2))
        for first in range(0, len(sets), BATCH):
            scores, sizes = self.censored(sets[first : first + BATCH])
            losses = calibrated_losses(scores, self.defaults, self.weights)
            # A set that is censored whole is no model, so it must not pass for a small one.
            sizes[sizes == 0] = self.space.max_size
            objectives[first : first + BATCH] = np.c_[losses, sizes]
        return objectives

    def decode(self, genome: Ints) -> Fit:
        centres = genome.reshape(-1, len(self.scaling))
        centres = centres[(centres >= 0).any(axis=1)]
        draft = self._model(centres, np.ones(len(centres)))
        nearest = np.ones(len(centres))
        for _, inputs in draft.scaling.blocks(self.selves):
            nearest = np.minimum(nearest, [one.distances(inputs).min() for one in draft.detectors])
        radii = np.array([radius_of(distance, self.tolerance) for distance in nearest])
        radii = radii if self.tolerance.radius else np.array([_just_under(one) for one in radii])
        model = self._model(centres[radii > 0], radii[radii > 0])
        held, scores = ~self.sample.training, model.scores(self.held)
        link = fit_link(scores, self.sample, held)
        validation = np.full(len(held), np.nan)
        validation[held] = link.log_odds(scores)
        return Fit(model.model_copy(update={"link": link}), validation)

    def _model(self, centres: Ints, radii: Floats) -> Detectors:
        used = (centres >= 0).any(axis=0)
        detectors = [
            Detector(
                centre=tuple((at, value / TOP) for at, value in enumerate(centre) if value >= 0),
                radius=radius,
            )
            for centre, radius in zip(centres[:, used].tolist(), radii, strict=True)
        ]
        scaling = self.scaling.select(np.flatnonzero(used))
        return Detectors(
            scaling=scaling, detectors=tuple(detectors), link=Link(intercept=0, slope=1)
        )


def _just_under(radius: float) -> float:
    """Round down to three digits, so that the nearest good loan stays outside."""
    if not radius:
        return 0.0
    digits = 2 - math.floor(math.log10(radius))
    return round(math.floor(radius * (1 - 1e-9) * 10**digits) / 10**digits, digits)


def build(sample: Sample, spec: FamilySpec, run: Mapper) -> ImmuneProblem:
    with validating("the options of immune"):
        options = Options.model_validate(spec.options)
    drawn = thinned(subsample(sample, sample.training), SEARCHED_LOANS, spec.seed)
    drawn = subsample(drawn, np.argsort(drawn.defaults, kind="stable"))
    scaling, leanings = _inputs(drawn, options)
    slots = min(options.detectors or SLOTS, 64)
    space = DetectorSpace(slots, min(spec.max_size or 2**31, slots * len(scaling)), leanings)
    fixed = 0.0 if options.radius == "variable" else options.radius
    problem = ImmuneProblem(
        scaling=scaling,
        tolerance=Tolerance(fixed, options.self_radius),
        inputs=read_only(scaling.matrix(drawn.loans, np.float32)),
        defaults=read_only(drawn.defaults),
        weights=read_only(drawn.weights),
        selves=sample.loans.take(sample.training & (sample.defaults == 0)),
        sample=sample,
        held=sample.loans.take(~sample.training),
        space=space,
        starts=np.empty(0, dtype=np.int8),
    )
    rng = np.random.default_rng(spec.seed)
    if options.guided:
        sets = _guided_sets(problem, rng)
    else:
        sets = _blind_sets(problem, options.detectors or 256, spec.max_size, rng)
    if not sets:
        raise RiskfrontError(
            "every detector tried matches a good loan: lower the option radius or self_radius"
        )
    starts = np.full((len(sets), slots, len(scaling)), UNUSED, dtype=np.int8)
    for start, centres in zip(starts, sets, strict=True):
        start[: len(centres)] = centres[:slots]
    direct = [centres.ravel() for centres in sets]
    return replace(problem, starts=starts.reshape(len(sets), -1), direct=direct)


def _inputs(sample: Sample, options: Options) -> tuple[Scaling, Floats]:
    """Give the inputs and their leanings. Unguided, no outcome has a say in either."""
    loans, defaults, weights = sample.loans, sample.defaults, sample.weights
    if not options.guided:
        scaling = fit_scaling(loans, defaults, weights, ranges=options.ranges)
        return scaling, np.zeros(len(scaling))
    scaling = fit_scaling(loans, defaults, weights, ranges=options.ranges, categories="split")
    leanings = correlations(scaling.matrix(loans), defaults, weights)
    kept = np.sort(np.argsort(-np.abs(leanings), kind="stable")[:MAX_INPUTS])
    return scaling.select(kept), leanings[kept]


def _survivors(problem: ImmuneProblem, width: int, rng: Generator) -> tuple[Ints, Floats]:
    """Draw a pool of detectors, and give those that pass censoring, with their scores."""
    pool = problem.space.detectors(np.full(POOL, width), rng)
    scores, sizes = problem.censored(pool[:, None])
    return pool[sizes > 0], scores[sizes > 0]


def _guided_sets(problem: ImmuneProblem, rng: Generator) -> list[Ints]:
    """For each width, add whichever survivor lowers the training loss most, while any does."""
    space, sets, objectives = problem.space, [], []
    for width in size_ladder(1, min(len(problem.scaling), space.max_size)):
        pool, scores = _survivors(problem, width, rng)
        chosen, loss = pool[:0], np.inf
        while len(chosen) < min(space.slots, space.max_size // width) and len(pool):
            losses = calibrated_losses(scores, problem.defaults, problem.weights)
            best, *others = np.argsort(losses, kind="stable")[:SHORTLIST]
            if losses[best] >= loss * (1 - MIN_SAVING):
                break
            chosen, loss = np.vstack([chosen, pool[best]]), losses[best]
            pool, scores = pool[others], np.maximum(scores[others], scores[best])
            sets.append(chosen)
            objectives.append((loss, width * len(chosen)))
    return [sets[at] for at in non_dominated(np.reshape(objectives, (-1, 2)))]


def _blind_sets(
    problem: ImmuneProblem, wanted: int, max_size: int | None, rng: Generator
) -> list[Ints]:
    """Plain negative selection: the first survivors on all inputs, however useless they are."""
    width = min(len(problem.scaling), max_size or 2**31)
    wanted = min(wanted, (max_size or 2**31) // width)
    pools: list[Ints] = []
    while sum(map(len, pools)) < wanted and len(pools) < 10 + wanted * TRIES_PER_DETECTOR / POOL:
        pools.append(_survivors(problem, width, rng)[0])
    found = np.concatenate(pools)[:wanted]
    return [found[:count] for count in size_ladder(1, len(found)) if count]


FAMILY = Family(
    build=build,
    predictor=Detectors,
    optimizers=("none", "clonal", "ga", "nsga2"),
    population=128,
    epoch=20,
    budget=2e7,
    size_price=5e-4,
)
