import pytest
from hypothesis import given
from hypothesis import strategies as st

from riskfront.cluster.crew import fair_share
from riskfront.cluster.ledger import MOST_LOSSES, Ledger
from riskfront.errors import UnavailableError


@given(st.integers(0, 60), st.integers(2, 6), st.randoms(use_true_random=False))
def test_every_item_gets_its_own_result_though_one_actor_hangs_and_others_die(items, actors, rng):
    ledger, now, deaths = Ledger(items), 0.0, 0
    while not ledger.is_done:
        now += 1
        assert now < 5000
        for actor in set(range(actors)) - ledger.out.keys():
            ledger.assign(actor, actors, False, now)
        actor = rng.randrange(1, actors) if now % 2 else 1 + int(now / 2) % (actors - 1)
        if actor not in ledger.out:
            continue
        if deaths < MOST_LOSSES - 1 and rng.random() < 0.2:
            deaths += 1
            ledger.lose(actor)
        else:
            ledger.settle(actor, [-position for position in ledger.out[actor].positions], 1)
    assert ledger.results == {position: -position for position in range(items)}


def test_batches_shrink_and_nothing_on_time_is_done_twice():
    ledger = Ledger(16)
    batches = [ledger.assign(call, 2, False, 0) for call in range(11)]
    assert [len(batch) for batch in batches] == [4, 3, 2, 1, 1, 1, 1, 1, 1, 1, 0]


def test_a_late_item_is_sent_once_more_and_only_its_first_holder_is_blamed():
    ledger = Ledger(2)
    ledger.assign("slow", 2, False, 0)
    ledger.assign("quick", 2, False, 0)
    ledger.settle("quick", ["b"], 1)
    assert ledger.assign("quick", 2, False, 2) == []
    assert ledger.assign("quick", 2, False, 4) == [0]
    assert ledger.assign("third", 2, False, 4) == []
    ledger.settle("quick", ["a"], 1)
    assert ledger.is_done
    assert ledger.was_beaten("slow")


def test_nobody_waits_for_an_actor_that_lagged_last_time():
    ledger = Ledger(1)
    assert ledger.assign("slow", 2, True, 0) == ledger.assign("quick", 2, False, 0) == [0]
    ledger.settle("slow", ["a"], 1)
    assert not ledger.was_beaten("quick")


def test_an_item_that_keeps_killing_actors_ends_the_map():
    ledger = Ledger(1)
    with pytest.raises(UnavailableError, match="lack of memory"):
        for actor in range(MOST_LOSSES):
            ledger.assign(actor, 1, False, 0)
            ledger.lose(actor)


@given(st.integers(6, 200), st.lists(st.integers(1, 100), min_size=1, max_size=6))
def test_runs_that_take_turns_settle_on_fair_shares(cores, wants):
    claims = {}
    for _ in range(3):
        for run, want in enumerate(wants):
            claims.pop(run, None)
            claims[run] = min(want, fair_share(cores, list(claims.values())))
    assert sum(claims.values()) == min(cores, sum(wants))
    assert all(claims[run] >= min(want, cores // len(wants)) for run, want in enumerate(wants))
