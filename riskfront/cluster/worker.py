"""What runs inside an actor. It holds shared objects and no search state."""

import pickle
import time
import traceback
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import ray
from ray import cloudpickle

from riskfront import __version__
from riskfront.cluster.threads import one_thread
from riskfront.errors import RiskfrontError

KEPT_SHARED = 4


@dataclass(frozen=True)
class Reply:
    """A batch's results, or the error that ended it, and the time that it took."""

    results: list[Any]
    error: Exception | None
    seconds: float


class Worker:
    """Batches and replies travel as plain pickles, between one run's own processes.

    Ray's own format would make their arrays read-only, which they are not in process.
    """

    def __init__(self) -> None:
        self._fetch = lru_cache(KEPT_SHARED)(ray.get)

    def introduce(self) -> tuple[str, str]:
        """Give this actor's version of riskfront and its node."""
        node = ray.get_runtime_context().get_node_id()
        return __version__, f"{ray.util.get_node_ip_address()}/{node[:6]}"

    def run(self, boxed: list[Any], batch: bytes) -> bytes:
        """`boxed` holds the shared object's reference, which Ray would fetch on every call."""
        function, items = pickle.loads(batch)
        shared = self._fetch(boxed[0])
        started = time.perf_counter()
        results, error = [], None
        try:
            with one_thread():
                results = [function(shared, item) for item in items]
        except Exception as raised:
            error = raised
            if not isinstance(error, RiskfrontError):
                error.add_note(f"In an actor:\n{traceback.format_exc()}")
        return cloudpickle.dumps(Reply(results, error, time.perf_counter() - started))
