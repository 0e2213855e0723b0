"""The peer of the `anfis` family."""

import numpy as np
from sklearn.preprocessing import QuantileTransformer

from benchmarks.peers.encoding import as_numbers


def anfis_toolbox(training, defaults, test, columns, sets, epochs):
    """Its rules are a full grid, so it gets only the columns that go best with the outcome."""
    from anfis_toolbox import ANFISClassifier

    training, test = as_numbers(training, defaults, test)
    scaler = QuantileTransformer(n_quantiles=100).fit(training)
    training, test = scaler.transform(training), scaler.transform(test)
    kept = np.argsort(-np.abs(np.corrcoef(defaults, training.T)[0, 1:]))[:columns]
    model = ANFISClassifier(n_mfs=sets, epochs=epochs, learning_rate=0.03, random_state=0)
    return model.fit(training[:, kept], defaults).predict_proba(test[:, kept])[:, 1]
