"""A search as a Ray job: queue it in the store, hand it to the cluster, and follow it."""

import json
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from secrets import token_hex

from riskfront import __version__
from riskfront.cluster.jobs import UPLOAD_BYTES, JobsApi
from riskfront.errors import RiskfrontError, UnavailableError
from riskfront.jobs.lease import LEASE_SECONDS, OUTAGE_SECONDS, Hold
from riskfront.jobs.resume import book_place, check_same_book, extended
from riskfront.jobs.runs import (
    POLL_SECONDS,
    OnProgress,
    Run,
    Status,
    check_shared,
    checkpoint_of,
    free_name,
    get_run,
    place_of,
)
from riskfront.jobs.spec import RunSpec
from riskfront.store.runs import Lease
from riskfront.store.store import Store

COMMAND = "python -m riskfront.jobs.entry"
REQUEST = "request.json"
QUEUE_SECONDS = 120.0
HANDOVER_SECONDS = 20.0
FOLLOW_SECONDS = 0.5


def submit_search(
    store: Store,
    source: str | Path,
    spec: RunSpec,
    address: str,
    name: str | None = None,
    workers: int | None = None,
    wait: bool = False,
    on_progress: OnProgress = None,
) -> Run:
    """Start a search on a cluster, and return when the cluster has taken it, or has finished."""
    run = Run(run=free_name(store, name), state="queued", spec=spec)
    parcel = _Parcel(store, run, source, address, workers)
    store.runs.create(run.run, checkpoint_of(parcel.run), parcel.lease)

    def withdraw() -> None:
        store.runs.renew(run.run, replace(parcel.lease, seconds=0))
        store.runs.delete(run.run)

    taken = parcel.hand_over(withdraw)
    try:
        return follow(store, run.run, on_progress) if wait else taken
    except RiskfrontError:
        with suppress(RiskfrontError):
            left = store.runs.get(run.run)
            if left.record["state"] == "failed" and not left.generations:
                withdraw()
        raise


def submit_resume(
    store: Store,
    run: str,
    address: str,
    source: str | Path | None = None,
    generations: int | None = None,
    workers: int | None = None,
    wait: bool = False,
    on_progress: OnProgress = None,
) -> Run:
    """Carry a run on as a Ray job, wherever it began."""
    hold = Hold(store, run)
    hold.take_over()
    with hold.kept():
        found = get_run(store, run)
        wanted = extended(store, found, generations)
        if wanted is None:
            return found
        parcel = _Parcel(store, wanted, source or book_place(found), address, workers)
    store.runs.acquire(run, parcel.lease)
    released = replace(parcel.lease, seconds=0)
    store.runs.write(run, checkpoint_of(parcel.run), parcel.lease)
    taken = parcel.hand_over(lambda: store.runs.write(run, checkpoint_of(found), released))
    return follow(store, run, on_progress) if wait else taken


def follow(store: Store, run: str, on_progress: OnProgress = None) -> Run:
    """Watch a run until it finishes or is stopped. If it fails, raise its error."""
    last_alive = time.monotonic()
    while True:
        try:
            found = get_run(store, run)
        except UnavailableError:
            if time.monotonic() - last_alive > OUTAGE_SECONDS:
                raise
            time.sleep(FOLLOW_SECONDS)
            continue
        if found.is_live:
            last_alive = time.monotonic()
            if on_progress:
                begun = "preparing" if found.limit is None else "searching"
                on_progress(Status.of(found, "queued" if found.state == "queued" else begun))
        elif found.state == "failed":
            raise RiskfrontError(f"the run {run!r} failed: {found.error}")
        elif found.state != "interrupted":
            return found
        elif _stays_interrupted(store, run):
            raise UnavailableError(f"the run {run!r} lost its coordinator: resume it")
        time.sleep(FOLLOW_SECONDS)


def _stays_interrupted(store: Store, run: str) -> bool:
    """Just after the store restarts, a live coordinator has yet to renew its lease."""
    time.sleep(LEASE_SECONDS / 2)
    return get_run(store, run).state == "interrupted"


class _Parcel:
    """A run that is ready to be sent: all that can be checked from here has been."""

    def __init__(
        self, store: Store, run: Run, source: str | Path, address: str, workers: int | None
    ) -> None:
        if not isinstance(source, str | Path):
            raise RiskfrontError("a job needs its book as a file or a URL")
        self._store = store
        self._job = f"riskfront-{token_hex(6)}"
        self.lease = Lease(token_hex(), QUEUE_SECONDS)
        request: dict[str, object] = {
            "riskfront": __version__,
            "store": check_shared(store),
            "workers": workers,
        }
        request |= {"run": run.run, "holder": self.lease.holder}
        self._api = JobsApi(address)
        self._files: dict[str, bytes | Path] = {}
        run = run.but(state="queued", job=self._job, source=place_of(source), error=None)
        book = str(source) if "://" in str(source) else str(run.source)
        if _travels(source):
            run = _checked(run, source)
            path = Path(book)
            book = f"book/{path.name}"
            self._files[book] = path
            request["uploaded"] = True
        self._files[REQUEST] = json.dumps(request | {"book": book}).encode()
        self.run = run

    def hand_over(self, withdraw: Callable[[], None]) -> Run:
        """Start the job, and see it take the run. A busy cluster leaves the run queued."""
        try:
            self._api.start(self._job, COMMAND, self._files)
            deadline = time.monotonic() + HANDOVER_SECONDS
            while True:
                last_words = self._api.last_words(self._job)
                run = get_run(self._store, self.run.run)
                if run.state != "queued" or time.monotonic() > deadline:
                    return run
                if last_words:
                    raise RiskfrontError(f"the cluster can't run the job: {last_words}")
                time.sleep(POLL_SECONDS)
        except BaseException:
            with suppress(RiskfrontError):
                withdraw()
            raise


def _travels(source: str | Path) -> bool:
    """A small file is uploaded. The cluster itself reads a URL, a large file, or its own path."""
    if "://" in str(source):
        return False
    path = Path(source).expanduser()
    if path.is_file():
        return path.stat().st_size <= UPLOAD_BYTES
    if not path.is_absolute():
        raise RiskfrontError(f"there is no file {source}; a path on the cluster must be absolute")
    return False


def _checked(run: Run, source: str | Path) -> Run:
    """Find mistakes in the book and the spec now, while the user is still there."""
    from riskfront.data.load import load_book
    from riskfront.jobs.settings import settled

    book = load_book(source, run.spec)
    check_same_book(run, book)
    settled(run.spec, book)
    return run.on(book)
