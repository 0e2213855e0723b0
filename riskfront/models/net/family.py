"""The `net` family: back-propagation from a random start, or from one that a search has found."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from riskfront.arrays import Array, Floats, Ints
from riskfront.errors import validating
from riskfront.models.calibrated_loss import calibrated_losses
from riskfront.models.ladder import pick, size_ladder
from riskfront.models.link import Link, fit_link
from riskfront.models.net.network import Network, Unit
from riskfront.models.net.pruning import Options, Trainer, Weights
from riskfront.models.problem import Family, FamilySpec, Fit, Mapper, Sample
from riskfront.models.scaling import Scaling, fit_scaling
from riskfront.models.thinning import subsample, thinned
from riskfront.optimizers.box import Box

MAX_LOANS = 200_000
MAX_CELLS = 40_000_000
SCALED_LOANS = 50_000
SMALL_BOOK = 10_000
"""In a larger book, fold 0 alone validates well enough, and the penalty hardly matters."""
PENALTIES = (1.0, 3.0, 12.0)
TRIAL_LOANS = 2_048
TRIAL_STEPS = 60
"""A search judges starting weights by how far so short a training gets from them."""
ALL_LOANS = -1


@dataclass(frozen=True)
class NetProblem:
    """A searched genome is a gene for the size, then the starting parameters.

    Without a search, `trained` holds a ladder of nets for each of `held_out`, and a direct genome
    is a place on the ladder. `folds` are those of the trainer's rows.
    """

    sample: Sample
    scaling: Scaling
    centres: Floats
    trainer: Trainer
    folds: Ints
    trial: Trainer
    sizes: Ints
    space: Box
    starts: Floats
    held_out: tuple[int, ...] = (0, ALL_LOANS)
    trained: Sequence[Sequence[Weights]] = ()
    direct: Sequence[Array] = ()

    def evaluate(self, genomes: Floats) -> Floats:
        trial = self.trial
        sizes = pick(self.sizes, genomes[:, 0])
        scores = np.empty((len(genomes), len(trial.inputs)), dtype=np.float32)
        for row, genome in enumerate(genomes):
            (net,) = trial.ladder(genome[1:], sizes[row : row + 1], TRIAL_STEPS)
            scores[row] = net.scores(trial.inputs)
        return np.c_[calibrated_losses(scores, trial.defaults, trial.weights), sizes]

    def decode(self, genome: Array) -> Fit:
        if len(genome) == 1:
            nets = [ladder[genome[0]] for ladder in self.trained]
        else:
            sizes = pick(self.sizes, genome[:1])
            nets = [_train(self, (genome[1:], sizes, fold))[-1] for fold in self.held_out]
        sample = self.sample
        scores = np.full(len(sample.loans), np.nan)
        for fold, net in zip(self.held_out[:-1], nets, strict=False):
            rows = sample.folds == fold
            scores[rows] = self._network(net).log_odds(sample.loans.take(rows))
        rows = ~np.isnan(scores)
        link, final = fit_link(scores[rows], sample, rows), self._network(nets[-1])
        calibrated = link.shifted(link.slope * final.link.intercept)
        return Fit(final.model_copy(update={"link": calibrated}), link.log_odds(scores))

    def _network(self, net: Weights) -> Network:
        """Write tanh(z) as 2 sigmoid(2z) - 1, and undo the centring."""
        weights = (2 * net.inner[:, :-1].astype(float)).round(3)
        biases = 2 * net.inner[:, -1] - weights @ self.centres[net.positions]
        outputs = (2 * net.outputs.astype(float)).round(3)
        weights[outputs == 0] = 0
        used, alive = weights.any(axis=0), weights.any(axis=1)
        units = [
            Unit(
                bias=round(bias, 3),
                weights=tuple((at, weight) for at, weight in enumerate(row.tolist()) if weight),
                output=output,
            )
            for bias, row, output in zip(
                biases[alive], weights[alive][:, used], outputs[alive], strict=True
            )
        ]
        idle = net.outputs[~alive] @ np.tanh(net.inner[~alive, -1])
        link = Link(intercept=net.parameters[-1] + idle - outputs[alive].sum() / 2, slope=1)
        scaling = self.scaling.select(net.positions[used])
        return Network(scaling=scaling, units=tuple(units), link=link)


def _train(problem: NetProblem, task: tuple[Floats, Ints, int]) -> list[Weights]:
    start, sizes, held_out = task
    trainer = problem.trainer.on(problem.folds != held_out)
    return list(trainer.ladder(start, sizes, trainer.steps))


def build(sample: Sample, spec: FamilySpec, run: Mapper) -> NetProblem:
    with validating("the options of net"):
        options = Options.model_validate(spec.options)
    rng = np.random.default_rng(spec.seed)
    # These inputs use no outcome, so every fold can share them.
    some = np.sort(rng.permutation(len(sample.loans))[:SCALED_LOANS])
    scaling = fit_scaling(
        sample.loans.take(some), sample.defaults[some], sample.weights[some], ranges=options.ranges
    )
    drawn = thinned(sample, min(MAX_LOANS, MAX_CELLS // len(scaling)), spec.seed)
    drawn = subsample(drawn, rng.permutation(len(drawn.loans)))
    trainer, centres = _trainer(drawn, scaling, options)

    whole = options.hidden * (len(scaling) + 1)
    largest = max(2, min(spec.max_size or whole, whole))
    sizes = size_ladder(2 if options.prune else largest, largest)[::-1]
    bound = np.full(whole + options.hidden + 1, np.sqrt(6 / (len(scaling) + options.hidden)))
    space = Box(np.r_[0, -bound], np.r_[1, bound])  # Glorot's range
    starts = space.sample(len(sizes), rng)
    starts[:, 0] = (np.arange(len(sizes)) + 0.5) / len(sizes)

    searched, small = spec.optimizer not in (None, "none"), len(drawn.loans) <= SMALL_BOOK
    if options.penalty is None and small:
        # Where fold 0 alone validates, it is kept out of this choice too.
        rows = (drawn.folds != 0) | (not searched)
        penalty = _best_penalty(trainer.on(rows), drawn.folds[rows], starts[0, 1:], run)
        trainer = replace(trainer, penalty=penalty)
    trial = trainer.on(np.flatnonzero(drawn.training)[:TRIAL_LOANS])
    problem = NetProblem(
        sample, scaling, centres, trainer, drawn.folds, trial, sizes, space, starts
    )
    if searched:
        return problem
    held_out = (*(np.unique(drawn.folds).tolist() if small else [0]), ALL_LOANS)
    trained = run(_train, problem, [(starts[0, 1:], sizes, fold) for fold in held_out])
    direct = list(np.arange(len(sizes))[:, None])
    return replace(problem, held_out=held_out, trained=trained, direct=direct)


def _trainer(sample: Sample, scaling: Scaling, options: Options) -> tuple[Trainer, Floats]:
    """Give the trainer, and the means that were taken from its inputs."""
    matrix = scaling.matrix(sample.loans, np.float32)
    centres = matrix.mean(axis=1)
    inputs = np.ones((len(sample.loans), len(scaling) + 1), dtype=np.float32)
    np.subtract(matrix.T, centres, out=inputs[:, :-1])
    defaults, weights = sample.defaults.astype(np.float32), sample.weights.astype(np.float32)
    penalty = PENALTIES[1] if options.penalty is None else options.penalty
    spreads = matrix.std(axis=1)
    return Trainer(inputs, defaults, weights, spreads, len(inputs), options, penalty), centres


def _best_penalty(trainer: Trainer, folds: Ints, start: Floats, run: Mapper) -> float:
    if len(np.unique(folds)) < 2:
        return trainer.penalty
    scores = np.array(run(_out_of_fold, (trainer, folds, start), PENALTIES))
    return PENALTIES[calibrated_losses(scores, trainer.defaults, trainer.weights).argmin()]


def _out_of_fold(shared: tuple[Trainer, Ints, Floats], penalty: float) -> Floats:
    trainer, folds, start = shared
    scores = np.empty(len(folds), dtype=np.float32)
    for fold in np.unique(folds):
        own = replace(trainer.on(folds != fold), penalty=penalty)
        (net,) = own.ladder(start, np.array([len(start)]), own.steps)
        scores[folds == fold] = net.scores(trainer.inputs[folds == fold])
    return scores


FAMILY = Family(
    build=build,
    predictor=Network,
    optimizers=("none", "pso", "pso-ring", "ga"),
    population=40,
    epoch=10,
    budget=4e6,
    size_price=1e-4,
    real_genome=True,
)
