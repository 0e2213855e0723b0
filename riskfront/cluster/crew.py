"""One run's actors: as many as it can use, down to a fair share of the cluster."""

import time
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from itertools import count
from secrets import token_hex
from typing import Any

import ray

from riskfront import __version__
from riskfront.cluster.worker import Worker
from riskfront.errors import UnavailableError

NAMESPACE = "riskfront"
REVIEW_SECONDS = 2.0
MEMORY_SECONDS = 30.0
FIRST_GUESS = 8

RemoteWorker = ray.remote(num_cpus=1, scheduling_strategy="SPREAD")(Worker)


@ray.remote(num_cpus=1, max_retries=0)
def ask_for_core() -> None:
    """While this waits for a core, the autoscaler sees the demand.

    Unlike a waiting actor it can't keep a core that another run is owed. Unlike
    `request_resources` it adds up over runs, and ends with a coordinator that is killed.
    """


@dataclass(eq=False)
class Actor:
    """`call` is what it is working on; at first, its introduction. `node` is known after that.

    It is `lagging` if another actor had to do its last batch. `shared` numbers the objects that
    it knows of.
    """

    handle: Any
    call: Any
    node: str | None = None
    lagging: bool = False
    shared: Collection[int] = ()


def fair_share(cores: int, others: Collection[int]) -> int:
    """Give an equal part of the cores, or all that the other runs leave if that is more."""
    return max(1, cores // (len(others) + 1), cores - sum(others))


class Crew:
    """Runs see each other's claims in the names of their actors, which end with their owner."""

    def __init__(self, most: int | None) -> None:
        self.actors: list[Actor] = []
        self._most = most
        self._name = token_hex(8)
        self._serials = count()
        self._widths = {FIRST_GUESS: time.monotonic()}
        self._asks: list[Any] = []
        self._share = 1
        self._next_review = 0.0

    @property
    def ready(self) -> list[Actor]:
        return [actor for actor in self.actors if actor.node]

    @property
    def idle(self) -> list[Actor]:
        idle = [actor for actor in self.actors if actor.call is None]
        return sorted(idle, key=lambda actor: actor.lagging)

    def adjust(self, width: int) -> None:
        """Start or give back actors, for a run that has `width` things to do side by side."""
        now = self._widths[width] = time.monotonic()
        if now >= self._next_review:
            self._review(now)
        if len(self.actors) > self._share:
            spare = [actor for actor in self.actors if not actor.node] + self.idle[::-1]
            for actor in spare[: len(self.actors) - self._share]:
                self.dismiss(actor)
        while len(self.actors) < self._share:
            name = f"{self._name}/{next(self._serials)}"
            handle: Any = RemoteWorker.options(name=name, namespace=NAMESPACE).remote()
            self.actors.append(Actor(handle, handle.introduce.remote()))

    def welcome(self, actor: Actor, version: str, node: str) -> None:
        if version != __version__:
            raise UnavailableError(f"node {node} has riskfront {version}, not {__version__}")
        actor.node = node

    def dismiss(self, actor: Actor) -> None:
        self.actors.remove(actor)
        ray.kill(actor.handle)

    def close(self) -> None:
        for ask in self._asks:
            ray.cancel(ask)
        for actor in list(self.actors):
            self.dismiss(actor)

    def _review(self, now: float) -> None:
        self._next_review = now + REVIEW_SECONDS
        self._widths = {
            width: seen for width, seen in self._widths.items() if now - seen < MEMORY_SECONDS
        }
        named = ray.util.list_named_actors(all_namespaces=True)
        claims = Counter(
            actor["name"].partition("/")[0] for actor in named if actor["namespace"] == NAMESPACE
        )
        del claims[self._name]
        cores = int(ray.cluster_resources().get("CPU", 0))
        wanted = self._most or max(self._widths)
        self._share = min(wanted, fair_share(cores, claims.values()))
        if len(self.ready) >= self._share:
            self._ask_for(wanted - self._share)

    def _ask_for(self, cores: int) -> None:
        _, waiting = ray.wait(self._asks, num_returns=max(1, len(self._asks)), timeout=0)
        for ask in waiting[cores:]:
            ray.cancel(ask)
        self._asks = waiting[:cores] + [ask_for_core.remote() for _ in range(cores - len(waiting))]
