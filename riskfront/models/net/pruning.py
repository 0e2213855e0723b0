"""A net is trained whole, then pruned and retrained down a ladder of sizes."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from pydantic import BaseModel, Field

from riskfront.arrays import Floats, Ints, Mask, read_only
from riskfront.errors import RiskfrontError
from riskfront.models.net.backprop import BATCH, descend, forward
from riskfront.models.rule_list import FROZEN
from riskfront.models.scaling import Ranges

MIN_STEPS, MAX_STEPS = 250, 30_000
DEFAULT_EPOCHS = 30
MAX_WEIGHT = 1e6
RETRAINING = 0.25
"""The steps after each pruning, as a share of the first training's."""
STRIDE = 2
WEIGHTS_PER_UNIT = 8
"""A pruned net may keep one unit for this many weights, or it would spend them on copies."""


class Options(BaseModel):
    model_config = FROZEN

    hidden: int = Field(default=8, ge=1, le=256)
    ranges: Ranges = "thirds"
    prune: bool = True
    epochs: int | None = Field(default=None, ge=1, le=100_000)
    learning_rate: float = Field(default=0.3, gt=0, le=2)
    momentum: float = Field(default=0.9, ge=0, le=0.99)
    penalty: float | None = Field(default=None, ge=0, le=100)


@dataclass(frozen=True)
class Weights:
    """A net as `backprop` holds it, on the inputs at `positions`. Pruned weights are 0."""

    parameters: Floats
    positions: Ints

    @property
    def inner(self) -> Floats:
        """Give (hidden, inputs + 1). The last column holds the biases."""
        return self.parameters[: -1 - self.hidden].reshape(self.hidden, -1)

    @property
    def outputs(self) -> Floats:
        return self.parameters[-1 - self.hidden : -1]

    @property
    def hidden(self) -> int:
        return (len(self.parameters) - 1) // (len(self.positions) + 2)

    @property
    def size(self) -> int:
        return self.hidden + int(np.count_nonzero(self.inner[:, :-1]))

    def scores(self, inputs: Floats) -> Floats:
        """Score all of the centred `inputs` (loans, inputs + 1)."""
        scores = np.empty(len(inputs), np.float32)
        activity = np.empty((self.hidden, len(inputs)), np.float32)
        forward(self.parameters, self.reads(inputs), activity, scores)
        return scores

    def reads(self, inputs: Floats) -> Floats:
        if len(self.positions) + 1 == inputs.shape[1]:
            return read_only(inputs)
        return read_only(inputs.take(np.append(self.positions, -1), axis=1))

    def _reach(self, spreads: Floats) -> Floats:
        """Give how far each weight into a unit can move the output."""
        return np.abs(self.inner[:, :-1] * self.outputs[:, None]) * spreads[self.positions]

    def narrowed(self, hidden: int, spreads: Floats) -> "Weights":
        """Keep the units that move the output most."""
        units = np.argsort(-(self._reach(spreads) ** 2).sum(axis=1), kind="stable")[:hidden]
        parts = [self.inner[units].ravel(), self.outputs[units], self.parameters[-1:]]
        return Weights(np.concatenate(parts), self.positions)

    def pruned(self, size: int, spreads: Floats) -> "Weights":
        """Keep the weights that move the output most, and drop the idle units and inputs."""
        reach = self._reach(spreads)
        order = np.argsort(-reach, axis=None, kind="stable")[: max(1, np.count_nonzero(reach))]
        # The first weight into a unit also pays for the one out of it.
        costs = np.ones(len(order), dtype=int)
        costs[np.unique(order // reach.shape[1], return_index=True)[1]] = 2
        kept = np.zeros(reach.shape, dtype=bool)
        kept.flat[order[costs.cumsum() <= size]] = True
        units, used = kept.any(axis=1), kept.any(axis=0)
        inner = np.c_[(self.inner[:, :-1] * kept)[:, used], self.inner[:, -1]][units]
        parameters = np.concatenate([inner.ravel(), self.outputs[units], self.parameters[-1:]])
        return Weights(parameters, self.positions[used])


@dataclass(frozen=True)
class Trainer:
    """Shuffled float32 loans. `inputs` (loans, inputs + 1) are centred, and the last is 1.

    `spreads` are the inputs' standard deviations. `loans` is how many loans the rows stand for.
    `penalty` is the ridge on their summed loss; a third of it, up to 1, is the lasso.
    """

    inputs: Floats
    defaults: Floats
    weights: Floats
    spreads: Floats
    loans: float
    options: Options
    penalty: float

    def on(self, rows: Mask | Ints) -> Self:
        inputs = self.inputs[rows]
        defaults, weights = read_only(self.defaults[rows]), read_only(self.weights[rows])
        loans = self.loans * len(inputs) / len(self.inputs)
        return replace(self, inputs=inputs, defaults=defaults, weights=weights, loans=loans)

    @property
    def steps(self) -> int:
        batches = -(-len(self.inputs) // BATCH)
        if self.options.epochs:
            return self.options.epochs * batches
        return min(max(DEFAULT_EPOCHS * batches, MIN_STEPS), MAX_STEPS)

    def ladder(self, start: Floats, sizes: Ints, steps: int) -> Iterator[Weights]:
        """Give a net for each of the falling `sizes`, from the starting parameters."""
        net = Weights(start.astype(np.float32), np.arange(len(self.spreads)))
        rate = np.average(self.defaults, weights=self.weights + 1e-9).clip(1e-6, 1 - 1e-6)
        net.parameters[-1] += np.log(rate / (1 - rate))
        self._train(net, np.ones_like(net.parameters), steps)
        retraining = 1 + int(RETRAINING * steps)
        for size in sizes:
            # A net that loses most of its weights at once keeps the wrong ones. Only a short trial
            # skips the stages between.
            for stage in (size * STRIDE**2, size * STRIDE):
                if stage * STRIDE <= net.size and steps >= MIN_STEPS:
                    net = self._shrunk(net, stage, retraining)
            net = self._shrunk(net, size, retraining)
            yield net

    def _shrunk(self, net: Weights, size: int, steps: int) -> Weights:
        hidden = max(1, size // WEIGHTS_PER_UNIT)
        if hidden < net.hidden and size < net.size:
            # Pruned weights may grow back here, so that the units left take over the work.
            net = net.narrowed(hidden, self.spreads)
            self._train(net, np.ones_like(net.parameters), steps)
        if size < net.size:
            net = net.pruned(size, self.spreads)
            self._train(net, net.parameters != 0, steps)
        return net

    def _train(self, net: Weights, free: Mask | Floats, steps: int) -> None:
        penalised = Weights(np.ones_like(net.parameters), net.positions)
        penalised.inner[:, -1] = penalised.parameters[-1] = 0
        ridge, lasso = np.array([self.penalty, min(1, self.penalty / 3)]) / max(self.loans, 100)
        descend(
            net.parameters,
            free.astype(np.float32),
            penalised.parameters,
            (net.reads(self.inputs), read_only(self.defaults), read_only(self.weights)),
            steps,
            (self.options.learning_rate, self.options.momentum, ridge, lasso),
        )
        if not np.abs(net.parameters).max() < MAX_WEIGHT:
            raise RiskfrontError("the net's training diverged: lower the option learning_rate")
