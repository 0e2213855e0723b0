"""R1 and R2: are the loan types' intervals honest, and are shrunk rates nearer the truth?

    python -m benchmarks.ranking

Each design has 200 books of 14 types. The first are `riskfront simulate`'s, whose thinnest types
are also its safest; "shuffled" deals the same true rates to the types at random. In the others a
type has 10 to 3,000 loans, and the design says how the true log-odds are drawn: the estimator takes
them to be normal, so the last two break its assumption.
"""

from functools import partial

import numpy as np
from scipy.special import expit, logit
from scipy.stats import spearmanr

from riskfront.analysis.ranking import rank_types
from riskfront.analysis.type_totals import TypeTotals
from riskfront.data.simulate import simulate

BOOKS = 200
TYPES = 14


def simulated(rows, random):
    """Give each type's loans, defaults and true rate."""
    book = simulate(rows, seed=random.integers(2**31))
    types = book.frame.groupby("loan_type")["default"].agg(["size", "sum"])
    return types["size"], types["sum"], np.array([book.true_rates[name] for name in types.index])


def shuffled(rows, random):
    loans, _, truth = simulated(rows, random)
    truth = random.permutation(truth)
    return loans, random.binomial(loans, truth), truth


def drawn(effects, random):
    loans = np.exp(random.uniform(np.log(10), np.log(3_000), TYPES)).astype(int)
    truth = expit(logit(random.uniform(0.05, 0.25)) + effects(random))
    return loans, random.binomial(loans, truth), truth


DESIGNS = {
    **{f"simulate, {rows:,} loans": partial(simulated, rows) for rows in (1_000, 2_000, 10_000)},
    "2,000, shuffled": partial(shuffled, 2_000),
    **{
        f"normal, spread {spread}": partial(drawn, lambda rng, s=spread: rng.normal(0, s, TYPES))
        for spread in (0.25, 0.5, 1)
    },
    "heavy tails (t, 3 d.f.)": partial(drawn, lambda rng: 0.3 * rng.standard_t(3, TYPES)),
    "two clusters": partial(drawn, lambda rng: rng.normal(rng.choice([-0.5, 0.5], TYPES), 0.1)),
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


def trial(loans, defaults, truth):
    """Give one book's coverages, squared errors and rank correlations."""
    table = rank_types(totals_of(loans, defaults)).frame()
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
    print(f"{'design':24} rate covered  rank covered  RMSE v. raw  Spearman  raw Spearman")
    for name, draw in DESIGNS.items():
        random = np.random.default_rng(0)
        results = [trial(*draw(random)) for _ in range(BOOKS)]
        rates, ranks, error, raw_error, ours, raw = np.mean(results, axis=0)
        change = (error / raw_error) ** 0.5 - 1
        print(f"{name:24} {rates:12.1%} {ranks:13.1%} {change:+12.1%} {ours:9.3f} {raw:13.3f}")


if __name__ == "__main__":
    main()
