"""`search`, with the progress bar and the summary that other commands share."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

import typer

from riskfront.cli.console import JsonOption, StoreOption, err, note, print_json, say
from riskfront.cli.fronts import print_front
from riskfront.cli.run_flags import (
    AddressOption,
    DataArgument,
    NameOption,
    WorkersOption,
    run_flags,
)
from riskfront.jobs.spec import RunSpec

if TYPE_CHECKING:
    from riskfront.jobs.runs import OnProgress, Run, Status
    from riskfront.store.store import Store

commands = typer.Typer()

STAGES = {
    "queued": "Waiting for the cluster",
    "reading": "Reading the book",
    "starting": "Starting workers",
    "preparing": "Fitting the first front",
    "searching": "Searching",
    "saving": "Saving",
}


@commands.command(epilog="Example: riskfront search loans.csv --target default --name march")
@run_flags()
def search(
    data: DataArgument,
    spec: RunSpec,
    name: NameOption = None,
    workers: WorkersOption = None,
    address: AddressOption = None,
    store: StoreOption = None,
    json: JsonOption = False,
) -> None:
    """Search a loan book for the most accurate model of each size."""
    from riskfront.jobs.coordinator import run_search
    from riskfront.store.open import open_store

    opened = open_store(store)
    with progress_bar() as tell:
        run = run_search(opened, data, spec, name, workers, address, tell)
    print_run(opened, run, json)


@contextmanager
def progress_bar() -> Iterator["OnProgress"]:
    """Show a bar on a terminal. Elsewhere stay silent, so that an error is the only line."""
    from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

    columns = (
        TextColumn("{task.description}"),
        BarColumn(bar_width=20),
        TextColumn("{task.fields[counts]}"),
        TimeElapsedColumn(),
    )
    bar = Progress(
        *columns, console=err, transient=True, refresh_per_second=4, disable=not err.is_terminal
    )
    task = bar.add_task("", total=None, counts="")

    def tell(status: "Status") -> None:
        counts = f"generation {status.generation:,}, {status.evaluations:,} models"
        bar.update(
            task,
            description=STAGES.get(status.stage, status.stage),
            completed=status.generation,
            total=status.limit or None,
            counts=counts if status.limit else "",
        )

    if not err.is_terminal:
        yield None
        return
    with bar:
        yield tell


def print_run(store: "Store", run: "Run", json: bool) -> None:
    from riskfront.jobs.runs import get_front

    front = get_front(store, run.run)
    if json:
        found = {"chosen": front.chosen, "front": front.members, "baseline": front.baseline}
        print_json(run.model_dump() | found)
        return
    print_summary(run)
    print_front(front)
    if run.state != "finished":
        say(f"\nTo carry on: riskfront resume {run.run}")
    else:
        say(f"\nTo read the chosen member, or another: riskfront show {run.run}[/ID]")
        say(f"To publish it: riskfront publish {run.run} --as NAME")


def print_summary(run: "Run") -> None:
    for line in run.notes:
        note(line)
    say(f"{run.run} is {run.state}: {run.rows:,} loans, {run.bads:,} of them bad.")
    if run.generation:
        where = (
            f"on {run.workers} Ray actor{'s' * (run.workers > 1)}" if run.workers else "in process"
        )
        say(
            f"{run.evaluations:,} models in {run.generation:,} generations "
            f"took {run.search_seconds:.1f} s {where}."
        )
    say()
