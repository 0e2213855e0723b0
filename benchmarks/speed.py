"""The `rules` search, the estimator and the commands, beside their peers.

python -m benchmarks.speed [evaluations | reach | predict | start ...] [--books BOOK ...]
"""

import argparse
import json
import subprocess
import sys
import timeit
from statistics import mean
from tempfile import TemporaryDirectory
from time import perf_counter
from unittest.mock import patch

from numpy import fmax
from sklearn.metrics import roc_auc_score
from threadpoolctl import threadpool_limits

from benchmarks.accuracy import EX_FUZZY, kept
from benchmarks.books import FIVE, folds_of, path_of, read
from benchmarks.peers import run_peer
from benchmarks.peers.encoding import text_columns
from riskfront import FrontClassifier
from riskfront.data.simulate import simulate
from riskfront.jobs.coordinator import run_search
from riskfront.jobs.spec import RunSpec
from riskfront.models.rules.family import EVOLVED_SIZE, RulesProblem
from riskfront.store.open import open_store

# Generations for riskfront and for ex-fuzzy: some seconds each.
EFFORT = {"german_statlog": (2_000, 30), "taiwan": (400, 5)}
# Its best mean test AUC on these folds in a wider search of its settings than is run here.
BEST_OF_EX_FUZZY = dict(zip(FIVE, (0.924, 0.714, 0.844, 0.644, 0.740), strict=True))


def seconds(job, number=1, repeat=3):
    return min(timeit.repeat(job, number=number, repeat=repeat)) / number


def evaluations(books):
    """S1: evaluations per second of the whole loop, on one core and four fifths of a book.

    Both sides may use 24 conditions, three to a rule. ex-fuzzy's count includes its cache hits.
    """
    for book in (book for book in EFFORT if book in books):
        generations, their_generations = EFFORT[book]
        sizes, evaluate = [], RulesProblem.evaluate

        def watched(problem, genomes, sizes=sizes, evaluate=evaluate):
            objectives = evaluate(problem, genomes)
            sizes.append(objectives[:, 1].mean())
            return objectives

        with TemporaryDirectory() as folder, patch.object(RulesProblem, "evaluate", watched):
            store = open_store(f"sqlite:///{folder}/store.db")
            for count in (1, generations):  # the first run loads the compiled kernels
                spec = RunSpec(target="default", generations=count)
                run = run_search(store, path_of(book), spec, workers=0)
        ours = run.evaluations_per_second
        print(f"S1 {book}, {run.rows:,} rows: {ours:,.0f} a second at mean size {mean(sizes):.1f}")
        settings = {"rules": EVOLVED_SIZE // 3, "population": 100, "generations": their_generations}
        for sets, tuned in (("tuned", True), ("fixed", False)):
            result = run_peer("classic:ex_fuzzy", book, folds=(0, 0), tuned=tuned, **settings)
            theirs = 100 * their_generations / result["seconds"]
            print(f"   ex-fuzzy, {sets} sets: {theirs:,.0f} a second; ratio {ours / theirs:.0f}")


def reach(books):
    """S2: the time of the smallest search whose mean test AUC is ex-fuzzy's final one.

    ex-fuzzy is timed on one fold, and credited with the best AUC that any setting gave it.
    """
    for book in books:
        theirs = run_peer("classic:ex_fuzzy", book, [0], **EX_FUZZY)
        theirs["auc"] = fmax(kept(seed=0).loc["ex-fuzzy", book], BEST_OF_EX_FUZZY[book])
        inputs, defaults = read(book)
        FrontClassifier(max_size=2, generations=0).fit(inputs[::10], defaults[::10])
        for size in (1, 2, 3, 4, 6, 8, 12, 16):
            aucs, started = [], perf_counter()
            for training, test in folds_of(defaults):
                classifier = FrontClassifier(max_size=size, generations=0)
                classifier.fit(inputs.iloc[training], defaults[training])
                pds = classifier.predict_proba(inputs.iloc[test])[:, 1]
                aucs.append(roc_auc_score(defaults[test], pds))
            ours = (perf_counter() - started) / len(aucs)
            if mean(aucs) >= theirs["auc"]:
                break
        print(
            f"S2 {book}: ex-fuzzy {theirs['auc']:.3f} in {theirs['seconds']:.1f} s; size {size} "
            f"{mean(aucs):.3f} in {ours:.3f} s; ratio {theirs['seconds'] / ours:.0f}"
        )


def predict(_):
    """S8: `predict_proba` on a DataFrame, beside LightGBM with 300 trees, on one core."""
    from lightgbm import LGBMClassifier

    frame = simulate(1_000_000, seed=5).frame
    defaults = frame.pop("default")
    inputs = frame.drop(columns=["source", "loan_id", "borrower_id", "issue_date"])
    inputs = inputs.astype(dict.fromkeys(text_columns(inputs), "category"))
    training = inputs[:30_000], defaults[:30_000]
    theirs = LGBMClassifier(n_estimators=300, verbose=-1, n_jobs=1).fit(*training)
    ours = FrontClassifier(generations=50).fit(*training)
    for rows, number, repeat in ((inputs, 1, 1), (inputs[:1], 200, 3)):
        our_time, their_time = (
            seconds(lambda: model.predict_proba(rows), number, repeat)  # noqa: B023
            for model in (ours, theirs)
        )
        print(
            f"S8 predict_proba, {len(rows):,} rows, size {ours.size_}: {1e3 * our_time:.2f} ms; "
            f"LightGBM {1e3 * their_time:.2f} ms; ratio {their_time / our_time:.1f}"
        )


def start(_):
    """S9: the light commands, beside importing pandas and scikit-learn."""

    def python(*arguments):
        return subprocess.run([sys.executable, *arguments], capture_output=True, check=True).stdout

    theirs = seconds(lambda: python("-c", "import pandas, sklearn.linear_model"))
    with TemporaryDirectory() as folder:
        store = ("--store", f"sqlite:///{folder}/store.db")
        book = (str(path_of("german_statlog")), "--target", "default", "--workers", "0")
        run = json.loads(python("-m", "riskfront", "search", *book, *store, "--json"))["run"]
        for command in (("--help",), ("runs", *store), ("front", run, *store)):
            ours = seconds(lambda command=command: python("-m", "riskfront", *command))
            print(
                f"S9 {command[0]}: {ours:.2f} s; theirs {theirs:.2f} s; ratio {ours / theirs:.2f}"
            )


PARTS = {part.__name__: part for part in (evaluations, reach, predict, start)}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(PARTS))
    parser.add_argument("--books", nargs="+", default=FIVE, choices=FIVE)
    asked = parser.parse_args()
    with threadpool_limits(1):
        for part in asked.parts:
            PARTS[part](asked.books)
