"""This process's connection to Ray: a private one on loopback, or a cluster that it joins."""

import logging
import os
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from secrets import token_hex
from tempfile import TemporaryDirectory
from typing import Any
from unittest.mock import patch

import ray
from ray._private import ray_constants
from ray._private.node import Node
from ray._raylet import AuthenticationTokenLoader  # type: ignore[attr-defined]

from riskfront.cluster.environment import environment
from riskfront.cluster.reach import knock
from riskfront.errors import RiskfrontError, UnavailableError

GCS_PORT = 6379
DIRECT_BYTES = 2**20
"""A larger message goes through the object store. At Ray's own 100 kB, that doubles its cost."""

# Ray's processes die with the thread that started them, so one lasting thread does that. It also
# takes turns between the pools of a server, which share the one connection that Ray allows.
_keeper = ThreadPoolExecutor(1, thread_name_prefix="ray")
_connection = ExitStack()
_users = 0


@contextmanager
def ray_session(address: str | None, cpus: int | None = None) -> Iterator[None]:
    """Join the cluster at `address`, or start a private Ray. A connection that exists is used."""
    if address is not None:
        _check(address)
    try:
        _keeper.submit(_enter, address, cpus).result()
        yield
    finally:
        _keeper.submit(_leave).result()


def _enter(address: str | None, cpus: int | None) -> None:
    global _users
    _users += 1
    if ray.is_initialized():
        return
    # Ray prints its warnings to standard output, whatever it is told, and `--json` owns that.
    _connection.enter_context(patch("ray._private.worker.print_to_stdstream", _ignore))
    if address is None:
        _start(cpus)
    else:
        _join(address)


def _leave() -> None:
    global _users
    _users -= 1
    if not _users:
        _connection.close()


def _start(cpus: int | None) -> None:
    """Start a Ray that listens on loopback only, takes only our token, and calls nobody."""
    # A socket's path holds about 100 bytes, and Ray needs most of them: TMPDIR may be too long.
    short = "/tmp" if os.access("/tmp", os.W_OK) else None
    folder = _connection.enter_context(
        TemporaryDirectory(prefix="riskfront-", dir=short, ignore_cleanup_errors=True)
    )
    settings = {
        "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
        "RAY_AUTH_TOKEN": token_hex(),
        "RAY_USAGE_STATS_ENABLED": "0",
        "PYTHONPATH": os.pathsep.join(sys.path),
    }
    tokens = AuthenticationTokenLoader.instance()
    tokens.reset_cache()
    _connection.callback(tokens.reset_cache)
    _connection.callback(ray.shutdown, wait_for_processes=True)
    # Even with the dashboard off, Ray starts its server, which asks three clouds' metadata
    # addresses where it is. No option turns that off, or the autoscaler and the log tailer.
    with (
        environment(**settings),
        patch.multiple(
            ray_constants, ENABLE_RAY_CLUSTER=False, RAY_ENABLE_UV_RUN_RUNTIME_ENV=False
        ),
        patch.multiple(
            Node, start_api_server=_ignore, start_monitor=_ignore, start_log_monitor=_ignore
        ),
    ):
        _init(
            "local",
            num_cpus=cpus,
            num_gpus=0,
            include_dashboard=False,
            _temp_dir=folder,
            _system_config={
                "max_direct_call_object_size": DIRECT_BYTES,
                "worker_niceness": 0,  # at Ray's own 15, any other busy program starves a search
            },
        )


def _check(address: str) -> None:
    if "://" in address:
        raise RiskfrontError(
            "to join a cluster from one of its nodes, --address is HOST:PORT or auto; "
            "from anywhere else, use `riskfront submit`"
        )
    if address != "auto":
        knock(address, GCS_PORT)


def _join(address: str) -> None:
    _connection.callback(ray.shutdown)
    with patch.object(ray_constants, "RAY_ENABLE_UV_RUN_RUNTIME_ENV", False):
        _init(address)


def _init(address: str, **options: Any) -> None:
    try:
        ray.init(address, logging_level=logging.CRITICAL, log_to_driver=False, **options)
    except (OSError, RuntimeError, ValueError) as error:
        action = "start Ray (--workers 0 needs none)" if address == "local" else "join Ray"
        raise UnavailableError(f"can't {action}: {error}") from None


def _ignore(*arguments: object, **options: object) -> None:
    pass
