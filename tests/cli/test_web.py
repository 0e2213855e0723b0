import json
import signal
import socket
import subprocess
import sys

import httpx
import pytest


def test_serve_listens_on_loopback_and_ends_quietly_on_ctrl_c():
    command = [sys.executable, "-m", "riskfront", "serve", "--port", "0", "--json"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, **pipes) as server:
        try:
            url = json.loads("".join(server.stdout.readline() for _ in range(5)))["url"]
            assert url.startswith("http://127.0.0.1:")
            assert httpx.get(f"{url}/api/runs", trust_env=False, timeout=60).json() == {"runs": []}
        finally:
            server.send_signal(signal.SIGINT)
        assert server.communicate() == ("", "")
    assert server.returncode == 0


@pytest.mark.parametrize(("host", "token"), [("0.0.0.0", ""), ("", ""), ("127.0.0.1", "short")])
def test_another_address_needs_a_token_and_a_token_must_be_long(cli, monkeypatch, host, token):
    monkeypatch.setenv("RISKFRONT_TOKEN", token)
    ended = cli("serve", "--host", host, "--port", 0)
    assert ended.code == 2 and "set RISKFRONT_TOKEN" in ended.err


def test_a_port_that_is_taken_is_named(cli):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        ended = cli("serve", "--port", (port := taken.getsockname()[1]))
    assert ended.code == 2 and f"port {port}" in ended.err


def test_a_cluster_needs_redis(cli):
    ended = cli("serve", "--address", "http://127.0.0.1:8265")
    assert ended.code == 2 and "needs Redis" in ended.err
