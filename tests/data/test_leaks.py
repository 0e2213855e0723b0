import numpy as np
import pytest

from riskfront.data.leaks import gives_away

RNG = np.random.default_rng(0)
BAD = (RNG.random(2_000) < 0.2) * 1.0
NOISE = RNG.random(2_000)


@pytest.mark.parametrize(
    ("values", "is_category"),
    [
        (1 - BAD, False),
        (np.where(NOISE < 0.01, 1 - BAD, BAD), False),
        (BAD * 3 + (NOISE * 3).astype(int), True),
        (np.where(BAD, NOISE, np.nan), False),
        (np.where(BAD, np.nan, NOISE), False),
        (BAD * NOISE * (NOISE > 0.3), False),
        (BAD * (NOISE > 0.3), True),
    ],
    ids=["opposite", "copy", "status", "only if bad", "only if good", "recoveries", "collection"],
)
def test_what_follows_from_the_outcome_gives_it_away(values, is_category):
    assert gives_away(values, is_category, BAD)


def test_an_honest_strong_column_does_not():
    score = np.random.default_rng(1).normal(2.3 * BAD)  # an AUC of 0.95
    assert not gives_away(score, False, BAD)
    assert not gives_away((score > 1.15) * 1.0, True, BAD)
    assert not gives_away(np.where(score > 1.5, np.nan, NOISE), False, BAD)


@pytest.mark.parametrize(("loans", "bads"), [(6, 3), (12, 6), (30, 3), (40, 12), (500, 2)])
def test_chance_does_not_in_a_small_book(loans, bads):
    rng = np.random.default_rng(loans)
    defaults = (np.arange(loans) < bads) * 1.0
    for _ in range(200):
        assert not gives_away(rng.normal(defaults), False, defaults)
        assert not gives_away(rng.integers(loans, size=loans) * 1.0, True, defaults)
