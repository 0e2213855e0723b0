import json
import re
import sys
from ipaddress import ip_address
from pathlib import Path

from riskfront.jobs.runs import get_front
from riskfront.store.open import open_store
from tests.nodes import LAPTOP, new_laptop

SEARCH = ("--target", "default", "--generations", 20, "--population", 64, "--islands", 4)


def test_a_local_run_keeps_to_loopback_leaves_nothing_and_gives_the_same_front(
    cli, book_csv, tmp_path
):
    url, trace, home = f"sqlite:///{tmp_path}/runs.db", tmp_path / "trace", tmp_path / "home"
    home.mkdir()
    # The machine has a network address to be tempted by, and RAY_ADDRESS is set to tempt it too.
    laptop = new_laptop({"HOME": str(home), "RISKFRONT_STORE": url, "RAY_ADDRESS": f"{LAPTOP}:1"})
    watch = ["strace", "-fqq", "--seccomp-bpf", "-o", trace, "-s", 200]
    watch += ["-e", "trace=bind,connect,sendto,sendmmsg"]
    command = [sys.executable, "-m", "riskfront", "search", book_csv, *SEARCH, "--json"]
    try:
        # strace itself ends only when every process that the run started has ended.
        result = json.loads(laptop.run(*watch, *command, "--name", "ray", "--workers", 2))
    finally:
        laptop.kill()

    calls = trace.read_text(errors="replace")
    hosts = set(re.findall(r'(?:inet_addr\(|inet_pton\(AF_INET6, )"([^"]+)"', calls))
    assert hosts
    assert all(ip_address(host.removeprefix("::ffff:")).is_loopback for host in hosts), hosts
    (folder,) = set(re.findall(r'sun_path="(/tmp/riskfront-[^/]+)', calls))
    assert not Path(folder).exists()
    assert not list(home.iterdir())
    assert result["nodes"]
    assert cli("search", book_csv, *SEARCH, "--name", "here", "--workers", 0, "--store", url).out
    assert get_front(open_store(url), "ray") == get_front(open_store(url), "here")
