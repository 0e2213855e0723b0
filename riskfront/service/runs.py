"""The routes for runs and their fronts."""

from typing import Annotated, Any

from fastapi import APIRouter, Form, Query
from pydantic import RootModel

from riskfront.jobs import runs
from riskfront.jobs.front import Front
from riskfront.jobs.query import query_front
from riskfront.jobs.runs import Run
from riskfront.jobs.spec_files import make_spec
from riskfront.service.parameters import parsed
from riskfront.service.searches import Searches
from riskfront.service.uploads import MAX_UPLOAD, BookFile
from riskfront.store.store import Store

SPEC_HELP = "A JSON object of the search's settings, under the names that a run's `spec` has."


class RunDetail(Run, frozen=True):
    """A run, and the `generations` whose fronts are kept."""

    generations: tuple[int, ...]


def routes(store: Store, searches: Searches) -> APIRouter:
    router = APIRouter(tags=["runs"])

    @router.get("/runs")
    def list_runs() -> dict[str, list[Run]]:
        """List the runs, oldest first, under `runs`."""
        return {"runs": runs.list_runs(store)}

    @router.post("/runs", status_code=202, max_body_size=MAX_UPLOAD)
    def submit(
        book: BookFile,
        spec: Annotated[str, Form(description=SPEC_HELP, examples=['{"target": "default"}'])],
        name: Annotated[str | None, Form(description="Default: made up.")] = None,
    ) -> Run:
        """Start a search on an uploaded book. The answer comes when the run is queued."""
        settings = parsed(RootModel[dict[str, Any]], spec, "spec").root
        return searches.start(book, make_spec(settings), name)

    @router.get("/runs/{run}")
    def get_run(run: str) -> RunDetail:
        """Give a run as of its last checkpoint."""
        found = runs.get_run(store, run)
        return RunDetail(**dict(found), generations=runs.front_generations(store, run))

    @router.get("/runs/{run}/front")
    def get_front(
        run: str,
        max_size: Annotated[int | None, Query(description="Only members this small.")] = None,
        min_auc: Annotated[
            float | None, Query(ge=0, le=1, description="Only members of this validation AUC.")
        ] = None,
        generation: Annotated[int | None, Query(ge=0, description="An earlier front.")] = None,
    ) -> Front:
        """Give a run's front, live or finished."""
        return query_front(store, run, max_size, min_auc, generation)

    @router.post("/runs/{run}/stop", status_code=202)
    def stop(run: str) -> Run:
        """Ask a run to stop at its next checkpoint."""
        return runs.stop_run(store, run, wait=0)

    return router
