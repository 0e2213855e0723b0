"""Searches that a request starts: Ray jobs if the server has a cluster, else child processes.

A search never runs in the server's own process, where it would hold up scoring.
"""

import json
import os
import subprocess
import sys
from contextlib import ExitStack, suppress
from dataclasses import replace
from secrets import token_hex
from threading import BoundedSemaphore, Thread

from fastapi import UploadFile

from riskfront import __version__
from riskfront.data.load import load_book
from riskfront.data.split import split_book
from riskfront.errors import ConflictError, RiskfrontError
from riskfront.jobs.runs import Run, checkpoint_of, free_name, get_run
from riskfront.jobs.search import FOLDS
from riskfront.jobs.settings import settled
from riskfront.jobs.spec import RunSpec
from riskfront.jobs.submit import QUEUE_SECONDS, REQUEST, submit_search
from riskfront.service.uploads import received
from riskfront.store.open import VARIABLE
from riskfront.store.runs import Lease
from riskfront.store.store import Store

MOST_AT_ONCE = 2
STOP_SECONDS = 5


class Searches:
    def __init__(self, store: Store, address: str | None, workers: int | None) -> None:
        self._store, self._address, self._workers = store, address, workers
        self._room = BoundedSemaphore(MOST_AT_ONCE)
        self._children: dict[subprocess.Popen[bytes], tuple[str, Thread]] = {}

    def start(self, book: UploadFile, spec: RunSpec, name: str | None) -> Run:
        """Check the book and the spec, and give the run as soon as it is queued."""
        if self._address:
            with received(book) as path:
                return submit_search(self._store, path, spec, self._address, name, self._workers)
        name = free_name(self._store, name)
        if not self._room.acquire(blocking=False):
            raise ConflictError(
                f"this server runs {MOST_AT_ONCE} searches at once: wait for one, or stop one"
            )
        with ExitStack() as cleanup:
            cleanup.callback(self._room.release)
            path = cleanup.enter_context(received(book))
            loans = load_book(path, spec)
            settled(spec, loans)
            split_book(loans, spec.holdout, FOLDS, spec.seed)
            run = Run(run=name, state="queued", spec=spec, source=str(path)).on(loans)
            lease = Lease(token_hex(), QUEUE_SECONDS)
            request = {"riskfront": __version__, "run": name, "holder": lease.holder}
            order = {"book": str(path), "workers": self._workers, "store": None}
            path.with_name(REQUEST).write_text(json.dumps(request | order))
            self._store.runs.create(name, checkpoint_of(run), lease)
            cleanup.callback(self._close_record, name, lease)
            child = subprocess.Popen(
                [sys.executable, "-m", "riskfront.jobs.entry"],
                cwd=path.parent,
                env=os.environ | {VARIABLE: self._store.shared_url or self._store.url},
                stdin=subprocess.DEVNULL,
                stdout=sys.__stderr__,
                start_new_session=True,  # Ctrl-C is for the server, which calls `stop`
            )
            watcher = Thread(target=self._watch, args=(child, cleanup.pop_all()))
            self._children[child] = name, watcher
            watcher.start()
        return run

    def stop(self) -> None:
        """End each child at a checkpoint, from which `riskfront resume` carries on."""
        children = dict(self._children)
        for name, _ in children.values():
            with suppress(RiskfrontError):
                self._store.runs.ask_to_stop(name)
        for child, (_, watcher) in children.items():
            for insist in (child.terminate, child.kill):
                watcher.join(STOP_SECONDS)
                insist()  # does nothing to a child that has ended
            watcher.join()

    def _watch(self, child: subprocess.Popen[bytes], cleanup: ExitStack) -> None:
        with cleanup:
            child.wait()
        del self._children[child]

    def _close_record(self, name: str, lease: Lease) -> None:
        """The upload is about to be deleted. A run that its child left live has no coordinator."""
        with suppress(RiskfrontError):
            run = get_run(self._store, name).but(source=None)
            self._store.runs.write(name, checkpoint_of(run), replace(lease, seconds=0))
