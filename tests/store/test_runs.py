import time
from dataclasses import replace
from unittest.mock import ANY
from uuid import uuid4

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from riskfront.errors import ConflictError, NotFoundError
from riskfront.store import runs
from riskfront.store.runs import Checkpoint, Lease, StoredFront, StoredRun

HELD, RELEASED, OTHER = Lease("first", 600), Lease("first", 0), Lease("second", 600)


def checkpoint(generation, members=(1,)):
    front = StoredFront(generation, b"front %d" % generation, members, lambda id: b"model %d" % id)
    return Checkpoint({"generation": generation}, front, b"\x00\xff%d" % generation)


def test_a_checkpoint_comes_back_whole(store):
    store.runs.create("وام", checkpoint(0, [1, 2]), HELD)
    store.runs.write("وام", checkpoint(5, [2, 3]), HELD)
    store.runs.write("وام", Checkpoint({"generation": 7}), HELD)
    assert store.runs.all() == [StoredRun("وام", {"generation": 7}, True, False, (0, 5), ANY)]
    assert (store.runs.front("وام"), store.runs.front("وام", 0)) == (b"front 5", b"front 0")
    assert store.runs.models("وام", [3, 1]) == [b"model 3", b"model 1"]
    assert [store.runs.last_generation_of("وام", member) for member in (1, 2)] == [0, 5]
    assert store.runs.state("وام") == b"\x00\xff5"


def test_a_model_is_written_once_and_a_profile_lasts_as_long_as_its_front(store):
    store.runs.create("march", replace(checkpoint(0, [1]), profile=b"profile"), HELD)
    store.runs.write("march", checkpoint(0, [1]), HELD)
    assert store.runs.profile("march") == b"profile"
    store.runs.write("march", Checkpoint({}, StoredFront(1, b"", [1, 2], {2: b"new"}.pop)), HELD)
    assert store.runs.models("march", [1, 2]) == [b"model 1", b"new"]
    assert store.runs.profile("march") is None


def test_a_taken_name_is_never_overwritten(store):
    store.runs.create("march", checkpoint(0), RELEASED)
    with pytest.raises(ConflictError, match="taken"):
        store.runs.create("march", checkpoint(9), OTHER)
    assert store.runs.front("march") == b"front 0"


def test_a_held_run_is_neither_taken_nor_deleted(store):
    store.runs.create("march", checkpoint(0), HELD)
    with pytest.raises(ConflictError, match="is running"):
        store.runs.acquire("march", OTHER)
    with pytest.raises(ConflictError, match="is running"):
        store.runs.delete("march")


def test_a_stale_holder_cannot_write(store):
    store.runs.create("march", checkpoint(0), Lease("first", 0.001))
    time.sleep(0.01)
    assert not store.runs.get("march").held
    store.runs.acquire("march", OTHER)
    with pytest.raises(ConflictError, match="taken over"):
        store.runs.write("march", checkpoint(5), HELD)
    with pytest.raises(ConflictError, match="taken over"):
        store.runs.renew("march", HELD)
    assert store.runs.get("march").generations == (0,)


def test_a_stop_request_reaches_the_holder_and_not_the_next(store):
    store.runs.create("march", checkpoint(0), HELD)
    assert not store.runs.renew("march", HELD)
    store.runs.ask_to_stop("march")
    store.runs.write("march", checkpoint(1), HELD)
    assert store.runs.renew("march", RELEASED)
    store.runs.acquire("march", OTHER)
    assert not store.runs.renew("march", OTHER)


def test_deleting_leaves_nothing_and_fences_the_old_holder(store):
    store.runs.create("march", checkpoint(0), RELEASED)
    store.runs.delete("march")
    with pytest.raises(ConflictError):
        store.runs.write("march", checkpoint(1), HELD)
    assert store.backend.heads()[0] == {}
    assert store.backend.parts("march", ["state", "front 0", "member 1"]) == [None] * 3


def test_missing_things_are_named(store):
    with pytest.raises(NotFoundError, match="no run 'march'"):
        store.runs.front("march")
    store.runs.create("march", Checkpoint({}), HELD)
    with pytest.raises(NotFoundError, match="no front yet"):
        store.runs.front("march")
    store.runs.write("march", checkpoint(4), HELD)
    with pytest.raises(NotFoundError, match="generation 3, only those of 4"):
        store.runs.front("march", 3)
    with pytest.raises(NotFoundError, match="no member 9"):
        store.runs.last_generation_of("march", 9)


@settings(
    max_examples=15,
    derandomize=True,
    deadline=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
@given(st.lists(st.sets(st.integers(0, 20), min_size=1, max_size=3), min_size=6, max_size=12))
def test_history_is_bounded_and_holds_just_the_models_of_its_fronts(store, monkeypatch, fronts):
    monkeypatch.setattr(runs, "KEPT_FRONTS", 5)
    name = uuid4().hex
    store.runs.create(name, Checkpoint({}), HELD)
    for generation, members in enumerate(fronts):
        store.runs.write(name, checkpoint(generation, sorted(members)), HELD)

    def stored(kind):
        parts = store.backend.parts(name, [f"{kind} {number}" for number in range(21)])
        return {number for number, part in enumerate(parts) if part}

    kept = store.runs.get(name).generations
    assert (len(kept), kept[0], kept[-1]) == (5, 0, len(fronts) - 1)
    assert stored("front") == set(kept)
    assert stored("member") == set().union(*(fronts[generation] for generation in kept))
