import pandas as pd
import pytest
from typer.main import get_command

from riskfront import Client, RiskfrontError
from riskfront.cli.app import app

QUICK = {"workers": 0, "population": 32, "generations": 2, "max_size": 6}


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    return f"sqlite:///{tmp_path_factory.mktemp('client') / 'store.db'}"


@pytest.fixture(scope="module")
def client(url, book_csv):
    client = Client(url)
    client.search(book_csv, "default", name="march", loan_type="loan_type", **QUICK)
    return client


def test_an_empty_store_gives_empty_tables_with_their_columns():
    client = Client()
    assert client.runs().empty and {"run", "state", "generation"} <= set(client.runs())
    assert client.models().empty and {"name", "version"} <= set(client.models())


def test_a_front_is_the_one_that_the_command_prints(client, url, cli):
    front = client.front("march", max_size=4)
    members = cli("front", "march", "--max-size", 4, "--store", url, "--json").json["members"]
    columns = ["id", "family", "size", "loss", "auc", "holdout_auc"]
    pd.testing.assert_frame_equal(front[columns], pd.DataFrame(members)[columns])
    assert (front.attrs["run"], front.attrs["state"]) == ("march", "finished")


def test_a_dataframe_gives_the_same_front_as_its_file(client, book_csv):
    front = client.search(pd.read_csv(book_csv), "default", loan_type="loan_type", **QUICK)
    pd.testing.assert_frame_equal(front, client.front("march"))
    client.delete(front.attrs["run"])
    assert front.attrs["run"] not in set(client.runs()["run"])


def test_versions_are_published_listed_and_rolled_back(client):
    small = client.front("march")["id"].iloc[0]
    assert client.publish("march", "retail").version == 1
    assert client.publish(f"march/{small}", "retail", force=True, note="a trial").version == 2
    assert client.rollback("retail").version == 1
    assert client.models().set_index("name").loc["retail", "version"] == 1
    assert client.models("retail")["current"].tolist() == [True, False]
    assert client.history("retail")["action"].tolist() == ["publish", "publish", "rollback"]
    assert client.show("retail") == client.show("march") != client.show("retail@2")


def test_scores_keep_the_index_and_obey_the_policy(client, tmp_path):
    loans = client.simulate(50, seed=3).set_axis(range(100, 150))
    scores = client.score("march", loans, keep=["loan_type"], cutoff=0.999)
    assert scores.index.equals(loans.index)
    assert set(scores["decision"]) == {"approve"}
    summary = client.score_to_file("march", loans, tmp_path / "scores.csv")
    assert summary.mean_pd == pytest.approx(scores["pd"].mean())


def test_an_exported_model_scores_without_any_store(client, book_csv, tmp_path):
    client.export("march", tmp_path / "model.json")
    nowhere = Client(f"sqlite:///{tmp_path}/no/such/folder.db")
    scores = nowhere.score(tmp_path / "model.json", book_csv)
    assert scores["pd"].equals(client.score("march", book_csv)["pd"])


def test_rankings_come_safest_first(client, book_csv):
    ranking = client.rank("march", book_csv, factors={"credit": ["amount"]})
    assert ranking["rank"].tolist() == list(range(1, 15))
    assert ranking.attrs["basis"] == "outcomes"
    expert = client.rank_expert(pd.DataFrame({"loan_type": ["a", "b"], "credit": [9, 2]}))
    assert expert["loan_type"].tolist() == ["b", "a"]


def test_later_loans_are_monitored_and_refresh_the_weights(client):
    later = client.simulate(800, seed=9)
    assert client.monitor("march", later).loans == 800
    weights = client.refresh("march", later, name="april")
    assert (weights["before"] != weights["after"]).any()
    assert client.run(weights.attrs["run"]).state == "finished"


def test_a_finished_run_resumes_to_more_generations(client, book_csv):
    client.search(book_csv, "default", name="short", **QUICK)
    assert client.resume("short", generations=4, workers=0).attrs["generation"] == 4
    with pytest.raises(RiskfrontError, match="not running"):
        client.stop("short")


def test_inspecting_needs_no_target(client, book_csv):
    columns = client.inspect(book_csv)
    assert columns.attrs["rows"] == 1500
    assert columns.set_index("name").loc["amount", "kind"] == "number"


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda client, book: client.search(book, "default", populaton=9), "populaton"),
        (lambda client, book: client.score("march", book, cutof=0.2), "cutof"),
        (lambda client, book: client.score("march", book, cutoff=2), "cutoff"),
        (lambda client, book: client.front("never"), "never"),
    ],
)
def test_a_mistake_is_named(client, book_csv, call, cause):
    with pytest.raises(RiskfrontError, match=cause):
        call(client, book_csv)


def test_families_are_compared_and_their_joint_front_is_stored(client, book_csv):
    families = client.compare(book_csv, "default", families=["rules", "fis"], folds=2, **QUICK)
    assert set(families["family"]) == {"rules", "fis"}
    assert len(client.front(families.attrs["run"])) == families["members"].map(len).sum()


def test_every_command_on_books_runs_and_models_has_its_method():
    commands = set(get_command(app).commands) - {"demo", "serve"}
    assert len(commands) > 15 and commands <= set(dir(Client))
