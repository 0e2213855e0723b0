from dataclasses import replace

import numpy as np
import pytest

from riskfront.models.thinning import thinned
from tests.models.awkward import awkward_sample


def test_thinning_keeps_every_rare_default_and_the_default_rate():
    sample = replace(awkward_sample(5_000), defaults=(np.arange(5_000) % 101 == 0).astype(float))
    thin = thinned(sample, 400, seed=0)
    assert (len(thin.loans), thin.defaults.sum()) == (400, sample.defaults.sum())
    assert thin.weights.mean() == pytest.approx(1)
    rate = np.average(sample.defaults, weights=sample.weights)
    assert np.average(thin.defaults, weights=thin.weights) == pytest.approx(rate)
