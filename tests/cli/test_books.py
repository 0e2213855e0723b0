import pandas as pd
import pytest


def test_simulate_labels_its_book_and_keeps_the_truth_apart(cli, tmp_path):
    book, truth = tmp_path / "book.csv", tmp_path / "truth.csv"
    result = cli("simulate", "--rows", 300, "--out", book, "--truth", truth, "--json").json
    frame = pd.read_csv(book)
    assert (result["rows"], result["bads"]) == (len(frame), frame["default"].sum())
    assert set(frame["source"]) == {"simulated"} and "true_pd" not in frame
    rates = pd.read_csv(truth).groupby("loan_type")["true_pd"].mean().to_dict()
    assert {one["loan_type"]: one["true_rate"] for one in result["types"]} == pytest.approx(rates)


@pytest.mark.parametrize("option", [("--rows", 0), ("--rows", 10**9), ("--seed", -1)])
def test_simulate_refuses_what_it_cannot_make(option, cli, tmp_path):
    result = cli("simulate", "--out", tmp_path / "book.csv", *option)
    assert result.code == 2 and len(result.err.splitlines()) == 1
    assert not (tmp_path / "book.csv").exists()


def test_inspect_needs_no_target(cli, book_csv):
    result = cli("inspect", book_csv, "--json").json
    columns = {column["name"]: column for column in result["columns"]}
    assert (result["rows"], result["bads"]) == (1_500, None)
    assert columns["loan_id"]["left_out"] == "an identifier"
    assert columns["housing"]["levels"] == ["family", "own", "rent"]
    assert columns["collateral_cover"]["gaps"] > 0


def test_inspect_shows_a_give_away_and_prints_cells_as_text(cli, book_csv, tmp_path):
    frame = pd.read_csv(book_csv)
    frame["[red]status"] = frame["default"].map({1: "\x1b[2Joff", 0: "[b]paid"})
    frame.to_csv(tmp_path / "book.csv", index=False)
    result = cli("inspect", tmp_path / "book.csv", "--target", "Default")
    (line,) = [line for line in result.out.splitlines() if "GIVES THE OUTCOME AWAY" in line]
    assert result.code == 0 and "\x1b" not in result.out
    assert line.startswith("[red]status") and "[b]paid" in line
