"""Whole searches as units of work: one family on the loans outside one fold."""

from dataclasses import dataclass
from time import perf_counter

import numpy as np

from riskfront.arrays import Floats, Ints
from riskfront.cluster.pool import LocalPool
from riskfront.data.book import Book
from riskfront.data.split import HOLDOUT
from riskfront.errors import RiskfrontError
from riskfront.jobs.contenders import Contender
from riskfront.jobs.front import Front
from riskfront.jobs.search import search
from riskfront.models.model import Model


@dataclass(frozen=True)
class FoldTrial:
    """How a front that never saw a fold scores it: `log_odds` is (members, the fold's loans).

    `sizes` rise, `chosen` is a position among them, and `cutoff` is the chosen member's.
    """

    sizes: Ints
    log_odds: Floats
    chosen: int
    cutoff: float
    evaluations: int
    seconds: float

    def within(self, size: int) -> Floats:
        """Give the log-odds from the best member of at most this size, or else the smallest."""
        return self.log_odds[max(int(np.sum(self.sizes <= size)) - 1, 0)]


@dataclass(frozen=True)
class FinalTrial:
    """The search on every loan outside the holdout: what `search` itself would find."""

    front: Front
    models: dict[int, Model]
    evaluations: int
    seconds: float


def run_trial(
    shared: tuple[Book, Ints], unit: tuple[Contender, int]
) -> FoldTrial | FinalTrial | str:
    """Search without one fold, or without the holdout alone. A text says why it can't be done."""
    (book, folds), (contender, fold) = shared, unit
    started = perf_counter()
    try:
        if fold == HOLDOUT:
            found = search(book, contender.spec, LocalPool())
            return FinalTrial(
                found.front, found.models, found.evaluations, perf_counter() - started
            )
        # Figures describe the book as it is, so nothing is shifted to a true default rate.
        spec = contender.spec.model_copy(update={"holdout": 0.0, "default_rate": None})
        found = search(book.take((folds != fold) & (folds != HOLDOUT)), spec, LocalPool())
    except RiskfrontError as error:
        if contender.required:
            raise
        return str(error)
    seconds = perf_counter() - started
    members, tested = found.front.members, book.loans.take(folds == fold)
    return FoldTrial(
        sizes=np.array([member.size for member in members]),
        log_odds=np.array([found.models[member.id].log_odds(tested) for member in members]),
        chosen=[member.id for member in members].index(found.front.chosen),
        cutoff=found.models[found.front.chosen].cutoff,
        evaluations=found.evaluations,
        seconds=seconds,
    )
