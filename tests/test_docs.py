"""Blocks marked `sh` or `python` on the pages below are run. Other commands are only parsed."""

import os
import re
import shlex
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from typer.main import get_command

from riskfront.cli.app import app

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    found = re.findall(r"^```(\w*)\n(.*?)^```", (ROOT / page).read_text(), re.M | re.S)
    return [code for marked, code in found if language in (marked, None)]


def commands(page, language=None):
    lines = "".join(blocks(page, language)).replace("\\\n", " ").splitlines()
    found = (re.match(r"\s*(?:\$ )?riskfront ([a-z].*?)(?: [|&;>].*)?$", line) for line in lines)
    return [shlex.split(match[1], comments=True) for match in found if match]


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_the_tutorial_runs(cli):
    for arguments in commands("docs/tutorial.md", "sh"):
        outcome = cli(*arguments)
        assert outcome.code == 0, (arguments, outcome.out, outcome.err)
    assert cli("models", "retail", "--json").json["version"] == 1


@pytest.mark.parametrize("page", ["README.md", "docs/python.md", "docs/client.md"])
def test_the_python_examples_run(page, capsys):
    exec("".join(blocks(page, "python")), {})
    assert "Start from" in capsys.readouterr().out


def test_a_family_and_an_optimizer_from_outside_run_on_ray_actors(cli, tmp_path):
    page, site = "docs/extending.md", tmp_path / "site"
    (info := site / "example-1.dist-info").mkdir(parents=True)
    (info / "METADATA").write_text("Name: example\nVersion: 1\n")
    groups = tomllib.loads(blocks(page, "toml")[0])["project"]["entry-points"]
    lines = [f"[{group}]\n{name} = {to}" for group in groups for name, to in groups[group].items()]
    (info / "entry_points.txt").write_text("\n".join(lines))
    for code in blocks(page, "python"):
        (site / code.split()[1]).write_text(code)
    for arguments in commands(page, "sh"):
        command = [sys.executable, "-m", "riskfront", *arguments]
        subprocess.run(command, env=os.environ | {"PYTHONPATH": str(site)}, check=True)
    (run,) = cli("runs", "--json").json["runs"]
    assert run["workers"] > 0 and run["spec"]["optimizer"] == "climb"
    assert cli("front", "tallies", "--json").json["members"][-1]["holdout_auc"] > 0.6
    assert "reason_1" in (tmp_path / "scored.csv").read_text()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_page_names_only_commands_flags_and_files_that_exist(page):
    known = get_command(app).commands
    for name, *arguments in commands(page):
        flags = {flag for option in known[name].params for flag in option.opts} | {"--help"}
        assert {word.split("=")[0] for word in arguments if word.startswith("--")} <= flags
    for link in re.findall(r"\]\((?!http)([^)#]+)", page.read_text()):
        assert (page.parent / link).exists(), link


def test_every_command_is_in_the_manual():
    manual = (ROOT / "docs" / "commands.md").read_text()
    assert [name for name in get_command(app).commands if f"`{name}" not in manual] == []
