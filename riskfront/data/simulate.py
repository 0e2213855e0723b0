"""A simulated book whose truth is known: no real borrower or bank is in it.

The loan types are the 14 contracts of the Bank Melli paper. Their shares and risks are made up.
"""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from riskfront.arrays import Array, Floats, Ints
from riskfront.data.limits import MAX_CELLS
from riskfront.data.write import check_output, write_table
from riskfront.errors import RiskfrontError

LOAN_TYPES = {  # share of the book, and what the type adds to the log-odds
    "Muzara'ah": (0.004, -0.7),
    "Masakat": (0.003, -0.45),
    "Istisna": (0.012, -0.35),
    "Housing instalment sale": (0.15, -0.55),
    "Ijarah to own": (0.06, -0.25),
    "Qardhul Hassan": (0.17, -0.15),
    "Jaala": (0.08, -0.05),
    "Murabahah": (0.22, 0.05),
    "Salaf": (0.016, 0.15),
    "Debt purchase": (0.025, 0.25),
    "Mudharabah": (0.07, 0.35),
    "Production instalment sale": (0.05, 0.45),
    "Instalment sale of raw materials": (0.04, 0.6),
    "Musyarakah": (0.1, 0.8),
}
FACTORS = {
    "personal": ("age", "years_employed", "income", "housing", "dependants"),
    "environmental": ("region", "sector", "rainfall_deficit"),
    "economic": ("inflation", "unemployment", "sector_growth"),
    "credit": (
        "amount",
        "term_months",
        "debt_to_income",
        "late_payments",
        "utilisation",
        "collateral_cover",
        "guarantor",
    ),
}
HOUSING = {"own": (0.5, -0.25), "rent": (0.35, 0.25), "family": (0.15, 0.0)}
REGIONS = {"north": (0.25, 0.0), "south": (0.2, 0.2), "east": (0.15, 0.1), "centre": (0.4, -0.1)}
SECTORS = {
    "farming": (0.15, 0.0),
    "industry": (0.2, 0.0),
    "building": (0.12, 0.4),
    "trade": (0.23, 0.1),
    "services": (0.3, -0.15),
}
FIRST_DAY, DAYS = np.datetime64("2021-01-01"), 3 * 365
MAX_SIMULATED = MAX_CELLS // 25


@dataclass(frozen=True)
class Simulated:
    """`frame` is the book as a user would have it. The truth is kept apart from it.

    `true_pd` has one entry per loan. `true_rates` is the mean true PD of each type's loans.
    """

    frame: pd.DataFrame
    true_pd: Floats
    true_rates: dict[str, float]


