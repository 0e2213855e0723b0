"""Why a loan's PD is as high as it is.

A column is a reason if the loan's log-odds would be lower with a reference loan's value in that
column, and its effect is by how much. For a rule list the reference is the safest loan that the
rules allow. For any other model it is the typical training loan.
"""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from riskfront.analysis.rule_effects import RuleEffects
from riskfront.analysis.typical_effects import TypicalEffects
from riskfront.analysis.wording import Wording
from riskfront.arrays import Floats, Ints
from riskfront.data.schema import Loans
from riskfront.models.model import Model
from riskfront.models.predictor import Predictor
from riskfront.models.rule_list import RuleList

MOST = 4
NO_REASON = -1
LEAST_EFFECT = 0.005  # in log-odds: half a percent of the odds
BLOCK = 1_000


class Effects(Protocol):
    """One predictor's comparison of loans with its reference loan."""

    @property
    def reference_log_odds(self) -> float: ...

    def effects(self, loans: Loans, alone: bool) -> tuple[Floats, Ints]:
        """Give each column's effect and the code of its words, both (loans, columns).

        The other columns keep the loan's values, or with `alone` take the reference's.
        """


@dataclass(frozen=True)
class Reasons:
    """Each loan's reasons, largest first: (loans, MOST) codes into `texts`, and their effects."""

    codes: Ints
    effects: Floats


class Explainer:
    """Gives the reasons of one model. Build it once, and keep it for many calls."""

    def __init__(self, model: Model) -> None:
        wording = Wording(model)
        self._model = model
        self._effects = {id(part): _effects_of(model, part, wording) for part in model.predictors}
        self.texts = wording.texts()

    def explain(self, loans: Loans, log_odds: Floats) -> Reasons:
        """Explain loans that are encoded by the model's inputs, given their log-odds."""
        codes, effects = np.empty((len(loans), MOST), np.int32), np.empty((len(loans), MOST))
        for start in range(0, len(loans), BLOCK):
            block = slice(start, start + BLOCK)
            some = Loans(loans.schema, np.ascontiguousarray(loans.values[:, block]))
            for predictor, rows, part in self._model.parts(some):
                source = self._effects[id(predictor)]
                codes[block][rows], effects[block][rows] = _largest(
                    *_all_effects(source, part, log_odds[block][rows])
                )
        return Reasons(codes, effects)


def _effects_of(model: Model, predictor: Predictor, wording: Wording) -> Effects:
    # Under another loan type a loan may get another predictor, so this one can't say what follows.
    fixed = {model.book.loan_type or ""} if model.by_type else set()
    if isinstance(predictor, RuleList):
        return RuleEffects(predictor, model.inputs, fixed, wording)
    return TypicalEffects(predictor, model, fixed, wording)


def _all_effects(source: Effects, loans: Loans, log_odds: Floats) -> tuple[Floats, Ints]:
    effects, codes = source.effects(loans, alone=False)
    # A loan that fails two conditions of one helpful rule gains nothing from mending either. Such
    # a loan's reasons are what each of its values would cost the reference loan.
    unexplained = effects.max(axis=1, initial=0) < LEAST_EFFECT
    if unexplained.any():
        rows = np.flatnonzero(unexplained & (log_odds >= source.reference_log_odds + LEAST_EFFECT))
        if len(rows):
            costs, codes[rows] = source.effects(loans.take(rows), alone=True)
            effects[rows] = np.where(effects[rows] < -1e-9, 0, costs)
    return effects, codes


def _largest(effects: Floats, codes: Ints) -> tuple[Ints, Floats]:
    if (short := MOST - effects.shape[1]) > 0:
        padding = np.zeros((len(effects), short), dtype=codes.dtype)
        effects, codes = np.hstack([effects, padding]), np.hstack([codes, padding])
    picks = np.arange(len(effects))[:, None], (-effects).argsort(axis=1, kind="stable")[:, :MOST]
    largest = effects[picks]
    counts = largest >= LEAST_EFFECT
    return np.where(counts, codes[picks], NO_REASON), largest * counts
