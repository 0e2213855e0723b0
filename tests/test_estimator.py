import pickle

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score
from sklearn.utils.estimator_checks import check_estimator

from riskfront import FrontClassifier, RiskfrontError
from riskfront.data.simulate import simulate

QUICK = {"population": 64, "generations": 10, "max_size": 8}
TRAINING, FRESH = simulate(4000, seed=3), simulate(4000, seed=4)
X, Y = TRAINING.frame.drop(columns="default"), TRAINING.frame["default"]


@pytest.fixture(scope="module")
def fitted():
    return FrontClassifier(**QUICK).fit(X, Y)


def test_it_passes_scikit_learns_checks():
    results = check_estimator(FrontClassifier(**QUICK))
    assert sum(result["status"] == "passed" for result in results) > 40


def test_it_learns_from_a_frame_as_it_is(fitted):
    outcomes = FRESH.frame["default"]
    auc = roc_auc_score(outcomes, fitted.predict_proba(FRESH.frame)[:, 1])
    assert auc > roc_auc_score(outcomes, FRESH.true_pd) - 0.06
    assert fitted.size_ == fitted.model_.size == fitted.front_["size"].max() <= 8
    assert fitted.front_["holdout_auc"].isna().all()
    assert "Start from" in str(fitted.model_)


def test_columns_are_found_by_name_and_one_row_scores_as_many(fitted):
    pds = pickle.loads(pickle.dumps(fitted)).predict_proba(X)
    assert np.array_equal(fitted.predict_proba(X[X.columns[::-1]]), pds)
    assert np.array_equal(fitted.predict_proba(X.iloc[[7]]), pds[[7]])
    with pytest.raises(RiskfrontError, match="no column"):
        fitted.predict_proba(X.drop(columns=fitted.model_.inputs.columns[0].name))


def test_the_class_called_bad_is_the_default_though_it_sorts_first(fitted):
    worded = FrontClassifier(**QUICK, cost_ratio=9).fit(X, Y.map({1: "bad", 0: "good"}))
    assert worded.model_.predictor == fitted.model_.predictor
    pds = worded.predict_proba(X)[:, 0]
    assert np.array_equal(pds, fitted.predict_proba(X)[:, 1])
    assert np.array_equal(worded.predict(X) == "bad", pds > 0.1)


def test_it_takes_weights_borrowers_and_dates(fitted):
    extras = {"sample_weight": 1 + 3 * Y, "groups": X["borrower_id"], "dates": X["issue_date"]}
    weighted = FrontClassifier(**QUICK).fit(X, Y, **extras)
    assert weighted.predict_proba(X)[:, 1].mean() > 2 * fitted.predict_proba(X)[:, 1].mean()
