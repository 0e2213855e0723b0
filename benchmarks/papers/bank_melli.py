"""The Bank Melli paper: five models side by side, and one rule base for each loan type."""

from itertools import product

import numpy as np
from sklearn.model_selection import StratifiedKFold

from benchmarks.books import folds_of, read
from benchmarks.papers.figures import judged, print_means, verdicts
from riskfront import FrontClassifier
from riskfront.data.encode import encode
from riskfront.models.mamdani.rule_base import q_cplx

BOOKS = ("south_german", "australian", "hmeq")
RMSE = {"loss": "rmse"}
MODELS = {
    "FIS": {"family": "fis"},
    "ANN": {"family": "net"},
    "GA": {"family": "mamdani", "optimizer": "ga", "options": RMSE},
    "ANFIS": {"family": "anfis"},
    "GA-ANFIS": {"family": "anfis", "optimizer": "ga"},
}
BY_TYPE = {
    "mamdani": {"family": "mamdani", "options": RMSE, "population": 256, "generations": 100},
    "GA-ANFIS": {"family": "anfis", "optimizer": "ga", "population": 32, "generations": 15},
}
MOST_OF_EACH = 300


def cross_validated(book, models, seeds):
    """Give a row of figures for each model and fold. A model is a function of the seed."""
    inputs, defaults = read(book)
    for seed, (name, make) in product(seeds, models.items()):
        for training, test in folds_of(defaults, seed):
            model = make(seed).fit(inputs.iloc[training], defaults[training])
            pds = model.predict_proba(inputs.iloc[test])[:, 1]
            yield {"book": book, "model": name, **judged(pds, defaults[test]), "size": model.size_}


def searching(**settings):
    return lambda seed: FrontClassifier(**settings, random_state=seed)


def five(seeds):
    models = {name: searching(**settings) for name, settings in MODELS.items()}
    rows = [row for book in BOOKS for row in cross_validated(book, models, seeds)]
    print_means("Five models, on five folds", rows, ["book", "model"])


def types(seeds):
    """Each type is cut to as many good loans as bad: else accepting all would be 86% accurate."""
    inputs, defaults = read("lendingclub_2007_2011")
    purposes = inputs["purpose"]
    inputs = inputs.drop(columns=["purpose", "total_payment"])
    rows = []
    for seed, purpose in product(seeds, purposes.value_counts().index):
        rng = np.random.default_rng(seed)
        sides = [np.flatnonzero((purposes == purpose) & (defaults == side)) for side in (0, 1)]
        count = min(len(sides[1]), MOST_OF_EACH)
        kept = np.concatenate([rng.choice(side, count, replace=False) for side in sides])
        for k in (10, 5, 3, 2):
            splitter = StratifiedKFold(k, shuffle=True, random_state=seed)
            for parts, name in product(splitter.split(kept, defaults[kept]), BY_TYPE):
                sets = [(inputs.iloc[kept[part]], defaults[kept[part]]) for part in parts]
                fitted = FrontClassifier(**BY_TYPE[name], random_state=seed).fit(*sets[0])
                label = {"model": name, "k": k, "loan type": f"{purpose} ({len(kept)})"}
                rows.append(label | _rule_base_figures(fitted.model_, *sets))
    for name, k in product(BY_TYPE, (10, 5, 3, 2)):
        own = [{**row, "k": None} for row in rows if (row["model"], row["k"]) == (name, k)]
        print_means(f"{name} for each loan type (loans), k = {k}", own, ["loan type"])
    print_means("The mean over the loan types", rows, ["model", "k"])


def _rule_base_figures(model, learning, test):
    """A Mamdani rule base decides by its winner. An ANFIS's support for "bad" is its PD."""
    predictor, offered = model.predictor, learning[0].shape[1]
    loans = [encode(inputs, model.inputs) for inputs, _ in (learning, test)]
    if model.family == "mamdani":
        premises = [rule.conditions for rule in predictor.rules]
        refused = [predictor.winners(part) for part in loans]
        rmse, complexity = predictor.q_rmse, predictor.q_cplx
    else:
        premises = [rule.sets for rule in predictor.network.rules]
        refused = [model.pd(part) >= 0.5 for part in loans]
        rmse = np.mean((model.pd(loans[0]) - learning[1]) ** 2) ** 0.5
        complexity = q_cplx(premises, len(predictor.columns), offered, 3 * offered)
    tested = verdicts(refused[1], test[1])
    return {
        "rules": len(premises),
        "columns": len(predictor.columns),
        "sets": len(set().union(*premises)),
        "conditions a rule": np.mean([len(premise) for premise in premises]),
        "Q_RMSE": rmse,
        "Q_CPLX": complexity,
        "learning": verdicts(refused[0], learning[1])["accuracy"],
        "test": tested.pop("accuracy"),
        **tested,
    }
