"""What Prometheus is told: requests by route, and the store's runs."""

from collections import Counter
from collections.abc import Iterator
from time import perf_counter
from typing import get_args

from prometheus_client import CollectorRegistry, Histogram, ProcessCollector
from prometheus_client.core import GaugeMetricFamily
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from riskfront.errors import UnavailableError
from riskfront.jobs.runs import State, list_runs
from riskfront.store.store import Store

BUCKETS = (0.001, 0.005, 0.025, 0.1, 0.5, 2.5, 10.0, 60.0)


def registry_for(store: Store) -> CollectorRegistry:
    registry = CollectorRegistry()
    ProcessCollector(registry=registry)
    registry.register(StoreCollector(store))
    return registry


class StoreCollector:
    def __init__(self, store: Store) -> None:
        self._store = store

    def collect(self) -> Iterator[GaugeMetricFamily]:
        try:
            states = Counter(run.state for run in list_runs(self._store))
        except UnavailableError:
            states = None
        yield GaugeMetricFamily("riskfront_store_up", "1 if the store answers", states is not None)
        if states is not None:
            runs = GaugeMetricFamily("riskfront_runs", "Runs in the store", labels=["state"])
            for state in get_args(State):
                runs.add_metric([state], states[state])
            yield runs


class Timing:
    """Times requests by the name of their route, so that no user's text becomes a label."""

    def __init__(self, app: ASGIApp, registry: CollectorRegistry) -> None:
        self._app = app
        self._seconds = Histogram(
            "riskfront_request_seconds",
            "Time to answer a request",
            ["route", "status"],
            registry=registry,
            buckets=BUCKETS,
        )
        self._series: dict[tuple[str, int], Histogram] = {}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        start, status = perf_counter(), 500

        async def send_noted(message: Message) -> None:
            nonlocal status
            status = message.get("status", status)
            await send(message)

        try:
            return await self._app(scope, receive, send_noted)
        finally:
            labels = getattr(scope.get("route"), "name", "none"), status
            if labels not in self._series:
                self._series[labels] = self._seconds.labels(*labels)
            self._series[labels].observe(perf_counter() - start)
