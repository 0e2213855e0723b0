"""A small book with gaps, wild outliers, rare categories and weights, and its loans as text."""

import re

import numpy as np
import pandas as pd
from scipy.special import expit

from riskfront.cluster.pool import LocalPool
from riskfront.data.schema import Column, Loans, Schema
from riskfront.models.families import family_named
from riskfront.models.problem import FamilySpec, Sample

HOMES = ("own", "rent", "family", "boat")
GRADES = ("A", "B", "C", "D")
SCHEMA = Schema(
    columns=(
        Column(name="debt", kind="number"),
        Column(name="income", kind="number"),
        Column(name="late", kind="number"),
        Column(name="flag", kind="number"),
        Column(name="noise", kind="number"),
        Column(name="home", kind="category", levels=HOMES),
    )
)
NUMBER = r"-?[\d.]+(?:e[-+]?\d+)?"


def awkward_sample(rows=900, seed=0, graded=False):
    rng = np.random.default_rng(seed)
    debt, income = rng.uniform(0, 1, rows), rng.lognormal(10, 0.5, rows).round()
    late, flag = rng.poisson(0.6, rows), rng.random(rows) < 0.2
    home = rng.choice([0, 1, 2, 3, -1, np.nan], rows, p=[0.4, 0.35, 0.18, 0.003, 0.017, 0.05])
    hidden = rng.random(rows) < 0.1
    risk = 4 * debt - 1.5 * (np.log(income) - 10) + 0.8 * late + 1.2 * (home == 1) + 1.5 * hidden
    risk += rng.logistic(size=rows)
    income[hidden] = np.nan
    income[:3] = 1e15, -1e12, 0
    values = np.array([debt, income, late, flag, rng.normal(size=rows), home], dtype=float)
    grades = np.searchsorted([1.5, 4, 5.5], risk)
    weights = rng.uniform(0.5, 1.5, rows)
    return Sample(
        Loans(SCHEMA, values),
        (grades >= 2).astype(float),
        weights / weights.mean(),
        np.arange(rows) % 5,
        *((grades, GRADES) if graded else ()),
    )


def with_fold_flipped(sample):
    """The same loans, with the opposite outcomes in fold 0."""
    defaults = np.where(sample.training, sample.defaults, 1 - sample.defaults)
    return Sample(sample.loans, defaults, sample.weights, sample.folds)


def problem_of(family, sample, max_size=None, factors=None, **options):
    spec = FamilySpec(family=family, max_size=max_size, factors=factors or {}, options=options)
    return family_named(family).build(sample, spec, LocalPool().map)


def frame_of(loans):
    frame = pd.DataFrame(loans.values.T, columns=list(loans.schema.positions))
    frame["home"] = frame["home"].map(dict(enumerate(HOMES)) | {-1: "castle"})
    return frame


def printed_degree(text, loan):
    """Apply one printed condition to a row of `frame_of`, as a reader would."""
    column, test = text.split(" is ", 1)
    value = loan[column]
    if column == "home":
        listed = "missing" in test if pd.isna(value) else f'"{value}"' in test
        return float(listed != test.startswith(("not ", "none of")))
    if test == "missing":
        return float(pd.isna(value))
    if pd.isna(value):
        return float(next(iter(re.findall(rf"if missing, ({NUMBER})", test)), 0))
    degrees = []
    for verb, start, end in re.findall(rf"(rises|falls) from ({NUMBER}) to ({NUMBER})", test):
        ends = (0, 1) if verb == "rises" else (1, 0)
        degrees.append(np.interp(value, (float(start), float(end)), ends))
    for side, step in re.findall(rf"[( ]is (above|at most) ({NUMBER})", test):
        degrees.append(float((value > float(step)) == (side == "above")))
    return min(degrees)


def printed_pd(text, score):
    intercept, slope = re.search(rf"total = ({NUMBER}) \+ ({NUMBER}) × score", text).groups()
    return expit(float(intercept) + float(slope) * score)
