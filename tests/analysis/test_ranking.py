import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import expit, logit, logsumexp
from scipy.stats import binom, norm

from riskfront.analysis import shrinkage
from riskfront.analysis.ranking import band_of, rank_types, risk_scores
from riskfront.analysis.type_totals import TypeTotals


def total(name, loans, defaults, pd=0.1, **more):
    counts = {"loans": loans, "weight": loans, "effective": loans, "defaults": defaults}
    rate = None if defaults is None else defaults / loans
    return TypeTotals(loan_type=name, **counts, raw_rate=rate, mean_pd=pd, mix_pd=pd, **more)


def by_name(totals, **options):
    return {ranked.loan_type: ranked for ranked in rank_types(totals, **options).types}


def test_shrunk_rates_match_a_plain_integration_on_one_fine_grid():
    loans, defaults = np.array([4, 25, 60, 200.0]), np.array([2, 0, 15, 20.0])
    thetas = np.linspace(-12, 8, 1_001)
    means, spreads = (
        x.ravel() for x in np.meshgrid(np.linspace(-7, 3, 81), np.arange(40) / 10 + 0.05)
    )
    kernel = norm.pdf(thetas, means[:, None], spreads[:, None])
    likelihoods = binom.pmf(defaults[:, None], loans[:, None], expit(thetas))
    evidence = kernel @ likelihoods.T + 1e-300
    log_weights = np.log(evidence).sum(axis=1) + norm.logpdf(means, 0, 5) + norm.logpdf(spreads)
    weights = np.exp(log_weights - logsumexp(log_weights))
    posteriors = (weights[:, None] / evidence).T @ kernel * likelihoods

    shrunk = shrinkage.shrink(loans, defaults)
    assert shrunk.rates == pytest.approx(posteriors @ expit(thetas), rel=0.01)
    for share in (0.05, 0.95):
        expected = expit(thetas[(posteriors.cumsum(axis=1) < share).sum(axis=1)])
        assert np.quantile(shrunk.draws, share, axis=1) == pytest.approx(expected, rel=0.06)


def test_a_thin_type_is_not_called_riskiest_for_two_bad_loans():
    others = [total(f"t{at}", 1_000, 90 + 5 * at) for at in range(8)]
    ranked = by_name([*others, total("thin", 4, 2), total("risky", 1_000, 220)])
    assert ranked["risky"].rank == 10
    assert ranked["risky"].chance_riskiest > 0.7
    assert ranked["thin"].thin
    assert ranked["thin"].rate < 0.2
    assert ranked["thin"].rank_high - ranked["thin"].rank_low > 4
    assert not ranked["risky"].thin


def test_a_huge_type_keeps_its_own_rate_and_binomial_interval():
    ranked = by_name([total("a", 2_000_000, 100_000), total("b", 50, 20)])["a"]
    margin = 1.645 * (0.05 * 0.95 / 2_000_000) ** 0.5
    assert ranked.rate == pytest.approx(0.05, rel=1e-3)
    assert ranked.rate_high - ranked.rate_low == pytest.approx(2 * margin, rel=0.03)


counts = st.tuples(st.sampled_from([1, 3, 40, 5_000, 10**6]), st.floats(0, 1))


@settings(max_examples=25)
@given(st.lists(counts, min_size=1, max_size=6))
def test_any_counts_give_a_whole_ranking(pairs):
    totals = [total(f"t{at}", n, round(n * rate)) for at, (n, rate) in enumerate(pairs)]
    types = rank_types(totals).types
    assert [ranked.rank for ranked in types] == list(range(1, len(pairs) + 1))
    assert sum(ranked.chance_riskiest for ranked in types) == pytest.approx(1)
    for ranked in types:
        assert 0 <= ranked.rate_low < ranked.rate_high <= 1
        assert 0 < ranked.rate < 1
        assert 1 <= ranked.score <= 10


def test_no_type_is_risky_in_a_book_without_a_default():
    ranking = rank_types([total("a", 500, 0), total("b", 400, 0)])
    assert (ranking.rate, {ranked.band for ranked in ranking.types}) == (0, {"medium"})


def test_the_adjusted_rate_takes_out_who_borrows():
    ranked = by_name(
        [
            total("safe borrowers", 20_000, 1_000, pd=0.05),
            total("risky borrowers", 20_000, 4_000, pd=0.2),
            total("risky product", 20_000, 4_000, pd=0.05),
        ]
    )
    assert ranked["safe borrowers"].adjusted_rate == pytest.approx(0.1, abs=0.005)
    assert ranked["risky borrowers"].adjusted_rate == pytest.approx(0.1, abs=0.005)
    assert ranked["risky product"].adjusted_rate > 0.3


def test_a_book_without_outcomes_is_ranked_by_mean_pd():
    ranking = rank_types([total("a", 100, None, 0.3, exposure=50, at_risk=20), total("b", 9, None)])
    assert ranking.basis == "pd"
    assert [(one.loan_type, one.rate, one.thin) for one in ranking.types] == [
        ("b", 0.1, True),
        ("a", 0.3, False),
    ]
    assert ranking.types[1].expected_loss == pytest.approx(9)


def test_the_book_scores_four_and_a_half_and_twice_its_odds_seven():
    rates = expit(logit(0.1) + np.log([1, 2, 0.5, 100, 0.01]))
    assert risk_scores(rates, 0.1).tolist() == [4.5, 7, 2, 10, 1]


def test_bands_are_closed_on_the_left():
    scores = [2.09, 2.1, 3.99, 4, 4.99, 5, 7.09, 7.1]
    bands = ["very low", "low", "low", "medium", "medium", "high", "high", "very high"]
    assert [band_of(score) for score in scores] == bands
