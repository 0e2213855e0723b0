"""Stored runs: what is known of each, its fronts and members; stopping and deleting."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from secrets import token_hex
from typing import TYPE_CHECKING, Any, Literal, Self

from pydantic import BaseModel, Field, computed_field

from riskfront import __version__
from riskfront.errors import ConflictError, RiskfrontError
from riskfront.jobs.front import Front, Member
from riskfront.jobs.spec import RunSpec
from riskfront.models.model import Model
from riskfront.store.runs import Checkpoint, Lease, StoredFront, StoredRun
from riskfront.store.store import Store

if TYPE_CHECKING:
    from riskfront.analysis.profile import RunProfile
    from riskfront.data.book import Book

POLL_SECONDS = 0.1

State = Literal["queued", "running", "stopping", "stopped", "interrupted", "failed", "finished"]


class Run(BaseModel, frozen=True):
    """A search, as of its last checkpoint.

    An `interrupted` run lost its coordinator. `limit` is the most generations that it will run.
    `source` is where the book was, or None for a DataFrame. `nodes` counts the pieces of work
    that each Ray node did. `job` is the id of the Ray job that `submit` made. `made_by` is the
    command that made the run, with those arguments that are neither the book nor in the spec.
    `worth` is how many loans a refreshed model's weights rest on.
    """

    run: str
    state: State
    spec: RunSpec
    source: str | None = None
    fingerprint: str | None = None
    rows: int | None = None
    bads: int | None = None
    generation: int = 0
    limit: int | None = None
    evaluations: int = 0
    search_seconds: float = 0.0
    workers: int = 0
    nodes: dict[str, int] = {}
    job: str | None = None
    made_by: tuple[str, ...] = ("search",)
    worth: float | None = None
    error: str | None = None
    notes: tuple[str, ...] = ()
    created: datetime = Field(default_factory=lambda: datetime.now(UTC))
    riskfront: str = __version__

    @computed_field  # type: ignore[prop-decorator]
    @property
    def evaluations_per_second(self) -> float | None:
        return self.evaluations / self.search_seconds if self.search_seconds else None

    @property
    def is_live(self) -> bool:
        return self.state in ("queued", "running", "stopping")

    def but(self, **changes: Any) -> "Run":
        return self.model_copy(update=changes)

    def on(self, book: "Book") -> "Run":
        """Give this run with the facts of its book."""
        bads = int(book.defaults.sum())
        return self.but(fingerprint=book.fingerprint, rows=len(book), bads=bads, notes=book.notes)


@dataclass(frozen=True)
class Status:
    """What a progress bar needs.

    `stage` is queued, reading, starting, preparing, searching or saving. `limit` is None until
    the search begins, and a search that gains nothing more ends before it.
    """

    run: str
    stage: str
    generation: int
    limit: int | None
    evaluations: int
    workers: int

    @classmethod
    def of(cls, run: Run, stage: str) -> Self:
        return cls(run.run, stage, run.generation, run.limit, run.evaluations, run.workers)


OnProgress = Callable[[Status], None] | None


def get_run(store: Store, run: str) -> Run:
    return _true_state(store.runs.get(run))


def list_runs(store: Store) -> list[Run]:
    """Give every run, oldest first."""
    return sorted(map(_true_state, store.runs.all()), key=lambda run: run.created)


def get_front(store: Store, run: str, generation: int | None = None) -> Front:
    return Front.model_validate_json(store.runs.front(run, generation))


def front_generations(store: Store, run: str) -> tuple[int, ...]:
    """List the generations whose fronts are kept."""
    return store.runs.get(run).generations


def get_member(store: Store, run: str, id: int | None = None) -> tuple[Member, Model]:
    """Give a member of any kept front: by default the chosen one of the latest."""
    front = get_front(store, run, None if id is None else store.runs.last_generation_of(run, id))
    id = front.chosen if id is None else id
    member = next(member for member in front.members if member.id == id)
    return member, Model.model_validate_json(store.runs.models(run, [id])[0])


def get_models(store: Store, run: str, front: Front) -> dict[int, Model]:
    """Give the models of all of a front's members, in one round trip."""
    ids = [member.id for member in front.members]
    return dict(zip(ids, map(Model.model_validate_json, store.runs.models(run, ids)), strict=True))


def get_profile(store: Store, run: str) -> "RunProfile | None":
    """Give what the book looked like to the latest front's models, once the run has ended."""
    from riskfront.analysis.profile import RunProfile

    profile = store.runs.profile(run)
    return RunProfile.model_validate_json(profile) if profile else None


def save_run(
    store: Store,
    name: str | None,
    book: "Book",
    spec: RunSpec,
    front: Front,
    models: dict[int, Model],
    source: object = None,
    **facts: Any,
) -> Run:
    """Store a finished run in one go. `facts` are other fields of `Run`, such as `evaluations`."""
    run = Run(run=free_name(store, name), state="finished", spec=spec, source=place_of(source))
    run = run.on(book).but(generation=front.generation, **facts)
    store.runs.create(run.run, checkpoint_of(run, front, models, book=book), Lease(token_hex(), 0))
    return run


def stop_run(store: Store, run: str, wait: float = 60) -> Run:
    """Ask a run to stop at its next checkpoint, and wait up to `wait` seconds for that."""
    found = get_run(store, run)
    if not found.is_live:
        raise ConflictError(f"the run {run!r} is not running: it is {found.state}")
    store.runs.ask_to_stop(run)
    deadline = time.monotonic() + wait
    while (found := get_run(store, run)).is_live and time.monotonic() < deadline:
        time.sleep(POLL_SECONDS)
    return found


def delete_run(store: Store, run: str) -> None:
    """Remove a run that is not running. Models that were published from it stay."""
    store.runs.delete(run)


def free_name(store: Store, name: str | None) -> str:
    """Check that a new run can have this name, or make one up."""
    name = f"run-{datetime.now():%Y%m%d}-{token_hex(3)}" if name is None else name
    store.check_free(name)
    return name


def check_shared(store: Store) -> str:
    """Give the URL by which a cluster can use the store."""
    if store.shared_url is None:
        raise RiskfrontError(
            "a run on a cluster needs Redis, since a SQLite file stays on one machine: "
            "pass --store redis://HOST or set RISKFRONT_STORE"
        )
    return store.shared_url


def place_of(source: object) -> str | None:
    """Say where a book is, without the credentials that a URL may carry."""
    if not isinstance(source, str | Path):
        return None
    from riskfront.data.formats.source import shown

    return shown(source) if "://" in str(source) else str(Path(source).expanduser().absolute())


def checkpoint_of(
    run: Run,
    front: Front | None = None,
    models: dict[int, Model] | None = None,
    state: bytes | None = None,
    book: "Book | None" = None,
) -> Checkpoint:
    """Put a run into the store's terms. With the book, the models' profile goes too."""
    record = run.model_dump(mode="json")
    if front is None or models is None:
        return Checkpoint(record)
    stored = StoredFront(
        front.generation,
        front.model_dump_json().encode(),
        [member.id for member in front.members],
        lambda id: models[id].model_dump_json().encode(),
    )
    if book is None:
        return Checkpoint(record, stored, state)
    from riskfront.analysis.profile import profile_run

    profile = profile_run(book, models, factors=run.spec.factors)
    return Checkpoint(record, stored, state, profile.model_dump_json().encode())


def _true_state(stored: StoredRun) -> Run:
    run = Run.model_validate(stored.record)
    if not run.is_live:
        return run
    if not stored.held:
        return run.but(state="interrupted")
    return run.but(state="stopping") if stored.stopping else run
