"""A small sample with gaps, unseen categories, outliers, weights and one true interaction."""

import numpy as np
from scipy.special import expit

from riskfront.cluster.pool import LocalPool
from riskfront.data.schema import UNSEEN, Column, Loans, Schema
from riskfront.models.families import family_named
from riskfront.models.problem import FamilySpec, Sample

SCHEMA = Schema(
    columns=(
        Column(name="debt", kind="number"),
        Column(name="age", kind="number"),
        Column(name="income", kind="number"),
        Column(name="home", kind="category", levels=("own", "rent", "other")),
        Column(name="branch", kind="number"),
    )
)


def messy_sample(count=900, seed=0, signal=1.0):
    rng = np.random.default_rng(seed)
    debt, age, income = rng.normal(size=(3, count))
    home = rng.integers(3, size=count).astype(float)
    log_odds = 1.5 * debt + 2 * (age < 0) * (home == 1) - 1
    defaults = (rng.random(count) < expit(signal * log_odds)).astype(float)
    income[rng.random(count) < 0.01] = 1e30
    debt[rng.random(count) < 0.08] = home[rng.random(count) < 0.05] = np.nan
    home[rng.random(count) < 0.02] = UNSEEN
    loans = Loans(SCHEMA, np.array([debt, 40 + 10 * age, income, home, np.full(count, 7.0)]))
    return Sample(loans, defaults, rng.uniform(0.5, 1.5, count), np.arange(count) % 5)


def problem_of(family, sample=None, **settings):
    spec = FamilySpec(family=family, **settings)
    return family_named(family).build(sample or messy_sample(), spec, LocalPool().map)
