"""Every speed target in one run, and accuracy at size 8. Nothing else should be running."""

import subprocess
import sys

RUNS = {
    "S1, S2, S8 and S9: rules, the estimator and the commands": "speed",
    "S3, S4 and S7: actors, islands and rows": "scaling",
    "S5: the optimizers beside pymoo's": "optimizers",
    "S6: the Bank Melli paper's budget": "fuzzy budget",
    "S8: scoring a file": "scoring",
    "Reading a file": "reading",
    "Scoring over HTTP": "http",
    "Accuracy at size 8": "accuracy --only riskfront?8",
}

for title, run in RUNS.items():
    print(f"\n== {title}", flush=True)
    subprocess.run([sys.executable, "-m", *f"benchmarks.{run}".split()], check=True)
