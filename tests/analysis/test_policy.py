import numpy as np
import pytest
from pydantic import ValidationError

from riskfront.analysis.policy import Policy


def test_a_pd_on_a_bound_takes_the_worse_grade():
    pds = np.array([0, 0.0199, 0.02, 0.05, 0.12, 0.2999, 0.3, 1])
    assert Policy().grades(pds).tolist() == [1, 1, 2, 3, 4, 4, 5, 5]


def test_points_start_at_the_base_score_and_rise_by_pdo_as_the_odds_double():
    log_odds = -np.log([20, 40, 10])
    assert Policy(base_score=500, base_odds=20, pdo=30).points(log_odds).tolist() == [500, 530, 470]


@pytest.mark.parametrize("bounds", [(0.2, 0.1), (0.1, 0.1), (5, 10), ()])
def test_grade_bounds_must_be_rising_probabilities(bounds):
    with pytest.raises(ValidationError):
        Policy(grade_bounds=bounds)
