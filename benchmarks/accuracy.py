"""Test AUC for size, beside the peers, on the same five folds of five public books.

    python -m benchmarks.accuracy [--only NAME ...] [--books BOOK ...] [--seed N]

Everything is done inside the training fold, with default settings. Results are kept in
benchmarks/results, so `--only` measures some rows again and prints the others as they were.
"""

import argparse
import json
from fnmatch import fnmatch
from functools import partial

import numpy as np
import pandas as pd
from scipy.special import logit
from sklearn.metrics import roc_auc_score

from benchmarks.books import FIVE, RESULTS, folds_of, read
from benchmarks.peers import ROOT, run_peer
from riskfront import FrontClassifier
from riskfront.data.encode import encode
from riskfront.jobs.review import AUC_TOLERANCE
from riskfront.models.logistic import fit_logistic

SIZES = (4, 8, 16)
EX_FUZZY = {"rules": 8, "population": 100, "generations": 100}
PLOT = ROOT / "docs" / "images" / "accuracy.png"


def ours(book, seed, max_size=None, generations=None, times=1):
    """With `times`, run that many times the generations at which the default search stops."""
    inputs, defaults = read(book)
    log_odds, rows = np.empty(len(defaults)), []
    for training, test in folds_of(defaults, seed):
        classifier = FrontClassifier(max_size=max_size, generations=generations)
        classifier.fit(inputs.iloc[training], defaults[training])
        if times > 1:
            classifier.set_params(generations=times * classifier.front_.attrs["generation"])
            classifier.fit(inputs.iloc[training], defaults[training])
        log_odds[test] = logit(classifier.predict_proba(inputs.iloc[test])[:, 1])
        front = classifier.front_
        best = front[front["chosen"]].iloc[0]
        chosen = classifier.models_[front["id"][front["auc"] >= best.auc - AUC_TOLERANCE].iloc[0]]
        chosen_pds = chosen.pd(encode(inputs.iloc[test], chosen.inputs))
        rows.append(
            {
                "auc": roc_auc_score(defaults[test], log_odds[test]),
                "validation": best.auc,
                "size": classifier.size_,
                "chosen_auc": roc_auc_score(defaults[test], chosen_pds),
                "chosen_size": chosen.size,
            }
        )
    slope = fit_logistic(log_odds[None], defaults, np.ones(len(defaults)), ridge=1e-6)[1]
    return pd.DataFrame(rows).mean().to_dict() | {"slope": slope}


def peer(name, **settings):
    return lambda book, seed: run_peer(f"classic:{name}", book, seed=seed, **settings)


def lightgbm(book, seed):
    results = [peer("lightgbm", setting=setting)(book, seed) for setting in ("default", "shallow")]
    return max(results, key=lambda result: result["auc"])


CONTENDERS = {
    **{f"riskfront {size}": partial(ours, max_size=size) for size in SIZES},
    "riskfront unlimited": ours,
    "riskfront 16, ten times longer": partial(ours, max_size=16, times=10),
    **{f"greedy start {size}": partial(ours, max_size=size, generations=0) for size in SIZES},
    **{f"FIGS {size}": peer("figs", size=size) for size in SIZES},
    **{f"FasterRisk {size}": peer("fasterrisk", size=size) for size in SIZES},
    "ex-fuzzy": peer("ex_fuzzy", **EX_FUZZY),
    "logistic regression": peer("logistic"),
    "OptBinning scorecard": peer("scorecard"),
    "LightGBM": lightgbm,
}


def result_path(name, book, seed):
    return RESULTS / f"accuracy-{seed}" / f"{name} on {book}.json"


def kept(seed, figure="auc"):
    """Give one figure of the kept results, as contenders × books."""
    table = pd.DataFrame(np.nan, index=list(CONTENDERS), columns=FIVE)
    for name in CONTENDERS:
        for book in FIVE:
            if (path := result_path(name, book, seed)).exists():
                table.loc[name, book] = json.loads(path.read_text()).get(figure, np.nan)
    return table


