"""What must hold for a stored run to carry on, here or as a Ray job."""

from typing import TYPE_CHECKING

from riskfront import __version__
from riskfront.errors import ConflictError, RiskfrontError
from riskfront.jobs.runs import Run
from riskfront.store.store import Store

if TYPE_CHECKING:
    from riskfront.data.book import Book


def extended(store: Store, run: Run, generations: int | None) -> Run | None:
    """Give the run as it is to carry on, or None if it has nothing left to do."""
    if generations is not None and generations != run.spec.generations:
        if generations <= run.generation:
            raise RiskfrontError(
                f"the run {run.run!r} has done {run.generation:,} generations, "
                "and --generations is the total: ask for more than that"
            )
        run = run.but(spec=run.spec.model_copy(update={"generations": generations}))
    elif run.state == "finished":
        return None
    if run.state == "finished" and (run.spec.optimizer == "none" or not store.runs.state(run.run)):
        raise RiskfrontError(f"the run {run.run!r} has no population to carry on with")
    if run.riskfront != __version__:
        raise ConflictError(
            f"the run {run.run!r} was begun by riskfront {run.riskfront}, and this is {__version__}"
        )
    return run


def book_place(run: Run) -> str:
    if run.source is None:
        raise RiskfrontError(f"the run {run.run!r} had no file: give its book again, with --data")
    return run.source


def check_same_book(run: Run, book: "Book") -> None:
    if run.fingerprint not in (None, book.fingerprint):
        raise ConflictError(
            f"the data has changed since the run {run.run!r} began: "
            "name the original book with --data, or start a new search"
        )
