"""A real Ray cluster and a Redis on a private network with no way out.

The laptop, which also has the switch and Redis, is one network namespace. Each node has its own
network and process namespaces, so that killing its first process ends all of it at once.
"""

import json
import os
import re
import secrets
import shutil
import signal
import subprocess
import sys
import tempfile
from contextlib import suppress
from itertools import count
from pathlib import Path

from riskfront.store.open import open_store
from tests.servers import RedisServer, wait_until

NET = "10.77.0"
LAPTOP, HEAD = f"{NET}.1", f"{NET}.2"
JOBS, GCS = f"http://{HEAD}:8265", f"{HEAD}:6380"
FOREIGN = re.compile(r"^RAY_|^RISKFRONT_|_proxy$", re.IGNORECASE)
IS_ROOT = os.geteuid() == 0


class Machine:
    """Namespaces that last until they are killed, or until the test's own process ends."""

    def __init__(self, address, environment, command):
        self.address = address
        kept = {name: value for name, value in os.environ.items() if not FOREIGN.search(name)}
        path = f"{Path(sys.executable).parent}:{os.environ['PATH']}:/usr/sbin"
        self.environment = kept | {"PATH": path} | environment
        self.process = subprocess.Popen(
            [*command, "sh", "-c", "echo made && read nothing"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
        )
        assert self.process.stdout.readline(), self.process.stderr.read()
        forked = _pgrep("--parent", self.process.pid)
        self.pid = forked[0] if forked else self.process.pid
        self.enter = ["nsenter", f"--target={self.pid}", "--net"]
        self.enter += ["--pid", "--mount", "--uts"] if forked else []
        self.enter += [] if IS_ROOT else ["--user", "--preserve-credentials"]

    def start(self, *command, **settings):
        return subprocess.Popen(
            [*self.enter, *map(str, command)],
            env=self.environment | settings,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )

    def run(self, *command, **settings):
        return output_of(self.start(*command, **settings))

    def riskfront(self, *arguments):
        return json.loads(self.run("riskfront", *arguments, "--json"))

    def processes(self, pattern):
        return _pgrep("--ns", self.pid, "--nslist", "net", "--full", pattern)

    def kill(self):
        kill_9(self.pid)
        self.process.communicate()


class Cluster:
    """`store` reaches the cluster's Redis from outside, through a socket file."""

    def __enter__(self):
        self.folder = Path(tempfile.mkdtemp(prefix="nodes-", dir="/tmp"))
        self.nodes, self.laptop, self.redis = [], None, None
        self._numbers = count(2)
        try:
            self._start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        for server in filter(None, [*self.nodes, self.redis, self.laptop]):
            server.kill()
        shutil.rmtree(self.folder, ignore_errors=True)

    @property
    def head(self):
        return self.nodes[0]

    def add_nodes(self, how_many=1):
        nodes = [self._plug_in() for _ in range(how_many)]
        for start in [self._start_ray(node, f"--address={GCS}") for node in nodes]:
            output_of(start)
        return nodes

    def lose(self, node, silently):
        """A node that is unplugged first closes no connection: the others must time out."""
        if silently:
            node.run("ip", "link", "set", "wire", "down")
        self.nodes.remove(node)
        node.kill()

    def _start(self):
        password = secrets.token_hex()
        (self.folder / "ray_bootstrap_config.yaml").write_text("{}")
        self._environment = {
            "HOME": str(self.folder),
            "RAY_AUTH_TOKEN": secrets.token_hex(),
            "RAY_worker_niceness": "0",
            "RAY_USAGE_STATS_ENABLED": "0",
            "RAY_USAGE_STATS_REPORT_URL": "none",
            "RISKFRONT_STORE": f"redis://:{password}@{LAPTOP}:6379/0",
        }
        self.laptop = new_laptop(self._environment)
        self.redis = RedisServer(self.folder, "--appendonly", "yes", password=password)
        self.redis.move_to(self.laptop.enter, LAPTOP, self.folder / "redis.sock")
        self.store = open_store(self.redis.start().url)
        options = ["--head", "--port=6380", f"--dashboard-host={HEAD}"]
        output_of(self._start_ray(self._plug_in(), *options))
        self.add_nodes(2)

    def _plug_in(self):
        number = next(self._numbers)
        unshare = [*self.laptop.enter, "unshare", "--net", "--pid", "--fork", "--mount-proc"]
        unshare += ["--uts"]
        node = Machine(f"{NET}.{number}", self._environment, unshare)
        self.nodes.append(node)
        _ip(
            self.laptop,
            f"link add port{number} type veth peer name wire netns {node.pid}",
            f"link set port{number} master wire up",
        )
        _ip(node, *_addressed(node.address))
        node.run("hostname", node.address)  # with no route out, Ray finds its address by name
        return node

    def _start_ray(self, node, *options):
        own = [f"--node-ip-address={node.address}", f"--temp-dir={self.folder}/{node.address}"]
        size = ["--num-cpus=1", "--object-store-memory=200000000"]
        return node.start("ray", "start", *own, *size, *options)

    def wait_for(self, name, condition):
        """Give the run's record once it meets a condition, which it must do before it ends."""

        def met():
            if self.store.kind_of(name) is None:
                return None
            record = self.store.runs.get(name).record
            if condition(record):
                return record
            assert record["state"] in ("queued", "running"), record
            return None

        return wait_until(met)


def new_laptop(environment):
    unshare = ["unshare", "--net", *([] if IS_ROOT else ["--map-root-user"])]
    laptop = Machine(LAPTOP, environment, unshare)
    # A bridge with no hardware address of its own borrows a port's, and changes it with that node.
    _ip(laptop, "link add wire address 02:00:00:00:00:01 type bridge", *_addressed(LAPTOP))
    return laptop


def output_of(process):
    out, err = process.communicate()
    assert process.returncode == 0, err or out
    return out


def kill_9(pid):
    with suppress(ProcessLookupError):
        os.kill(pid, signal.SIGKILL)


def _addressed(address):
    return f"address add {address}/24 dev wire", "link set wire up", "link set lo up"


def _ip(machine, *commands):
    machine.run("sh", "-ec", "; ".join(f"ip {command}" for command in commands))


def _pgrep(*options):
    found = subprocess.run(["pgrep", *map(str, options)], capture_output=True, text=True)
    return [int(pid) for pid in found.stdout.split()]
