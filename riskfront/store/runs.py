"""Runs: a record, a lease, the latest search state, and a bounded history of fronts."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import chain

from riskfront.errors import ConflictError, NotFoundError
from riskfront.store.entries import Change, Entries, Json, check_free, encode

KEPT_FRONTS = 40


@dataclass(frozen=True)
class Lease:
    """The right to write a run. Another holder may take it `seconds` after its last renewal."""

    holder: str
    seconds: float


@dataclass(frozen=True)
class StoredFront:
    """A front's summary. `model_of` is asked only for the `members` that the run lacks."""

    generation: int
    summary: bytes
    members: Sequence[int]
    model_of: Callable[[int], bytes]


@dataclass(frozen=True)
class Checkpoint:
    """What one transaction writes. None keeps what is stored, but a new front ends a profile."""

    record: Json
    front: StoredFront | None = None
    state: bytes | None = None
    profile: bytes | None = None


@dataclass(frozen=True)
class StoredRun:
    """`held` says that the lease, which `expires` by the store's clock, has not run out.

    `generations` lists the stored fronts.
    """

    name: str
    record: Json
    held: bool
    stopping: bool
    generations: tuple[int, ...]
    expires: float


@dataclass(frozen=True)
class Runs:
    """Only the last holder of a run's lease can write it, and each write is whole or absent."""

    entries: Entries

    def create(self, name: str, checkpoint: Checkpoint, lease: Lease) -> None:
        """Start a run under a free name, or raise `ConflictError`."""

        def decide(head: Json, now: float) -> Change:
            check_free(name, head)
            return _written(_leased({"stopping": False}, lease, now), {}, checkpoint)

        self.entries.change(name, decide)

    def acquire(self, name: str, lease: Lease) -> None:
        """Take over a run whose lease has run out, or raise `ConflictError`."""

        def decide(head: Json, now: float) -> Change:
            self._check_idle(name, head, now)
            return Change(_leased(head | {"stopping": False}, lease, now))

        self.entries.change(name, decide)

    def renew(self, name: str, lease: Lease) -> bool:
        """Extend the lease, and say whether a stop was asked for. 0 seconds gives it up."""
        return self._as_holder(name, lease, Change)["stopping"]

    def write(self, name: str, checkpoint: Checkpoint, lease: Lease) -> None:
        """Store a checkpoint and renew the lease. Repeating a write does no harm."""

        def decide(head: Json) -> Change:
            return _written(head, self._index(name) if checkpoint.front else {}, checkpoint)

        self._as_holder(name, lease, decide)

    def ask_to_stop(self, name: str) -> None:
        self.entries.change(
            name, lambda head, now: Change(self.entries.existing(name, head) | {"stopping": True})
        )

    def delete(self, name: str) -> None:
        """Remove a run that nobody holds, and free its name."""

        def decide(head: Json, now: float) -> Change:
            self._check_idle(name, head, now)
            return Change(None)

        self.entries.change(name, decide)

    def get(self, name: str) -> StoredRun:
        return _stored(name, *self.entries.head(name))

    def all(self) -> list[StoredRun]:
        """Give every run, in one round trip."""
        heads, now = self.entries.heads()
        return [_stored(name, head, now) for name, head in heads.items()]

    def front(self, name: str, generation: int | None = None) -> bytes:
        """Give a front's summary, by default the latest, in two round trips."""
        stored = self.get(name).generations
        if not stored:
            raise NotFoundError(f"the run {name!r} has no front yet")
        if generation is not None and generation not in stored:
            raise NotFoundError(
                f"the run {name!r} keeps no front of generation {generation}, "
                f"only those of {', '.join(map(str, stored))}"
            )
        generation = stored[-1] if generation is None else generation
        return self.entries.parts(name, [f"front {generation}"])[0]

    def last_generation_of(self, name: str, member: int) -> int:
        """Find the latest stored front that has a member."""
        self.get(name)
        found = [generation for generation, ids in self._index(name).items() if member in ids]
        if not found:
            raise NotFoundError(f"the run {name!r} has no member {member}")
        return max(found)

    def models(self, name: str, members: Sequence[int]) -> list[bytes]:
        return self.entries.parts(name, [f"member {member}" for member in members])

    def state(self, name: str) -> bytes | None:
        return self.entries.backend.parts(name, ["state"])[0]

    def profile(self, name: str) -> bytes | None:
        return self.entries.backend.parts(name, ["profile"])[0]

    def _index(self, name: str) -> dict[int, Sequence[int]]:
        """Give the members of each stored front."""
        return dict(json.loads(self.entries.backend.parts(name, ["index"])[0] or "[]"))

    def _check_idle(self, name: str, head: Json, now: float) -> None:
        if self.entries.existing(name, head)["expires"] > now:
            raise ConflictError(f"the run {name!r} is running; to stop it: riskfront stop {name}")

    def _as_holder(self, name: str, lease: Lease, decide: Callable[[Json], Change]) -> Json:
        def fenced(head: Json, now: float) -> Change:
            if head.get("holder") != lease.holder:
                raise ConflictError(f"the run {name!r} was taken over or deleted by somebody else")
            return decide(_leased(head, lease, now))

        return self.entries.change(name, fenced)


def _stored(name: str, head: Json, now: float) -> StoredRun:
    generations = tuple(head.get("generations", ()))
    expires = head["expires"]
    return StoredRun(name, head["record"], expires > now, head["stopping"], generations, expires)


def _leased(head: Json, lease: Lease, now: float) -> Json:
    return head | {"holder": lease.holder, "expires": now + lease.seconds if lease.seconds else 0}


def _written(head: Json, index: dict[int, Sequence[int]], checkpoint: Checkpoint) -> Change:
    head = head | {"record": checkpoint.record}
    parts = {"state": checkpoint.state, "profile": checkpoint.profile}
    put = {key: part for key, part in parts.items() if part is not None}
    front = checkpoint.front
    if front is None or front.generation in index:
        return Change(head, put)
    grown = index | {front.generation: list(front.members)}
    kept = {generation: grown[generation] for generation in _thinned(sorted(grown))}
    before, after = set(chain(*index.values())), set(chain(*kept.values()))
    put |= {f"member {member}": front.model_of(member) for member in after - before}
    put |= {f"front {front.generation}": front.summary, "index": encode(list(kept.items()))}
    drop = [f"front {generation}" for generation in grown.keys() - kept.keys()]
    drop += [f"member {member}" for member in before - after]
    drop += {"profile"} - put.keys()
    return Change(head | {"generations": list(kept)}, put, drop)


def _thinned(generations: list[int]) -> list[int]:
    """Drop the front that leaves the smallest gap, but not the first or the last two."""
    if len(generations) <= KEPT_FRONTS:
        return generations
    inner = range(1, len(generations) - 2)
    crowded = min(inner, key=lambda at: generations[at + 1] - generations[at - 1])
    return generations[:crowded] + generations[crowded + 1 :]
