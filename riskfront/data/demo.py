"""Real loans that come with the package. `german_credit/README.md` has their source and faults."""

from pathlib import Path

from riskfront.data.spec import BookSpec

DEMO_SPEC = BookSpec(
    target="creditability",
    bad=("bad",),
    loan_type="purpose",
    amount="credit_amount",
    protected=("age_in_years", "foreign_worker"),
)
DEMO_NOTE = (
    "Statlog German credit data (H. Hofmann, UCI Machine Learning Repository). "
    "Bad loans are over-sampled, and the category labels are disputed."
)


def demo_path() -> Path:
    return Path(__file__).parent / "german_credit" / "german_credit.csv"
