"""The default search beside LightGBM on books unlike the five of `accuracy`.

    python -m benchmarks.hard_books [BOOK ...]

Each is split once: a fifth of the loans, or the latest fifth, is the test.
"""

import sys

import numpy as np
import pandas as pd
from scipy.optimize import brentq
from scipy.special import expit
from sklearn.metrics import roc_auc_score

from benchmarks.books import folds_of, read
from benchmarks.peers.classic import LIGHTGBM, lightgbm, logistic
from riskfront import FrontClassifier
from riskfront.data.simulate import simulate

NOT_INPUTS = ["default", "source", "loan_id", "borrower_id", "issue_date"]


def outcomes(log_odds, rate, rng):
    shift = brentq(lambda shift: expit(log_odds + shift).mean() - rate, -30, 30)
    return (rng.random(len(log_odds)) < expit(log_odds + shift)).astype(int)


def rare_defaults():
    """The simulator's book, at a default rate of 2%."""
    book = simulate(50_000, seed=7)
    inputs = book.frame.drop(columns=NOT_INPUTS)
    log_odds = np.log(book.true_pd / (1 - book.true_pd))
    return inputs, outcomes(np.asarray(log_odds), 0.02, np.random.default_rng(7))


def skewed_ratios():
    """Sixty heavy-tailed ratios of eight hidden traits. A fifth are missing, some tellingly."""
    rng = np.random.default_rng(7)
    traits = rng.normal(size=(10_000, 8))
    signals = traits[:, np.arange(60) % 8] + rng.normal(size=(10_000, 60))
    ratios = np.sinh(2 * signals) / rng.lognormal(0, 0.5, signals.shape)
    ratios[rng.random(ratios.shape) < expit(0.7 * traits[:, [0]] - 1.5)] = np.nan
    log_odds = (
        traits[:, 0] + np.abs(traits[:, 1]) + traits[:, 2] * (traits[:, 3] > 0) - traits[:, 4]
    )
    return pd.DataFrame(ratios).add_prefix("ratio_"), outcomes(log_odds, 0.07, rng)


def useless_columns():
    """The simulator's book, beside 475 columns of noise."""
    frame = simulate(10_000, seed=7).frame
    noise = pd.DataFrame(np.random.default_rng(7).lognormal(size=(10_000, 475)))
    inputs = frame.drop(columns=NOT_INPUTS).join(noise.add_prefix("ratio_"))
    return inputs, frame["default"].to_numpy()


def weak_columns():
    """Two hundred independent columns that each tell a little."""
    rng = np.random.default_rng(7)
    values = rng.normal(size=(10_000, 200))
    log_odds = values @ rng.laplace(scale=0.07, size=200)
    return pd.DataFrame(values).add_prefix("ratio_"), outcomes(log_odds, 0.2, rng)


BOOKS = {
    "lendingclub_2018": lambda: read("lendingclub_2018"),
    "lendingclub_2007_2011": lambda: read("lendingclub_2007_2011"),
    "rare_defaults": rare_defaults,
    "skewed_ratios": skewed_ratios,
    "useless_columns": useless_columns,
    "weak_columns": weak_columns,
}


def measure(inputs, defaults):
    inputs, extras = inputs.drop(columns="total_payment", errors="ignore"), {}
    training, test = folds_of(defaults)[0]
    if "issue_date" in inputs:
        dates = pd.to_datetime(inputs.pop("issue_date"))
        late = (dates >= dates.quantile(0.8)).to_numpy()
        training, test = np.flatnonzero(~late), np.flatnonzero(late)
        extras = {"dates": dates.iloc[training]}
    given = inputs.iloc[training], defaults[training]
    scores = {}
    for size in (8, 16, None):
        classifier = FrontClassifier(max_size=size).fit(*given, **extras)
        scores[f"size {size or 'any'}"] = classifier.predict_proba(inputs.iloc[test])[:, 1]
    scores["logistic"] = logistic(*given, inputs.iloc[test])
    for setting in LIGHTGBM:
        scores[f"LightGBM {setting}"] = lightgbm(*given, inputs.iloc[test], setting)
    return {name: roc_auc_score(defaults[test], score) for name, score in scores.items()}


if __name__ == "__main__":
    results = {name: measure(*BOOKS[name]()) for name in sys.argv[1:] or BOOKS}
    print(pd.DataFrame(results).T.to_string(float_format="{:.4f}".format))
