"""Jang's (1993) hybrid learning: least squares for the consequents, gradient steps for the sets."""

import warnings
from dataclasses import dataclass

import numpy as np
from scipy.cluster.vq import kmeans2
from scipy.special import expit

from riskfront.arrays import Floats, Ints
from riskfront.models.anfis import fitness
from riskfront.models.anfis.fitness import NARROWEST, REACH, WIDEST, Layout, Training

FIRST_STEP = 0.3
MAX_CLUSTERED = 2_000


@dataclass(frozen=True)
class Solved:
    """A layout with its best consequents. `error` is the penalised sum of squares."""

    layout: Layout
    shares: Floats
    gram: Floats
    consequents: Floats
    error: float


def solved(training: Training, layout: Layout) -> Solved:
    shares = fitness.shares_of(training, layout)
    gram = fitness.normal_equations(training, shares, layout.linear)
    return Solved(layout, shares, gram, *fitness.solve(gram))


def gradient(training: Training, network: Solved) -> Floats:
    """Give the error's gradient (2, rules, premises) in the centres and the widths' logarithms.

    The consequents are at their minimum, so their own movement adds nothing to it.
    """
    layout = network.layout
    formulas = fitness.rule_outputs(training.inputs, layout.linear, network.consequents)
    outputs = (network.shares * formulas).sum(axis=0)
    # d error / d log firing = 2 weight × (output - target) × share × (formula - output)
    pulls = 2 * training.weights * (outputs - training.targets) * network.shares
    pulls *= formulas - outputs
    centres, widths = np.float32([layout.centres, layout.widths])[..., None]  # type: ignore[index, arg-type]
    z = (training.inputs[layout.premises] - centres) / widths
    by_z = expit(-z) if training.sigmoid else -4 * z * z * z / (1 + (z * z) ** 2)
    by_z *= pulls[:, None]
    return -np.array([by_z.sum(axis=2) / layout.widths, (by_z * z).sum(axis=2)])


def learn(training: Training, layout: Layout, epochs: int) -> Solved:
    """Take steps of a set length, which grows after a gain. A step that loses is taken back."""
    best, step = solved(training, layout), FIRST_STEP
    slope = None
    for _ in range(epochs):
        slope = gradient(training, best) if slope is None else slope
        if not (norm := np.linalg.norm(slope)):
            break
        move, layout = -step / norm * slope, best.layout
        widths = np.clip(np.abs(layout.widths) * np.exp(move[1]), NARROWEST, WIDEST)
        moved = layout._replace(
            centres=np.clip(layout.centres + move[0], -REACH, REACH),
            widths=np.copysign(widths, layout.widths),
        )
        trial = solved(training, moved)
        if trial.error < best.error:
            best, step, slope = trial, step * 1.2, None
        else:
            step /= 2
    return best


def left_out(training: Training, network: Solved) -> Floats:
    """Give each loan's output under the consequents that the other loans alone would give."""
    terms = np.vstack([np.ones_like(training.targets), training.inputs[network.layout.linear]])
    features = (network.shares[:, None] * terms).reshape(len(network.consequents), -1)
    inverse = np.linalg.inv(network.gram[:-1, :-1])
    leverages = training.weights * np.einsum("fl,fl->l", inverse @ features, features)
    residuals = training.targets - network.consequents @ features
    return training.targets - residuals / (1 - leverages.clip(0, 0.9))


def clustered(training: Training, premises: Ints, rules: int, linear: Ints) -> Layout:
    """Put one rule on each cluster of the loans, by their premise inputs and their target."""
    stride = 1 + len(training.targets) // MAX_CLUSTERED
    targets = training.targets[::stride] - training.targets.mean()
    points = training.inputs[premises, ::stride].T.astype(float)
    points = np.column_stack([points, targets / (2 * targets.std() or 1)])
    # The first centres are slices of the loans, from the safe side of the inputs to the risky.
    order = np.argsort(points @ np.sign(targets @ points), kind="stable")
    slices = np.array_split(np.resize(order, max(len(order), rules)), rules)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", UserWarning)  # a cluster left empty keeps its centre
        centres, _ = kmeans2(points, np.array([points[part].mean(axis=0) for part in slices]))
    centres = centres[:, :-1].clip(-REACH, REACH)
    widths = np.full_like(centres, 1.5)
    if training.sigmoid:
        widths = np.where(centres < centres.mean(axis=0), -0.7, 0.7)
    return Layout(premises, np.ascontiguousarray(centres), np.ascontiguousarray(widths), linear)
