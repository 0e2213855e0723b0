"""Drives a search on a pool, and keeps its checkpoints in the store."""

import time
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

from riskfront.cluster.pool import Pool, cluster_address, open_pool
from riskfront.data.book import Book
from riskfront.data.load import load_book
from riskfront.data.table import Source
from riskfront.errors import ConflictError, RiskfrontError, UnavailableError
from riskfront.jobs.checkpoint import pack, restore
from riskfront.jobs.lease import Hold
from riskfront.jobs.resume import book_place, check_same_book, extended
from riskfront.jobs.runs import (
    OnProgress,
    Run,
    Status,
    check_shared,
    checkpoint_of,
    free_name,
    get_run,
    place_of,
)
from riskfront.jobs.search import Progress, Search
from riskfront.jobs.settings import check_pairing
from riskfront.jobs.signals import interruptible
from riskfront.jobs.spec import RunSpec
from riskfront.store.store import Store

CHECKPOINT_SECONDS = 3.0


def run_search(
    store: Store,
    source: Source,
    spec: RunSpec,
    name: str | None = None,
    workers: int | None = None,
    address: str | None = None,
    on_progress: OnProgress = None,
) -> Run:
    """Run a new search until it is finished, or stopped by `stop_run` or Ctrl-C.

    Nothing is stored until the first front exists, so bad input leaves no trace.
    """
    run = Run(run=free_name(store, name), state="running", spec=spec, source=place_of(source))
    coordinator = Coordinator(Hold(store, run.run), run, on_progress)
    with coordinator.in_charge():
        coordinator.search(source, workers, address)
    return coordinator.run


def resume_run(
    store: Store,
    run: str,
    source: Source | None = None,
    generations: int | None = None,
    workers: int | None = None,
    address: str | None = None,
    on_progress: OnProgress = None,
) -> Run:
    """Carry on from the last checkpoint, up to `generations` in all. A finished run needs more."""
    hold = Hold(store, run)
    hold.take_over()
    with hold.kept():
        found = get_run(store, run)
        wanted = extended(store, found, generations)
        if wanted is None:
            return found
        source = book_place(found) if source is None else source
        coordinator = Coordinator(hold, wanted.but(source=place_of(source)), on_progress, True)
        with coordinator.in_charge():
            coordinator.search(source, workers, address)
        return coordinator.run


class Coordinator:
    """`exists` says that the run is in the store already, and that the caller keeps its lease."""

    def __init__(self, hold: Hold, run: Run, on_progress: OnProgress, exists: bool = False) -> None:
        self.hold = hold
        self.run = run.but(state="running", error=None)
        self._on_progress = on_progress
        self._exists = exists
        self._earlier_nodes = Counter(run.nodes)
        self._cleanup = ExitStack()
        self._book: Book | None = None
        self._progress: Progress | None = None
        self._announced = False
        self._discardable = False
        self._saved_at = 0.0

    @contextmanager
    def in_charge(self) -> Iterator[None]:
        """However the block ends, leave the run in a true state, at a checkpoint."""
        with self._cleanup:
            try:
                with interruptible():
                    yield
            except KeyboardInterrupt:
                if not self._announced:
                    raise
                self._end(state="stopped")
            except Exception as error:
                if self._announced and self.hold.is_writable:
                    with suppress(ConflictError, UnavailableError):
                        self._fail(error)
                raise

    def announce(self) -> None:
        """Show a stored run as running. From here on, a failure is stored too."""
        self.hold.write(checkpoint_of(self.run))
        self._announced = True

    def search(self, source: Source, workers: int | None, address: str | None) -> None:
        if cluster_address(address):
            check_shared(self.hold.store)
        check_pairing(self.run.spec)
        self._tell("reading")
        self._book = book = load_book(source, self.run.spec)
        check_same_book(self.run, book)
        self._tell("starting")
        pool = self._cleanup.enter_context(open_pool(workers, address))
        if self._exists:
            self.announce()
        self._tell("preparing")
        search = Search(book, self.run.spec, pool)
        progress = (self._exists and restore(self.hold.store, self.run)) or search.begin()
        self.run = self.run.on(book).but(spec=search.spec, limit=search.limit)
        self._progress = progress
        self._first_checkpoint(pool)
        self._evolve(search, progress, pool)

    def _first_checkpoint(self, pool: Pool) -> None:
        self._note(pool, self.run.search_seconds)
        if self._exists:
            self._save()
            return
        assert self._progress
        self.hold.store.runs.create(self.run.run, pack(self.run, self._progress), self.hold.lease)
        self._cleanup.enter_context(self.hold.kept())
        self._announced = self._discardable = True
        self._saved_at = time.monotonic()

    def _evolve(self, search: Search, progress: Progress, pool: Pool) -> None:
        origin = time.perf_counter() - self.run.search_seconds
        while not (search.is_finished(progress) or self.hold.should_stop):
            self._tell("searching")
            self._progress = progress = search.advance(progress)
            self._note(pool, time.perf_counter() - origin)
            reviewed = progress.front.generation == progress.generation
            if reviewed or time.monotonic() - self._saved_at > CHECKPOINT_SECONDS:
                self._save()
        self._note(pool, time.perf_counter() - origin)
        self._tell("saving")
        self._end(state="finished" if search.is_finished(progress) else "stopped")

    def _note(self, pool: Pool, seconds: float) -> None:
        nodes = dict(self._earlier_nodes + pool.nodes)
        self.run = self._counted().but(search_seconds=seconds, workers=pool.workers, nodes=nodes)

    def _counted(self) -> Run:
        """An interrupt may come between any two lines, so counts are read off the progress."""
        if not (progress := self._progress):
            return self.run
        return self.run.but(generation=progress.generation, evaluations=progress.evaluations)

    def _save(self) -> None:
        assert self._progress
        self.hold.write(pack(self.run, self._progress))
        self._discardable = False
        self._saved_at = time.monotonic()

    def _end(self, state: str, error: str | None = None) -> None:
        self.run = run = self._counted().but(state=state, error=error)
        book = None if error else self._book
        checkpoint = pack(run, self._progress, book) if self._progress else checkpoint_of(run)
        self.hold.write(checkpoint, last=True)

    def _fail(self, error: Exception) -> None:
        mendable = isinstance(error, RiskfrontError)
        if mendable and self._discardable and not isinstance(error, UnavailableError):
            self.hold.release()
            self.hold.store.runs.delete(self.run.run)
        else:
            self._end("failed", str(error) if mendable else f"{type(error).__name__}: {error}")

    def _tell(self, stage: str) -> None:
        if self._on_progress:
            self._on_progress(Status.of(self.run, stage))
