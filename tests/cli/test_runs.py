import pytest

from riskfront.data.load import load_book
from riskfront.jobs.runs import get_front, get_models, get_run, save_run
from riskfront.store.open import open_store
from tests.servers import free_port

SMALL = ("--target", "default", "--population", 16, "--max-size", 4, "--workers", 0)


@pytest.fixture
def march(cli, book_csv):
    return cli("search", book_csv, *SMALL, "--generations", 5, "--name", "march", "--json").json


def test_runs_says_where_it_looked_when_there_are_none(cli):
    assert "no runs in sqlite:///" in cli("runs").out
    assert cli("runs", "--json").json == {"runs": []}


def test_a_run_is_listed_extended_and_deleted(cli, march):
    (listed,) = cli("runs", "--json").json["runs"]
    assert (listed["run"], listed["state"], listed["generation"]) == ("march", "finished", 5)
    assert listed["evaluations_per_second"] == march["evaluations"] / march["search_seconds"]
    assert cli("runs").out.splitlines()[-1].split()[:3] == ["march", "finished", "rules"]
    assert "not running: it is finished" in cli("stop", "march").err
    longer = cli("resume", "march", "--generations", 9, "--workers", 0, "--json").json
    assert (longer["state"], longer["generation"]) == ("finished", 9)
    assert cli("delete", "march", "--json").json == {"run": "march", "deleted": True}
    assert cli("runs", "--json").json == {"runs": []}


def test_a_run_that_was_saved_whole_has_nothing_to_resume(cli, march, book_csv):
    store = open_store()
    spec, front = get_run(store, "march").spec, get_front(store, "march")
    models = get_models(store, "march", front)
    saved = save_run(store, "copy", load_book(book_csv, spec), spec, front, models, book_csv)
    assert (get_run(store, "copy"), get_front(store, "copy")) == (saved, front)
    assert "no population" in cli("resume", "copy", "--generations", 99).err


@pytest.mark.parametrize("command", ["stop", "resume", "delete"])
def test_an_unknown_run_is_named(cli, command):
    outcome = cli(command, "april")
    assert outcome.code == 2
    assert "there is no run 'april'" in outcome.err


def test_submit_names_what_is_missing_and_stores_nothing(cli, book_csv, redis_url):
    command = ("submit", book_csv, "--target", "default", "--address")
    dead = f"127.0.0.1:{free_port()}"
    assert "needs Redis" in cli(*command, f"http://{dead}").err
    assert f"can't reach Ray at {dead}" in cli(*command, dead, "--store", redis_url).err
    assert "must be like http" in cli(*command, f"ray://{dead}", "--store", redis_url).err
    assert open_store(redis_url).runs.all() == []
