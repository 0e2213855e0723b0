"""The `trees`, `net` and `immune` families beside their public peers, on the same folds.

    python -m benchmarks.families [trees] [net] [immune] [--books A,B] [--seed N] [--no-peers]

Times are for one fit and one prediction on one core, after a run that compiles and imports.
"""

import argparse
from time import perf_counter

import numpy as np
from sklearn.metrics import roc_auc_score
from threadpoolctl import threadpool_limits

from benchmarks.books import folds_of, read
from benchmarks.peers import run_peer
from riskfront import FrontClassifier

OPTIMIZERS = {"trees": ["pso"], "net": ["none", "pso"], "immune": ["none", "clonal"]}
PEERS = {
    "trees": {"RuleFit, 10 rules": ("rulefit", {"rules": 10})},
    "net": {
        "MLP, categories as flags": ("mlp", {"one_hot": True}),
        "MLP, categories as rates": ("mlp", {"one_hot": False}),
    },
    "immune": {
        f"aisp {algorithm}, {detectors}": (
            "negative_selection",
            {"algorithm": algorithm, "detectors": detectors, "radius": 0.05},
        )
        for algorithm, detectors in (("default-NSA", 100), ("V-detector", 100), ("V-detector", 500))
    },
}
WARMED = [0, 0, 1, 2, 3, 4]


def measure(book, seed, **settings):
    inputs, defaults = read(book)
    folds, figures = folds_of(defaults, seed), {}
    for fold in WARMED:
        training, test = folds[fold]
        started = perf_counter()
        model = FrontClassifier(**settings).fit(inputs.iloc[training], defaults[training])
        pds = model.predict_proba(inputs.iloc[test])[:, 1]
        seconds = perf_counter() - started
        figures[fold] = roc_auc_score(defaults[test], pds), seconds, model.size_
    return np.mean(list(figures.values()), axis=0)


def show(name, auc, seconds, size=None):
    print(f"  {name:28} AUC {auc:.3f}  {seconds:6.3f} s", f" size {size:.0f}" if size else "")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("families", nargs="*", help=", ".join(PEERS))
    parser.add_argument("--books", default="australian,german_statlog")
    parser.add_argument("--seed", type=int, default=0, help="of the folds")
    parser.add_argument("--no-peers", action="store_true")
    arguments = parser.parse_args()
    threadpool_limits(1)
    for book in arguments.books.split(","):
        print(book)
        for family in arguments.families or PEERS:
            for optimizer in OPTIMIZERS[family]:
                figures = measure(book, arguments.seed, family=family, optimizer=optimizer)
                show(f"{family}, {optimizer}", *figures)
            for name, (peer, settings) in {} if arguments.no_peers else PEERS[family].items():
                show(name, **run_peer(f"others:{peer}", book, WARMED, arguments.seed, **settings))
