"""Scoring one loan over HTTP, beside an empty FastAPI endpoint on the same kind of server.

    python -m benchmarks.http [rate] [soak]

The load comes from wrk. Every request carries a different loan from the one before.
"""

import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from urllib.request import ProxyHandler, build_opener

HOST = "127.0.0.1"
ROUNDS, SECONDS, SOAK_SECONDS = 3, 2, 60
CONNECTIONS = (1, 32)
TARGET = 0.5

SCRIPT = """
local requests, turn = {}, 0
function init(arguments)
  for loan in io.lines(arguments[1]) do
    requests[#requests + 1] = wrk.format("POST", nil, {["Content-Type"] = "application/json"}, loan)
  end
end
function request()
  turn = turn % #requests + 1
  return requests[turn]
end
function done(summary, latency)
  local errors = summary.errors
  print(summary.requests, summary.duration, latency:percentile(99),
    errors.connect + errors.read + errors.write + errors.status + errors.timeout)
end
"""


def serve_empty(port):
    from fastapi import FastAPI

    from riskfront.service.server import server_for

    app = FastAPI(telemetry={"tracing": False, "metrics": False, "logs": False})

    @app.get("/health")
    @app.post("/empty")
    async def empty():
        return {}

    server = server_for(app)
    server.config.host, server.config.port = HOST, port
    server.run()


@contextmanager
def serving(*arguments):
    with socket.create_server((HOST, 0)) as probe:
        port = probe.getsockname()[1]
    url = f"http://{HOST}:{port}"
    command = [sys.executable, *arguments, str(port)]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as child:
        try:
            while not answers(f"{url}/health"):
                assert child.poll() is None, "the server ended"
                time.sleep(0.1)
            yield url
        finally:
            child.terminate()


def answers(url):
    try:
        return build_opener(ProxyHandler({})).open(url).status == 200
    except OSError:
        return False


def prepare(folder):
    """Publish a model, and write loans that have its columns and no others."""
    from riskfront import Client

    store = f"sqlite:///{folder / 'store.db'}"
    client = Client(store)
    book = client.simulate(8_000).drop(columns=["issue_date", "borrower_id"])
    client.search(book, "default", name="run", max_size=16, generations=0, workers=0)
    version = client.publish("run", "retail")
    columns = list(client.model("retail").inputs.positions)
    client.simulate(1_000, seed=1)[columns].to_json(folder / "loans", orient="records", lines=True)
    (folder / "load.lua").write_text(SCRIPT)
    print(f"A rules model of size {version.size} on {len(columns)} columns, with reasons")
    return store


def load(folder, url, connections, seconds):
    command = ["wrk", "-t1", f"-c{connections}", f"-d{seconds}s", "-s", folder / "load.lua", url]
    output = subprocess.check_output([*command, "--", folder / "loans"], text=True)
    requests, micros, p99, errors = map(float, output.splitlines()[-1].split())
    return {"requests": requests, "rate": requests / micros * 1e6, "p99": p99, "errors": errors}


def compare_rates(folder, scoring):
    with serving("-m", "benchmarks.http", "empty") as other:
        empty = f"{other}/empty"
        load(folder, scoring, 1, 1)
        print("connections  empty/s  score/s  ratio  99% ms  errors")
        for connections in CONNECTIONS:
            rounds = [
                [load(folder, url, connections, SECONDS) for url in (empty, scoring)]
                for _ in range(ROUNDS)
            ]
            theirs, ours = (median(pair[side]["rate"] for pair in rounds) for side in (0, 1))
            slowest = median(pair[1]["p99"] for pair in rounds) / 1_000
            errors = sum(one["errors"] for pair in rounds for one in pair)
            print(
                f"{connections:11} {theirs:8,.0f} {ours:8,.0f} {ours / theirs:6.2f} "
                f"{slowest:7.1f} {errors:7.0f}  (target {TARGET})"
            )


def soak(folder, scoring):
    found = load(folder, scoring, 64, SOAK_SECONDS)
    print(
        f"{SOAK_SECONDS} s on 64 connections: {found['requests']:,.0f} requests, "
        f"{found['errors']:.0f} errors, 99% within {found['p99'] / 1_000:.1f} ms"
    )


def main(parts):
    if not shutil.which("wrk"):
        sys.exit("this benchmark needs wrk: apt-get install wrk")
    with TemporaryDirectory() as name:
        folder = Path(name)
        store = prepare(folder)
        with serving("-m", "riskfront", "serve", "--json", "--store", store, "--port") as url:
            for part in parts:
                {"rate": compare_rates, "soak": soak}[part](folder, f"{url}/api/score/retail")


if __name__ == "__main__":
    if sys.argv[1:2] == ["empty"]:
        serve_empty(int(sys.argv[2]))
    else:
        main(sys.argv[1:] or ["rate", "soak"])
