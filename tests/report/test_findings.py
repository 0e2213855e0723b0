import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.metrics import roc_auc_score, roc_curve

from riskfront.analysis.policy import Policy
from riskfront.data.book import Book
from riskfront.data.schema import Column, Loans, Schema
from riskfront.data.spec import BookSpec
from riskfront.jobs.resolve import Resolved
from riskfront.models.model import Model
from riskfront.models.rule_list import Ramp, Rule, RuleList
from riskfront.report.findings import find
from riskfront.report.rows import Rows

SPEC = BookSpec(target="default")
SCHEMA = Schema(columns=(Column(name="debt", kind="number"),))


def findings_with(weight):
    """The true log-odds are 4 × debt − 3, and the model's `weight` × debt − 3."""
    rng = np.random.default_rng(0)
    debts, weights = rng.random(30_000), rng.uniform(0.5, 2, 30_000)
    defaults = (rng.random(30_000) < expit(4 * debts - 3)).astype(float)
    book = Book(SPEC, Loans(SCHEMA, debts[None]), defaults, weights, None, pd.DataFrame(), "")
    rule = Rule(conditions=(Ramp(column="debt", word="high", rises=(0, 1)),), weight=weight)
    predictor = RuleList(base=-3, rules=(rule,))
    model = Model(
        family="rules",
        book=SPEC,
        inputs=SCHEMA,
        typical={"debt": 0},
        cutoff=0.5,
        predictor=predictor,
    )
    return book, find(Resolved("model", model), Rows("other", book, book), Policy())


def test_the_thinned_curves_keep_scikit_learns_auc_and_ks():
    book, found = findings_with(4)
    sample = (book.defaults, book.loans.values[0])
    goods, bads, _ = roc_curve(*sample, sample_weight=book.weights)
    curve = found.model
    assert len(curve.pds) < 500
    assert np.max(curve.goods - curve.bads) == pytest.approx(np.max(bads - goods))
    area = np.trapezoid(curve.goods, curve.bads)
    assert area == pytest.approx(roc_auc_score(*sample, sample_weight=book.weights), abs=1e-3)


def test_true_pds_pass_and_overconfident_ones_do_not():
    true, sharp = findings_with(4)[1], findings_with(8)[1]
    assert true.calibration.slope == pytest.approx(1, abs=0.05)
    assert true.calibration.rates == pytest.approx(true.calibration.mean_pds, abs=0.03)
    assert {grade.status for grade in true.grades} == {"ok"}
    assert sharp.calibration.slope == pytest.approx(0.5, abs=0.03)
    assert sharp.grades[-1].status == "alert"


def test_a_model_that_gives_every_loan_one_pd_has_no_slope():
    found = findings_with(0)[1]
    assert found.calibration.slope is None and len(found.calibration.rates) == 1
