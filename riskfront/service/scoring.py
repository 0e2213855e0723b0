"""Scoring over HTTP, with each model kept ready between requests."""

import asyncio
from dataclasses import dataclass
from time import monotonic
from typing import Any

from fastapi import APIRouter, Request, Response
from fastapi.concurrency import run_in_threadpool
from pydantic import BaseModel, Field, TypeAdapter

from riskfront.analysis.policy import Policy
from riskfront.analysis.scorer import LoanScore, Scorer
from riskfront.errors import validating
from riskfront.jobs.resolve import resolve_model
from riskfront.jobs.score import score_records
from riskfront.service.parameters import ModelPath
from riskfront.store.store import Store

FRESH_SECONDS = 0.05
"""How long a name is trusted to mean the same version before the store is asked again."""
MOST_MODELS = 64
MOST_LOANS = 10_000
MAX_BATCH_BYTES = 20_000_000

Loan = dict[str, float | int | str | bool | None]
LOAN = TypeAdapter(Loan)


class Score(LoanScore, frozen=True):
    """One loan's result. `model` is the exact version or member that gave it."""

    model: str


class Batch(BaseModel, extra="forbid"):
    loans: list[Loan] = Field(max_length=MOST_LOANS)


class Scores(BaseModel):
    """One result for each loan, in order."""

    model: str
    scores: list[LoanScore]


@dataclass
class Ready:
    label: str
    scorer: Scorer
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
        return Ready(found.label, scorer)

    def _current(self, name: str) -> int:
        return self._store.models.version(name)[0]


def routes(scorers: Scorers) -> APIRouter:
    router = APIRouter(tags=["scoring"])
    documented: dict[str, Any] = {
        "parameters": [
            {"name": "model", "in": "path", "required": True, "schema": {"type": "string"}}
        ],
        "requestBody": {
            "required": True,
            "content": {"application/json": {"schema": LOAN.json_schema()}},
        },
    }

    @router.post("/score/{model:path}", response_model=Score, openapi_extra=documented)
    async def score(request: Request) -> Response:
        """Score one loan, given as an object of columns and values. A gap is null."""
        with validating("the loan"):
            loan = LOAN.validate_json(await request.body())
        ready = await scorers.get(request.path_params["model"])
        result = score_records(ready.scorer, [loan])[0]
        return Response(
            Score(model=ready.label, **vars(result)).model_dump_json(),
            media_type="application/json",
        )

    @router.post("/score-batch/{model:path}", max_body_size=MAX_BATCH_BYTES)
    async def score_batch(model: ModelPath, batch: Batch) -> Scores:
        """Score up to 10,000 loans."""
        ready = await scorers.get(model)
        scores = await run_in_threadpool(score_records, ready.scorer, batch.loans)
        return Scores(model=ready.label, scores=scores)

    return router
