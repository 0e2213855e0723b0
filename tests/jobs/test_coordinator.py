import os
import shutil
import signal
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from threading import Timer

import pandas as pd
import pytest

from riskfront.errors import ConflictError, RiskfrontError, UnavailableError
from riskfront.jobs import coordinator, lease
from riskfront.jobs.coordinator import resume_run, run_search
from riskfront.jobs.lease import Hold
from riskfront.jobs.runs import (
    delete_run,
    front_generations,
    get_front,
    get_member,
    get_models,
    get_profile,
    get_run,
    list_runs,
    place_of,
    stop_run,
)
from riskfront.jobs.search import Search
from riskfront.jobs.spec import RunSpec
from riskfront.models.families import family_named
from riskfront.store.open import open_store
from riskfront.store.runs import Lease
from tests.servers import RedisServer, wait_until

EPOCH = family_named("rules").epoch
SPEC = RunSpec(target="default", population=16, islands=2, generations=6 * EPOCH, max_size=5)


@pytest.fixture(autouse=True)
def short_leases(monkeypatch):
    monkeypatch.setattr(lease, "LEASE_SECONDS", 1.0)


@pytest.fixture(scope="module", autouse=True)
def even_epochs():
    """The fifth epoch then ends without a new front, and so without a checkpoint of its own."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("riskfront.jobs.search.epoch_end", lambda spec, loans, done: done + EPOCH)
        yield


@pytest.fixture(scope="module")
def small_csv(book_csv, tmp_path_factory):
    path = tmp_path_factory.mktemp("small") / "small.csv"
    frame = pd.read_csv(book_csv, nrows=500)
    inputs = frame.drop(columns="default").select_dtypes("number").iloc[:, :6]
    inputs.assign(default=frame["default"]).to_csv(path, index=False)
    return path


@pytest.fixture(scope="module")
def undisturbed(small_csv, tmp_path_factory):
    store = open_store(f"sqlite:///{tmp_path_factory.mktemp('store')}/runs.db")
    run_search(store, small_csv, SPEC, "march", workers=0)
    return outcome(store)


@pytest.fixture
def search(small_csv):
    def start(store, *events, source=small_csv, spec=SPEC):
        """Each event happens once the given number of epochs is done."""

        def watch(status):
            for epochs, event in events:
                if (status.stage, status.generation) == ("searching", epochs * EPOCH):
                    event()

        return run_search(store, source, spec, "march", workers=0, on_progress=watch)

    return start


def outcome(store):
    run, front = get_run(store, "march"), get_front(store, "march")
    return run.state, run.generation, run.evaluations, front, get_models(store, "march", front)


def raising(error):
    def event(*_):
        raise error

    return event


def test_a_run_stores_its_facts_fronts_and_models(store, search, small_csv):
    live = []
    run = search(store, (2, lambda: live.extend([get_run(store, "march"), outcome(store)[3]])))
    assert (live[0].state, live[1].generation) == ("running", 2 * EPOCH)
    assert list_runs(store) == [run]
    assert (run.state, run.rows, run.source) == ("finished", 500, str(small_csv))
    assert run.bads == pd.read_csv(small_csv)["default"].sum()
    front = get_front(store, "march")
    assert get_member(store, "march")[0].id == front.chosen
    assert get_profile(store, "march").members.keys() == {member.id for member in front.members}
    for generation in front_generations(store, "march"):
        for member in get_front(store, "march", generation).members:
            found, model = get_member(store, "march", member.id)
            assert (found, model.size) == (member, member.size)


def test_stop_ends_at_a_checkpoint_and_resume_reaches_the_same_front(store, search, undisturbed):
    def ask():
        assert stop_run(store, "march", wait=0).state == "stopping"
        for _ in range(2):  # the second renewal shows that the first was acted on
            seen = store.backend.head("march")[0]
            wait_until(lambda seen=seen: store.backend.head("march")[0] != seen)

    stopped = search(store, (4, ask))
    assert (stopped.state, stopped.generation) == ("stopped", 5 * EPOCH)
    with pytest.raises(ConflictError, match="not running"):
        stop_run(store, "march")
    assert resume_run(store, "march", workers=0).search_seconds > stopped.search_seconds
    assert outcome(store) == undisturbed


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_ends_at_a_checkpoint(search, undisturbed, number):
    store = open_store()
    usual = signal.default_int_handler if number == signal.SIGINT else signal.SIG_DFL
    before = signal.signal(number, usual)
    stopped = search(store, (5, lambda: os.kill(os.getpid(), number)))
    assert signal.signal(number, before) == usual
    assert (stopped.state, stopped.generation) == ("stopped", 5 * EPOCH)
    resume_run(store, "march", workers=0)
    assert outcome(store) == undisturbed


def test_a_finished_run_takes_more_generations(search, undisturbed):
    store = open_store()
    short = search(store, spec=SPEC.model_copy(update={"generations": 2 * EPOCH}))
    assert resume_run(store, "march", workers=0) == short
    with pytest.raises(RiskfrontError, match="is the total"):
        resume_run(store, "march", generations=1, workers=0)
    resume_run(store, "march", generations=6 * EPOCH, workers=0)
    assert outcome(store) == undisturbed


def test_resume_refuses_changed_data_and_takes_a_moved_book(search, small_csv, tmp_path):
    store, book = open_store(), shutil.copy(small_csv, tmp_path / "book.csv")
    stopped = search(store, (1, raising(KeyboardInterrupt)), source=book)
    pd.read_csv(book)[:-1].to_csv(book, index=False)
    with pytest.raises(ConflictError, match="data has changed"):
        resume_run(store, "march", workers=0)
    assert get_run(store, "march") == stopped
    assert resume_run(store, "march", small_csv, workers=0).source == str(small_csv)


def test_a_crash_is_recorded_and_can_be_resumed(search, undisturbed):
    store = open_store()
    with pytest.raises(MemoryError):
        search(store, (5, raising(MemoryError("no room"))))
    failed = get_run(store, "march")
    assert (failed.state, failed.error) == ("failed", "MemoryError: no room")
    assert resume_run(store, "march", workers=0).error is None
    assert outcome(store) == undisturbed


def test_of_two_resumes_at_once_only_one_runs(store, search, undisturbed):
    search(store, (1, raising(KeyboardInterrupt)))

    def resume():
        def hold_on(status):
            wait_until(lambda: any(each.done() for each in tries))

        return resume_run(store, "march", workers=0, on_progress=hold_on)

    tries = []
    with ThreadPoolExecutor(2) as threads:
        tries += [threads.submit(resume), threads.submit(resume)]
    assert {type(each.exception()) for each in tries} == {ConflictError, type(None)}
    assert outcome(store) == undisturbed


def test_a_silent_coordinator_is_not_running_and_its_late_write_is_refused(
    store, search, monkeypatch
):
    def usurp():
        wait_until(lambda: get_run(store, "march").state == "interrupted")
        store.runs.acquire("march", Lease("other", 600))

    monkeypatch.setattr(Hold, "_keep_renewing", lambda hold: None)
    with pytest.raises(ConflictError, match="taken over"):
        search(store, (1, usurp))
    assert get_run(store, "march").generation == EPOCH


@pytest.mark.parametrize("step", ["__init__", "begin", "advance"])
def test_bad_input_that_the_search_finds_leaves_no_trace(store, search, monkeypatch, step):
    monkeypatch.setattr(Search, step, raising(RiskfrontError("too few bad loans")))
    with pytest.raises(RiskfrontError, match="too few"):
        search(store)
    assert store.backend.heads()[0] == {}


def test_a_taken_name_and_a_local_store_are_refused_before_reading(search, monkeypatch):
    store = open_store()
    search(store, (0, raising(KeyboardInterrupt)))
    monkeypatch.setattr(coordinator, "load_book", raising(AssertionError))
    with pytest.raises(ConflictError, match="taken by a run"):
        search(store)
    with pytest.raises(RiskfrontError, match="needs Redis"):
        run_search(store, "book.csv", SPEC, address="auto")
    delete_run(store, "march")
    assert list_runs(store) == []


def test_a_run_outlasts_a_restart_of_redis(search, undisturbed, tmp_path):
    with RedisServer(tmp_path, "--appendonly", "yes") as server:
        store = open_store(server.url)
        restart = Timer(0.5, server.start)
        search(store, (2, server.kill), (2, restart.start))
        restart.join()
        assert outcome(store) == undisturbed


def test_a_full_redis_keeps_the_last_checkpoint_whole(search, undisturbed, tmp_path, monkeypatch):
    monkeypatch.setattr(lease, "OUTAGE_SECONDS", 0.2)
    with RedisServer(tmp_path, "--maxmemory", "8mb") as server:
        store = open_store(server.url)
        with pytest.raises(UnavailableError, match=r"is full.*resume march"):
            search(store, (2, lambda: server.client.setrange("ballast", 9_000_000, "x")))
        assert get_front(store, "march").generation == 2 * EPOCH
        wait_until(lambda: get_run(store, "march").state == "interrupted")
        server.client.delete("ballast")
        resume_run(store, "march", workers=0)
        assert outcome(store) == undisturbed


def test_the_place_of_a_book_is_kept_without_credentials():
    assert place_of("sftp://ann:s3cret@host/a.csv?sig=s3cret") == "sftp://host/a.csv"
    assert place_of("a.csv") == f"{Path.cwd()}/a.csv"
    assert place_of(pd.DataFrame()) is None
