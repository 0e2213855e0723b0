"""Mpofu and Reddy's grid: four sets of columns, trained on three shares of the good loans."""

from itertools import product

import numpy as np
from sklearn.metrics import roc_auc_score

from benchmarks.books import read
from benchmarks.papers.figures import print_means, verdicts
from riskfront.cluster.pool import LocalPool
from riskfront.data.encode import encode
from riskfront.data.infer import infer_schema
from riskfront.models.families import family_named
from riskfront.models.problem import FamilySpec, Sample

SEVEN = (1, 3, 5, 6, 7, 9, 11)
COLUMNS = {
    '"8"': SEVEN,
    "12": (*SEVEN, 13, 16, 18, 20, 22),
    "15": (1, 2, 3, 5, 6, 7, 8, 9, 10, 12, 14, 15, 16, 19, 20),
    "24": tuple(range(1, 25)),
}
SHARES = (0.25, 0.5, 0.65)
RADII = ("variable", 0.3)
DRAWS = 5
PLAIN = {"guided": False, "ranges": "maximum", "detectors": 256}


def immune(seeds):
    """The front would pick the number of detectors by validation, so this works beneath it."""
    inputs, defaults = read("german_numeric")
    goods, rows = np.flatnonzero(defaults == 0), []
    for radius, name, share, seed in product(RADII, COLUMNS, SHARES, range(DRAWS * len(seeds))):
        frame = inputs.iloc[:, np.array(COLUMNS[name]) - 1]
        loans = encode(frame, infer_schema(frame))
        folds = np.zeros(len(loans), dtype=int)
        folds[np.random.default_rng(seed).choice(goods, int(share * len(goods)), replace=False)] = 1
        sample = Sample(loans, defaults.astype(float), np.ones(len(loans)), folds)
        spec = FamilySpec(family="immune", seed=seed, options=PLAIN | {"radius": radius})
        problem = family_named("immune").build(sample, spec, LocalPool().map)
        scores = problem.decode(problem.direct[-1]).predictor.scores(loans)[folds == 0]
        tested = defaults[folds == 0]
        figures = verdicts(scores > 0, tested)
        rows.append(
            {
                "radius": str(radius),
                "columns": name,
                "trained on": f"{share:.0%}",
                "good loans accepted": figures["TNR"],
                "TPR": figures["TPR"],
                "balanced accuracy": (figures["TPR"] + figures["TNR"]) / 2,
                "AUC": roc_auc_score(tested, scores),
            }
        )
    print_means("Negative selection", rows, ["radius", "columns", "trained on"])
    print_means("The mean over the training shares", rows, ["radius", "columns"])
