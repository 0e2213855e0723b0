"""Models and stored runs made without a search, for tests of what is done with them."""

import numpy as np
from hypothesis import strategies as st

from riskfront.data.load import load_book
from riskfront.data.schema import Column, Loans, Schema
from riskfront.data.simulate import simulate
from riskfront.data.spec import BookSpec
from riskfront.data.split import HOLDOUT, split_book
from riskfront.jobs.front import Front
from riskfront.jobs.review import Judge, sample_of
from riskfront.jobs.runs import save_run
from riskfront.jobs.spec import RunSpec
from riskfront.models.logistic import fit_logistic
from riskfront.models.model import Model
from riskfront.models.problem import Fit
from riskfront.models.rule_list import Missing, OneOf, Ramp, Rule, RuleList


def high(column, start, end):
    return Ramp(column=column, word="high", rises=(start, end))


def rules_of(base, *terms):
    """Each term is a weight and its conditions."""
    rules = [Rule(weight=weight, conditions=conditions) for weight, *conditions in terms]
    return RuleList(base=base, rules=rules)


GOOD = [
    [high("debt_to_income", 0.25, 0.55)],
    [high("late_payments", 0, 3)],
    [high("utilisation", 0.5, 0.8), high("debt_to_income", 0.2, 0.4)],
    [high("income", 20_000, 60_000)],
    [high("inflation", 15, 25)],
    [Missing(column="collateral_cover")],
    [OneOf(column="loan_type", levels=("Musyarakah", "Mudharabah"))],
    [OneOf(column="housing", levels=("own",))],
]
WEAK = GOOD[3:6]
USELESS = [[high("dependants", 0, 3)]]


def loans_frame(rows, seed, shift=0.0):
    return simulate(rows, seed, shift).frame


def store_run(store, name, source, fronts=(GOOD,), **settings):
    """Fit the given rules to a simulated book, and store them as a finished run's members."""
    roles = {"target": "default", "loan_type": "loan_type", "protected": ("sex",)}
    book = load_book(source, RunSpec(**roles | settings).book_spec())
    spec = RunSpec(**settings | book.spec.model_dump())
    folds = split_book(book, spec.holdout, 5, 0)
    sample = sample_of(book, folds, folds != HOLDOUT)
    judge = Judge.of(book, spec, folds, sample)
    members, models = [], {}
    for number, conditions in enumerate(fronts, start=1):
        firings = rules_of(0, *([1, *own] for own in conditions)).firings(sample.loans)
        base, *weights = fit_logistic(firings, sample.defaults, sample.weights).round(3)
        rules = rules_of(base, *([w, *own] for w, own in zip(weights, conditions, strict=True)))
        member, models[number] = judge.assess(Fit(rules, rules.log_odds(sample.loans)))
        members.append(member.model_copy(update={"id": number}))
    baseline = judge.baseline(np.ones(len(sample.loans), dtype=bool))
    front = Front(generation=0, members=members, chosen=1, baseline=baseline)
    return save_run(store, name, book, spec, front, models, source)


LEVELS = ("car", "home", "trade")
INPUTS = Schema(
    columns=(
        *(Column(name=name, kind="number", low=0, high=10) for name in "abcd"),
        *(Column(name=name, kind="category", levels=LEVELS) for name in ("kind", "use")),
    )
)


def model_of(predictor, inputs=INPUTS, family="rules", **fields):
    typical = {column.name: 5.0 if column.kind == "number" else 0.0 for column in inputs.columns}
    book = BookSpec(target="default", bad=("1",), loan_type="kind")
    return Model(
        family=family,
        book=book,
        inputs=inputs,
        typical=typical,
        cutoff=0.2,
        predictor=predictor,
        **fields,
    )


def random_loans(count, seed=0):
    """Loans for INPUTS, with gaps, unseen categories, and values on knots and out of range."""
    random = np.random.default_rng(seed)
    values = np.vstack(
        [random.integers(-4, 48, (4, count)) / 4, random.integers(-1, 3, (2, count))]
    )
    values[random.random(values.shape) < 0.1] = np.nan
    return Loans(INPUTS, values)


@st.composite
def conditions(draw):
    kind = draw(st.sampled_from(["rises", "falls", "both", "set", "missing"]))
    if kind == "set":
        levels = draw(st.lists(st.sampled_from([*LEVELS, None]), min_size=1, unique=True))
        column = draw(st.sampled_from(["kind", "use"]))
        return OneOf(column=column, levels=levels, negated=draw(st.booleans()))
    column = draw(st.sampled_from("abcd"))
    if kind == "missing":
        return Missing(column=column)
    knots = sorted(draw(st.lists(st.integers(0, 10), min_size=4, max_size=4)))
    return Ramp(
        column=column,
        word="marked",
        rises=None if kind == "falls" else knots[:2],
        falls=None if kind == "rises" else knots[2:],
        gap=draw(st.sampled_from([0, 0, 0.4, 1])),
    )


rule_lists = st.builds(
    RuleList,
    base=st.integers(-3, 1),
    rules=st.lists(
        st.builds(
            Rule,
            conditions=st.lists(conditions(), min_size=1, max_size=3),
            weight=st.integers(-200, 200).map(lambda hundredths: hundredths / 100),
        ),
        max_size=8,
    ),
)
