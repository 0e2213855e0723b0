"""From a solved network on standardised inputs to one that can be printed."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from riskfront.arrays import Floats, Ints
from riskfront.models.anfis.hybrid import Solved
from riskfront.models.anfis.network import FuzzySet, Network, Shape, SugenoRule


@dataclass(frozen=True)
class Standard:
    """The mean and standard deviation of each input."""

    means: Floats
    spreads: Floats

    @classmethod
    def of(cls, inputs: Floats) -> Self:
        return cls(inputs.mean(axis=1, dtype=float), inputs.std(axis=1, dtype=float).clip(1e-3))

    def apply(self, inputs: Floats) -> Floats:
        standard = (inputs - self.means[:, None]) / self.spreads[:, None]
        return np.ascontiguousarray(standard, dtype=np.float32)


def network_of(solved: Solved, standard: Standard, used: Ints, shape: Shape, name: str) -> Network:
    """Undo the standardising, and number the inputs by their place in `used`, which is sorted."""
    layout, means, spreads = solved.layout, standard.means, standard.spreads
    centres = means[layout.premises] + spreads[layout.premises] * layout.centres
    widths = spreads[layout.premises] * layout.widths
    premises, linear = (np.searchsorted(used, some) for some in (layout.premises, layout.linear))
    rules = []
    for rule, consequent in enumerate(solved.consequents.reshape(len(centres), -1)):
        slopes = consequent[1:] / spreads[layout.linear]
        sets = tuple(
            FuzzySet(input=place, shape=shape, centre=round(centre, 4), width=float(f"{width:.3g}"))
            for place, centre, width in zip(premises, centres[rule], widths[rule], strict=True)
        )
        rounded = zip(linear.tolist(), slopes.round(4).tolist(), strict=True)
        rules.append(
            SugenoRule(
                sets=sets,
                constant=round(consequent[0] - slopes @ means[layout.linear], 4),
                slopes={place: slope for place, slope in rounded if slope},
            )
        )
    return Network(name=name, rules=tuple(rules))
