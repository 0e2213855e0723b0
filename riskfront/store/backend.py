"""All that a database must do to hold a store. Leases and versions are built on it, once."""

from collections.abc import Mapping, Sequence
from typing import Protocol


class Backend(Protocol):
    """Entries by name. Each has a small head, which guards any number of named parts.

    Every method is atomic, may be called from any thread, and raises `UnavailableError` when the
    database can't be reached or can't take the write.
    """

    @property
    def url(self) -> str:
        """Where the database is, without a password."""

    def head(self, name: str) -> tuple[bytes | None, float]:
        """Give the entry's head, and the database's clock in seconds."""

    def heads(self) -> tuple[dict[str, bytes], float]:
        """Give every entry's head, and the database's clock."""

    def parts(self, name: str, keys: Sequence[str]) -> list[bytes | None]:
        """Give one or more parts of an entry, with None for those that it lacks."""

    def swap(
        self,
        name: str,
        old: bytes | None,
        new: bytes | None,
        put: Mapping[str, bytes],
        drop: Sequence[str],
    ) -> bool:
        """If the head is still `old`, make it `new` and change the parts; if not, do nothing.

        An `old` of None creates the entry. A `new` of None deletes it with all its parts, and
        works even when the database is full.
        """
