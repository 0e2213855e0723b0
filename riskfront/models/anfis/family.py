"""The `anfis` family. A genome chooses the inputs and places the sets; decoding polishes them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from pydantic import BaseModel, Field

from riskfront.arrays import Floats, Ints, Mask, read_only
from riskfront.data.names import match_column
from riskfront.data.schema import Loans
from riskfront.errors import RiskfrontError, validating
from riskfront.models.anfis import fitness
from riskfront.models.anfis.fitness import GATES, Layout, Training
from riskfront.models.anfis.hybrid import clustered, learn, left_out
from riskfront.models.anfis.network import Anfis, Shape
from riskfront.models.anfis.starts import forward_order, ladder
from riskfront.models.anfis.wording import Standard, network_of
from riskfront.models.link import fit_link, severities
from riskfront.models.problem import Family, FamilySpec, Fit, Mapper, Sample
from riskfront.models.rule_list import FROZEN
from riskfront.models.scaling import Scaling, fit_scaling
from riskfront.models.thinning import thinned
from riskfront.optimizers.box import Box

MAX_LOANS = 25_000
TOP_SIZE = 10_000
JOINING_RULES = 2
OTHER_FACTOR = "other columns"


class Options(BaseModel):
    model_config = FROZEN

    membership: Shape = "bell"
    max_inputs: int = Field(default=30, ge=1, le=100)
    epochs: int = Field(default=10, ge=0, le=1_000)
    ridge: float = Field(default=100.0, ge=0.01, le=1e6)
    likeness: float = Field(default=400.0, ge=0.01, le=1e6)
    categories: Literal["split", "each"] = "split"


@dataclass(frozen=True)
class AnfisProblem:
    """Network k has the inputs from `bounds[k]` to `bounds[k + 1]`, and a size of `room` at most.

    `inputs` are those of `sample`, which may be thinned, and `training` has its training loans.
    `held` are the loans of fold 0, and `held_rows` marks them in the whole sample.
    """

    space: Box
    starts: Floats
    options: Options
    scaling: Scaling
    standard: Standard
    factors: tuple[str, ...]
    bounds: Ints
    room: int
    sample: Sample
    inputs: Floats
    training: Training
    held: Loans
    held_rows: Mask

    @property
    def direct(self) -> Sequence[Floats]:
        return list(self.starts)

    def evaluate(self, genomes: Floats) -> Floats:
        objectives = fitness.evaluate(genomes.copy(), self.training, self.bounds, self.room)
        objectives[:, 0] /= self.training.targets.var() or 1
        objectives[:, 1] += _joining_size(len(self.factors))
        return objectives

    def decode(self, genome: Floats) -> Fit:
        blocks = np.split(genome, GATES * np.arange(1, len(self.bounds) - 1) + self.bounds[1:-1])
        layouts = [
            fitness.layout_of(genes.copy(), first, self.room, self.training.sigmoid)
            for genes, first in zip(blocks, self.bounds, strict=False)
        ]
        validation = np.full(len(self.held_rows), np.nan)
        validation[self.held_rows] = self._fit(layouts, self.sample.training).log_odds(self.held)
        return Fit(self._fit(layouts, np.full(len(self.sample.loans), True)), validation)

    def _fit(self, layouts: Sequence[Layout], rows: Mask) -> Anfis:
        """Whatever reads a network's output, the link too, is fitted on left-out outputs."""
        shape, epochs = self.options.membership, self.options.epochs
        training = _training(self.inputs, self.sample, rows, self.options)
        used = np.unique(np.concatenate([np.r_[one.premises, one.linear] for one in layouts]))
        solved = [learn(training, layout, epochs) for layout in layouts]
        outputs = np.array([left_out(training, one) for one in solved])
        networks = [
            network_of(one, self.standard, used, shape, name)
            for one, name in zip(solved, self.factors or [""], strict=True)
        ]
        if self.factors:
            standard, every = Standard.of(outputs), np.arange(len(outputs))
            training = training._replace(inputs=read_only(standard.apply(outputs)))
            strongest = np.argsort(-training.inputs @ training.targets, kind="stable")[:1]
            joint = learn(training, clustered(training, strongest, JOINING_RULES, every), epochs)
            networks.append(network_of(joint, standard, every, shape, ""))
            outputs = left_out(training, joint)[None]
        return Anfis(
            scaling=self.scaling.select(used),
            factors=tuple(networks[:-1]),
            network=networks[-1],
            link=fit_link(outputs[0], self.sample, rows),
        )


