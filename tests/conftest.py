import io
import json
import sys
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass

import pytest
from hypothesis import HealthCheck, settings

pytest_plugins = ["tests.servers"]

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=40,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@dataclass
class Outcome:
    code: int
    out: str
    err: str

    @property
    def json(self):
        assert self.code == 0, self.err
        return json.loads(self.out)


def run_command(*arguments):
    from riskfront.cli.app import main

    out, err = io.StringIO(), io.StringIO()
    with pytest.MonkeyPatch.context() as patch, redirect_stdout(out), redirect_stderr(err):
        patch.setattr(sys, "argv", ["riskfront", *map(str, arguments)])
        with pytest.raises(SystemExit) as ended:
            main()
    return Outcome(ended.value.code or 0, out.getvalue(), err.getvalue())


@pytest.fixture(scope="session")
def cli():
    """Run a command in this process."""
    return run_command


@pytest.fixture(autouse=True)
def scratch_store(tmp_path, monkeypatch):
    monkeypatch.setenv("RISKFRONT_STORE", f"sqlite:///{tmp_path / 'scratch.db'}")


@pytest.fixture(scope="session")
def book_csv(tmp_path_factory):
    path = tmp_path_factory.mktemp("books") / "book.csv"
    assert run_command("simulate", "--rows", 1500, "--seed", 1, "--out", path).code == 0
    return path
