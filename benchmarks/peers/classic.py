"""The peers of the `rules` family."""

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from benchmarks.peers.encoding import as_numbers, text_columns


def logistic(training, defaults, test):
    training, test = as_numbers(training, defaults, test, one_hot=True)
    model = make_pipeline(StandardScaler(), LogisticRegression(max_iter=2000))
    return model.fit(training, defaults).predict_proba(test)[:, 1]


def scorecard(training, defaults, test):
    from optbinning import BinningProcess

    binning = BinningProcess(list(training), categorical_variables=text_columns(training))
    binned = binning.fit_transform(training, defaults, metric_missing="empirical")
    model = LogisticRegression(max_iter=2000).fit(binned, defaults)
    return model.predict_proba(binning.transform(test, metric_missing="empirical"))[:, 1]


def figs(training, defaults, test, size):
    from imodels import FIGSClassifier

    training, test = as_numbers(training, defaults, test, one_hot=True)
    return FIGSClassifier(max_rules=size).fit(training, defaults).predict_proba(test)[:, 1]


def fasterrisk(training, defaults, test, size):
    """FasterRisk's sparse logistic search over deciles, before it rounds weights to points."""
    from fasterrisk.sparseBeamSearch import sparseLogRegModel

    training, test = as_numbers(training, defaults, test, one_hot=True)
    cuts = [
        (column, cut)
        for column, values in enumerate(training.T)
        for cut in np.unique(np.quantile(values, np.arange(0, 1, 0.1), method="lower"))
        if cut < values.max()
    ]

    def flags(matrix):
        return np.column_stack([matrix[:, column] <= cut for column, cut in cuts]).astype(float)

    model = sparseLogRegModel(flags(training), 2.0 * defaults - 1)
    model.get_sparse_sol_via_OMP(size)
    return flags(test) @ model.get_original_beta0_betas()[1]


LIGHTGBM = {
    "default": {},
    "shallow": {
        "n_estimators": 300,
        "learning_rate": 0.03,
        "num_leaves": 8,
        "subsample": 0.8,
        "subsample_freq": 1,
        "colsample_bytree": 0.5,
    },
}


def lightgbm(training, defaults, test, setting):
    from lightgbm import LGBMClassifier

    kinds = {name: training[name].astype("category").dtype for name in text_columns(training)}
    model = LGBMClassifier(verbose=-1, n_jobs=1, random_state=0, **LIGHTGBM[setting])
    return model.fit(training.astype(kinds), defaults).predict_proba(test.astype(kinds))[:, 1]


def ex_fuzzy(training, defaults, test, rules, population, generations, tuned=True, conditions=3):
    from ex_fuzzy import fuzzy_sets, utils
    from ex_fuzzy.evolutionary_fit import BaseFuzzyRulesClassifier

    training, test = as_numbers(training, defaults, test)
    fixed = None if tuned else utils.construct_partitions(training, fuzzy_sets.FUZZY_SETS.t1)
    model = BaseFuzzyRulesClassifier(
        nRules=rules,
        nAnts=conditions,
        linguistic_variables=fixed,
        n_gen=generations,
        pop_size=population,
        patience=None,
        algorithm="nsga2",
    )
    model.fit(training, defaults)
    return np.nan_to_num(model.predict_proba(test)[:, 1], nan=0.5)
