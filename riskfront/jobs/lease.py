"""A coordinator's hold on its run."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from secrets import token_hex
from threading import Event, Thread

from riskfront.errors import ConflictError, UnavailableError
from riskfront.jobs.runs import POLL_SECONDS
from riskfront.store.runs import Checkpoint, Lease
from riskfront.store.store import Store

LEASE_SECONDS = 5.0
RENEWALS = 10  # in the life of a lease; each also brings word of a stop
OUTAGE_SECONDS = 30.0


class Hold:
    """The right to write one run. It is shown to be alive by a thread, since an epoch can be long.

    `should_stop` is set when a stop was asked for, or when the run has another holder. The next
    write then says which. `is_writable` ends when a write has waited for the store in vain.
    """

    def __init__(self, store: Store, name: str, holder: str | None = None) -> None:
        self.store = store
        self.name = name
        self.lease = Lease(holder or token_hex(), LEASE_SECONDS)
        self.should_stop = False
        self.is_writable = True
        self._ended = Event()
        self._heartbeat = Thread(target=self._keep_renewing, daemon=True)

    def take_over(self) -> None:
        """Take an existing run. A holder that has just died is waited out; a live one renews."""
        deadline = time.monotonic() + LEASE_SECONDS * (1 + 1 / RENEWALS)
        first = found = self.store.runs.get(self.name)
        while found.held and found.expires == first.expires and time.monotonic() < deadline:
            time.sleep(POLL_SECONDS)
            found = self.store.runs.get(self.name)
        self.store.runs.acquire(self.name, self.lease)

    @contextmanager
    def kept(self) -> Iterator[None]:
        """Keep the lease for the length of a block."""
        self._heartbeat.start()
        try:
            yield
        finally:
            if not self._ended.is_set():
                with suppress(ConflictError, UnavailableError):
                    self.release()

    def write(self, checkpoint: Checkpoint, last: bool = False) -> None:
        """Store a checkpoint, outlasting a restart of the store. The last one ends the lease."""
        if last:
            self._end()
        deadline = time.monotonic() + OUTAGE_SECONDS
        while True:
            try:
                return self.store.runs.write(self.name, checkpoint, self.lease)
            except UnavailableError as error:
                if time.monotonic() > deadline:
                    self.is_writable = False
                    raise UnavailableError(
                        f"{error}; the last checkpoint stands, and `riskfront resume {self.name}` "
                        "carries on from it"
                    ) from None
                time.sleep(LEASE_SECONDS / RENEWALS)

    def release(self) -> None:
        self._end()
        self.store.runs.renew(self.name, self.lease)

    def _end(self) -> None:
        self._ended.set()
        self._heartbeat.join()
        self.lease = replace(self.lease, seconds=0)

    def _keep_renewing(self) -> None:
        while not self._ended.wait(LEASE_SECONDS / RENEWALS):
            try:
                self.should_stop = self.store.runs.renew(self.name, self.lease)
            except ConflictError:
                self.should_stop = True
            except UnavailableError:
                continue  # the next checkpoint decides how long to wait for the store
