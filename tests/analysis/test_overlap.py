import numpy as np
import pytest

from riskfront.analysis.overlap import sketch_of
from riskfront.data.schema import Loans
from tests.given_models import INPUTS, random_loans


def test_the_share_of_training_loans_in_another_file_is_estimated_in_any_order():
    training, fresh = random_loans(20_000), random_loans(6_000, seed=1)
    mixed = Loans(INPUTS, np.hstack([fresh.values, training.values[:, ::-10]]))
    assert sketch_of(training).share_seen(mixed) == pytest.approx(0.25, abs=0.06)


@pytest.mark.parametrize("coarseness", [0.25, 1, 2, 6])
def test_fresh_loans_that_equal_old_ones_by_chance_are_not_taken_for_them(coarseness):
    training, fresh = (random_loans(20_000, seed) for seed in (0, 1))
    for loans in (training, fresh):
        loans.values[:4] //= coarseness
    assert sketch_of(training).share_seen(fresh) == 0
