"""The one name space that runs and published models share, and atomic changes to an entry."""

import json
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias

from riskfront.errors import ConflictError, NotFoundError, RiskfrontError
from riskfront.store.backend import Backend

FORMAT = 1
NAME = re.compile(r"\w[\w.+-]{0,99}")
NOUNS = {"run": "run", "model": "published model"}

Json: TypeAlias = dict[str, Any]
Kind: TypeAlias = Literal["run", "model"]


@dataclass(frozen=True)
class Change:
    """An entry's next head, or None to delete it, and the parts to write and to remove."""

    head: Json | None
    put: Mapping[str, bytes] = field(default_factory=dict)
    drop: Sequence[str] = ()


@dataclass(frozen=True)
class Entries:
    """The entries of one kind."""

    backend: Backend
    kind: Kind

    def head(self, name: str) -> tuple[Json, float]:
        """Give the entry's head and the store's clock."""
        raw, now = read_head(self.backend, name)
        return self.existing(name, parse(raw)), now

    def heads(self) -> tuple[dict[str, Json], float]:
        raws, now = self.backend.heads()
        heads = {name: parse(raw) for name, raw in sorted(raws.items())}
        return {name: head for name, head in heads.items() if self._is_mine(head)}, now

    def parts(self, name: str, keys: Sequence[str]) -> list[bytes]:
        parts = self.backend.parts(name, keys) if keys else []
        if None in parts:
            raise NotFoundError(f"{name!r} no longer has its {keys[parts.index(None)]}")
        return [part for part in parts if part is not None]

    def change(self, name: str, decide: Callable[[Json, float], Change]) -> Json:
        """Apply `decide(head, now)`, again if another writer came between. No entry is `{}`."""
        while True:
            old, now = read_head(self.backend, name)
            head = parse(old)
            change = decide(head, now)
            stamp = {"format": FORMAT, "kind": self.kind, "revision": head.get("revision", 0) + 1}
            new = None if change.head is None else encode(change.head | stamp)
            if self.backend.swap(name, old, new, change.put, change.drop):
                return change.head or {}

    def existing(self, name: str, head: Json) -> Json:
        if self._is_mine(head):
            return head
        if head:
            raise NotFoundError(f"{name!r} is a {NOUNS[head['kind']]}, not a {NOUNS[self.kind]}")
        raise NotFoundError(f"there is no {NOUNS[self.kind]} {name!r} in {self.backend.url}")

    def _is_mine(self, head: Json) -> bool:
        return head.get("kind") == self.kind


def check_name(name: str) -> None:
    """Refuse a name that a MODEL reference would read as something else."""
    if not NAME.fullmatch(name) or name.lower().endswith(".json"):
        raise RiskfrontError(
            f"{name!r} can't be a name: use up to 100 letters, digits and . _ + -, "
            "starting with a letter or digit, and not ending in .json"
        )


def check_free(name: str, head: Json) -> None:
    check_name(name)
    if head:
        raise ConflictError(f"the name {name!r} is taken by a {NOUNS[head['kind']]}")


def read_head(backend: Backend, name: str) -> tuple[bytes | None, float]:
    """No entry has a malformed name, and a database may be unable even to encode one."""
    return backend.head(name) if NAME.fullmatch(name) else (None, 0.0)


def parse(raw: bytes | None) -> Json:
    head = json.loads(raw) if raw else {}
    if head and head["format"] != FORMAT:
        raise RiskfrontError(
            f"the store holds format {head['format']}, and this riskfront reads format {FORMAT}"
        )
    return head


def encode(document: Any) -> bytes:
    return json.dumps(document, separators=(",", ":")).encode()
