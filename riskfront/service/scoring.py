"""The routes that score loans."""

from contextlib import suppress
from typing import Any

from fastapi import APIRouter, Request, Response
from fastapi.concurrency import run_in_threadpool
from pydantic import BaseModel, Field, TypeAdapter
from pydantic_core import to_json
from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Receive, Scope, Send

from riskfront.analysis.scorer import LoanScore
from riskfront.errors import RiskfrontError, validating
from riskfront.jobs.score import score_records
from riskfront.service.failures import on_mistake
from riskfront.service.parameters import MAX_BODY, ModelPath
from riskfront.service.scorers import Scorers

ONE_LOAN = "/api/score/"
MOST_LOANS = 10_000
MAX_BATCH_BYTES = 20_000_000

Loan = dict[str, float | int | str | bool | None]
LOAN = TypeAdapter(Loan)
ONE_LOAN_OPENAPI: dict[str, Any] = {
    "parameters": [{"name": "model", "in": "path", "required": True, "schema": {"type": "string"}}],
    "requestBody": {
        "required": True,
        "content": {"application/json": {"schema": LOAN.json_schema()}},
    },
}


class Score(LoanScore, frozen=True):
    """One loan's result. `model` is the exact version or member that gave it."""

    model: str


class Batch(BaseModel, extra="forbid"):
    loans: list[Loan] = Field(max_length=MOST_LOANS)


class Scores(BaseModel):
    """One result for each loan, in order."""

    model: str
    scores: list[LoanScore]


class Scoring:
    def __init__(self, scorers: Scorers) -> None:
        self._scorers = scorers
        self.router = APIRouter(tags=["scoring"])
        post = self.router.post
        post("/score/{model:path}", response_model=Score, openapi_extra=ONE_LOAN_OPENAPI)(
            self.score
        )
        post("/score-batch/{model:path}", max_body_size=MAX_BATCH_BYTES)(self.score_batch)

    async def score(self, request: Request) -> Response:
        """Score one loan, given as an object of columns and values. A gap is null."""
        with validating("the loan"):
            loan = LOAN.validate_json(await request.body())
        ready = await self._scorers.get(request.scope["path"].removeprefix(ONE_LOAN))
        result = vars(await ready.batcher.score(loan)) | {"model": ready.label}
        return Response(to_json(result), media_type="application/json")

    async def score_batch(self, model: ModelPath, batch: Batch) -> Scores:
        """Score up to 10,000 loans."""
        ready = await self._scorers.get(model)
        scores = await run_in_threadpool(score_records, ready.scorer, batch.loans)
        return Scores(model=ready.label, scores=scores)

    def ahead_of(self, app: ASGIApp) -> ASGIApp:
        """Call `score` directly, since FastAPI's routing takes longer than scoring a loan."""

        async def answer(scope: Scope, receive: Receive, send: Send) -> None:
            request = Request(scope, receive)
            with suppress(ClientDisconnect):
                try:
                    response = await self.score(request)
                except RiskfrontError as error:
                    response = await on_mistake(request, error)
                await response(scope, receive, send)

        limited = RequestBodyLimitMiddleware(answer, MAX_BODY)

        async def choose(scope: Scope, receive: Receive, send: Send) -> None:
            if scope.get("method") == "POST" and scope["path"].startswith(ONE_LOAN):
                scope["route"] = self.router.routes[0]
                return await limited(scope, receive, send)
            return await app(scope, receive, send)

        return choose
