import numpy as np
import pytest

from riskfront.analysis.metrics import score
from riskfront.cluster.pool import LocalPool
from riskfront.data.load import load_book
from riskfront.data.split import HOLDOUT, split_book
from riskfront.errors import RiskfrontError
from riskfront.jobs.compare import hold_contest
from riskfront.jobs.contenders import contenders_of
from riskfront.jobs.search import search
from riskfront.jobs.spec import RunSpec
from riskfront.models.families import BUILT_IN
from tests.models.awkward import awkward_sample, frame_of

QUICK = ["--target", "default", "--workers", 0, "--folds", 2, "--population", 16]
QUICK += ["--generations", 2]


def book_and_spec(**settings):
    sample, spec = awkward_sample(600), RunSpec(target="default", **settings)
    table = frame_of(sample.loans).assign(default=sample.defaults.astype(int))
    return load_book(table, spec.book_spec()), spec


def contest_of(book, spec, families):
    folds = split_book(book, spec.holdout, 3, spec.seed)
    return hold_contest(book, folds, contenders_of(spec, families)[0], LocalPool()), folds


def test_every_family_is_compared_and_any_member_can_be_published(cli, book_csv):
    found = cli("compare", book_csv, *QUICK, "--name", "all", "--json").json
    assert {row["family"] for row in found["families"]} == set(BUILT_IN)
    assert all(row["auc_low"] < row["auc"] < row["auc_high"] for row in found["families"])
    members = cli("front", "all", "--json").json["members"]
    owners = {id: row["family"] for row in found["families"] for id in row["members"]}
    assert {member["id"]: member["family"] for member in members} == owners
    assert (np.diff([member["loss"] for member in members]) < 0).all()
    for member in members:
        name = f"model{member['id']}"
        assert cli("publish", f"all/{member['id']}", "--as", name).code == 0
        assert cli("show", name, "--json").json["family"] == member["family"]


def test_the_table_has_a_row_for_each_family_and_optimizer(cli, book_csv):
    shown = cli("compare", book_csv, *QUICK, "--families", "anfis,anfis:ga,anfis:none").out
    rows = [line.split()[1] for line in shown.splitlines() if line.startswith("anfis")]
    assert sorted(rows) == ["ga", "none"]
    assert all(header in shown for header in ("AUC", "accuracy", "TPR", "TNR", "RMSE", "time"))


def test_a_familys_figures_come_from_searches_that_never_saw_the_loans():
    book, spec = book_and_spec(cost_ratio=3)
    contest, folds = contest_of(book, spec, ["fis"])
    log_odds = np.empty(len(book))
    inner = RunSpec(target="default", family="fis", holdout=0)
    for fold in range(3):
        found = search(book.take(~np.isin(folds, [fold, HOLDOUT])), inner, LocalPool())
        model = found.models[found.front.chosen]
        log_odds[folds == fold] = model.log_odds(book.loans.take(folds == fold))
    log_odds, defaults = log_odds[folds != HOLDOUT], book.defaults[folds != HOLDOUT]
    (result,) = contest.families
    pds = 1 / (1 + np.exp(-log_odds))
    assert result.auc == pytest.approx(score(log_odds, defaults).metrics.auc)
    assert result.rmse == pytest.approx(np.mean((pds - defaults) ** 2) ** 0.5)
    assert result.tpr == pytest.approx(np.mean(pds[defaults == 1] >= 0.25))
    assert result.tnr == pytest.approx(np.mean(pds[defaults == 0] < 0.25))


def test_holdout_loans_change_no_model_and_no_choice():
    book, spec = book_and_spec()
    contenders = contenders_of(spec, ["fis", "anfis"])[0]
    folds = split_book(book, spec.holdout, 3, spec.seed)
    before = hold_contest(book, folds, contenders, LocalPool())
    book.loans.values[0, folds == HOLDOUT] = 0.5
    after = hold_contest(book, folds, contenders, LocalPool())
    assert list(map(str, before.models.values())) == list(map(str, after.models.values()))
    assert [m.loss for m in before.front.members] == [m.loss for m in after.front.members]
    assert before.front.members[-1].holdout_auc > after.front.members[-1].holdout_auc


def test_a_family_that_cannot_meet_the_spec_is_left_out_unless_it_was_named():
    spec = RunSpec(target="rating", grades=("A", "B", "C"))
    contenders, notes = contenders_of(spec, [])
    assert [one.spec.family for one in contenders] == ["mamdani", "anfis"]
    assert notes == ["Left out rules, fis, trees, net, immune: they take no --grades."]
    with pytest.raises(RiskfrontError, match="no ordered grades"):
        contenders_of(spec, ["fis"])


def test_options_reach_only_their_own_family():
    options = {"anfis.epochs": "3", "net": {"hidden": 2}, "rules": "text"}
    contenders, _ = contenders_of(RunSpec(target="y", options=options), ["anfis", "net", "fis"])
    assert [one.spec.options for one in contenders] == [
        {"epochs": "3"},
        {"hidden": 2},
        {"rules": "text"},
    ]


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--families", "forest"], "the families are"),
        (["--families", "fis:ga"], "it takes none"),
        (["--option", "epochs=3"], "must start with a family"),
        (["--families", "fis", "--option", "fis.depth=3"], "depth"),
        (["--folds", 1], "--folds"),
    ],
)
def test_a_mistake_gives_one_line_and_stores_nothing(flags, cause, cli, book_csv):
    refusal = cli("compare", book_csv, *QUICK, *flags)
    assert (refusal.code, refusal.err.count("\n")) == (2, 1)
    assert cause in refusal.err
    assert cli("runs", "--json").json["runs"] == []
