"""A store in one SQLite file, for one machine."""

import sqlite3
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

from riskfront.errors import UnavailableError

BUSY_SECONDS = 30
TABLES = """
CREATE TABLE IF NOT EXISTS riskfront_heads (name TEXT PRIMARY KEY, head BLOB NOT NULL);
CREATE TABLE IF NOT EXISTS riskfront_parts (
    name TEXT, key TEXT, value BLOB NOT NULL, PRIMARY KEY (name, key)
);
"""


class SqliteBackend:
    """Each call has its own connection, so threads and processes share nothing but the file."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.url = f"sqlite:///{path}"
        with self._transaction() as database:
            database.executescript(TABLES)

    def head(self, name: str) -> tuple[bytes | None, float]:
        with self._transaction() as database:
            return _head(database, name), time.time()

    def heads(self) -> tuple[dict[str, bytes], float]:
        with self._transaction() as database:
            return dict(database.execute("SELECT name, head FROM riskfront_heads")), time.time()

    def parts(self, name: str, keys: Sequence[str]) -> list[bytes | None]:
        query = "SELECT value FROM riskfront_parts WHERE name = ? AND key = ?"
        with self._transaction() as database:
            rows = [database.execute(query, (name, key)).fetchone() for key in keys]
        return [row and row[0] for row in rows]

    def swap(
        self,
        name: str,
        old: bytes | None,
        new: bytes | None,
        put: Mapping[str, bytes],
        drop: Sequence[str],
    ) -> bool:
        with self._transaction("IMMEDIATE") as database:
            if _head(database, name) != old:
                return False
            if new is None:
                database.execute("DELETE FROM riskfront_heads WHERE name = ?", (name,))
                database.execute("DELETE FROM riskfront_parts WHERE name = ?", (name,))
                return True
            database.execute("REPLACE INTO riskfront_heads VALUES (?, ?)", (name, new))
            database.executemany(
                "REPLACE INTO riskfront_parts VALUES (?, ?, ?)",
                [(name, key, value) for key, value in put.items()],
            )
            database.executemany(
                "DELETE FROM riskfront_parts WHERE name = ? AND key = ?",
                [(name, key) for key in drop],
            )
            return True

    @contextmanager
    def _transaction(self, lock: str = "DEFERRED") -> Iterator[sqlite3.Connection]:
        try:
            with closing(sqlite3.connect(self.path, BUSY_SECONDS)) as database, database:
                database.execute(f"BEGIN {lock}")
                yield database
        except sqlite3.Error as error:
            raise UnavailableError(f"can't use the store at {self.path}: {error}") from None


def _head(database: sqlite3.Connection, name: str) -> bytes | None:
    row = database.execute("SELECT head FROM riskfront_heads WHERE name = ?", (name,)).fetchone()
    return row and row[0]
