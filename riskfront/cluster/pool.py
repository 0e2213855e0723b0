"""Where mapped functions run: in this process, or on Ray actors. Same calls, same answers."""

import os
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from typing import Protocol

from riskfront.cluster.threads import one_thread
from riskfront.errors import RiskfrontError
from riskfront.models.problem import Item, Result, Shared

JOB_VARIABLE = "RAY_JOB_CONFIG_JSON_ENV_VAR"
MOST_PER_CORE = 4
MOST_ON_CLUSTER = 4_096


class Pool(Protocol):
    """`nodes` counts the items that each Ray node has done."""

    nodes: Counter[str]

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

    def __init__(self) -> None:
        self.nodes: Counter[str] = Counter()

    def map(
        self, function: Callable[[Shared, Item], Result], shared: Shared, items: Sequence[Item]
    ) -> list[Result]:
        with one_thread():
            return [function(shared, item) for item in items]


def cluster_address(address: str | None) -> str | None:
    """Give the cluster that a search would join. RAY_ADDRESS alone never makes it join one."""
    in_job = JOB_VARIABLE in os.environ
    return address or (os.environ.get("RAY_ADDRESS", "auto") if in_job else None)


@contextmanager
def open_pool(workers: int | None, address: str | None = None) -> Iterator[Pool]:
    """Give up to `workers` actors: by default one per core, or a fair share of a cluster."""
    address = cluster_address(address)
    most = MOST_ON_CLUSTER if address else MOST_PER_CORE * (os.cpu_count() or 1)
    if workers is not None and not 0 <= workers <= most:
        raise RiskfrontError(f"--workers must be from 0 to {most:,} here, not {workers:,}")
    if workers == 0:
        yield LocalPool()
        return
    from riskfront.cluster.actors import ActorPool
    from riskfront.cluster.session import ray_session

    with ray_session(address, workers), closing(ActorPool(workers)) as pool:
        yield pool
