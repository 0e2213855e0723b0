"""A real Redis for tests, and fixtures that run a test on both back ends."""

import shutil
import socket
import subprocess
import time

import pytest
import redis

from riskfront.store.open import open_store


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_until(condition, seconds=120):
    """Give the condition's first true value."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)
    return value


class RedisServer:
    """A redis-server on a free loopback port. It can be killed and started again."""

    def __init__(self, folder, *options, password=None):
        assert shutil.which("redis-server"), "redis-server is missing: `make test` installs it"
        self.port = free_port()
        self.url = f"redis://{f':{password}@' if password else ''}127.0.0.1:{self.port}/0"
        self.client = redis.Redis.from_url(self.url)
        self.command = ["redis-server", "--bind", "127.0.0.1", "--port", str(self.port)]
        self.command += ["--dir", str(folder), "--save", "", "--requirepass", password or ""]
        self.command += options

    def move_to(self, enter, address, socket_file):
        """Listen inside another network namespace, and stay within reach by a socket file."""
        self.command = [*enter, *self.command, "--bind", address, "--port", "6379"]
        self.command += ["--unixsocket", str(socket_file)]
        self.url = self.url.replace("redis://", "unix://").partition("127.")[0] + str(socket_file)
        self.client = redis.Redis.from_url(self.url)

    def start(self):
        self.process = subprocess.Popen(self.command, stdout=subprocess.DEVNULL)
        wait_until(self._answers)
        return self

    def kill(self, *_):
        self.process.kill()
        self.process.wait()

    __enter__, __exit__ = start, kill

    def _answers(self):
        assert self.process.poll() is None, "redis-server ended at once"
        try:
            return self.client.ping()
        except redis.ConnectionError:
            return False


@pytest.fixture(scope="session")
def redis_server(tmp_path_factory):
    with RedisServer(tmp_path_factory.mktemp("redis")) as server:
        yield server


@pytest.fixture
def redis_url(redis_server):
    """An empty Redis."""
    redis_server.client.flushall()
    return redis_server.url


@pytest.fixture(params=["sqlite", "redis"])
def store_url(request, tmp_path):
    if request.param == "redis":
        return request.getfixturevalue("redis_url")
    return f"sqlite:///{tmp_path / 'both.sqlite'}"


@pytest.fixture
def store(store_url):
    return open_store(store_url)
