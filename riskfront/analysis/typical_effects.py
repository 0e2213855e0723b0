"""What each column adds to a loan's log-odds, against the typical loan, for any kind of model."""

from collections.abc import Set

import numpy as np

from riskfront.analysis.wording import Wording
from riskfront.arrays import Floats, Ints
from riskfront.data.schema import Loans
from riskfront.models.model import Model
from riskfront.models.predictor import Predictor

MOST_CELLS = 2_000_000


class TypicalEffects:
    """Asks the predictor about each loan again, with one column changed."""

    def __init__(
        self, predictor: Predictor, model: Model, fixed: Set[str], wording: Wording
    ) -> None:
        inputs = model.inputs
        self._predictor, self._wording = predictor, wording
        self._typical = np.array([[model.typical.get(name, np.nan)] for name in inputs.positions])
        self._typical = self._typical.reshape(-1, 1)
        self._columns = np.sort([inputs.positions[x] for x in predictor.columns - fixed]).astype(
            int
        )
        self._is_number = np.array([inputs.columns[at].kind == "number" for at in self._columns])
        self.reference_log_odds = float(predictor.log_odds(Loans(inputs, self._typical))[0])

    def effects(self, loans: Loans, alone: bool) -> tuple[Floats, Ints]:
        own = loans.values
        typical = np.broadcast_to(self._typical, own.shape)
        start, swapped = (typical, own) if alone else (own, typical)
        changes = np.empty((len(self._columns), len(loans)))
        step = max(1, MOST_CELLS // max(1, own.size))
        for first in range(0, len(self._columns), step):
            columns = self._columns[first : first + step]
            trials = np.repeat(start[:, None], len(columns) + 1, axis=1)
            trials[columns, np.arange(1, len(columns) + 1)] = swapped[columns]
            log_odds = self._predictor.log_odds(Loans(loans.schema, trials.reshape(len(own), -1)))
            log_odds = log_odds.reshape(-1, len(loans))
            changes[first : first + step] = log_odds[1:] - log_odds[0]

        values = own[self._columns].T
        slots = np.where(
            self._is_number, 1 + (values > self._typical[self._columns, 0]), values + 2
        )
        slots = np.where(np.isnan(values), 0, slots).astype(np.intp)
        codes = self._wording.values[self._wording.starts[self._columns] + slots]
        return changes.T if alone else -changes.T, codes
