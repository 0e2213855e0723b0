"""The figures that the papers report, and tables of them."""

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score


def verdicts(refused, defaults):
    """TPR is the share of bad loans refused, and TNR the share of good loans accepted."""
    right = np.asarray(refused) == defaults
    return {
        "accuracy": right.mean(),
        "TPR": right[defaults == 1].mean(),
        "TNR": right[defaults == 0].mean(),
    }


def judged(pds, defaults):
    """The papers refuse a loan from a PD of a half."""
    return verdicts(pds >= 0.5, defaults) | {"AUC": roc_auc_score(defaults, pds)}


def print_means(title, rows, by):
    """Print the mean of each figure in `rows`, which are dicts, for each value of `by`."""
    frame = pd.DataFrame(rows).groupby(by, sort=False).mean(numeric_only=True).reset_index()
    print(f"{title}\n\n| {' | '.join(frame)} |\n|{'---|' * frame.shape[1]}")
    for name, values in frame.items():
        if name not in by:
            frame[name] = values.map("{:.3f}".format if values.max() <= 1 else "{:.1f}".format)
    for row in frame.astype(str).to_numpy():
        print(f"| {' | '.join(row)} |")
    print()
