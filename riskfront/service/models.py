"""The routes for models: reading one, ranking with it, and publishing it."""

from typing import Annotated

from fastapi import APIRouter, Form, Query
from pydantic import BaseModel, Field

from riskfront.analysis.ranking import LGD, Ranking
from riskfront.data.spec import ReadSpec
from riskfront.data.table import Source
from riskfront.jobs import registry
from riskfront.jobs.rank import rank
from riskfront.jobs.registry import Move, PublishedModel, Version
from riskfront.jobs.resolve import Resolved, resolve_model
from riskfront.report.reading import Reading
from riskfront.service.parameters import ModelPath, parsed
from riskfront.service.uploads import MAX_UPLOAD, BookFile, received
from riskfront.store.store import Store

Lgd = Annotated[
    float, Query(ge=0, le=1, description="The share of an amount that a default loses.")
]
ReadingField = Annotated[
    str, Form(description='How the file is saved, as JSON: {"encoding": "cp1252"}.')
]


class Signed(BaseModel, extra="forbid"):
    """These names are recorded, and not checked."""

    publisher: str = Field(default="web", min_length=1)
    approver: str | None = None
    note: str | None = None


class Publication(Signed):
    model: str = Field(description="RUN, RUN/ID, NAME or NAME@VERSION.")
    force: bool = Field(default=False, description="Set objections aside. This is recorded.")


class Rollback(Signed):
    to: int | None = Field(default=None, description="Default: the version that was replaced.")


def routes(store: Store) -> APIRouter:
    router = APIRouter(tags=["models"])

    def find(model: str) -> Resolved:
        return resolve_model(store, model, files=False)

    def publish_as(
        name: str, order: Publication, data: Source | None = None, reading: ReadSpec | None = None
    ) -> Version:
        record = order.model_dump(exclude={"model"})
        return registry.publish(
            store, find(order.model), name, data=data, reading=reading, **record
        )

    @router.get("/show/{model:path}")
    def show(model: ModelPath) -> Reading:
        """Give a model in words, with its figures, its input columns and their fuzzy sets."""
        return Reading.of(find(model))

    @router.get("/rank/{model:path}")
    def rank_training_book(model: ModelPath, lgd: Lgd = LGD) -> Ranking:
        """Rank the loan types of the model's training book. 1 is the safest."""
        return rank(store, find(model), lgd=lgd)

    @router.post("/rank/{model:path}", max_body_size=MAX_UPLOAD)
    def rank_book(
        model: ModelPath,
        book: BookFile,
        loan_type: Annotated[str | None, Form(description="Default: the run's column.")] = None,
        amount: Annotated[str | None, Form(description="Default: the run's column.")] = None,
        reading: ReadingField = "{}",
        lgd: Lgd = LGD,
    ) -> Ranking:
        """Rank the loan types of an uploaded book, with or without outcomes."""
        found, how = find(model), parsed(ReadSpec, reading, "reading")
        with received(book) as path:
            return rank(
                store, found, path, loan_type=loan_type, amount=amount, lgd=lgd, reading=how
            )

    @router.get("/models")
    def list_models() -> dict[str, list[PublishedModel]]:
        """List the published models, under `models`."""
        return {"models": registry.list_models(store)}

    @router.get("/models/{name}")
    def get_model(name: str) -> PublishedModel:
        """Give a name's versions and history."""
        return registry.get_model(store, name)

    @router.post("/models/{name}/publish", status_code=201)
    def publish(name: str, order: Publication) -> Version:
        """Publish the first version of a name. A later one takes a trial, or `force`."""
        return publish_as(name, order)

    @router.post("/models/{name}/publish-after-trial", status_code=201, max_body_size=MAX_UPLOAD)
    def publish_after_trial(
        name: str,
        book: BookFile,
        order: Annotated[str, Form(description="The body of `publish`, as JSON.")],
        reading: ReadingField = "{}",
    ) -> Version:
        """Publish if, on loans that neither was trained on, the current version is no better."""
        wanted, how = parsed(Publication, order, "order"), parsed(ReadSpec, reading, "reading")
        with received(book) as path:
            return publish_as(name, wanted, path, how)

    @router.post("/models/{name}/rollback")
    def rollback(name: str, order: Rollback) -> Move:
        """Point a name at an earlier version."""
        return registry.rollback(store, name, **order.model_dump())

    return router
