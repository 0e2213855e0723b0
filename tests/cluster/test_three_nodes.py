"""The commands as a team uses them, from a laptop beside a real three-node cluster."""

import json
import re

import pytest

from riskfront.jobs.front import Front
from riskfront.jobs.runs import get_run
from tests import chaos
from tests.nodes import GCS, JOBS, Cluster, output_of
from tests.servers import wait_until

ENDLESS = 10**7
AS_JOB = f"--address={JOBS}"


@pytest.fixture(scope="module")
def cluster():
    with Cluster() as cluster:
        yield cluster


@pytest.fixture(scope="module")
def book(cluster):
    return chaos.write_book(cluster.folder)


def refusal(process):
    out, err = process.communicate()
    assert (process.returncode, out, err.count("\n")) == (2, "", 1), err
    return err


def test_a_submitted_search_uses_every_node_outlives_one_and_gives_the_same_front(cluster, book):
    laptop = cluster.laptop

    def worked(node):
        return lambda run: any(name.startswith(f"{node.address}/") for name in run["nodes"])

    flags = chaos.flags_of(name="march", generations=ENDLESS)
    submitted = laptop.riskfront("submit", book, AS_JOB, *flags)
    assert submitted["run"] == "march"
    for node in cluster.nodes:
        cluster.wait_for("march", worked(node))
    assert laptop.riskfront("front", "march")["members"]
    # Six islands could use more than these three cores, and the autoscaler hears of it.
    demand = r"\{'CPU': 1(\.0)?\}: \d+\+ pending"
    wait_until(lambda: re.search(demand, cluster.head.run("ray", "status", f"--address={GCS}")))

    cluster.lose(cluster.nodes[1], silently=True)
    cluster.wait_for("march", worked(*cluster.add_nodes()))
    stopped = laptop.riskfront("stop", "march")
    assert stopped["state"] == "stopped"

    total = stopped["generation"] + 100
    laptop.riskfront("resume", "march", AS_JOB, f"--generations={total}", "--workers=2", "--wait")
    expected = chaos.in_process(book, generations=total)
    assert Front.model_validate(laptop.riskfront("front", "march")) == expected[2]
    assert chaos.stored(cluster.store, "march") == expected

    wait_until(lambda: not [*cluster.folder.rglob("request.json"), *cluster.folder.rglob("book/*")])
    listing = laptop.run("ray", "job", "list", AS_JOB)
    assert submitted["job"] in listing
    assert laptop.environment["RISKFRONT_STORE"].split(":")[2][:20] not in listing


def test_a_plain_ray_job_and_a_url_job_share_the_cluster(cluster, book):
    job = ["ray", "job", "submit", AS_JOB, "--", "riskfront", "search", book]
    plain = cluster.laptop.start(*job, *chaos.flags_of(name="plain"))
    url = f"file://{book}"
    result = cluster.laptop.riskfront("submit", url, AS_JOB, "--wait", *chaos.flags_of(name="url"))
    output_of(plain)
    assert (result["state"], result["rows"]) == ("finished", 600)
    for name in ("plain", "url"):
        assert get_run(cluster.store, name).nodes
        assert chaos.stored(cluster.store, name) == chaos.in_process(book, seed=0)


def test_a_job_that_cannot_run_is_named_and_leaves_no_run(cluster, book):
    laptop, flags = cluster.laptop, [AS_JOB, "--name=never", "--target=default"]
    older = "import riskfront; riskfront.__version__ = '0.0.1'; import riskfront.__main__"
    tries = {
        "you have 0.0.1": lambda: laptop.start("python", "-c", older, "submit", book, *flags),
        "it has no file": lambda: laptop.start("riskfront", "submit", "/no/book.csv", *flags),
        "RAY_AUTH_TOKEN": lambda: laptop.start(
            "riskfront", "submit", book, *flags, RAY_AUTH_TOKEN="another"
        ),
        "'nothing'": lambda: laptop.start(
            "riskfront", "submit", f"file://{book}", *flags, "--loan-type=nothing", "--wait"
        ),
    }
    for cause, start in tries.items():
        assert cause in refusal(start())
        assert cluster.store.kind_of("never") is None


@pytest.mark.parametrize("seed", range(len(chaos.VICTIMS)), ids=chaos.VICTIMS)
def test_a_kill_changes_no_front_and_loses_no_version(cluster, book, seed):
    assert chaos.run_seed(cluster, book, seed) == chaos.VICTIMS[seed]


def test_two_processes_that_publish_one_name_at_once_leave_one_whole_version(cluster, book):
    laptop = cluster.laptop
    laptop.riskfront("search", book, "--workers=0", *chaos.flags_of(name="quick", generations=0))
    command = ["riskfront", "publish", "quick", "--as", "retail", "--json"]
    both = [laptop.start(*command) for _ in range(2)]
    outputs = [process.communicate()[0] for process in both]
    assert {process.returncode for process in both} <= {0, 2}
    versions = {json.loads(output)["version"] for output in outputs if output}
    assert versions == cluster.store.models.get("retail").versions.keys() == {1}
    laptop.riskfront("delete", "quick")
    assert laptop.riskfront("show", "retail")["text"]
