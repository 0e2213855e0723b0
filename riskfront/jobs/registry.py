"""Publishing models as immutable versions of a name, and moving the name between them."""

import getpass
from datetime import UTC, datetime
from typing import Literal

from pydantic import BaseModel, Field

from riskfront.data.spec import ReadSpec
from riskfront.data.table import Source
from riskfront.errors import ConflictError, validating
from riskfront.jobs.front import Member
from riskfront.jobs.gate import Trial, examine
from riskfront.jobs.model_file import model_text
from riskfront.jobs.resolve import ModelLike, resolve_model, with_profile
from riskfront.jobs.spec import RunSpec
from riskfront.store.store import Store


class Signature(BaseModel, frozen=True):
    """Who did something, when and why. riskfront records these names, and doesn't check them."""

    at: datetime
    publisher: str = Field(max_length=200)
    approver: str | None = Field(max_length=200)
    note: str | None = Field(max_length=10_000)


class Version(Signature, frozen=True):
    """One version. `source` is the MODEL that was published, and `replaced` the version before.

    `overridden` lists the objections that `forced` set aside.
    """

    name: str
    version: int
    source: str
    family: str
    size: int
    member: Member | None
    spec: RunSpec | None
    fingerprint: str | None
    replaced: int | None
    trial: Trial | None
    forced: bool
    overridden: tuple[str, ...]


class Move(Signature, frozen=True):
    """One change of what a name means."""

    name: str
    version: int
    action: Literal["publish", "rollback"]
    replaced: int | None


class PublishedModel(BaseModel, frozen=True):
    """A name with its current `version`. Both lists are oldest first."""

    name: str
    version: int
    versions: tuple[Version, ...]
    history: tuple[Move, ...]

    @property
    def current(self) -> Version:
        return self.versions[self.version - 1]


def publish(
    store: Store,
    reference: ModelLike,
    name: str,
    *,
    data: Source | None = None,
    reading: ReadSpec | None = None,
    book: Source | None = None,
    publisher: str | None = None,
    approver: str | None = None,
    note: str | None = None,
    force: bool = False,
) -> Version:
    """Make a model the next version of `name`, or raise `ConflictError` with the objection.

    `data` are loans that neither it nor the current version was trained on, and `reading` says how
    that file is saved. `book` is the training book, if it is needed and has moved.
    """
    signature = _sign(publisher, approver, note).model_dump(mode="json")
    replaced = current = None
    if store.kind_of(name) == "model":
        replaced = store.models.get(name).current
        current = resolve_model(store, f"{name}@{replaced}")
    else:
        store.check_free(name)
    candidate = with_profile(resolve_model(store, reference), book)
    trial, objections = examine(candidate, current, data, reading)
    if objections and not force:
        raise ConflictError(f"{objections[0]} (--force overrides this, and is recorded)")

    model, origin = candidate.model, candidate.origin
    version = Version(
        **signature,
        name=name,
        version=0,
        source=candidate.label,
        family=model.family,
        size=model.size,
        member=candidate.member,
        spec=origin.spec if origin else None,
        fingerprint=origin.fingerprint if origin else None,
        replaced=replaced,
        trial=trial,
        forced=force,
        overridden=tuple(objections),
    )
    number = store.models.publish(
        name,
        version.model_dump(mode="json", exclude={"version"}),
        model_text(model, origin).encode(),
        signature | {"action": "publish", "replaced": replaced},
        replaced,
    )
    return version.model_copy(update={"version": number})


def rollback(
    store: Store,
    name: str,
    *,
    to: int | None = None,
    publisher: str | None = None,
    approver: str | None = None,
    note: str | None = None,
) -> Move:
    """Point `name` at version `to`, or else at the one that its current version replaced."""
    published = get_model(store, name)
    version = published.current.replaced if to is None else to
    if version is None:
        raise ConflictError(f"{name}@{published.version} is the first: there is none to go back to")
    if version == published.version:
        raise ConflictError(f"{name!r} is at version {version} already")
    event = _sign(publisher, approver, note).model_dump(mode="json")
    event |= {"action": "rollback", "replaced": published.version}
    store.models.point(name, version, event, published.version)
    return Move(**event, name=name, version=version)


def get_model(store: Store, name: str) -> PublishedModel:
    stored = store.models.get(name)
    versions = [Version(**summary, version=number) for number, summary in stored.versions.items()]
    moves = [Move(**move.event, name=name, version=move.version) for move in stored.history]
    return PublishedModel(
        name=name, version=stored.current, versions=tuple(versions), history=tuple(moves)
    )


def list_models(store: Store) -> list[PublishedModel]:
    return [get_model(store, name) for name in store.models.current()]


def _sign(publisher: str | None, approver: str | None, note: str | None) -> Signature:
    try:
        publisher = publisher or getpass.getuser()
    except (KeyError, OSError):  # a container's user may have no name
        publisher = "unknown"
    with validating("the record"):
        now = datetime.now(UTC).replace(microsecond=0)
        return Signature(at=now, publisher=publisher, approver=approver, note=note)
