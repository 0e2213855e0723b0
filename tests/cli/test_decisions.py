"""The commands on a finished model, as a user runs them."""

import sqlite3
from contextlib import closing

import pandas as pd
import pytest

from riskfront.store.open import open_store
from tests.given_models import GOOD, WEAK, loans_frame, store_run


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """A folder with three books, and the run `march` on the first."""
    monkeypatch.chdir(tmp_path)
    for seed, (name, shift) in enumerate([("march", 0), ("april", 0), ("slump", 1)]):
        loans_frame(2_000, seed, shift).to_csv(f"{name}.csv", index=False)
    store_run(open_store(), "march", "march.csv", (GOOD, WEAK), amount="amount")
    return tmp_path


def test_publish_models_and_rollback_tell_what_a_name_means(cli, folder):
    assert cli("models", "--json").json == {"models": []}
    assert "as retail@1" in cli("publish", "march/2", "--as", "retail").out
    refused = cli("publish", "march", "--as", "retail")
    assert (refused.code, refused.err.count("\n")) == (2, 1)
    second = cli(
        "publish", "march", "--as", "retail", "--data", "april.csv", "--note", "[b]\x1b[2J"
    )
    assert "change (95%)" in second.out
    assert "retail@2 *" in cli("models").out
    back = cli("rollback", "retail", "--json").json
    assert (back["name"], back["version"]) == ("retail", 1)
    listed = cli("models", "--json").json["models"]
    assert [(one["name"], one["version"], len(one["versions"])) for one in listed] == [
        ("retail", 1, 2)
    ]
    assert "[b]\\x1b[2J" in cli("models", "retail").out


def test_score_and_exported_models_agree(cli, folder):
    arguments = ("april.csv", "--grade-bounds", "0.1,0.2", "--keep", "loan_id")
    assert "Scored 2,000 loans" in cli("score", "march", *arguments, "--out", "a.csv").out
    assert cli("export", "march", "--format", "json", "--out", "m.json").code == 0
    nowhere = ("--store", "sqlite:///no/such/folder/x.db")
    assert (
        cli("score", "m.json", *arguments, "--out", "b.csv", *nowhere, "--json").json["rows"]
        == 2_000
    )
    assert (folder / "a.csv").read_text() == (folder / "b.csv").read_text()
    scored = pd.read_csv("a.csv")
    assert set(scored["grade"]) == {1, 2, 3}

    assert cli("export", "march", "--out", "m.sql", "--table", "main.book").code == 0
    with closing(sqlite3.connect(":memory:")) as database:
        pd.read_csv("april.csv").to_sql("book", database)
        pds = pd.read_sql((folder / "m.sql").read_text(), database)["pd"]
    assert pds.tolist() == pytest.approx(scored["pd"].tolist(), abs=1e-9)


def test_rank_prints_every_basis(cli, folder):
    keys = {
        "loan_type",
        "rank",
        "loans",
        "defaults",
        "rate",
        "rate_low",
        "rate_high",
        "score",
        "band",
    }
    assert keys <= cli("rank", "march", "--json").json["types"][0].keys()
    (folder / "f.toml").write_text('credit = ["late_payments"]\npersonal = ["income"]')
    assert "most sensitive" in cli("rank", "march", "april.csv", "--factors", "f.toml").out
    pd.read_csv("april.csv").drop(columns="default").to_csv("new.csv", index=False)
    assert "by mean PD" in cli("rank", "march", "new.csv").out
    (folder / "e.csv").write_text("loan_type,a,b\ncar,1,9\nhome,5,2\n")
    assert "very low" in cli("rank", "--expert", "e.csv", "--weights", "a=1,b=0").out


def test_monitor_exits_with_1_on_an_alert_and_refresh_makes_a_run(cli, folder):
    quiet, loud = cli("monitor", "march", "april.csv"), cli("monitor", "march", "slump.csv")
    assert (quiet.code, loud.code) == (0, 1)
    assert "No alert" in quiet.out
    assert "ALERT  inflation has drifted" in loud.out
    assert "publish june" in cli("refresh", "march", "slump.csv", "--name", "june").out
    assert len(cli("front", "june", "--json").json["members"]) == 1


@pytest.mark.parametrize(
    "arguments",
    [
        "rank",
        "rank march --expert march.csv",
        "rank --expert march.csv --weights a",
        "score march april.csv --out o.csv --grade-bounds 0.5,0.1",
        "score march april.csv --out o.csv --keep nothing",
        "score march nothing.csv --out o.csv",
        "export march --format pmml --out o.csv",
        "export march --out no/folder/m.json",
        "monitor march nothing.csv",
        "refresh march april.csv --noise -1",
        "refresh march april.csv --name march",
        "publish march --as a/b",
        "rollback march",
        "models nothing",
    ],
)
def test_a_mistake_gets_one_line_and_exit_code_2(cli, folder, arguments):
    result = cli(*arguments.split())
    assert (result.code, result.out, result.err.count("\n")) == (2, "", 1)
    assert not (folder / "o.csv").exists()
