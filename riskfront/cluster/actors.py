"""The pool of Ray actors."""

import pickle
import time
from collections import Counter
from collections.abc import Callable, Sequence
from itertools import count
from typing import Any, TypeGuard

import ray
from ray.exceptions import RayError, RayTaskError

from riskfront.cluster.crew import Actor, Crew
from riskfront.cluster.ledger import Ledger
from riskfront.cluster.threads import one_thread
from riskfront.cluster.worker import Key, Reply
from riskfront.errors import UnavailableError
from riskfront.models.problem import Item, Result, Shared

KEPT_SHARED = 4
TICK_SECONDS = 0.05
BUSY_TICK_SECONDS = 0.5
ALONE_SECONDS = 15.0


def _is_group(shared: object) -> TypeGuard[tuple[object, ...]]:
    """The members of a short tuple are stored apart, since other maps may share some of them."""
    return type(shared) is tuple and len(shared) <= KEPT_SHARED


class ActorPool:
    """Deals items to whichever actor is free, and deals them again if one is slow or lost.

    If the cluster has had no core for this run for a while, the work goes on in this process
    until it has, so no run starves. `busy_seconds` adds up the time that actors spent on items.
    """

    def __init__(self, most: int | None) -> None:
        self.nodes: Counter[str] = Counter()
        self.busy_seconds = 0.0
        self._crew = Crew(most)
        self._stored: dict[int, tuple[object, Any]] = {}
        self._keys = count()
        self._alone_since: float | None = None
        self._crew.adjust(1)

    @property
    def workers(self) -> int:
        return len(self._crew.ready)

    def map(
        self, function: Callable[[Shared, Item], Result], shared: Shared, items: Sequence[Item]
    ) -> list[Result]:
        ledger = Ledger(len(items))
        key = tuple(map(self._store, shared)) if _is_group(shared) else self._store(shared)
        while not ledger.is_done:
            self._crew.adjust(len(items))
            workers = self.workers
            for actor in self._crew.idle:
                positions = ledger.assign(actor, workers, actor.lagging, time.monotonic())
                if not positions:
                    break
                self._send(actor, function, key, [items[position] for position in positions])
            alone = self._is_alone()
            if alone and (positions := ledger.assign(self, 1, True, time.monotonic())):
                with one_thread():
                    ledger.settle(self, [function(shared, items[positions[0]])], 0)
            # Only an idle actor could take over late work, so only then does the clock matter.
            patience = BUSY_TICK_SECONDS if workers and not self._crew.idle else TICK_SECONDS
            self._collect(ledger, 0 if alone else patience)
        for actor in self._crew.ready:
            actor.lagging = actor.lagging or (actor in ledger.out and ledger.was_beaten(actor))
        return [ledger.results[position] for position in range(len(items))]

    def close(self) -> None:
        self._crew.close()

    def _store(self, shared: object) -> int:
        """Put an object in Ray's store once, and give its number. The longest unused makes way."""
        known = [key for key, (kept, _) in self._stored.items() if kept is shared]
        key = known[0] if known else next(self._keys)
        self._stored[key] = self._stored.pop(key) if known else (shared, ray.put(shared))
        if len(self._stored) > KEPT_SHARED:
            del self._stored[next(iter(self._stored))]
        return key

    def _send(self, actor: Actor, function: object, key: Key, items: list[Any]) -> None:
        if actor.shared != self._stored.keys():  # calls are taken in order: nothing waits for this
            actor.handle.hold.remote({number: at for number, (_, at) in self._stored.items()})
            actor.shared = set(self._stored)
        actor.call = actor.handle.run.remote(pickle.dumps((function, key, items)))

    def _is_alone(self) -> bool:
        now = time.monotonic()
        self._alone_since = None if self.workers else self._alone_since or now
        return now - (self._alone_since or now) > ALONE_SECONDS

    def _collect(self, ledger: Ledger, seconds: float) -> None:
        calls = {actor.call: actor for actor in self._crew.actors if actor.call is not None}
        done, pending = ray.wait(list(calls), timeout=seconds)
        if done and len(pending) > 1:  # with many actors, a turn for each answer would be quadratic
            done += ray.wait(pending, num_returns=len(pending), timeout=0)[0]
        for call in done:
            actor = calls[call]
            actor.call = None
            try:
                answer = ray.get(call)
            except RayError as error:
                self._bury(actor, ledger, error)
                continue
            if actor.node is None:
                self._crew.welcome(actor, *answer)
            elif actor in ledger.out:  # or else it is the late answer to an earlier map
                self._accept(actor, ledger, pickle.loads(answer))

    def _accept(self, actor: Actor, ledger: Ledger, reply: Reply) -> None:
        if reply.error:
            raise reply.error
        actor.lagging = ledger.was_beaten(actor)
        ledger.settle(actor, reply.results, reply.seconds)
        self.nodes[actor.node or ""] += len(reply.results)
        self.busy_seconds += reply.seconds

    def _bury(self, actor: Actor, ledger: Ledger, error: RayError) -> None:
        """Replace an actor that is lost, unless another would fail in the same way."""
        self._crew.dismiss(actor)
        broken = isinstance(error, RayTaskError) and not isinstance(error.cause, RayError)
        if broken or getattr(error, "actor_init_failed", False):
            cause = str(error).strip().splitlines()[-1]
            raise UnavailableError(f"a node can't run this search; is it installed there? {cause}")
        if actor in ledger.out:
            ledger.lose(actor)
