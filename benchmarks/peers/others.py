"""The peers of the `trees`, `net` and `immune` families."""

from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler

from benchmarks.peers.encoding import as_numbers


def rulefit(training, defaults, test, rules):
    from imodels import RuleFitClassifier

    training, test = as_numbers(training, defaults, test)
    model = RuleFitClassifier(max_rules=rules, random_state=0)
    return model.fit(training, defaults).predict_proba(test)[:, 1]


def mlp(training, defaults, test, one_hot):
    training, test = as_numbers(training, defaults, test, one_hot)
    model = make_pipeline(StandardScaler(), MLPClassifier(random_state=0))
    return model.fit(training, defaults).predict_proba(test)[:, 1]


def negative_selection(training, defaults, test, algorithm, detectors, radius):
    """aisp gives a class and no score, so its AUC is its balanced accuracy."""
    from aisp.nsa import RNSA

    training, test = as_numbers(training, defaults, test)
    scaler = MinMaxScaler(clip=True).fit(training)
    model = RNSA(N=detectors, r=radius, algorithm=algorithm, seed=0)
    model.fit(scaler.transform(training).clip(0, 1), defaults, verbose=False)
    return model.predict(scaler.transform(test)).astype(float)
