"""Searches on three nodes, each with one `kill -9` at a random moment, while models are published.

    python -m tests.chaos [FIRST_SEED [END_SEED]]

A seed picks the victim, the moment and the search's own seed. Each run must end with the front
and models of an undisturbed run in process, and no published version may be lost or half written.
"""

import json
import random
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import cache
from threading import Event

from riskfront.cluster.pool import LocalPool
from riskfront.data.load import load_book
from riskfront.data.simulate import simulate
from riskfront.errors import ConflictError, UnavailableError
from riskfront.jobs.runs import get_front, get_models, get_run
from riskfront.jobs.search import search
from riskfront.jobs.spec import RunSpec
from tests.nodes import GCS, Cluster, kill_9, output_of
from tests.servers import wait_until

VICTIMS = ("actor", "node", "coordinator", "redis")
SETTINGS = {"population": 96, "islands": 6, "generations": 1200, "max_size": 6}
SEARCH_SEEDS = 3
LATEST_KILL_SECONDS = 0.5


def write_book(folder):
    frame = simulate(600, 1).frame
    inputs = frame.drop(columns="default").select_dtypes("number").iloc[:, :6]
    inputs.assign(default=frame["default"]).to_csv(folder / "book.csv", index=False)
    return folder / "book.csv"


def flags_of(**changes):
    settings = {"target": "default"} | SETTINGS | changes
    return [f"--{name.replace('_', '-')}={value}" for name, value in settings.items()]


@cache
def in_process(book, **changes):
    spec = RunSpec(target="default", **SETTINGS | changes)
    progress = search(load_book(book, spec), spec, LocalPool())
    return "finished", progress.evaluations, progress.front, progress.models


def stored(store, name):
    run, front = get_run(store, name), get_front(store, name)
    return run.state, run.evaluations, front, get_models(store, name, front)


def run_seed(cluster, book, seed):
    """Check one seed, and give its victim. A kill after the run's end doesn't count."""
    victim = VICTIMS[seed % len(VICTIMS)]
    attempts = (disturbed_run(cluster, book, seed, victim, attempt) for attempt in range(4))
    assert any(attempts), f"seed {seed} always finished before the kill"
    return victim


def disturbed_run(cluster, book, seed, victim, attempt):
    rng, name = random.Random(seed), f"chaos-{seed}-{attempt}"
    expected = in_process(book, seed=seed % SEARCH_SEEDS)
    flags = flags_of(seed=seed % SEARCH_SEEDS, name=name, address=GCS)
    with publishing(cluster.store, f"model-{name}"):
        driver = cluster.head.start("riskfront", "search", book, *flags)
        wait_until(lambda: cluster.store.kind_of(name) or driver.poll() is not None)
        time.sleep(rng.uniform(0, LATEST_KILL_SECONDS) / 4**attempt)
        strike(cluster, victim, rng)
        in_time = get_run(cluster.store, name).state != "finished"
        if victim == "coordinator":
            driver.communicate()
            workers = f"--workers={rng.choice([0, 1, 3])}"
            driver = cluster.head.start("riskfront", "resume", name, f"--address={GCS}", workers)
        output_of(driver)
    assert stored(cluster.store, name) == expected, f"seed {seed} ended with another front"
    if victim == "node":
        cluster.add_nodes()
    return in_time


def strike(cluster, victim, rng):
    def actors_on(nodes):
        return [(node, pid) for node in nodes for pid in node.processes("^ray::Worker")]

    if victim == "actor":
        kill_9(rng.choice(wait_until(lambda: actors_on(cluster.nodes)))[1])
    elif victim == "node":
        node, _ = rng.choice(wait_until(lambda: actors_on(cluster.nodes[1:])))
        cluster.lose(node, silently=rng.random() < 0.5)
    elif victim == "coordinator":
        for pid in cluster.head.processes("python.*riskfront search"):
            kill_9(pid)
    else:
        cluster.redis.kill()
        time.sleep(rng.uniform(0, 1))
        cluster.redis.start()


@contextmanager
def publishing(store, name):
    """Let two threads publish under one name throughout, then check every version."""
    ended = Event()

    def content(summary):
        return json.dumps(summary).encode() * 200

    def publish(author):
        acknowledged = {}
        while not ended.wait(0.05):
            summary = {"author": author, "at": time.monotonic()}
            with suppress(ConflictError, UnavailableError):
                current = store.models.current().get(name)
                version = store.models.publish(name, summary, content(summary), summary, current)
                acknowledged[version] = summary
        return acknowledged

    with ThreadPoolExecutor(2) as threads:
        authors = [threads.submit(publish, author) for author in "ab"]
        try:
            yield
        finally:
            ended.set()
    published = store.models.get(name)
    assert all(author.result().items() <= published.versions.items() for author in authors)
    assert [(move.version, move.event) for move in published.history] == list(
        published.versions.items()
    )
    for version, summary in published.versions.items():
        assert store.models.version(name, version)[2] == content(summary)


def main(first=0, end=100):
    struck = Counter()
    with Cluster() as cluster:
        book = write_book(cluster.folder)
        for seed in range(first, end):
            victim = run_seed(cluster, book, seed)
            struck[victim] += 1
            print(f"seed {seed}: killed {victim}; same front, versions whole", flush=True)
    print(f"{struck.total()} runs passed: {dict(struck)}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
