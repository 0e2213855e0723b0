"""The `mamdani`, `fis` and `anfis` families: beside their peers, and at the edges of size.

    python -m benchmarks.fuzzy [anfis] [mamdani] [budget] [scale] [--books A,B] [--seed N]

anfis, mamdani  AUC and the time of one fit and prediction on one core, on the same folds
budget          S6: the Bank Melli paper's ten million evaluations, beside ex-fuzzy's rate
scale           a default search on many loans, and on many columns
"""

import argparse
from tempfile import TemporaryDirectory
from time import perf_counter

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from benchmarks.accuracy import EX_FUZZY
from benchmarks.books import path_of
from benchmarks.families import WARMED, measure, show
from benchmarks.peers import run_peer
from riskfront import FrontClassifier
from riskfront.data.simulate import simulate
from riskfront.jobs.coordinator import run_search
from riskfront.jobs.spec import RunSpec
from riskfront.store.open import open_store

PEER_EVALUATIONS = 100_000
TIMED_GENERATIONS = 40


def anfis(books, seed):
    for book in books:
        print(book)
        show("anfis", *measure(book, seed, family="anfis"))
        show("anfis, ga", *measure(book, seed, family="anfis", optimizer="ga"))
        # Of five settings tried, the best on each of the two books
        for epochs in (30, 100):
            settings = {"columns": 5, "sets": 2, "epochs": epochs}
            result = run_peer("neuro_fuzzy:anfis_toolbox", book, WARMED, seed, **settings)
            show(f"anfis-toolbox, {epochs} epochs", **result)


def mamdani(books, seed):
    for book in books:
        print(book)
        show("fis", *measure(book, seed, family="fis"))
        show("mamdani", *measure(book, seed, family="mamdani"))
        show("mamdani, loss=rmse", *measure(book, seed, family="mamdani", options={"loss": "rmse"}))
        show("ex-fuzzy", **run_peer("classic:ex_fuzzy", book, seed=seed, **EX_FUZZY))


def budget(books, seed):
    """Both sides evaluate on 800 of the 1,000 loans, with 12 rules of three conditions at most."""
    settings = {"rules": 12, "population": 100, "generations": TIMED_GENERATIONS}
    timed = run_peer("classic:ex_fuzzy", "german_statlog", (0, 0), **settings)["seconds"]
    theirs = timed * PEER_EVALUATIONS / (100 * TIMED_GENERATIONS)
    spec = RunSpec(target="default", family="mamdani", holdout=0, population=10_000)
    with TemporaryDirectory() as folder:
        store = open_store(f"sqlite:///{folder}/store.db")
        for generations in (1, 1_000):
            started = perf_counter()
            exact = spec.model_copy(update={"generations": generations})
            run = run_search(store, path_of("german_statlog"), exact, workers=0)
    ours = perf_counter() - started
    print(
        f"S6: {run.evaluations:,} evaluations in {ours:.1f} s, "
        f"{ours / run.evaluations * 1e6:.2f} µs each; ex-fuzzy needs {theirs:.0f} s for "
        f"{PEER_EVALUATIONS:,}, going by its first {100 * TIMED_GENERATIONS:,}; "
        f"ratio {theirs / ours:.1f}"
    )


def scale(books, seed):
    for rows, extra in ((500, 0), (100_000, 0), (1_000_000, 0), (5_000, 480)):
        frame = simulate(rows, seed).frame.drop(columns=["issue_date", "borrower_id"])
        noise = np.random.default_rng(seed).normal(size=(rows, extra))
        inputs = frame.drop(columns="default").join(pd.DataFrame(noise).add_prefix("noise"))
        for family in ("fis", "anfis", "mamdani"):
            started = perf_counter()
            FrontClassifier(family).fit(inputs, frame["default"])
            seconds = perf_counter() - started
            print(f"{rows:>9,} loans × {inputs.shape[1]:3} columns  {family:8} {seconds:5.1f} s")


PARTS = {part.__name__: part for part in (anfis, mamdani, budget, scale)}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=", ".join(PARTS))
    parser.add_argument("--books", default="australian,german_statlog")
    parser.add_argument("--seed", type=int, default=0, help="of the folds")
    arguments = parser.parse_args()
    threadpool_limits(1)
    for name in arguments.parts or PARTS:
        PARTS[name](arguments.books.split(","), arguments.seed)
