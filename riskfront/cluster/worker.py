"""What runs inside an actor. It holds shared objects and no search state."""

import pickle
import time
import traceback
from dataclasses import dataclass
from typing import Any

import ray

from riskfront import __version__
from riskfront.cluster.threads import one_thread
from riskfront.errors import RiskfrontError

Key = int | tuple[int, ...]
"""The number of a shared object, or those of a tuple's members."""


@dataclass(frozen=True)
class Reply:
    """A batch's results, or the error that ended it, and the time that it took."""

    results: list[Any]
    error: Exception | None
    seconds: float


class Worker:
    """Batches and replies travel as plain pickles, between one run's own processes.

    Ray's own format is slower, and would make their arrays read-only, unlike in process.
    """

    def __init__(self) -> None:
        self._references: dict[int, Any] = {}
        self._shared: dict[int, Any] = {}

    def introduce(self) -> tuple[str, str]:
        """Give this actor's version of riskfront and its node."""
        node = ray.get_runtime_context().get_node_id()
        return __version__, f"{ray.util.get_node_ip_address()}/{node[:6]}"

    def hold(self, references: dict[int, Any]) -> None:
        """Learn where the shared objects are, by number, and forget any others."""
        self._references = references
        self._shared = {key: kept for key, kept in self._shared.items() if key in references}

    def run(self, batch: bytes) -> bytes:
        function, key, items = pickle.loads(batch)
        shared = tuple(map(self._fetch, key)) if isinstance(key, tuple) else self._fetch(key)
        started = time.perf_counter()
        results, error = [], None
        try:
            with one_thread():
                results = [function(shared, item) for item in items]
        except Exception as raised:
            error = raised
            if not isinstance(error, RiskfrontError):
                error.add_note(f"In an actor:\n{traceback.format_exc()}")
        return pickle.dumps(Reply(results, error, time.perf_counter() - started))

    def _fetch(self, key: int) -> Any:
        if key not in self._shared:
            self._shared[key] = ray.get(self._references[key])
        return self._shared[key]
