"""What every valid pair of a family and an optimizer must do."""

from functools import cache

import numpy as np
import pandas as pd
import pytest

from riskfront.analysis.metrics import score
from riskfront.cluster.pool import LocalPool, open_pool
from riskfront.data.load import load_book
from riskfront.data.schema import UNSEEN, Loans
from riskfront.data.spec import BookSpec
from riskfront.jobs.search import Search, search
from riskfront.jobs.spec import RunSpec
from riskfront.models.families import BUILT_IN, family_named
from riskfront.models.model import Model
from tests.models.awkward import GRADES, awkward_sample, frame_of

MAX_SIZE = 14
PAIRS = [
    (name, optimizer)
    for name in BUILT_IN
    for optimizer in (
        *family_named(name).optimizers,
        *["pymoo:DE"] * family_named(name).real_genome,
    )
]
SMALL = {"population": 16, "generations": 6, "islands": 2, "max_size": MAX_SIZE}
every_pair = pytest.mark.parametrize(("family", "optimizer"), PAIRS)
every_family = pytest.mark.parametrize("family", BUILT_IN)


def loans_table():
    sample = awkward_sample(700, graded=True)
    outcomes = {"default": sample.defaults.astype(int), "rating": np.array(GRADES)[sample.grades]}
    return frame_of(sample.loans).assign(weight=sample.weights, **outcomes)


BOOK = load_book(loans_table(), BookSpec(target="default", weight="weight", ignore=("rating",)))


@pytest.fixture(scope="module")
def loans_csv(tmp_path_factory):
    path = tmp_path_factory.mktemp("every") / "loans.csv"
    loans_table().to_csv(path, index=False)
    return path


@pytest.fixture(scope="module")
def actors():
    with open_pool(2) as pool:
        yield pool


def spec_of(family, optimizer=None, **settings):
    return RunSpec(target="default", family=family, optimizer=optimizer, **SMALL | settings)


@cache
def searched(family, optimizer):
    return search(BOOK, spec_of(family, optimizer), LocalPool())


@every_pair
def test_the_front_trades_size_for_loss_within_the_limit(family, optimizer):
    found = searched(family, optimizer)
    members = found.front.members
    assert (np.diff([member.size for member in members]) > 0).all()
    assert (np.diff([member.loss for member in members]) < 0).all()
    assert members[-1].size == found.models[members[-1].id].size <= MAX_SIZE
    assert members[-1].holdout_auc > 0.62
    assert (found.evaluations > 0) == (optimizer != "none")


@every_pair
def test_the_mean_pd_is_near_the_default_rate(family, optimizer):
    found = searched(family, optimizer)
    pds = found.models[found.front.chosen].pd(BOOK.loans)
    assert pds.mean() == pytest.approx(BOOK.defaults.mean(), abs=0.05)


@every_pair
def test_a_model_survives_json_and_any_input(family, optimizer):
    choices = [np.nan, 1e300, -1e300, 0, 1]
    values = np.random.default_rng(0).choice(choices, BOOK.loans.values.shape)
    values[BOOK.loans.schema.positions["home"]] = np.resize([UNSEEN, np.nan, 0], len(BOOK))
    wild = Loans(BOOK.loans.schema, values)
    for model in searched(family, optimizer).models.values():
        copy = Model.model_validate_json(model.model_dump_json())
        assert str(copy) == str(model)
        assert np.array_equal(copy.log_odds(BOOK.loans), model.log_odds(BOOK.loans))
        assert np.isfinite(model.log_odds(wild)).all()
        shifted = model.predictor.shifted(0.5).log_odds(wild)
        assert shifted == pytest.approx(model.log_odds(wild) + 0.5, abs=1e-3)


@every_pair
def test_actors_find_the_same_front(family, optimizer, actors):
    there, here = search(BOOK, spec_of(family, optimizer), actors), searched(family, optimizer)
    assert there.front == here.front
    assert list(map(str, there.models.values())) == list(map(str, here.models.values()))


@pytest.mark.parametrize("family", dict.fromkeys(name for name, how in PAIRS if how != "none"))
def test_an_evaluation_does_not_depend_on_its_batch(family):
    problem = Search(BOOK, spec_of(family), LocalPool()).problem
    genomes = problem.space.sample(9, np.random.default_rng(0))
    alone = [problem.evaluate(genome[None].copy())[0] for genome in genomes]
    assert np.isfinite(alone).all()
    assert np.array_equal(problem.evaluate(genomes), alone)


@every_family
def test_a_model_is_stored_published_printed_scored_and_ranked(family, cli, loans_csv, tmp_path):
    flags = [
        word for name, value in SMALL.items() for word in (f"--{name}".replace("_", "-"), value)
    ]
    flags += ["--target", "default", "--ignore", "rating,weight", "--loan-type", "home"]
    run = cli("search", loans_csv, *flags, "--family", family, "--workers", 0, "--json").json
    assert {member["family"] for member in run["front"]} == {family}
    assert cli("publish", run["run"], "--as", "scorer").code == 0
    assert "PD = " in cli("show", "scorer").out
    assert cli("score", "scorer", loans_csv, "--out", tmp_path / "out.csv").code == 0
    scored = pd.read_csv(tmp_path / "out.csv")
    assert score(scored["pd"].to_numpy(), BOOK.defaults).metrics.auc > 0.62
    assert isinstance(scored["reason_1"][scored["pd"].idxmax()], str)
    types = cli("rank", "scorer", loans_csv, "--json").json["types"]
    ranks = {one["loan_type"]: one["rank"] for one in types}
    assert ranks["rent"] > ranks["own"]


@every_family
def test_loan_types_with_enough_loans_get_their_own_models(family):
    roles = BookSpec(target="default", loan_type="home", ignore=("rating", "weight"))
    spec = spec_of(family, loan_type="home", per_type=True)
    found = search(load_book(loans_table(), roles), spec, LocalPool())
    own = set().union(*(model.by_type for model in found.models.values()))
    assert own and own <= {"own", "rent", "family"}


@pytest.mark.parametrize("family", [name for name in BUILT_IN if family_named(name).takes_grades])
def test_ordered_grades_get_a_probability_each(family):
    roles = BookSpec(target="rating", grades=GRADES, bad=("C",), ignore=("default", "weight"))
    book = load_book(loans_table(), roles)
    found = search(book, spec_of(family, grades=GRADES, generations=30), LocalPool())
    model = found.models[found.front.chosen]
    chances = model.predictor.grade_probabilities(book.loans)
    assert model.predictor.grade_names == GRADES
    assert chances.mean(axis=0) == pytest.approx(np.bincount(book.grades) / len(book), abs=0.06)
    assert chances[:, 2:].sum(axis=1) == pytest.approx(model.pd(book.loans))
    assert np.corrcoef(chances @ np.arange(4), book.grades)[0, 1] > 0.4


@pytest.mark.parametrize(
    ("family", "optimizer"), [("fis", "ga"), ("mamdani", "pso"), ("rules", "pymoo:DE")]
)
def test_an_invalid_pair_is_refused_with_the_valid_ones(family, optimizer, cli, loans_csv):
    flags = ["--target", "default", "--family", family, "--optimizer", optimizer]
    refusal = cli("search", loans_csv, *flags)
    assert refusal.code == 2
    assert ", ".join(family_named(family).optimizers) in refusal.err
