"""PSO over tree-made features, beside that paper's baselines: PSO-BPNN and a Boltzmann stack."""

from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.neural_network import BernoulliRBM
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, QuantileTransformer, StandardScaler

from benchmarks.papers.bank_melli import BOOKS, cross_validated, searching
from benchmarks.papers.figures import print_means

LAYERS = (128, 128)
"""With the learning rate and the epochs below, the best of six settings tried."""


class BoltzmannStack:
    """Two restricted Boltzmann machines, trained without outcomes, under a logistic layer."""

    def __init__(self, seed):
        numbers = make_pipeline(
            SimpleImputer(add_indicator=True), QuantileTransformer(n_quantiles=50)
        )
        self.pipeline = make_pipeline(
            make_column_transformer(
                (numbers, make_column_selector(dtype_include="number")),
                remainder=OneHotEncoder(handle_unknown="ignore", sparse_output=False),
            ),
            *(BernoulliRBM(n, learning_rate=0.005, n_iter=15, random_state=seed) for n in LAYERS),
            StandardScaler(),
            LogisticRegression(max_iter=2_000),
        )
        self.predict_proba = self.pipeline.predict_proba

    def fit(self, inputs, defaults):
        steps = [step for _, step in self.pipeline.fit(inputs, defaults).steps]
        self.size_ = LAYERS[-1] + sum(machine.components_.size for machine in steps[1:-2])
        return self


def trees(seeds):
    models = {
        "PSO trees": searching(family="trees", optimizer="pso"),
        "PSO trees, ring": searching(family="trees", optimizer="pso-ring"),
        "PSO-BPNN": searching(family="net", optimizer="pso"),
        "Boltzmann stack": BoltzmannStack,
    }
    rows = [row for book in BOOKS for row in cross_validated(book, models, seeds)]
    print_means("PSO trees and their baselines, on five folds", rows, ["book", "model"])