def simulate(rows: int, seed: int = 0, shift: float = 0.0) -> Simulated:
    """Draw a book, in order of date.

    A `shift` of 1 is a clear downturn: borrowers owe more and earn less, and the same borrower's
    log-odds are 0.5 higher. `sex` has no effect on the outcome, but goes with income.
    """
    if not 1 <= rows <= MAX_SIMULATED:
        raise RiskfrontError(f"a simulated book has from 1 to {MAX_SIMULATED:,} rows")
    if seed < 0 or not abs(shift) <= 10:
        raise RiskfrontError("the seed can't be negative, and the shift runs from -10 to 10")
    rng = np.random.default_rng(seed)

    # About one loan in four goes to someone who has another, and shares their traits.
    borrower = rng.integers(3 * rows, size=rows)
    people, person = np.unique(borrower, return_inverse=True)
    female = (rng.random(len(people)) < 0.4)[person]
    age = (20 + 50 * rng.beta(2, 3, len(people))).round()[person]
    wealth = rng.normal(size=len(people))[person] - 0.2 * female - 0.4 * shift
    day = np.sort(rng.integers(DAYS, size=rows))
    cycle = np.sin(day // 30 / 2)
    loan_type, type_risk = _draw(rng, LOAN_TYPES, rows)
    housing, housing_risk = _draw(rng, HOUSING, rows)
    region, region_risk = _draw(rng, REGIONS, rows)
    sector, sector_risk = _draw(rng, SECTORS, rows)
    # Riskier types also draw more indebted borrowers, so that product and mix can be told apart.
    strain = rng.normal(size=rows) + 0.4 * type_risk + 0.6 * shift
    book = {
        "age": age.astype(int),
        "years_employed": _with_gaps(rng, ((age - 18) * rng.beta(1.5, 3, rows)).round(1), 0.06),
        "income": (36_000 * np.exp(0.5 * wealth)).round(-1).astype(int),
        "housing": housing,
        "dependants": rng.poisson(1.2, rows),
        "region": region,
        "sector": sector,
        "rainfall_deficit": rng.beta(2, 4, rows).round(2),
        "inflation": (18 + 4 * cycle + 3 * shift + rng.normal(0, 2, rows)).round(1),
        "unemployment": (10 + shift + rng.normal(0, 2, rows)).clip(1).round(1),
        "sector_growth": (2 - cycle + rng.normal(0, 3, rows)).round(1),
        "amount": (12_000 * np.exp(0.3 * wealth + rng.normal(0, 0.6, rows))).round(-1).astype(int),
        "term_months": rng.choice([6, 12, 24, 36, 48, 60], rows),
        "debt_to_income": (0.28 * np.exp(0.4 * strain)).round(3),
        "late_payments": rng.poisson(0.45 * np.exp(0.3 * strain)),
        "utilisation": rng.beta(2, 2.5, rows).round(3),
        "collateral_cover": _with_gaps(rng, rng.lognormal(0, 0.4, rows).round(2), 0.12),
        "guarantor": _labels(("no", "yes"), rng.random(rows) < 0.35),
    }
    log_odds = _true_log_odds(book) + type_risk + housing_risk + region_risk + sector_risk
    true_pd = 1 / (1 + np.exp(-log_odds - 0.5 * shift))
    frame = pd.DataFrame(
        {
            "source": _labels(("simulated",), np.zeros(rows)),
            "loan_id": _serials("L", np.arange(rows)),
            "borrower_id": _serials("B", borrower),
            "issue_date": (FIRST_DAY + day).astype("datetime64[s]"),
            "loan_type": loan_type,
            "sex": _labels(("male", "female"), female),
            **book,
            "default": (rng.random(rows) < true_pd).astype(int),
        }
    )
    rates = pd.Series(true_pd).groupby(loan_type).mean()
    return Simulated(frame, true_pd, {name: float(rates[name]) for name in rates.index})


def write_simulated(
    path: Path, rows: int, seed: int = 0, shift: float = 0.0, truth: Path | None = None
) -> Simulated:
    """Write a book, and its true PDs to another file, where no search can read them."""
    if check_output(path) == (truth and check_output(truth)):
        raise RiskfrontError("--truth needs a file of its own")
    book = simulate(rows, seed, shift)
    write_table(book.frame, path)
    if truth:
        write_table(book.frame[["loan_id", "loan_type"]].assign(true_pd=book.true_pd), truth)
    return book


def _true_log_odds(book: dict[str, Array]) -> Floats:
    cover = book["collateral_cover"]
    return (
        -2.6
        + 0.5 * (1 - _ramp(book["age"], 22, 35))
        - 0.6 * np.nan_to_num(_ramp(book["years_employed"], 1, 8))
        - 0.7 * _ramp(book["income"], 20_000, 60_000)
        + 1.2 * (book["sector"] == "farming") * _ramp(book["rainfall_deficit"], 0.3, 0.6)
        + 0.5 * _ramp(book["inflation"], 15, 25)
        - 0.5 * _ramp(book["sector_growth"], -2, 5)
        + 0.5 * _ramp(book["term_months"], 12, 48)
        + 1.3 * _ramp(book["debt_to_income"], 0.25, 0.55)
        + 1.6 * _ramp(book["late_payments"], 0, 3)
        + 1.5 * _ramp(book["utilisation"], 0.5, 0.8) * _ramp(book["debt_to_income"], 0.2, 0.4)
        + np.where(np.isnan(cover), 0.9, 0.7 * (1 - _ramp(cover, 0.6, 1.3)))
        - 0.3 * (book["guarantor"] == "yes")
    )


def _ramp(values: Array, start: float, end: float) -> Floats:
    return ((values - start) / (end - start)).clip(0, 1)


def _with_gaps(rng: np.random.Generator, values: Floats, share: float) -> Floats:
    return np.where(rng.random(len(values)) < share, np.nan, values)


def _draw(
    rng: np.random.Generator, levels: dict[str, tuple[float, float]], rows: int
) -> tuple[Array, Floats]:
    shares, risks = np.array(list(levels.values())).T
    codes = rng.choice(len(levels), rows, p=shares)
    return _labels(tuple(levels), codes), risks[codes]


def _labels(names: tuple[str, ...], codes: Array) -> Array:
    return pa.array(names).take(codes.astype(int)).to_pandas().array


def _serials(prefix: str, numbers: Ints) -> Array:
    digits = pc.utf8_lpad(pc.cast(pa.array(numbers + 1), pa.string()), 8, "0")
    return pc.binary_join_element_wise(prefix, digits, "").to_pandas().array
