import json

import pandas as pd
import pytest

from riskfront.data.simulate import FACTORS
from riskfront.errors import RiskfrontError
from riskfront.jobs.expert import rank_expert
from riskfront.jobs.factors import read_factors
from riskfront.jobs.rank import rank
from riskfront.jobs.score import score_frame
from riskfront.store.open import open_store
from tests.given_models import loans_frame, store_run

BOOK = loans_frame(8_000, 1)


@pytest.fixture(scope="module")
def march(tmp_path_factory):
    store = open_store(f"sqlite:///{tmp_path_factory.mktemp('rank') / 'store.db'}")
    store_run(store, "march", BOOK, amount="amount", factors=FACTORS)
    store_run(store, "untyped", BOOK, loan_type=None)
    return store


def test_the_figures_are_those_of_the_scored_book(march):
    table = rank(march, "march", lgd=0.5).frame().set_index("loan_type")
    scored = score_frame(march, "march", BOOK)
    by_type = scored.assign(loss=0.5 * scored["pd"] * scored["amount"]).groupby("loan_type")
    for ours, expected in {
        "loans": by_type.size(),
        "defaults": by_type["default"].sum(),
        "mean_pd": by_type["pd"].mean(),
        "expected_loss": by_type["loss"].sum(),
    }.items():
        assert table[ours].to_dict() == pytest.approx(expected.to_dict())
    assert table.index[-1] == "Musyarakah"


def test_the_stored_ranking_is_that_of_the_book_in_any_order(march):
    shuffled = rank(march, "march", BOOK.sample(frac=1, random_state=0))
    pd.testing.assert_frame_equal(shuffled.frame(), rank(march, "march").frame())


def test_loans_without_an_outcome_are_never_taken_as_good(march):
    partly = BOOK.assign(default=BOOK["default"].where(BOOK.index < 2_000))
    assert rank(march, "march", partly).types == rank(march, "march", BOOK[:2_000]).types


@pytest.mark.parametrize("book", [BOOK.drop(columns="default"), BOOK.assign(default=None)])
def test_a_book_without_outcomes_is_ranked_by_pd(march, book):
    ranking = rank(march, "march", book)
    assert ranking.basis == "pd"
    assert ranking.frame()["mean_pd"].is_monotonic_increasing


def test_a_type_is_most_sensitive_to_the_factor_that_drives_its_risk(march):
    book = BOOK.copy()
    book.loc[book["loan_type"] == "Jaala", "inflation"] = 30
    book.loc[book["loan_type"] == "Salaf", "income"] = 5_000
    ranking = rank(march, "march", book)
    table = ranking.frame().set_index("loan_type")
    assert table["most_sensitive"][["Jaala", "Salaf"]].tolist() == ["economic", "personal"]
    assert set(table["factors.environmental"]) == {4.5}
    assert "The model reads no column of the factor 'environmental'." in ranking.notes


def test_any_column_can_be_the_loan_type_and_gaps_are_a_type_of_their_own(march):
    book = BOOK.assign(region=BOOK["region"].where(BOOK.index >= 50))
    loans = rank(march, "untyped", book, loan_type="Region").frame().set_index("loan_type")["loans"]
    assert (loans["(missing)"], len(loans), loans.sum()) == (50, 5, len(BOOK))


@pytest.mark.parametrize(
    ("run", "options", "message"),
    [
        ("untyped", {}, "searched without --loan-type"),
        ("march", {"loan_type": "region"}, "need DATA"),
        ("march", {"source": BOOK, "loan_type": "product"}, "no column 'product'"),
        ("march", {"source": BOOK, "amount": "balance"}, "no column 'balance'"),
        ("march", {"source": BOOK, "factors": {"a": ("incom",)}}, "did you mean 'income'"),
        ("march", {"source": BOOK, "amount": "housing"}, "can't be --amount"),
        ("march", {"lgd": 45}, "from 0 to 1"),
    ],
)
def test_what_cannot_be_ranked_is_named(march, run, options, message):
    with pytest.raises(RiskfrontError, match=message):
        rank(march, run, **options)


def expert_file(tmp_path, text):
    (tmp_path / "scores.csv").write_text(text)
    return tmp_path / "scores.csv"


@pytest.mark.parametrize(
    "text",
    [
        "loan_type,personal,credit,most_sensitive\ncar,4.125,6,credit\nhome,7,1,personal\n",
        "Product;personal;credit\ncar;4,125;6\nhome;7;1\n",
        "No.,Product,personal,credit,Average,Remarks\n1,car,4.125,6,5.06,checked\n2,home,7,1,4,\n",
    ],
)
def test_expert_scores_are_ranked_by_their_weighted_mean(tmp_path, text):
    def summary(**options):
        types = rank_expert(expert_file(tmp_path, text), **options).types
        return [(one.loan_type, one.score, one.band, one.most_sensitive) for one in types]

    assert summary() == [("home", 4, "medium", "personal"), ("car", 5.0625, "high", "credit")]
    assert [one[:2] for one in summary(weights={"Personal": 4})] == [("car", 4.5), ("home", 5.8)]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("car,11,2\nhome,1,2", "'11' in row 2 .* from 0 to 10"),
        ("car,,2\nhome,1,2", "empty cell"),
        ("car,high,2\nhome,1,2", "'high'"),
        ("car,1,2\nCar,1,2", "of its own"),
    ],
)
def test_a_wrong_expert_score_is_pointed_at(tmp_path, rows, message):
    with pytest.raises(RiskfrontError, match=message):
        rank_expert(expert_file(tmp_path, f"loan_type,personal,credit\n{rows}\n"))


GROUPS = {"personal": ("age", "income"), "credit": ("amount",)}
FACTOR_FILES = {
    "f.toml": 'personal = ["age", "income"]\ncredit = ["amount"]\n',
    "spec.toml": 'target = "y"\n[factors]\npersonal = ["age", "income"]\ncredit = ["amount"]\n',
    "f.json": "\ufeff" + json.dumps(GROUPS),
    "f.csv": "Column;Factor\r\nage;personal\r\namount;credit\r\nincome; Personal\r\n",
}


@pytest.mark.parametrize("name", FACTOR_FILES)
def test_factors_are_read_from_toml_json_or_a_table(tmp_path, name):
    (tmp_path / name).write_text(FACTOR_FILES[name])
    assert read_factors(tmp_path / name) == GROUPS


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("f.toml", 'a = ["x"]\nb = ["X"]', "in both 'a' and 'b'"),
        ("f.toml", "a = []", "no columns"),
        ("f.toml", "a = [", "can't read"),
        ("f.toml", "", "from 1 to"),
        ("f.json", '{"a": 3}', "must list"),
        ("f.csv", "name,group\nage,personal\n", "headings factor and column"),
    ],
)
def test_a_wrong_factors_file_is_explained(tmp_path, name, text, message):
    (tmp_path / name).write_text(text)
    with pytest.raises(RiskfrontError, match=message):
        read_factors(tmp_path / name)
