"""Default rates of several groups, each borrowing strength from the others.

Defaults are binomial, and the groups' log-odds come from one normal distribution. Its mean and
spread are integrated over on a grid. Every grid follows its own posterior's centre and width, so
the same few points serve a group of three loans and a group of a million.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logit, softmax

from riskfront.arrays import Floats, Ints

SPREADS = np.geomspace(0.004, 4, 40)
SPREAD_PRIOR = 1.0  # half-normal scale: types often differ twofold in odds, and seldom tenfold
MEAN_PRIOR = 5.0  # normal scale around even odds; it matters only if a class is all but absent
MEAN_STEPS = np.linspace(-4, 4, 9)
NODES = np.linspace(-6, 6, 49)
DRAWS = 10_000


@dataclass(frozen=True)
class Shrunk:
    """Each group's posterior mean rate (groups,), and joint draws of the rates (groups, draws)."""

    rates: Floats
    draws: Floats


def shrink(loans: Floats, defaults: Floats, offsets: Floats | None = None) -> Shrunk:
    """Estimate each group's rate from its counts (groups,), which need not be whole.

    `offsets` are log-odds that are explained already. The rates are those without them.
    """
    offsets = np.zeros(len(loans)) if offsets is None else offsets
    means, spreads, log_weights = _hyper_grid(loans, defaults, offsets)
    groups = np.column_stack([loans, defaults, offsets])
    evidence = sum(_conditional(group, means, spreads)[2] for group in groups)
    weights = softmax(log_weights + evidence)

    random = np.random.default_rng(0)
    evenly = (np.arange(DRAWS) + 0.5) / DRAWS
    cells = np.searchsorted(weights.cumsum(), evenly)
    rates, draws = np.empty(len(groups)), np.empty((len(groups), DRAWS))
    for position, group in enumerate(groups):
        nodes, masses, _ = _conditional(group, means, spreads)
        rates[position] = weights @ np.sum(masses * expit(nodes), axis=1)
        draws[position] = expit(_quantiles(nodes, masses, cells, random.permutation(evenly)))
    return Shrunk(rates, draws)


def _hyper_grid(loans: Floats, defaults: Floats, offsets: Floats) -> tuple[Floats, Floats, Floats]:
    """Give each cell's mean, its spread, and the log of its prior density times its area."""
    centres = np.full(len(SPREADS), logit((defaults.sum() + 0.5) / (loans.sum() + 1)))
    counts = np.array([loans, defaults, offsets])[..., None]
    for _ in range(6):  # Newton's method on the mean, for every spread at once
        nodes, masses, _ = _conditional(counts, centres, SPREADS)
        expected = np.sum(masses * nodes, axis=-1)
        variances = np.sum(masses * (nodes - expected[..., None]) ** 2, axis=-1)
        slope = np.sum(expected - centres, axis=0) / SPREADS**2 - centres / MEAN_PRIOR**2
        curvature = np.sum(SPREADS**2 - variances, axis=0).clip(0) / SPREADS**4 + MEAN_PRIOR**-2
        centres += np.clip(slope / curvature, -2, 2)
    widths = curvature**-0.5
    means = (centres[:, None] + widths[:, None] * MEAN_STEPS).ravel()
    spreads, widths = np.repeat(SPREADS, len(MEAN_STEPS)), np.repeat(widths, len(MEAN_STEPS))
    log_prior = -((means / MEAN_PRIOR) ** 2 + (spreads / SPREAD_PRIOR) ** 2) / 2
    return means, spreads, log_prior + np.log(widths * spreads)


def _conditional(counts: Floats, means: Floats, spreads: Floats) -> tuple[Floats, Floats, Floats]:
    """Give a group's log-odds in each cell, as (..., nodes) with masses, and its log-evidence."""
    loans, defaults, offset = counts
    modes = logit((defaults + 0.5) / (loans + 1)) - offset + np.zeros_like(means)
    for _ in range(40):
        pds = expit(modes + offset)
        curvature = loans * pds * (1 - pds) + spreads**-2
        step = (defaults - loans * pds - (modes - means) / spreads**2) / curvature
        modes += np.clip(step, -1, 1)
        if np.abs(step).max() < 1e-4:
            break
    widths = curvature**-0.5
    nodes = modes + np.multiply.outer(NODES, widths)
    log_density = defaults * (nodes + offset) - loans * np.logaddexp(0, nodes + offset)
    log_density -= ((nodes - means) / spreads) ** 2 / 2
    peak = log_density.max(axis=0)
    masses = np.exp(log_density - peak)
    total = masses.sum(axis=0)
    evidence = peak + np.log(total * widths / spreads)
    return np.moveaxis(nodes, 0, -1), np.moveaxis(masses / total, 0, -1), evidence


def _quantiles(nodes: Floats, masses: Floats, cells: Ints, shares: Floats) -> Floats:
    """Read each share off its cell's distribution. Cell c's runs from c to c + 1 on one axis."""
    below = masses.cumsum(axis=1) - masses / 2 + np.arange(len(nodes))[:, None]
    inside = np.clip(cells + shares, below[cells, 0], below[cells, -1])
    return np.interp(inside, below.ravel(), nodes.ravel())
