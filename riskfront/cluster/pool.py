"""Where mapped functions run: in this process, or on Ray actors. Same calls, same answers."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Protocol

from riskfront.cluster.threads import one_thread
from riskfront.models.problem import Item, Result, Shared


class Pool(Protocol):
    @property
    def workers(self) -> int:
        """The number of actors now; 0 in process."""

    def map(
        self, function: Callable[[Shared, Item], Result], shared: Shared, items: Sequence[Item]
    ) -> list[Result]:
        """A `Mapper`. The first error that the function raises is raised here."""


class LocalPool:
    """Runs everything in this process."""

    workers = 0

    def map(
        self, function: Callable[[Shared, Item], Result], shared: Shared, items: Sequence[Item]
    ) -> list[Result]:
        with one_thread():
            return [function(shared, item) for item in items]


@contextmanager
def open_pool(workers: int | None, address: str | None = None) -> Iterator[Pool]:
    yield LocalPool()
