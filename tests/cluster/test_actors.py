import os
import signal
import time
from pathlib import Path

import numpy as np
import pytest
from threadpoolctl import threadpool_info

from riskfront.cluster import actors, crew
from riskfront.cluster.pool import JOB_VARIABLE, LocalPool, cluster_address, open_pool
from riskfront.cluster.session import ray_session
from riskfront.errors import NotFoundError, RiskfrontError, UnavailableError
from tests.servers import free_port, wait_until


@pytest.fixture(scope="module")
def two_cores():
    with ray_session(None, 2), pytest.MonkeyPatch.context() as patch:
        patch.setattr(crew, "REVIEW_SECONDS", 0.1)
        yield


@pytest.fixture
def pool(two_cores):
    with open_pool(2) as pool:
        wait_until(lambda: len(pids_of(pool)) == 2)
        yield pool


def pids_of(pool):
    return set(pool.map(whose, None, range(4)))


def whose(shared, item):
    time.sleep(0.01)
    return os.getpid()


def gram(shared, scale):
    scale *= 2  # items can be written to, as in process
    return (shared * scale).T @ shared, {library["num_threads"] for library in threadpool_info()}


def sight(shared, item):
    shared["seen"] += 1
    return os.getpid(), shared["seen"], shared["rows"].flags.writeable


def second_sight(shared, item):
    return sight(shared[0], item)[:2], shared[1]


def refuse(shared, item):
    if item == 3:
        raise NotFoundError("no such column")
    return item


def die_once(mark, item):
    if item == 5 and not Path(mark).exists():
        Path(mark).touch()
        os.kill(os.getpid(), signal.SIGKILL)
    return -item


def test_actors_give_the_same_bits_as_this_process_on_one_thread(pool):
    rows = np.random.default_rng(0).normal(size=(5000, 60))
    here, there = (
        each.map(gram, rows, [np.full(60, scale) for scale in range(20)])
        for each in (LocalPool(), pool)
    )
    assert [product.tobytes() for product, _ in here] == [product.tobytes() for product, _ in there]
    assert all(product.flags.writeable and threads == {1} for product, threads in here + there)
    assert pool.map(gram, rows, []) == []


def test_a_shared_object_is_unpacked_once_in_each_actor_and_its_rows_are_not_copied(pool):
    both = [{"seen": 0, "rows": np.zeros(100_000)} for _ in range(2)]
    sights = [pool.map(sight, shared, range(10)) for shared in both * 3]
    counts = [each for round in sights[::2] for each in round]
    assert len(set(counts)) == 30
    assert not any(writeable for _, _, writeable in counts)


def test_an_object_is_not_sent_again_as_a_member_of_a_tuple(pool):
    shared = {"seen": 0, "rows": np.zeros(10)}
    sights = [each for tag in "ab" for each in pool.map(second_sight, (shared, tag), range(10))]
    assert [tag for _, tag in sights] == ["a"] * 10 + ["b"] * 10
    assert len({seen for seen, _ in sights}) == 20


def test_an_error_in_an_actor_is_raised_as_itself_and_the_pool_lives_on(pool):
    with pytest.raises(NotFoundError, match=r"^no such column$"):
        pool.map(refuse, None, range(20))
    assert pool.map(refuse, None, range(10, 30)) == list(range(10, 30))


def test_a_killed_actor_costs_a_retry_and_is_replaced(pool, tmp_path):
    before = pids_of(pool)
    assert pool.map(die_once, tmp_path / "died", range(12)) == [-item for item in range(12)]
    assert (tmp_path / "died").exists()
    assert wait_until(lambda: pids_of(pool) - before)


def test_a_frozen_actor_holds_nothing_up_and_is_used_again_when_it_wakes(pool):
    frozen, other = pids_of(pool)
    os.kill(frozen, signal.SIGSTOP)
    try:
        assert pids_of(pool) == pids_of(pool) == {other}
    finally:
        os.kill(frozen, signal.SIGCONT)
    assert wait_until(lambda: pids_of(pool) == {frozen, other})


def test_runs_share_the_cores_and_one_too_many_works_alone(pool, monkeypatch):
    monkeypatch.setattr(actors, "ALONE_SECONDS", 0.2)
    with open_pool(2) as second:
        assert pids_of(second) == {os.getpid()}
        wait_until(lambda: len(pids_of(pool)) == 1 and os.getpid() not in pids_of(second))
        assert (pool.workers, second.workers) == (1, 1)
        with open_pool(2) as third:
            assert pids_of(third) == {os.getpid()}
    assert wait_until(lambda: len(pids_of(pool)) == 2)


def test_a_node_with_another_version_is_named(two_cores, monkeypatch):
    monkeypatch.setattr(crew, "__version__", "0.0.1")
    with open_pool(1) as pool, pytest.raises(UnavailableError, match=r"riskfront .*, not 0\.0\.1"):
        pids_of(pool)


def test_only_a_job_or_an_address_joins_a_cluster(monkeypatch):
    monkeypatch.setenv("RAY_ADDRESS", "127.0.0.1:1")
    assert (cluster_address(None), cluster_address("auto")) == (None, "auto")
    monkeypatch.setenv(JOB_VARIABLE, "{}")
    assert cluster_address(None) == "127.0.0.1:1"


@pytest.mark.parametrize(
    ("workers", "address", "cause"),
    [
        (-1, None, "--workers must be"),
        (100_000, None, "--workers must be"),
        (1, "127.0.0.1:{port}", "can't reach Ray"),
        (1, "127.0.0.1:port", "--address must be"),
        (1, "http://127.0.0.1:{port}", "riskfront submit"),
    ],
)
def test_a_pool_that_cannot_be_is_refused(workers, address, cause):
    address = address and address.format(port=free_port())
    with pytest.raises(RiskfrontError, match=cause), open_pool(workers, address):
        pass
