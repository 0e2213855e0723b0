"""Models that are kept ready to score, and follow `publish` and `rollback` from anywhere."""

import asyncio
from dataclasses import dataclass
from time import monotonic

from fastapi.concurrency import run_in_threadpool

from riskfront.analysis.policy import Policy
from riskfront.analysis.scorer import Scorer
from riskfront.jobs.resolve import resolve_model
from riskfront.jobs.score import score_records
from riskfront.service.batcher import Batcher
from riskfront.store.store import Store

FRESH_SECONDS = 0.05
"""How long a name is trusted to mean the same version before the store is asked again."""
MOST_MODELS = 64


@dataclass
class Ready:
    label: str
    scorer: Scorer
    batcher: Batcher
    fresh_until: float = 0.0


class Scorers:
    """The models that were used last. Only the event loop's thread calls this."""

    def __init__(self, store: Store, policy: Policy) -> None:
        self._store, self._policy = store, policy
        self._ready: dict[str, Ready] = {}
        self._lookups: dict[str, asyncio.Task[Ready]] = {}

    async def get(self, reference: str) -> Ready:
        ready = self._ready.get(reference)
        if ready and monotonic() < ready.fresh_until:
            return ready
        if reference not in self._lookups:
            self._lookups[reference] = asyncio.create_task(self._renew(reference))
        return await asyncio.shield(self._lookups[reference])

    async def _renew(self, reference: str) -> Ready:
        try:
            asked = monotonic()
            ready = await run_in_threadpool(self._find, reference, self._ready.get(reference))
        finally:
            del self._lookups[reference]
        ready.fresh_until = asked + FRESH_SECONDS
        self._ready.pop(reference, None)
        self._ready[reference] = ready
        if len(self._ready) > MOST_MODELS:
            del self._ready[next(iter(self._ready))]
        return ready

    def _find(self, reference: str, known: Ready | None) -> Ready:
        name, _, version = known.label.partition("@") if known else ("", "", "")
        # A version never changes, so its number says all. A run can be deleted and made again.
        if known and version and ("@" in reference or self._current(name) == int(version)):
            return known
        found = resolve_model(self._store, reference, files=False)
        if known and (known.label, known.scorer.model) == (found.label, found.model):
            return known
        scorer = Scorer(found.model, self._policy)
        score_records(scorer, [dict.fromkeys(found.model.inputs.positions)])  # loads the kernels
        return Ready(found.label, scorer, Batcher(scorer))

    def _current(self, name: str) -> int:
        return self._store.models.version(name)[0]
