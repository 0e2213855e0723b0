import json
import sys

from riskfront.jobs.runs import get_front
from tests.nodes import JOBS, LAPTOP, Cluster

TOKEN = "sixteen-or-more-characters"
SUBMIT = """
import sys, httpx
url, token, book = sys.argv[1:]
request = {
    "files": {"book": open(book, "rb").read()},
    "data": {"name": "april", "spec": '{"target": "default", "generations": 2, "max_size": 4}'},
    "timeout": 300,
}
assert httpx.post(url, **request).status_code == 401
print(httpx.post(url, **request, headers={"authorization": f"Bearer {token}"}).text)
"""


def test_another_machine_with_the_token_has_a_search_run_on_the_cluster(book_csv):
    with Cluster() as cluster:
        flags = ["--host", LAPTOP, "--address", JOBS, "--workers", 1]
        with cluster.laptop.start("riskfront", "serve", *flags, RISKFRONT_TOKEN=TOKEN) as server:
            try:
                url = f"{server.stdout.readline().split()[-1]}/api/runs"
                answer = cluster.head.run(sys.executable, "-c", SUBMIT, url, TOKEN, book_csv)
            finally:
                server.terminate()
        assert json.loads(answer)["job"]
        cluster.wait_for("april", lambda run: run["state"] == "finished")
        assert get_front(cluster.store, "april").generation == 2
