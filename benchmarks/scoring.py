"""S8: `score` on a million loans, with reasons, beside pandas reading and writing the same files.

    python -m benchmarks.scoring [MODEL.json ...] [--rows N]

Without files it searches a simulated book, and takes the chosen and the largest member. Our time
is the whole command's, start-up included, and pandas' is not.
"""

import argparse
import subprocess
import sys
import tempfile
import time
import timeit
from pathlib import Path

import pandas as pd

from riskfront.analysis.scorer import Scorer
from riskfront.data.simulate import simulate
from riskfront.data.write import write_table
from riskfront.jobs.coordinator import run_search
from riskfront.jobs.export import export_model
from riskfront.jobs.resolve import resolve_model
from riskfront.jobs.runs import get_front
from riskfront.jobs.score import score_records
from riskfront.jobs.spec import RunSpec
from riskfront.store.open import open_store

# A child's peak memory starts from its parent's, so a small process stands between.
MEASURED = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def searched_models(folder):
    store = open_store(f"sqlite:///{folder / 'store.db'}")
    run_search(store, simulate(20_000, 1).frame, RunSpec(target="default"), "run", workers=0)
    front = get_front(store, "run")
    for member in dict.fromkeys([front.chosen, front.members[-1].id]):
        yield export_model(store, f"run/{member}", folder / f"{member}.json").out


def score_command(model, book, out):
    """Give the command's seconds and its peak memory in MB."""
    command = [sys.executable, "-m", "riskfront", "score", model, book, "--out", out]
    start = time.perf_counter()
    kilobytes = subprocess.check_output([sys.executable, "-c", MEASURED, *command])
    return time.perf_counter() - start, int(kilobytes) / 1_000


def pandas_seconds(book, scored):
    table = pd.read_csv(scored)
    reading = timeit.timeit(lambda: pd.read_csv(book), number=1)
    return reading + timeit.timeit(lambda: table.to_csv(scored, index=False), number=1)


def one_loan_seconds(model, frame):
    scorer, records = Scorer(model), frame.head(200).to_dict("records")
    runs = timeit.repeat(lambda: [score_records(scorer, [one]) for one in records], number=1)
    return min(runs) / len(records)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="*")
    parser.add_argument("--rows", type=int, default=1_000_000)
    arguments = parser.parse_args()
    frame, theirs = simulate(arguments.rows, 2).frame, None
    with tempfile.TemporaryDirectory() as name:
        book, out = Path(name) / "book.csv", Path(name) / "scored.csv"
        write_table(frame, book)
        print(f"{arguments.rows:,} loans, {book.stat().st_size / 1e6:.0f} MB")
        for path in arguments.models or searched_models(Path(name)):
            model = resolve_model(None, path).model
            one = one_loan_seconds(model, frame)  # this also compiles the kernels
            ours, megabytes = score_command(path, book, out)
            theirs = theirs or pandas_seconds(book, out)
            print(
                f"{model.family} of size {model.size}: score {ours:.1f} s, {megabytes:.0f} MB; "
                f"read_csv + to_csv {theirs:.1f} s; ratio {ours / theirs:.2f}; "
                f"one loan {one * 1e6:.0f} µs"
            )


if __name__ == "__main__":
    main()
