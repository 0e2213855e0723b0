"""Khashman's nine learning schemes for three nets, on German credit as numbers."""

from itertools import product

import numpy as np

from benchmarks.books import read
from benchmarks.papers.figures import judged, print_means
from riskfront import FrontClassifier

HIDDEN = (18, 23, 27)
PLAIN = {"ranges": "maximum", "prune": False, "penalty": 0}


def nets(seeds):
    inputs, defaults = read("german_numeric")
    rows = []
    for seed, count in product(seeds, range(100, 1_000, 100)):
        learning, test = np.split(np.random.default_rng(seed).permutation(len(defaults)), [count])
        row = {"scheme": f"{count}:{len(test)}", "accept all": 1 - defaults[test].mean()}
        settings = {str(hidden): PLAIN | {"hidden": hidden} for hidden in HIDDEN}
        for name, options in (settings | {"default": {}}).items():
            model = FrontClassifier("net", options=options, random_state=seed)
            pds = model.fit(inputs.iloc[learning], defaults[learning]).predict_proba(inputs)[:, 1]
            figures = judged(pds[test], defaults[test])
            learnt = judged(pds[learning], defaults[learning])["accuracy"]
            row |= {f"{name}: learning": learnt} if options else {}
            row |= {f"{name}: test": figures["accuracy"], f"{name}: AUC": figures["AUC"]}
        rows.append(row)
    print_means("Accuracy and test AUC, by hidden units", rows, ["scheme"])
