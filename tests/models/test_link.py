import numpy as np
import pytest
from scipy.special import expit

from riskfront.models.link import Link, fit_link
from riskfront.models.problem import Sample

ROWS = 20_000
EVERY = np.full(ROWS, True)


def graded(cuts, first_bad, names):
    rng = np.random.default_rng(0)
    scores = rng.normal(size=ROWS)
    grades = np.searchsorted(cuts, 2 * scores + rng.logistic(size=ROWS))
    defaults = (grades >= first_bad).astype(float)
    return scores, Sample(None, defaults, np.ones(ROWS), np.zeros(ROWS), grades, names)


def test_the_link_recovers_a_proportional_odds_model():
    scores, sample = graded([-2, 1, 3], 2, tuple("ABCD"))
    link = fit_link(scores, sample, EVERY)
    assert [link.intercept, link.slope] == pytest.approx([-1, 2], abs=0.07)
    assert link.offsets == pytest.approx([3, 0, -2], abs=0.1)


def test_the_pd_is_the_chance_of_the_bad_grades_even_when_some_are_empty():
    scores, sample = graded([-90, -2, 1, 1, 90], 3, tuple("ABCDEF"))
    link = fit_link(scores, sample, EVERY)
    chances = link.grade_probabilities(scores)
    assert (chances >= 0).all()
    assert chances.sum(axis=1) == pytest.approx(1)
    assert chances[:, 3:].sum(axis=1) == pytest.approx(expit(link.log_odds(scores)), abs=1e-4)


def test_offsets_out_of_order_are_refused():
    with pytest.raises(ValueError, match="must fall"):
        Link(intercept=0, slope=1, grade_names=("A", "B", "C"), offsets=(0, 1))
