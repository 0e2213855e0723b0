"""`serve` and `report`: models to look at."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from riskfront.analysis.policy import Policy
from riskfront.cli.arguments import LoansArgument, ModelArgument, PolicyFlags, spec_of
from riskfront.cli.console import JsonOption, StoreOption, note, print_json, say
from riskfront.cli.flags import flags
from riskfront.cli.run_flags import WorkersOption
from riskfront.data.spec import ReadSpec

if TYPE_CHECKING:
    from riskfront.report.write import Report

commands = typer.Typer()


@commands.command(epilog="Example: riskfront serve --port 8000")
@flags(Policy)
def serve(
    settings: dict[str, Any],
    port: Annotated[int, typer.Option(min=0, max=65_535, help="0 takes any free port.")] = 8000,
    host: Annotated[
        str, typer.Option(help="Any address but loopback needs a token, in RISKFRONT_TOKEN.")
    ] = "127.0.0.1",
    address: Annotated[
        str | None,
        typer.Option(metavar="URL", help="A Ray cluster's Jobs API, to run submitted searches on."),
    ] = None,
    workers: WorkersOption = None,
    store: StoreOption = None,
    json: JsonOption = False,
) -> None:
    """Serve the web page and the HTTP API, until Ctrl-C."""
    from riskfront.jobs.runs import check_shared
    from riskfront.service.app import create_app
    from riskfront.service.server import listen, run, token_for, url_of
    from riskfront.store.open import open_store

    token, policy, opened = token_for(host), spec_of(Policy, settings), open_store(store)
    if address:
        check_shared(opened)
    app = create_app(opened, token=token, policy=policy, address=address, workers=workers)
    with listen(host, port) as listener:
        if json:
            print_json({"url": url_of(listener), "store": opened.url, "token": token is not None})
        else:
            say(f"Serving {opened.url} at {url_of(listener)}")
            note("Ctrl-C stops it.")
        sys.stdout.flush()
        run(app, listener)


@commands.command(epilog="Example: riskfront report retail loans.csv --out retail.html")
@flags(PolicyFlags, without=("base_score", "base_odds", "pdo"))
def report(
    model: ModelArgument,
    data: LoansArgument,
    out: Annotated[Path, typer.Option(metavar="FILE", help="The HTML file to write.")],
    settings: dict[str, Any],
    store: StoreOption = None,
    json: JsonOption = False,
) -> None:
    """Write a validation report: one HTML file that prints well.

    Given the run's own book, it tests the model on the holdout. Given other loans, on all of them.
    """
    from riskfront.report.write import write_report

    policy, reading = spec_of(Policy, settings), spec_of(ReadSpec, settings)
    written = write_report(store, model, data, out, policy=policy, reading=reading)
    if json:
        print_json(written)
    else:
        print_report(written)


def print_report(report: "Report") -> None:
    auc = report.auc
    say(
        f"Wrote {report.out}: {report.model} has an AUC of {auc.value:.3f} "
        f"± {auc.high - auc.value:.3f} on {report.loans:,} {report.rows} loans."
    )
    if report.rows == "training":
        say("The run has no holdout to test on, so the figures run high.")
    elif report.seen:
        say(f"About {report.seen:.0%} of them were in the run's book, so the figures run high.")
