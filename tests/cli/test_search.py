import csv
import math
import re
import subprocess
import sys

import pandas as pd
import pytest

from tests.servers import free_port

QUICK = ("--target", "default", "--workers", 0, "--population", 128, "--generations", 50)


def degree_by_hand(line, loan):
    """Apply one printed condition, knowing nothing but the text."""
    column, test = line.split(" is ", 1)
    cell = loan[column]
    if test == "missing":
        return cell == ""
    if '"' in test or test == "not missing":
        listed = re.findall(r'"([^"]*)"', test) + [""] * test.endswith("missing")
        return (cell in listed) != test.startswith(("not ", "none of "))
    if cell == "":
        return float((re.findall(r"if missing, ([^)]+)", test) or [0])[0])
    degree = 1
    for way, start, end in re.findall(r"(rises|falls) from (\S+) to ([^,;)]+)", test):
        climbed = min(1, max(0, (float(cell) - float(start)) / (float(end) - float(start))))
        degree *= climbed if way == "rises" else 1 - climbed
    return degree


def pd_by_hand(text, loan):
    total = float(re.search(r"^Start from (\S+)\.$", text, re.MULTILINE)[1])
    for verb, amount, lines in re.findall(r"\d+\. (Add|Subtract) (\S+)\n((?:   .*\n)+)", text):
        degrees = [degree_by_hand(line[7:], loan) for line in lines.splitlines()]
        total += math.prod(degrees) * float(amount) * (1 if verb == "Add" else -1)
    return 1 / (1 + math.exp(-total))


def test_the_printed_rules_give_the_scored_pd_by_hand(cli, book_csv, tmp_path):
    front = cli("search", book_csv, *QUICK, "--name", "march", "--json").json["front"]
    loans = pd.read_csv(book_csv, dtype=str, keep_default_na=False).head(90)
    for row, column in enumerate(loans.columns):
        loans.loc[row, column] = ""
    loans.loc[40:45, ["loan_type", "housing", "region", "sector"]] = "never seen"
    loans.to_csv(tmp_path / "new.csv", index=False)
    for member in front[::4] + front[-1:]:
        model = f"march/{member['id']}"
        text = cli("show", model).out
        assert len(re.findall(r"^   (?: if|and) ", text, re.MULTILINE)) == member["size"]
        assert cli("score", model, tmp_path / "new.csv", "--out", tmp_path / "pds.csv").code == 0
        with (tmp_path / "pds.csv").open(encoding="utf-8-sig") as scored:
            pds = [float(row["pd"]) for row in csv.DictReader(scored)]
        by_hand = [pd_by_hand(text, loan) for loan in loans.to_dict("records")]
        assert pds == pytest.approx(by_hand, abs=1e-6)


def test_search_and_front_report_the_same_members(cli, book_csv, store_url):
    store = ("--store", store_url)
    run = cli("search", book_csv, *QUICK, "--name", "march", *store, "--json").json
    assert (run["run"], run["state"], run["rows"]) == ("march", "finished", 1500)
    assert run["bads"] == pd.read_csv(book_csv)["default"].sum()
    assert 0.9 * 128 * 50 < run["evaluations"] < 128 * 51 and run["search_seconds"] > 0
    assert cli("front", "march", *store, "--json").json["members"] == run["front"]

    floor = run["front"][1]["auc"]
    some = cli("front", "march", "--max-size", 4, "--min-auc", floor, *store, "--json").json
    assert some["members"] == [
        one for one in run["front"] if one["size"] <= 4 and one["auc"] >= floor
    ]
    assert cli("front", "march", "--generation", 0, *store, "--json").json["generation"] == 0
    table = cli("front", "march", *store).out
    assert f"{run['chosen']} *" in table and "logistic" in table and "AUC against size" in table
    assert "No member" in cli("front", "march", "--min-auc", 1, *store).out


def test_flags_win_over_a_spec_file(cli, book_csv, tmp_path):
    (tmp_path / "spec.toml").write_text('target = "default"\nmax-size = 9\nignore = "income"\n')
    arguments = ("--spec", tmp_path / "spec.toml", "--max-size", 3, "--generations", 0)
    spec = cli("search", book_csv, *arguments, "--workers", 0, "--json").json["spec"]
    assert (spec["max_size"], spec["ignore"]) == (3, ["income"])


def test_bad_input_gets_one_line_and_leaves_the_store_as_it_was(cli, book_csv, tmp_path):
    assert cli("search", book_csv, *QUICK, "--name", "march", "--max-size", 2).code == 0
    before = cli("runs", "--json").json, cli("front", "march", "--json").json
    pd.read_csv(book_csv).assign(default=0).to_csv(tmp_path / "good.csv", index=False)
    (tmp_path / "broken.toml").write_text("target = ")
    for arguments, cause in [
        ((tmp_path / "none.csv", *QUICK), "none.csv"),
        ((book_csv,), "--target"),
        ((book_csv, "--target", "outcome"), "outcome"),
        ((tmp_path / "good.csv", *QUICK), "both bad and good"),
        ((book_csv, *QUICK, "--bad", "awful"), "awful"),
        ((book_csv, *QUICK, "--name", "march"), "march"),
        ((book_csv, *QUICK, "--holdout", 2), "holdout"),
        ((book_csv, *QUICK, "--holdout", "some"), "holdout"),
        ((book_csv, *QUICK, "--no-such-flag"), "no-such-flag"),
        ((book_csv, *QUICK, "--option", "depth"), "NAME=VALUE"),
        ((book_csv, "--spec", tmp_path / "broken.toml"), "not TOML"),
        ((book_csv, *QUICK, "--store", f"redis://:secret@127.0.0.1:{free_port()}"), "Redis"),
    ]:
        outcome = cli("search", *arguments, "--json")
        assert (outcome.code, outcome.out, outcome.err.count("\n")) == (2, "", 1), outcome.err
        assert cause in outcome.err and "secret" not in outcome.err
    assert (cli("runs", "--json").json, cli("front", "march", "--json").json) == before


def test_the_demo_can_be_run_twice(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert "Hofmann" in cli("demo", "--workers", 0).out
    second = cli("demo", "--workers", 0, "--json").json
    assert (second["run"], second["rows"], len(second["types"])) == ("demo-2", 1000, 10)
    assert sorted(path.name for path in tmp_path.glob("*.html")) == [
        "demo-2-report.html",
        "demo-report.html",
    ]


def test_every_command_has_an_example(cli):
    from typer.main import get_command

    from riskfront.cli.app import app

    for name in get_command(app).commands:
        assert f"riskfront {name}" in cli(name, "--help").out.partition("Example")[2], name


def test_queries_start_without_the_heavy_libraries(cli, book_csv):
    assert cli("search", book_csv, *QUICK, "--name", "march", "--max-size", 2).code == 0
    for arguments in (["--help"], ["runs"], ["front", "march"]):
        command = [sys.executable, "-X", "importtime", "-m", "riskfront", *arguments]
        log = subprocess.run(command, capture_output=True, text=True, check=True).stderr
        assert not re.findall(r"\| +(ray|numba|sklearn|matplotlib|fastapi)$", log, re.MULTILINE)
