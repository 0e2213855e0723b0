import traceback

import pytest
import redis

from riskfront.errors import RiskfrontError, UnavailableError
from riskfront.store.open import open_store
from riskfront.store.runs import Checkpoint, Lease, StoredFront
from tests.servers import RedisServer, free_port

IDLE = Lease("a", 0)


def test_the_default_store_is_a_private_file_in_the_data_folder(tmp_path, monkeypatch):
    monkeypatch.delenv("RISKFRONT_STORE", raising=False)
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    store = open_store()
    assert store.shared_url is None
    assert store.backend.path.is_relative_to(tmp_path)
    assert store.backend.path.parent.stat().st_mode & 0o077 == 0


def test_a_sqlite_path_may_be_relative_or_absolute(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    urls = ["sqlite:///a.db", f"sqlite:///{tmp_path}/a.db", f"sqlite://{tmp_path}/a.db"]
    assert {open_store(url).backend.path for url in urls} == {tmp_path / "a.db"}


def test_a_file_that_is_no_database_is_left_alone(tmp_path):
    book = tmp_path / "book.csv"
    book.write_text("amount,default\n" * 100)
    with pytest.raises(UnavailableError, match="not a database"):
        open_store(f"sqlite:///{book}")
    assert book.read_text() == "amount,default\n" * 100


@pytest.mark.parametrize(
    "url",
    [
        "redis://:s3cret@127.0.0.1:{port}",
        "redis://127.0.0.1:{port}?password=s3cret",
        "redis://127.0.0.1:{port}?password=x@s3cret",
        "redis://127.0.0.1:{port}?pasword=s3cret",
        "redis://:s3cret/x@127.0.0.1:{port}",
        "unix://:s3cret@{folder}/none.sock",
        "unix://{folder}/none.sock?password=x@s3cret",
        "reddis://:s3cret@127.0.0.1:{port}",
    ],
)
def test_no_error_shows_the_password(url, tmp_path):
    with pytest.raises(RiskfrontError) as caught:
        open_store(url.format(port=free_port(), folder=tmp_path))
    assert "s3cret" not in "".join(traceback.format_exception(caught.value))


def test_a_password_is_checked_and_kept_out_of_the_url(tmp_path):
    with RedisServer(tmp_path, password="s3cret") as server:
        assert open_store(server.url).url == f"redis://127.0.0.1:{server.port}/0"
        for wrong in (":other@", ""):
            with pytest.raises(UnavailableError, match="right password"):
                open_store(server.url.replace(":s3cret@", wrong))


def test_a_full_redis_refuses_a_whole_write_and_still_deletes(tmp_path):
    with RedisServer(tmp_path) as server:
        store = open_store(server.url)
        store.runs.create("big", Checkpoint({}), IDLE)
        for generation in range(30):
            front = StoredFront(generation, bytes(300_000), [], bytes)
            store.runs.write("big", Checkpoint({}, front), IDLE)
        server.client.config_set("maxmemory", 5_000_000)
        with pytest.raises(UnavailableError, match="is full"):
            store.models.publish("retail", {}, b"model", {}, None)
        assert server.client.keys("*retail*") == []
        assert [run.name for run in store.runs.all()] == ["big"]
        store.runs.delete("big")
        assert store.models.publish("retail", {}, b"model", {}, None) == 1


def test_a_redis_that_evicts_is_not_trusted_with_models(tmp_path):
    options = ("--maxmemory", "50mb", "--maxmemory-policy", "allkeys-lru")
    with RedisServer(tmp_path, *options) as server, pytest.raises(UnavailableError, match="noevic"):
        open_store(server.url).models.publish("retail", {}, b"model", {}, None)


def test_a_front_of_any_size_takes_two_round_trips(redis_url, monkeypatch):
    store = open_store(redis_url)
    front = StoredFront(0, b"summary", range(1000), bytes)
    store.runs.create("wide", Checkpoint({}, front), IDLE)
    sent, send = [], redis.Connection.send_packed_command
    monkeypatch.setattr(
        redis.Connection,
        "send_packed_command",
        lambda *args, **options: sent.append(send(*args, **options)),
    )
    assert store.runs.front("wide") == b"summary"
    assert len(sent) == 2
