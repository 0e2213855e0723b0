"""How a search scales with actors, islands and rows.

python -m benchmarks.scaling [speedup[:BOOK] | share[:BOOK] | rows[:MOST] ...]
"""

import subprocess
import sys
import time
from collections import Counter
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

from benchmarks.books import path_of
from riskfront.cluster.ledger import Ledger
from riskfront.cluster.pool import open_pool
from riskfront.data.simulate import simulate
from riskfront.data.write import write_table
from riskfront.jobs import coordinator
from riskfront.jobs.runs import get_front, get_run
from riskfront.jobs.spec import RunSpec
from riskfront.store.open import open_store
from tests.servers import RedisServer

BOOKS = ("german_statlog", "taiwan")
SECONDS = 20
ENDLESS = 10**9
ISLANDS, ISLAND = 64, 256


def search_until(store, book, workers, is_done, **settings):
    """Run a real search, with its store writes, and stop it as Ctrl-C would."""

    def watch(status):
        if status.stage == "searching" and is_done(status):
            raise KeyboardInterrupt

    spec = RunSpec(target="default", generations=ENDLESS, **settings)
    return coordinator.run_search(store, path_of(book), spec, workers=workers, on_progress=watch)


def after(seconds):
    deadline = []

    def is_done(status):
        deadline.append(time.monotonic() + seconds)
        return time.monotonic() > deadline[0]

    return is_done


def speedup(store, book):
    """S3: the same generations in this process and on two actors."""
    alone = search_until(store, book, 0, after(SECONDS))
    paired = search_until(store, book, 2, lambda status: status.generation >= alone.generation)
    same = get_front(store, alone.run) == get_front(store, paired.run)
    print(
        f"S3 {book}, {alone.rows:,} rows, {alone.generation:,} generations: "
        f"{alone.search_seconds:.1f} s in process, {paired.search_seconds:.1f} s on two actors, "
        f"{alone.search_seconds / paired.search_seconds:.2f} times (target 1.8); same front: {same}"
    )


def share(store, book):
    """S4: the coordinator's own processor time over the actors', with a call for every island."""
    marks, pools, assign, is_done = [], [], Ledger.assign, after(SECONDS)

    @contextmanager
    def watched_pool(*arguments):
        with open_pool(*arguments) as pool:
            pools.append(pool)
            yield pool

    def one_by_one(ledger, taker, actors, *rest):
        return assign(ledger, taker, ISLANDS, *rest)

    def mark(status):
        marks.append((time.thread_time(), time.process_time(), pools[0].busy_seconds))
        return is_done(status)

    with (
        patch.object(coordinator, "open_pool", watched_pool),
        patch.object(Ledger, "assign", one_by_one),
    ):
        search_until(store, book, 2, mark, islands=ISLANDS, population=ISLANDS * ISLAND)
    epochs = len(marks) - 1
    serial, whole, busy = (last - first for first, last in zip(marks[0], marks[-1], strict=True))
    print(
        f"S4 {book}, {ISLANDS} islands, {epochs} epochs: per epoch {busy / epochs:.2f} s on actors "
        f"and {1000 * serial / epochs:.0f} ms in the coordinator's thread, {serial / busy:.2%} "
        f"(target 0.5%); with Ray's own threads {whole / busy:.2%}"
    )
    for cores in (64, 1000):
        print(
            f"   projected, {cores:,} islands and cores: {1 / (1 + cores * serial / busy):.0%} busy"
        )


def rows(store, most):
    """S7: the whole `search` command, reading included, at a tenth of `most` rows and at `most`."""
    seconds = []
    with TemporaryDirectory() as folder:
        for count in (int(most) // 10, int(most)):
            book = Path(folder) / f"{count}.csv"
            write_table(simulate(count, 0).frame, book, inputs=[])
            command = [sys.executable, "-m", "riskfront", "search", book, "--target=default"]
            command += [f"--name=rows-{count}", "--generations=100", "--workers=2"]
            started = time.perf_counter()
            process = subprocess.Popen(
                [*command, f"--store={store.shared_url}"],
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
            )
            peak = peak_memory(process)
            seconds.append(time.perf_counter() - started)
            run = get_run(store, f"rows-{count}")
            print(
                f"S7 {run.rows:,} rows, {run.state}: {seconds[-1]:.1f} s, of which "
                f"{run.search_seconds:.1f} s in generations; at most {peak['all']:.2f} GB in all "
                f"processes (target 4), {peak['own']:.2f} GB private to an actor, and "
                f"{peak['shared']:.2f} GB in the node's object store"
            )
    print(f"S7 ten times the rows took {seconds[1] / seconds[0]:.1f} times the time (target 11)")


def peak_memory(process):
    """Watch a process and its descendants. Proportional sizes count a shared page once."""
    peak = Counter()
    while process.poll() is None:
        now = Counter()
        for pid in family_of(process.pid):
            with suppress(OSError):
                lines = Path(f"/proc/{pid}/smaps_rollup").read_text().splitlines()[1:]
                sizes = Counter({line.split(":")[0]: int(line.split()[1]) / 1e6 for line in lines})
                now.update(all=sizes["Pss"], shared=sizes["Pss_Shmem"])
                if Path(f"/proc/{pid}/cmdline").read_text().startswith("ray::Worker"):
                    now["own"] = max(now["own"], sizes["Pss_Anon"])
        peak |= now
        time.sleep(0.25)
    return peak


def family_of(pid):
    children = []
    with suppress(OSError):
        for listing in Path(f"/proc/{pid}/task").glob("*/children"):
            children += listing.read_text().split()
    return [pid, *(member for child in children for member in family_of(child))]


def main(parts):
    measures = {"speedup": (speedup, BOOKS), "share": (share, BOOKS), "rows": (rows, [10**6])}
    with TemporaryDirectory() as folder, RedisServer(folder, "--appendonly", "yes") as redis:
        store = open_store(redis.url)
        if not parts:  # fill numba's cache, for arrays that can be written and those that can't
            for workers in (0, 2):
                search_until(store, BOOKS[0], workers, lambda status: status.generation)
        for part in parts or measures:
            name, _, given = part.partition(":")
            measure, usual = measures[name]
            for argument in [given] if given else usual:
                measure(store, argument)


if __name__ == "__main__":
    main(sys.argv[1:])
