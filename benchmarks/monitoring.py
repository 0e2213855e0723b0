"""How often `monitor` raises an alert, and how much of a shift's cost `refresh` recovers.

    python -m benchmarks.monitoring

Each model is searched on its own simulated book. A shift of 1 is the simulator's clear downturn.
What is recovered is measured on 50,000 more shifted loans: it is the fall in log-loss, as a share
of the fall that a refresh from 50,000 gives.
"""

import tempfile

import numpy as np

from riskfront.analysis.metrics import score
from riskfront.data.encode import encode
from riskfront.data.simulate import simulate
from riskfront.jobs.coordinator import run_search
from riskfront.jobs.monitor import monitor
from riskfront.jobs.refresh import refresh
from riskfront.jobs.resolve import resolve_model
from riskfront.jobs.spec import RunSpec
from riskfront.store.open import open_store

TRAINING_ROWS = (1_000, 2_000, 5_000, 10_000) * 2
SPEC = RunSpec(target="default", loan_type="loan_type", max_size=16, generations=0)
SAMPLES = 12


def alert_rates(store, runs):
    print("share of samples with an alert\n loans  no shift  shift 0.25  shift 0.5  shift 1")
    for rows in (200, 2_000, 20_000):
        rates = []
        for shift in (0, 0.25, 0.5, 1):
            seeds = range(100, 100 + (SAMPLES if shift == 0 else SAMPLES // 4))
            books = [simulate(rows, seed, shift).frame for seed in seeds]
            results = [monitor(store, run, book) for run in runs for book in books]
            rates.append(np.mean([bool(result.alerts) for result in results]))
        print("{:6,} {:9.0%} {:11.0%} {:10.0%} {:8.0%}".format(rows, *rates))


def recoveries(store, runs):
    test, plenty = (simulate(50_000, seed, 1).frame for seed in (200, 201))

    def loss(run):
        model = resolve_model(store, run).model
        log_odds = model.log_odds(encode(test, model.inputs))
        return score(log_odds, test["default"].to_numpy(float)).metrics.loss

    def mean_loss(books):
        pairs = zip(runs, books, strict=True)
        return np.mean([loss(refresh(store, run, book).run) for run, book in pairs])

    stale, best = np.mean([loss(run) for run in runs]), mean_loss([plenty] * len(runs))
    print(f"\nlog-loss after a shift of 1: {stale:.4f}; refreshed from 50,000 loans: {best:.4f}")
    for rows in (200, 1_000, 5_000):
        fresh = mean_loss([simulate(rows, 300 + at, 1).frame for at in range(len(runs))])
        print(f"from {rows:,} loans: {fresh:.4f}, {(stale - fresh) / (stale - best):.0%} recovered")


def main():
    with tempfile.TemporaryDirectory() as folder:
        store = open_store(f"sqlite:///{folder}/store.db")
        runs = [
            run_search(store, simulate(rows, seed).frame, SPEC, workers=0).run
            for seed, rows in enumerate(TRAINING_ROWS)
        ]
        alert_rates(store, runs)
        recoveries(store, runs)


if __name__ == "__main__":
    main()
