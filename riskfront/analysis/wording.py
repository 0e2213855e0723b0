"""The sentences that a model's reasons are made of. Each is true of the loan that gets it."""

import numpy as np

from riskfront.arrays import Ints
from riskfront.data.schema import Column
from riskfront.models.model import Model
from riskfront.models.rule_list import Condition, Ramp, number_text


class Wording:
    """Numbers each distinct sentence, so that a million loans' reasons are small integers.

    The code for the value of input column c is `values[starts[c] + slot]`. Slot 0 is a gap. A
    category's slot is its encoded value plus 2, and a number's is 2 above the typical, else 1.
    """

    def __init__(self, model: Model) -> None:
        self._codes: dict[str, int] = {}
        slots = [
            _value_texts(column, model.typical.get(column.name, 0.0))
            for column in model.inputs.columns
        ]
        self.starts = np.cumsum([0, *map(len, slots)])
        self.values = self._code([text for texts in slots for text in texts])

    def condition(self, condition: Condition) -> Ints:
        """Give the codes for a number that fails it, partly fails, partly meets, and meets it."""
        if not isinstance(condition, Ramp):
            return self._code([f"{condition.column} is not missing"] * 4)
        return self._code([f"{condition.column} is {text}" for text in _ramp_texts(condition)])

    def texts(self) -> list[str]:
        return list(self._codes)

    def _code(self, texts: list[str]) -> Ints:
        codes = [self._codes.setdefault(text, len(self._codes)) for text in texts]
        return np.array(codes, dtype=np.int32)


def _value_texts(column: Column, typical: float) -> list[str]:
    if column.kind == "number":
        states = [f"{side} the typical {number_text(typical)}" for side in ("below", "above")]
    else:
        states = ["a category that the model has not seen", *(f'"{x}"' for x in column.levels)]
    return [f"{column.name} is {state}" for state in ("missing", *states)]


def _ramp_texts(ramp: Ramp) -> list[str]:
    """Each text names the range in which the degree is above 0, or that in which it is below 1."""
    met, failed, sharp = [], [], True
    if ramp.rises:
        start, end = map(number_text, ramp.rises)
        met.append(f"above {start}")
        failed.append(f"at most {end}" if start == end else f"below {end}")
        sharp &= start == end
    if ramp.falls:
        start, end = map(number_text, ramp.falls)
        met.append(f"at most {end}" if start == end else f"below {end}")
        failed.append(f"above {start}")
        sharp &= start == end
    inside, outside = " and ".join(met), " or ".join(failed)
    if sharp:
        return [outside, outside, inside, inside]
    return [
        f"not {ramp.word} ({outside})",
        f"only partly {ramp.word} ({outside})",
        f"partly {ramp.word} ({inside})",
        f"{ramp.word} ({inside})",
    ]
