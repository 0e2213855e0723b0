"""The `riskfront` command. Each command imports its job when it runs, so that start-up is quick."""

import io
import sys
from importlib import import_module
from typing import NoReturn

import typer

from riskfront import __version__
from riskfront.cli.console import note, say
from riskfront.errors import RiskfrontError

# Each of these modules has a `commands = typer.Typer()`.
GROUPS = (
    "demo",
    "books",
    "search",
    "fronts",
    "runs",
    "compare",
    "registry",
    "decisions",
    "monitoring",
    "web",
)

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)
for group in GROUPS:
    app.add_typer(import_module(f"riskfront.cli.{group}").commands)


@app.callback(invoke_without_command=True)
def riskfront(version: bool = typer.Option(False, "--version", help="Print the version.")) -> None:
    """Credit-risk models that a person can read. To see the main job: riskfront demo"""
    if version:
        say(f"riskfront {__version__}")


def main() -> None:
    """Run a command. A user's mistake ends in one line and exit code 2."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        code = app(sys.argv[1:] or ["--help"], prog_name="riskfront", standalone_mode=False)
    except RiskfrontError as error:
        _refuse(str(error))
    except typer.TyperException as error:
        _refuse(error.format_message())
    sys.exit(code)


def _refuse(cause: str) -> NoReturn:
    note("error: " + " ".join(cause.split()))
    sys.exit(2)
