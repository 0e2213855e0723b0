"""Seconds for each command and interface, by family and shape of book, to find the worst gap.

    python -m benchmarks.survey [--shapes SHAPE ...] [--families FAMILY ...] [--store redis]
    python -m benchmarks.survey --cold

Commands are whole processes with default settings, so they include start-up and, for `search`,
starting Ray. "read" is `pandas.read_csv` of the same file in a process of its own. `--cold` times
the demo with and without numba's cache.
"""

import argparse
import os
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

import numpy as np
import pandas as pd
from fastapi.testclient import TestClient

from riskfront import Client
from riskfront.data.simulate import simulate
from riskfront.data.write import write_table
from riskfront.models.families import BUILT_IN
from riskfront.service.app import create_app
from tests.servers import RedisServer

SHAPES = {"500": (500, 0), "50k": (50_000, 0), "1M": (1_000_000, 0), "wide": (5_000, 475)}


def book_of(rows, noise_columns):
    frame = simulate(rows, seed=11).frame
    noise = np.random.default_rng(11).lognormal(size=(rows, noise_columns)).round(3)
    return pd.concat([pd.DataFrame(noise).add_prefix("ratio_"), frame], axis=1)


def timed(job, *arguments):
    started = perf_counter()
    job(*arguments)
    return perf_counter() - started


def python(*arguments, **options):
    done = subprocess.run([sys.executable, *map(str, arguments)], capture_output=True, **options)
    if done.returncode and (done.stderr or "monitor" not in arguments):  # an alert exits with 1
        raise SystemExit(done.stderr.decode())


def survey(folder, book, frame, family, name, store):
    commands = {
        "search": (
            book,
            "--target=default",
            "--loan-type=loan_type",
            "--family",
            family,
            "--name",
            name,
        ),
        "front": (name,),
        "show": (name,),
        "publish": (name, "--as", f"{name}-model", "--force"),
        "score": (name, book, "--out", folder / "scored.csv"),
        "rank": (name, book),
        "monitor": (name, book),
        "report": (name, book, "--out", folder / "report.html"),
    }
    row = {
        command: timed(python, "-m", "riskfront", command, *arguments, "--store", store)
        for command, arguments in commands.items()
    }
    client = Client(store)
    client.score(name, frame.head(2))
    row["Client.score"] = timed(client.score, name, frame)
    loans = frame.head(500).to_json(orient="records", date_format="iso")
    with TestClient(create_app(client.store), base_url="http://localhost") as http:

        def post():
            body, headers = f'{{"loans": {loans}}}', {"content-type": "application/json"}
            http.post(
                f"/api/score-batch/{name}-model", content=body, headers=headers
            ).raise_for_status()

        post()
        row["HTTP 500"] = timed(post)
    front = client.front(name)
    chosen = front[front["chosen"]].iloc[0]
    return row | {"size": chosen["size"], "holdout AUC": chosen["holdout_auc"]}


def cold(folder):
    settings = {"NUMBA_CACHE_DIR": str(folder), "RISKFRONT_STORE": f"sqlite:///{folder}/store.db"}
    for label in ("first", "second"):
        seconds = timed(
            lambda: python("-m", "riskfront", "demo", env=os.environ | settings, cwd=folder)
        )
        print(f"The {label} demo after installing: {seconds:.1f} s")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shapes", nargs="+", default=list(SHAPES), choices=SHAPES)
    parser.add_argument("--families", nargs="+", default=list(BUILT_IN), choices=BUILT_IN)
    parser.add_argument("--store", default="sqlite", choices=("sqlite", "redis"))
    parser.add_argument("--cold", action="store_true")
    asked = parser.parse_args()
    with ExitStack() as stack:
        folder = Path(stack.enter_context(TemporaryDirectory()))
        if asked.cold:
            return cold(folder)
        store = f"sqlite:///{folder}/store.db"
        if asked.store == "redis":
            store = stack.enter_context(RedisServer(folder)).url
        for shape in asked.shapes:
            frame, book = book_of(*SHAPES[shape]), folder / "book.csv"
            write_table(frame, book)
            read = timed(python, "-c", f"import pandas; pandas.read_csv({str(book)!r})")
            rows = {
                family: survey(folder, book, frame, family, f"{family}-{shape}", store)
                for family in asked.families
            }
            print(f"\n{shape}: {len(frame):,} × {frame.shape[1]}, {asked.store}; read {read:.2f} s")
            print(pd.DataFrame(rows).T.round(3).to_string(), flush=True)
    return None


if __name__ == "__main__":
    main()
