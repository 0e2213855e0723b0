"""R1 and R2: are the loan types' intervals honest, and are shrunk rates nearer the truth?

    python -m benchmarks.ranking

Each book has 14 types, of 10 to 3,000 loans. The estimator assumes that their log-odds are normal,
so the other designs break that assumption.
"""

import numpy as np
from scipy.special import expit, logit
from scipy.stats import spearmanr

from riskfront.analysis.ranking import rank_types
from riskfront.analysis.type_totals import TypeTotals

BOOKS = 200
TYPES = 14
DESIGNS = {
    "normal, spread 0.5": lambda random: random.normal(0, 0.5, TYPES),
    "normal, spread 0.25": lambda random: random.normal(0, 0.25, TYPES),
    "normal, spread 1": lambda random: random.normal(0, 1, TYPES),
    "heavy tails (t, 3 d.f.)": lambda random: 0.3 * random.standard_t(3, TYPES),
    "two clusters": lambda random: random.choice([-0.5, 0.5], TYPES) + random.normal(0, 0.1, TYPES),
}


def totals_of(loans, defaults):
    return [
        TypeTotals(
            loan_type=f"{position:02}",
            loans=count,
            weight=count,
            effective=count,
            defaults=bads,
            raw_rate=bads / count,
            mean_pd=0.1,
            mix_pd=0.1,
        )
        for position, (count, bads) in enumerate(zip(loans, defaults, strict=True))
    ]


def trial(random, effects):
    """Give one book's coverages, squared errors and rank correlations."""
    loans = np.exp(random.uniform(np.log(10), np.log(3_000), TYPES)).astype(int)
    truth = expit(logit(random.uniform(0.05, 0.25)) + effects)
    table = rank_types(totals_of(loans, random.binomial(loans, truth))).frame()
    table = table.sort_values("loan_type")
    true_ranks = truth.argsort().argsort() + 1
    return (
        np.mean((table.rate_low <= truth) & (truth <= table.rate_high)),
        np.mean((table.rank_low <= true_ranks) & (true_ranks <= table.rank_high)),
        np.mean((table.rate - truth) ** 2),
        np.mean((table.raw_rate - truth) ** 2),
        spearmanr(table["rank"], truth).statistic,
        spearmanr(table.raw_rate, truth).statistic,
    )


def main():
    print(f"{'true log-odds':24} rate covered  rank covered  RMSE v. raw  Spearman  raw Spearman")
    for name, draw in DESIGNS.items():
        random = np.random.default_rng(0)
        results = [trial(random, draw(random)) for _ in range(BOOKS)]
        rates, ranks, error, raw_error, ours, raw = np.mean(results, axis=0)
        change = (error / raw_error) ** 0.5 - 1
        print(f"{name:24} {rates:12.1%} {ranks:13.1%} {change:+12.1%} {ours:9.3f} {raw:13.3f}")


if __name__ == "__main__":
    main()
