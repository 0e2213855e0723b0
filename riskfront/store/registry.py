"""Published models: immutable numbered versions, and a pointer with its history."""

import json
from dataclasses import dataclass

from riskfront.errors import ConflictError, NotFoundError
from riskfront.store.entries import Change, Entries, Json, check_free, encode


@dataclass(frozen=True)
class Move:
    """One setting of the pointer, with the caller's account of it."""

    version: int
    event: Json


@dataclass(frozen=True)
class Published:
    """`versions` holds each version's summary by number, from 1. `history` is oldest first."""

    name: str
    current: int
    versions: dict[int, Json]
    history: tuple[Move, ...]


@dataclass(frozen=True)
class Registry:
    """Nothing here is ever changed or removed, and each write is whole or absent."""

    entries: Entries

    def publish(
        self, name: str, summary: Json, model: bytes, event: Json, expected: int | None
    ) -> int:
        """Add the next version, point at it, and give its number.

        `expected` is the current version as the caller saw it, or None for a new name. If that
        is no longer so, or a run has the name, this raises `ConflictError`.
        """

        def decide(head: Json, now: float) -> Change:
            if head.get("kind") != "model":
                check_free(name, head)
            version = head.get("versions", 0) + 1
            parts = {f"summary {version}": encode(summary), f"version {version}": model}
            return _moved(name, head | {"versions": version}, Move(version, event), expected, parts)

        return self.entries.change(name, decide)["current"]

    def point(self, name: str, version: int, event: Json, expected: int) -> None:
        """Make an existing version the current one, if `expected` still is."""

        def decide(head: Json, now: float) -> Change:
            _check_version(name, self.entries.existing(name, head), version)
            return _moved(name, head, Move(version, event), expected, {})

        self.entries.change(name, decide)

    def current(self) -> dict[str, int]:
        """Give every published name's current version, in one round trip."""
        return {name: head["current"] for name, head in self.entries.heads()[0].items()}

    def get(self, name: str) -> Published:
        """Give all that is known of a name but the models themselves."""
        head, _ = self.entries.head(name)
        count = head["versions"]
        keys = [f"summary {number}" for number in range(1, count + 1)]
        keys += [f"move {number}" for number in range(head["moves"])]
        documents = [json.loads(part) for part in self.entries.parts(name, keys)]
        history = tuple(Move(**document) for document in documents[count:])
        return Published(name, head["current"], dict(enumerate(documents[:count], 1)), history)

    def version(self, name: str, version: int | None = None) -> tuple[int, Json, bytes]:
        """Give the number, summary and model of a version: by default the current one."""
        head, _ = self.entries.head(name)
        version = head["current"] if version is None else version
        _check_version(name, head, version)
        summary, model = self.entries.parts(name, [f"summary {version}", f"version {version}"])
        return version, json.loads(summary), model


def _check_version(name: str, head: Json, version: int) -> None:
    if not 1 <= version <= head["versions"]:
        raise NotFoundError(f"{name!r} has no version {version}; its newest is {head['versions']}")


def _moved(
    name: str, head: Json, move: Move, expected: int | None, parts: dict[str, bytes]
) -> Change:
    if head.get("current") != expected:
        raise ConflictError(f"somebody else has just changed {name!r}: look at it, and try again")
    moves = head.get("moves", 0)
    return Change(
        head | {"current": move.version, "moves": moves + 1},
        parts | {f"move {moves}": encode(vars(move))},
    )
