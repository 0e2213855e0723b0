"""Which loans a report's figures come from, and whether the model has seen them."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from riskfront.analysis.backtest import weights_at_rate
from riskfront.arrays import Ints
from riskfront.data.book import Book
from riskfront.data.load import load_book
from riskfront.data.spec import ReadSpec
from riskfront.data.split import HOLDOUT, split_book
from riskfront.data.table import Source
from riskfront.errors import RiskfrontError
from riskfront.jobs.gate import require_both_classes, share_trained_on
from riskfront.jobs.resolve import Resolved, later_spec
from riskfront.jobs.search import FOLDS

Kind = Literal["holdout", "training", "other"]


@dataclass(frozen=True)
class Rows:
    """A `book`, and the loans of it that the model is `tested` on.

    For the run's own book, `folds` is the run's split, and the tested loans are its holdout; if
    that lacks good or bad loans, they are all of the book. Of another book, `seen` is the share
    that was in the run's. `true_rate` is set if the tested loans are weighted to that rate.
    """

    kind: Kind
    book: Book
    tested: Book
    folds: Ints | None = None
    seen: float = 0.0
    true_rate: float | None = None


def find_rows(resolved: Resolved, source: Source, reading: ReadSpec | None) -> Rows:
    book, origin = _own_book(resolved, source, reading), resolved.origin
    if book is None or origin is None:
        spec = later_spec(resolved.model, reading)
        book = load_book(source, spec, resolved.model.inputs)
        require_both_classes(book, "a report")
        # A refresh read its book in this way, by the model's columns.
        if not (origin and origin.fingerprint == book.fingerprint):
            return Rows("other", book, book, seen=share_trained_on(resolved, book, source, spec))

    folds = split_book(book, origin.spec.holdout, FOLDS, origin.spec.seed)
    held = folds == HOLDOUT
    usable = len(np.unique(book.defaults[held])) == 2
    tested = book
    if true_rate := origin.spec.default_rate:
        # The PDs were shifted to the true rate, so against the book's own they would all look low.
        tested = replace(book, weights=weights_at_rate(book.defaults, book.weights, true_rate))
    if usable:
        tested = tested.take(held)
    return Rows("holdout" if usable else "training", book, tested, folds, true_rate=true_rate)


def _own_book(resolved: Resolved, source: Source, reading: ReadSpec | None) -> Book | None:
    """Read the file as the run did, or as the user now says, if that gives the run's book."""
    if (origin := resolved.origin) is None:
        return None
    spec = origin.spec.book_spec()
    for attempt in dict.fromkeys([spec, spec.for_file(reading)]):
        try:
            book = load_book(source, attempt)
        except RiskfrontError:
            continue  # other loans need not be fit for a search
        return book if book.fingerprint == origin.fingerprint else None
    return None
