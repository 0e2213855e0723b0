"""From a MODEL as users write it to the model: RUN, RUN/ID, NAME, NAME@VERSION or a .json file."""

import re
from dataclasses import dataclass, replace
from pathlib import Path

from riskfront.analysis.profile import Profile, profile_run
from riskfront.data.load import load_book
from riskfront.data.spec import BookSpec, ReadSpec
from riskfront.data.table import Source
from riskfront.errors import NotFoundError, RiskfrontError
from riskfront.jobs.front import Member
from riskfront.jobs.model_file import Origin, parse_model, read_model_file
from riskfront.jobs.runs import get_member, get_profile, get_run
from riskfront.models.model import Model
from riskfront.store.open import open_store
from riskfront.store.store import Store

REFERENCE = re.compile(r"(?P<name>[^/@]+)(?:/(?P<id>[0-9]{1,18})|@v?(?P<version>[0-9]{1,18}))?")


@dataclass(frozen=True)
class Resolved:
    """A model, and a `label` that will go on meaning it: RUN/ID, NAME@VERSION or the file's path.

    `origin` is None for a file that holds the model alone. `run_store` is set for a run's member.
    """

    label: str
    model: Model
    origin: Origin | None = None
    run_store: Store | None = None

    @property
    def member(self) -> Member | None:
        return self.origin.member if self.origin else None

    @property
    def profile(self) -> Profile | None:
        """The training book's profile. A run's member has one only after `with_profile`."""
        return self.origin.profile if self.origin else None


ModelLike = str | Path | Resolved
StoreLike = Store | str | None


def resolve_model(store: StoreLike, reference: ModelLike, *, files: bool = True) -> Resolved:
    """Find a model. A store's URL, or None for the default, is opened only if it is needed.

    A server passes `files=False`, so that a request can't name a file.
    """
    if isinstance(reference, Resolved):
        return reference
    reference = str(reference)
    if files and reference.lower().endswith(".json"):
        return Resolved(reference, *read_model_file(reference))
    if not (parts := REFERENCE.fullmatch(reference)):
        forms = "RUN, RUN/ID, NAME" + (
            ", NAME@VERSION or FILE.json" if files else " or NAME@VERSION"
        )
        raise RiskfrontError(f"{reference!r} names no model: write {forms}")
    store = store if isinstance(store, Store) else open_store(store)
    name, kind = parts["name"], store.kind_of(parts["name"])
    if kind is None:
        raise NotFoundError(f"there is no run or published model {name!r} in {store.url}")
    if parts["version"] or (kind == "model" and not parts["id"]):
        version, _, content = store.models.version(name, _number(parts["version"]))
        label = f"{name}@{version}"
        return Resolved(label, *parse_model(content, label))
    run = get_run(store, name)
    member, model = get_member(store, name, _number(parts["id"]))
    origin = Origin.model_validate(dict(run) | {"member": member})
    return Resolved(f"{name}/{member.id}", model, origin, store)


def with_profile(resolved: Resolved, book: Source | None = None) -> Resolved:
    """Attach the training book's profile to a run's member.

    A run stores the profiles of its last front. For any other member the book is read again, from
    `book` or from where the run found it.
    """
    origin, store = resolved.origin, resolved.run_store
    if origin is None or store is None or origin.profile:
        return resolved
    member, profiles = origin.member.id, get_profile(store, origin.run)
    if profiles is None or member not in profiles.members:
        need = f"{resolved.label} is not on its run's last front, so its training book is needed"
        source = get_run(store, origin.run).source if book is None else book
        if source is None:
            raise RiskfrontError(f"{need}: publish it with --book FILE")
        try:
            training = load_book(source, origin.spec.book_spec())
            if training.fingerprint != origin.fingerprint:
                raise RiskfrontError("that file holds other loans")
        except RiskfrontError as error:
            raise RiskfrontError(f"{need}, but {error}; publish it with --book FILE") from None
        profiles = profile_run(training, {member: resolved.model}, origin.spec.factors)
    profile = profiles.of(member, resolved.model)
    return replace(resolved, origin=origin.model_copy(update={"profile": profile}))


def later_spec(model: Model, reading: ReadSpec | None, **roles: object) -> BookSpec:
    """Say how to read later loans for a model. The columns that only splits need are left alone."""
    unsplit = {"split_by_date": None, "group": None}
    return model.book.for_file(reading).model_copy(update=unsplit | roles)


def _number(digits: str | None) -> int | None:
    return None if digits is None else int(digits)
