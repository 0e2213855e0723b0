"""The public loan books that benchmarks read. They are not part of this repository."""

import os
from pathlib import Path

import pandas as pd
from sklearn.model_selection import StratifiedKFold

FOLDER = Path(os.environ.get("RISKFRONT_DATA", Path(__file__).parents[2] / "shared" / "data"))
RESULTS = Path(__file__).parent / "results"
FIVE = ("australian", "german_statlog", "hmeq", "lendingclub_9578", "taiwan")


def path_of(name):
    path = FOLDER / f"{name}.csv.gz"
    if not path.exists():
        raise SystemExit(f"{path} is missing: set RISKFRONT_DATA to the folder of public books")
    return path


def read(name):
    """Give the input columns and the 0/1 outcome."""
    frame = pd.read_csv(path_of(name))
    return frame.drop(columns="default"), frame["default"].to_numpy()


def folds_of(defaults, seed=0):
    """Give the (training rows, test rows) that every accuracy figure uses."""
    return list(StratifiedKFold(5, shuffle=True, random_state=seed).split(defaults, defaults))