def build(whole: Sample, spec: FamilySpec, run: Mapper) -> AnfisProblem:
    with validating("the options of anfis"):
        options = Options.model_validate(spec.options)
    sample = thinned(whole, MAX_LOANS, spec.seed)
    scaling, counts = _choose_inputs(sample, spec.factors, options)
    factors = tuple(counts) if spec.factors else ()
    joining = _joining_size(len(factors))
    room = (min(spec.max_size or TOP_SIZE, TOP_SIZE) - joining) // len(counts)
    if room < 1:
        raise RiskfrontError(
            f"anfis on {len(factors)} factors needs a --max-size of {joining + len(counts)} or more"
        )
    inputs = scaling.matrix(sample.loans)
    standard = Standard.of(inputs[:, sample.training])
    inputs = standard.apply(inputs)
    training = _training(inputs, sample, sample.training, options)
    bounds = read_only(np.cumsum([0, *counts.values()]))
    starts, held = ladder(training, bounds), ~whole.training
    return AnfisProblem(
        space=Box(np.zeros(starts.shape[1]), np.ones(starts.shape[1])),
        starts=starts,
        options=options,
        scaling=scaling,
        standard=standard,
        factors=factors,
        bounds=bounds,
        room=room,
        sample=sample,
        inputs=inputs,
        training=training,
        held=whole.loans.take(held),
        held_rows=held,
    )


def _joining_size(factors: int) -> int:
    """Each joining rule has one set, and a slope for each factor."""
    return JOINING_RULES * (1 + factors) if factors else 0


def _training(inputs: Floats, sample: Sample, rows: Mask, options: Options) -> Training:
    return Training(
        read_only(np.ascontiguousarray(inputs[:, rows])),
        read_only(severities(sample)[rows].astype(np.float32)),
        read_only(sample.weights[rows].astype(np.float32)),
        options.membership == "sigmoid",
        options.ridge,
        options.likeness,
    )


def _choose_inputs(
    sample: Sample, factors: dict[str, tuple[str, ...]], options: Options
) -> tuple[Scaling, dict[str, int]]:
    """Give each factor's best inputs, one factor after another, and how many each has."""
    rows = sample.training
    loans, targets, weights = (
        sample.loans.take(rows),
        severities(sample)[rows],
        sample.weights[rows],
    )
    scaling = fit_scaling(loans, targets, weights, categories=options.categories)
    inputs = scaling.matrix(loans, np.float32)
    columns = [one.column for one in scaling.inputs]
    # A factor may list columns that this run ignores, so a name without a match is passed over.
    known = list(loans.schema.positions)
    factors = {
        factor: tuple(match_column(name, known) or name for name in names)
        for factor, names in factors.items()
    }
    rest = set(columns).difference(*factors.values())
    if factors and rest == set(columns):
        raise RiskfrontError("none of the factors' columns is an input that varies")
    groups = {**factors, OTHER_FACTOR: (*factors.get(OTHER_FACTOR, ()), *rest)}
    chosen, counts = [], {}
    for name, members in groups.items():
        if len(own := np.flatnonzero(np.isin(columns, members))):
            order = forward_order(inputs[own], targets, weights, options.max_inputs)
            chosen += own[order].tolist()
            counts[name] = len(order)
    return scaling.select(chosen), counts


FAMILY = Family(
    build=build,
    predictor=Anfis,
    optimizers=("none", "ga", "pso", "nsga2"),
    population=64,
    epoch=15,
    budget=2e8,
    size_price=2e-4,
    real_genome=True,
    takes_grades=True,
)
