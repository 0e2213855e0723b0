"""Which loans are held out, and which inner fold each of the others is in."""

import numpy as np
import pandas as pd
from numpy.random import Generator

from riskfront.arrays import Floats, Ints
from riskfront.data.book import Book
from riskfront.errors import RiskfrontError

HOLDOUT = -1


def split_book(book: Book, holdout: float, folds: int, seed: int) -> Ints:
    """Give each loan its inner fold, from 0, or `HOLDOUT`. A small book may get fewer folds.

    A borrower's loans stay together, and so do the loans of one date. By date, the holdout is the
    latest loans and fold 0 the latest of the rest; a borrower counts from their last loan.
    Otherwise every part has about the book's share of bad loans.
    """
    rng = np.random.default_rng(seed)
    borrowers = _borrowers(book)
    if book.spec.split_by_date:
        places = _places_by_date(book.roles[book.spec.split_by_date], borrowers)
    else:
        places = _places_at_random(book.defaults, borrowers, rng)
    parts = np.full(len(book), HOLDOUT)
    inner = places >= holdout
    if holdout and inner.all() and book.spec.split_by_date:
        inner = places > places.min()
    if not inner.any():
        raise RiskfrontError("the loans are all of one date, so they can't be split by date")
    bads = book.defaults[inner].sum()
    rarer = int(min(bads, inner.sum() - bads))
    if rarer < 2:
        raise RiskfrontError(
            f"too few loans to learn from: {bads:.0f} bad and {inner.sum() - bads:.0f} good "
            "outside the holdout; add loans, or lower --holdout"
        )
    folds = min(folds, rarer)
    parts[inner] = _cut((places[inner] - holdout) / (1 - holdout), folds)
    if not _usable(parts[inner], book.defaults[inner]):
        # A run of dates may lack one outcome, or the loans may all be of one date.
        parts[inner] = _cut(_places_at_random(book.defaults[inner], borrowers[inner], rng), folds)
    if not _usable(parts[inner], book.defaults[inner]):
        raise RiskfrontError(
            f"the good or the bad loans all belong to very few values of {book.spec.group!r}, "
            "so they can't be split by it"
        )
    return parts


def _borrowers(book: Book) -> Ints:
    """Number the borrowers. A loan that names none is a borrower of its own."""
    alone = np.arange(len(book))
    if not book.spec.group:
        return alone
    named, _ = pd.factorize(book.roles[book.spec.group])
    return pd.factorize(np.where(named < 0, -1 - alone, named))[0]


def _places_by_date(dates: pd.Series, borrowers: Ints) -> Floats:
    """Give the share of loans that are later, counting those of the same date as half."""
    if undated := int(dates.isna().sum()):
        raise RiskfrontError(f"{undated} loans have no {dates.name!r}, so can't be split by date")
    last = dates.groupby(borrowers).transform("max")
    return (last.rank(ascending=False).to_numpy() - 0.5) / len(dates)


def _places_at_random(defaults: Floats, borrowers: Ints, rng: Generator) -> Floats:
    """Spread the borrowers with a bad loan evenly from 0 to 1, and the others likewise."""
    _, borrowers = np.unique(borrowers, return_inverse=True)
    loans = np.bincount(borrowers)
    defaulted = np.bincount(borrowers, defaults) > 0
    places = np.empty(len(loans))
    for stratum in (defaulted, ~defaulted):
        order = rng.permutation(np.flatnonzero(stratum))
        places[order] = (loans[order].cumsum() - loans[order] / 2) / loans[order].sum()
    return places[borrowers]


def _cut(places: Floats, folds: int) -> Ints:
    """Cut into equal spans, and number those that hold a loan."""
    return np.unique((places.clip(0) * folds).astype(int), return_inverse=True)[1]


def _usable(folds: Ints, defaults: Floats) -> bool:
    """Say whether fold 0 and the rest each have both outcomes."""
    return all(len(np.unique(defaults[side])) == 2 for side in (folds == 0, folds != 0))
