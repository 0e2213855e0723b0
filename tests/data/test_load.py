import numpy as np
import pandas as pd
import pytest

from riskfront.data.demo import DEMO_SPEC, demo_path
from riskfront.data.load import load_book
from riskfront.data.spec import BookSpec, ReadSpec
from riskfront.data.stream import read_loans
from riskfront.errors import RiskfrontError

ROLES = {
    "loan_type": "Home",
    "amount": "AMOUNT",
    "weight": "w",
    "group": "client",
    "split_by_date": "issued",
    "protected": ["years"],
}


def load(source, **settings):
    return load_book(source, BookSpec(**{"target": "default", **settings}))


@pytest.fixture
def full(loans):
    issued = pd.date_range("2024-01-01", periods=60).strftime("%d/%m/%Y")
    return loans.assign(w=2.0, client=["a", "b", None] * 20, issued=issued)


def test_only_the_loan_type_and_the_amount_are_both_role_and_input(full):
    book = load(full, **ROLES)
    assert list(book.loans.schema.positions) == ["amount", "home", "rate"]
    assert (book.spec.loan_type, book.spec.amount) == ("home", "amount")
    assert book.roles["home"].tolist() == full["home"].tolist()
    assert book.roles["issued"].iloc[-1] == pd.Timestamp("2024-02-29")
    assert book.roles["client"].nunique() == 22
    assert book.weights.tolist() == [2] * 60


def test_the_settled_spec_gives_the_same_book(full):
    book = load(full, **ROLES, missing=["RATE=0", "9999"])
    again = load_book(full, book.spec)
    assert (again.spec, again.fingerprint) == (book.spec, book.fingerprint)


@pytest.mark.parametrize(
    "change",
    [{"rate": 1.0}, {"default": 0}, {"w": 3.0}, {"client": "b"}, {"issued": "20/01/2020"}],
)
def test_one_changed_cell_changes_the_fingerprint(change, full):
    before = load(full, **ROLES).fingerprint
    full.loc[0, list(change)] = list(change.values())
    assert load(full, **ROLES).fingerprint != before


def test_what_is_left_out_is_said_and_can_be_kept(loans):
    loans = loans.assign(line=range(1, 61), loan_id=np.arange(60) * 9, bank="ours")
    assert load(loans).notes == (
        "Left out as constant: 'bank'.",
        "Left out as an identifier: 'line', 'loan_id'.",
    )
    assert "line" in load(loans, keep=["line"]).loans.schema.positions


def test_the_spec_overrules_inference(loans):
    loans.loc[:4, "years"] = 9999
    assert load(loans).loans.schema.column("years").special == (9999,)
    assert load(loans, numbers=["years"]).loans.schema.column("years").high == 9999
    assert load(loans, categories=["years"]).loans.schema.column("years").kind == "category"
    book = load(loans, missing=["home=RENT", "rate=" + str(loans["rate"][0])])
    assert np.isnan(book.loans.column("home")).sum() == (loans["home"] == "rent").sum()
    assert np.isnan(book.loans.column("rate")[0])


def test_every_give_away_is_named_and_can_be_dropped_or_kept(loans):
    bad = loans["default"] == 1
    loans = loans.assign(
        status=np.where(bad, "off", "paid"),
        lost=bad * loans["amount"],
        off_date=bad.map({True: "2024-01-31"}),
    )
    with pytest.raises(
        RiskfrontError, match=r"'lost', 'status', 'off_date' each.*--ignore.*--keep"
    ):
        load(loans)
    assert "lost" in load(loans, ignore=["status"], keep=["lost"]).loans.schema.positions


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"target": "defualt"}, "no column 'defualt' for --target: did you mean 'default'"),
        ({"ignore": ["rats", "x"]}, "no column 'rats' for --ignore"),
        ({"loan_type": "default"}, "both --target and --loan-type"),
        ({"weight": "rate"}, "column 'rate' is no weight"),
        ({"amount": "home"}, "column 'home' is not a number"),
        ({"ignore": ["amount", "rate", "home", "years"]}, "no column is left"),
    ],
)
def test_a_wrong_role_is_named(settings, message, loans):
    with pytest.raises(RiskfrontError, match=message):
        load(loans, **settings)


def test_an_empty_loan_type_is_refused(loans):
    with pytest.raises(RiskfrontError, match="'product' is empty"):
        load(loans.assign(product=None), loan_type="product")


def test_a_split_by_date_needs_every_date(full):
    full.loc[5, "issued"] = None
    with pytest.raises(RiskfrontError, match="empty cell in row 5 of column 'issued'"):
        load(full, split_by_date="issued")


def test_a_later_book_needs_neither_the_roles_nor_the_habits_of_the_first(full, save):
    first = save(full.to_csv(index=False, sep=";", decimal=",").encode("cp1252"))
    book = load(first, **ROLES, encoding="cp1252", separator="semicolon", decimal="comma")
    later = full[["rate", "home", "amount"]].assign(DEFAULT="no")
    again = load_book(save(later.to_csv(index=False)), book.spec.for_file(), book.loans.schema)
    np.testing.assert_array_equal(again.loans.values, book.loans.values)
    assert (again.spec.weight, again.spec.protected, again.defaults.sum()) == (None, (), 0)


def test_pending_loans_are_kept_on_request(loans):
    book = load(loans)
    later = loans.head(3).assign(default=[1, None, 0])
    for frame, defaults in ((later, [1, np.nan, 0]), (later.drop(columns="default"), [np.nan] * 3)):
        again = load_book(frame, book.spec, book.loans.schema, pending=True)
        np.testing.assert_array_equal(again.defaults, defaults)


def test_later_outcomes_in_other_words_are_not_taken_for_pending(loans):
    book = load(loans)
    running = loans.head(3).assign(default=["Current", "Late", "Current"])
    assert np.isnan(load_book(running, book.spec, book.loans.schema, pending=True).defaults).all()
    for words in (["good", "bad", "Current"], ["A", "B", "A"]):
        with pytest.raises(RiskfrontError, match="no loan has an outcome"):
            load_book(running.assign(default=words), book.spec, book.loans.schema, pending=True)


def test_columns_by_position_cannot_shift_unnoticed(loans, save):
    def bare(frame):
        return save(frame.to_csv(index=False, header=False))

    schema = load(bare(loans), target="5", bad=["1"]).loans.schema
    assert len(next(read_loans(bare(loans.iloc[:, :4]), schema))) == 60
    schema = load(bare(loans.iloc[:, ::-1]), target="1", bad=["1"]).loans.schema
    with pytest.raises(RiskfrontError, match="no header and 4 columns"):
        next(read_loans(bare(loans.iloc[:, 3::-1]), schema.select(["column_2"])))


def test_a_chunk_keeps_its_cells_and_counts_what_is_unusual(loans, save):
    schema = load(loans).loans.schema
    path = save("id;home;amount;rate;years\n007;tent;1 000 000;2,50;\n008;own;900;2,5;3\n")
    (chunk,) = read_loans(path, schema, ReadSpec())
    assert chunk.cells.iloc[0].tolist()[:4] == ["007", "tent", "1 000 000", "2,50"]
    assert (chunk.gaps, chunk.unseen) == ({"years": 1}, {"home": 1})
    assert chunk.out_of_range == {"amount": 1}


def test_the_demo_book_is_german_credit_without_its_mismapped_column():
    book = load_book(demo_path(), DEMO_SPEC)
    assert (len(book), book.defaults.sum(), book.notes) == (1_000, 300, ())
    assert "personal_status" not in demo_path().read_text()
    assert "Hofmann" in demo_path().with_name("README.md").read_text()
