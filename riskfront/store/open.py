"""From a URL to a store."""

import os
from pathlib import Path

from platformdirs import user_data_path

from riskfront.errors import RiskfrontError, UnavailableError
from riskfront.store.sqlite import SqliteBackend
from riskfront.store.store import Store

VARIABLE = "RISKFRONT_STORE"


def open_store(url: str | None = None) -> Store:
    """Open `url`, or else RISKFRONT_STORE, or else the user's own SQLite file, and check it."""
    url = url or os.environ.get(VARIABLE)
    if not url:
        return Store(SqliteBackend(_default_path()))
    if url.startswith("sqlite:///"):
        return Store(SqliteBackend(_path_of(url)))
    if url.startswith(("redis://", "rediss://", "unix://")):
        from riskfront.store.redis import RedisBackend

        return Store(RedisBackend(url), shared_url=url)
    raise RiskfrontError("a store's URL starts with redis://, rediss://, unix:// or sqlite:///")


def _default_path() -> Path:
    folder = user_data_path("riskfront", appauthor=False)
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise UnavailableError(f"can't make the store's folder: {error}") from None
    return folder / "store.sqlite"


def _path_of(url: str) -> Path:
    """As in SQLAlchemy, a fourth slash starts an absolute path. People often leave it out."""
    path = Path(os.path.expanduser(url.removeprefix("sqlite:///")))  # noqa: PTH111
    for reading in (path.absolute(), "/" / path):
        if reading.parent.is_dir():
            return reading
    raise UnavailableError(f"can't use the store at {path}: there is no folder {path.parent}")
