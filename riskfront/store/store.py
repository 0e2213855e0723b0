"""The store as jobs see it: runs and published models, under one set of names."""

from riskfront.store.backend import Backend
from riskfront.store.entries import Entries, Kind, check_free, parse, read_head
from riskfront.store.registry import Registry
from riskfront.store.runs import Runs


class Store:
    """Holds JSON and bytes, and knows nothing of their meaning. Threads may share one.

    A missing thing raises `NotFoundError`, a clash `ConflictError`, and a database that is down
    or full `UnavailableError`. `shared_url` is set if other machines can use the store. It may
    hold a password, so it is only ever handed to a job.
    """

    def __init__(self, backend: Backend, shared_url: str | None = None) -> None:
        self.backend = backend
        self.shared_url = shared_url
        self.runs = Runs(Entries(backend, "run"))
        self.models = Registry(Entries(backend, "model"))

    @property
    def url(self) -> str:
        """Where the store is, without a password."""
        return self.backend.url

    def kind_of(self, name: str) -> Kind | None:
        return parse(read_head(self.backend, name)[0]).get("kind")

    def check_free(self, name: str) -> None:
        """Refuse a name that is malformed or taken. Creating a run checks again, atomically."""
        check_free(name, parse(read_head(self.backend, name)[0]))
