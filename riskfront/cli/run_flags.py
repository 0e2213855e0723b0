"""The flags of every command that starts a search."""

import inspect
from collections.abc import Callable, Collection
from functools import wraps
from pathlib import Path
from typing import Annotated, Any

import typer

from riskfront.cli.flags import SEARCH_PANEL, Command, flags, resigned
from riskfront.errors import RiskfrontError
from riskfront.jobs.spec import RunSpec
from riskfront.jobs.spec_files import make_spec

DataArgument = Annotated[
    str, typer.Argument(metavar="DATA", help="The loan book: CSV, Excel or Parquet.")
]
NameOption = Annotated[
    str | None, typer.Option("--name", metavar="RUN", help="A name for the run. Default: made up.")
]
AddressOption = Annotated[
    str | None,
    typer.Option(
        "--address", metavar="HOST:PORT", help="Join this Ray cluster, from one of its nodes."
    ),
]
WorkersOption = Annotated[
    int | None,
    typer.Option(
        "--workers", min=0, metavar="N", help="Ray actors, or 0 for none. Default: one per core."
    ),
]


def _option(flag: str, metavar: str, help: str) -> Any:
    return typer.Option(flag, metavar=metavar, help=help, rich_help_panel=SEARCH_PANEL)


def _spec_from(
    settings: dict[str, Any],
    spec_file: Annotated[
        Path | None, _option("--spec", "FILE", "Settings in TOML, under these flags' names.")
    ] = None,
    factors_file: Annotated[
        Path | None, _option("--factors", "FILE", "Which columns belong to which risk factor.")
    ] = None,
    rules_file: Annotated[
        Path | None, _option("--rules", "FILE", "An expert's rules, to use or to start from.")
    ] = None,
    option: Annotated[
        list[str] | None, _option("--option", "NAME=VALUE", "A setting of the family's own.")
    ] = None,
) -> RunSpec:
    options = {}
    for text in option or ():
        name, found, value = text.partition("=")
        if not found:
            raise RiskfrontError(f"--option takes NAME=VALUE, not {text!r}")
        options[name.strip().replace("-", "_")] = value.strip()
    return make_spec(settings | {"options": options}, spec_file, factors_file, rules_file)


def run_flags(without: Collection[str] = ()) -> Callable[[Command], Command]:
    """Give a command the flags of a run, and pass it the `spec` that they make."""
    parameters = inspect.signature(_spec_from).parameters

    def decorate(command: Command) -> Command:
        @wraps(command)
        def with_spec(**arguments: Any) -> None:
            spec = _spec_from(**{name: arguments.pop(name) for name in parameters})
            command(**arguments, spec=spec)

        return flags(RunSpec, without=without)(resigned(with_spec, "spec", parameters.values()))

    return decorate
