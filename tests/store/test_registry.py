from concurrent.futures import ThreadPoolExecutor

import pytest

from riskfront.errors import ConflictError, NotFoundError, RiskfrontError
from riskfront.store.registry import Move
from riskfront.store.runs import Checkpoint, Lease


def publish(store, number, expected, name="retail"):
    return store.models.publish(name, {"n": number}, b"model %d" % number, {"by": "a"}, expected)


def test_versions_are_numbered_and_keep_their_content(store):
    assert [publish(store, 10, None), publish(store, 20, 1)] == [1, 2]
    assert store.models.version("retail") == (2, {"n": 20}, b"model 20")
    assert store.models.version("retail", 1) == (1, {"n": 10}, b"model 10")
    assert store.models.current() == {"retail": 2}


def test_a_rollback_joins_the_history_and_frees_no_number(store):
    publish(store, 10, None)
    publish(store, 20, 1)
    store.models.point("retail", 1, {"why": "drift"}, expected=2)
    assert store.models.version("retail")[0] == 1
    assert publish(store, 30, 1) == 3
    published = store.models.get("retail")
    assert published.versions == {1: {"n": 10}, 2: {"n": 20}, 3: {"n": 30}}
    assert [move.version for move in published.history] == [1, 2, 1, 3]
    assert published.history[2] == Move(1, {"why": "drift"})


def test_a_write_based_on_an_old_pointer_changes_nothing(store):
    publish(store, 10, None)
    before = store.models.get("retail")
    with pytest.raises(ConflictError):
        publish(store, 20, None)
    with pytest.raises(ConflictError):
        store.models.point("retail", 1, {}, expected=2)
    assert store.models.get("retail") == before


def test_one_of_many_simultaneous_publishers_wins(store):
    with ThreadPoolExecutor(8) as threads:
        tries = [threads.submit(publish, store, number, None) for number in range(8)]
    (winner,) = [number for number, done in enumerate(tries) if not done.exception()]
    assert sum(isinstance(done.exception(), ConflictError) for done in tries) == 7
    assert store.models.version("retail") == (1, {"n": winner}, b"model %d" % winner)


def test_missing_names_and_versions_are_named(store):
    with pytest.raises(NotFoundError, match="no published model 'retail'"):
        store.models.get("retail")
    publish(store, 10, None)
    with pytest.raises(NotFoundError, match="no version 0"):
        store.models.version("retail", 0)
    with pytest.raises(NotFoundError, match="no version 2"):
        store.models.point("retail", 2, {}, expected=1)


def test_runs_and_models_share_one_name_space(store):
    publish(store, 10, None)
    store.runs.create("march", Checkpoint({}), Lease("a", 0))
    with pytest.raises(ConflictError, match="taken by a run"):
        publish(store, 10, None, name="march")
    with pytest.raises(ConflictError, match="taken by a published model"):
        store.runs.create("retail", Checkpoint({}), Lease("a", 0))
    with pytest.raises(NotFoundError, match="not a run"):
        store.runs.delete("retail")
    assert [store.kind_of(name) for name in ("march", "retail", "x")] == ["run", "model", None]
    assert [run.name for run in store.runs.all()] == ["march"]


@pytest.mark.parametrize("name", ["", "a/1", "a@1", "a.JSON", "-a", "a\n", "a" * 101, "\udcff"])
def test_a_name_that_reads_as_something_else_is_refused(store, name):
    with pytest.raises(RiskfrontError, match="can't be a name"):
        publish(store, 10, None, name=name)
    assert store.kind_of(name) is None