def margins(seed):
    """Give what each target is about, as differences of test AUC."""
    auc = kept(seed).loc
    rows = {
        f"A1 size {size} over FIGS and FasterRisk": auc[f"riskfront {size}"]
        - np.maximum(auc[f"FIGS {size}"], auc[f"FasterRisk {size}"])
        for size in SIZES
    }
    unlimited = "riskfront unlimited"
    return pd.DataFrame(
        rows
        | {
            "A2 size 16 over the scorecard": auc["riskfront 16"] - auc["OptBinning scorecard"],
            "A3 unlimited over LightGBM": auc[unlimited] - auc["LightGBM"],
            "A4 ten times longer": auc["riskfront 16, ten times longer"] - auc["riskfront 16"],
            "A6 size 16 over its greedy start": auc["riskfront 16"] - auc["greedy start 16"],
            "chosen over the best": kept(seed, "chosen_auc").loc[unlimited] - auc[unlimited],
            "validation over test, size 16": kept(seed, "validation").loc["riskfront 16"]
            - auc["riskfront 16"],
        }
    ).T


def plot(seed):
    from matplotlib.figure import Figure

    auc, top = kept(seed), kept(seed, "size").loc["riskfront unlimited"]
    figure = Figure(figsize=(12, 6.5), layout="constrained")
    *panels, key = figure.subplots(2, 3).flat
    for axes, book in zip(panels, FIVE, strict=True):
        aucs = [auc[book][f"riskfront {size}"] for size in (*SIZES, "unlimited")]
        axes.plot([*SIZES, top[book]], aucs, "o-", linewidth=2.5, label="riskfront", zorder=3)
        for name in ("greedy start", "FasterRisk", "FIGS"):
            axes.plot(SIZES, [auc[book][f"{name} {size}"] for size in SIZES], ".-", label=name)
        for name, style in (
            ("LightGBM", "k--"),
            ("OptBinning scorecard", "C4-."),
            ("logistic regression", "C5:"),
            ("ex-fuzzy", "C7:"),
        ):
            axes.plot(
                [SIZES[0], top[book]], [auc[book][name]] * 2, style, linewidth=1.2, label=name
            )
        axes.set_xscale("log", base=2)
        axes.xaxis.set_major_formatter("{x:.0f}")
        axes.set(title=book, xlabel="size (conditions)", ylabel="test AUC")
    key.legend(*panels[0].get_legend_handles_labels(), loc="center", frameon=False)
    key.axis("off")
    figure.savefig(PLOT, dpi=90)


def show(title, table, style):
    table = table.dropna(how="all")
    print(
        f"\n{title}\n{table.assign(mean=table.mean(axis=1)).to_string(float_format=style.format)}"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="*", default=["*"], help="rows, such as 'FIGS *'")
    parser.add_argument("--books", nargs="+", default=FIVE, choices=FIVE)
    parser.add_argument("--seed", type=int, default=0, help="of the folds")
    asked = parser.parse_args()
    for book in asked.books:
        for name, measure in CONTENDERS.items():
            if any(fnmatch(name, pattern) for pattern in asked.only):
                path = result_path(name, book, asked.seed)
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_text(json.dumps(measure(book, asked.seed)))
    show("Mean test AUC", kept(asked.seed), "{:.4f}")
    show("Margins", margins(asked.seed), "{:+.4f}")
    show("A5 calibration slope", kept(asked.seed, "slope").iloc[:4], "{:.2f}")
    sizes = {
        figure: kept(asked.seed, figure).loc["riskfront unlimited"]
        for figure in ("size", "chosen_size")
    }
    show("Size without a limit", pd.DataFrame(sizes).T, "{:.0f}")
    if asked.seed == 0 and kept(0).notna().all(axis=None):
        plot(0)


if __name__ == "__main__":
    main()
