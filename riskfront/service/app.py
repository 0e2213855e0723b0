"""The service, put together."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any

from fastapi import FastAPI, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse, PlainTextResponse
from fastapi.staticfiles import StaticFiles
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from starlette.types import ASGIApp

from riskfront import __version__
from riskfront.analysis.policy import Policy
from riskfront.errors import RiskfrontError, UnavailableError
from riskfront.service import models, runs
from riskfront.service.failures import RESPONSES, on_invalid, on_mistake
from riskfront.service.guard import Guard
from riskfront.service.metrics import Timing, registry_for
from riskfront.service.parameters import MAX_BODY
from riskfront.service.scorers import Scorers
from riskfront.service.scoring import Scoring
from riskfront.service.searches import Searches
from riskfront.store.store import Store

PAGE = Path(__file__).parent / "page"


def create_app(
    store: Store,
    *,
    token: str | None = None,
    policy: Policy | None = None,
    address: str | None = None,
    workers: int | None = None,
) -> ASGIApp:
    """Serve a store. Without a `token`, only requests that name localhost are answered."""
    searches, registry = Searches(store, address, workers), registry_for(store)
    scoring = Scoring(Scorers(store, policy or Policy()))

    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        try:
            yield
        finally:
            searches.stop()

    app = FastAPI(
        title="riskfront",
        version=__version__,
        summary="Runs, fronts, published models, rankings and scores.",
        docs_url=None,  # these two pages load their scripts from other hosts
        redoc_url=None,
        redirect_slashes=False,
        max_body_size=MAX_BODY,
        lifespan=lifespan,
        exception_handlers={RiskfrontError: on_mistake, RequestValidationError: on_invalid},
        # Its traces and logs would carry loans to whatever collector the environment names.
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
    )
    for router in (scoring.router, runs.routes(store, searches), models.routes(store)):
        app.include_router(router, prefix="/api", responses=RESPONSES)

    @app.get("/health", tags=["service"], responses={503: RESPONSES[503]})
    def health() -> dict[str, str]:
        """Say whether the store answers. This needs no token."""
        try:
            store.kind_of("health")
        except UnavailableError:
            raise UnavailableError("the store can't be reached") from None
        return {"status": "ok"}

    @app.get("/metrics", tags=["service"], response_class=PlainTextResponse)
    def metrics() -> Response:
        """Give the service's figures, for Prometheus."""
        return Response(generate_latest(registry), media_type=CONTENT_TYPE_LATEST)

    @app.get("/", include_in_schema=False)
    def page() -> FileResponse:
        return FileResponse(PAGE / "index.html")

    app.mount("/page", StaticFiles(directory=PAGE), name="page_file")
    if token:
        _document_token(app.openapi())
    return Timing(Guard(scoring.ahead_of(app), token), registry)


def _document_token(document: dict[str, Any]) -> None:
    document["components"]["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
    document["security"] = [{"token": []}]
    document["paths"]["/health"]["get"]["security"] = []
