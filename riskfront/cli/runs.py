"""`submit`, `runs`, `stop`, `resume` and `delete`: the life of a run."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated

import typer

from riskfront.cli.console import JsonOption, StoreOption, note, print_json, print_table, say
from riskfront.cli.run_flags import DataArgument, NameOption, WorkersOption, run_flags
from riskfront.jobs.spec import RunSpec

if TYPE_CHECKING:
    from riskfront.jobs.runs import OnProgress, Run, Status
    from riskfront.store.store import Store

commands = typer.Typer()

RunArgument = Annotated[str, typer.Argument(metavar="RUN", help="The run's name.")]
WaitOption = Annotated[
    bool, typer.Option("--wait", help="Follow the job to its end. Ctrl-C leaves it running.")
]


@commands.command(
    epilog="Example: riskfront submit loans.csv --target default --address http://head:8265"
)
@run_flags()
def submit(
    data: DataArgument,
    address: Annotated[str, typer.Option(metavar="URL", help="The cluster's Jobs API.")],
    spec: RunSpec,
    name: NameOption = None,
    workers: WorkersOption = None,
    wait: WaitOption = False,
    store: StoreOption = None,
    json: JsonOption = False,
) -> None:
    """Run a search as a Ray job. A book of up to 100 MB is uploaded."""
    from riskfront.jobs.submit import submit_search
    from riskfront.store.open import open_store

    opened = open_store(store)
    _conduct(
        opened,
        lambda tell: submit_search(opened, data, spec, address, name, workers, wait, tell),
        wait,
        json,
    )


@commands.command(epilog="Example: riskfront runs")
def runs(store: StoreOption = None, json: JsonOption = False) -> None:
    """List the runs, with their true state and progress."""
    from riskfront.jobs.runs import list_runs
    from riskfront.store.open import open_store

    opened = open_store(store)
    found = list_runs(opened)
    if json:
        print_json({"runs": found})
    elif not found:
        say(f"There are no runs in {opened.url}. To start one: riskfront search --help")
    else:
        headers = ["run", "state", "family", "started", "generation", "loans", "evals/s"]
        print_table(headers, map(_row, found), text=4)
        for run in found:
            if run.error:
                say(f"\n{run.run} failed: {run.error}")


@commands.command(epilog="Example: riskfront stop march")
def stop(run: RunArgument, store: StoreOption = None, json: JsonOption = False) -> None:
    """Stop a run at a checkpoint, wherever it is running."""
    from riskfront.jobs.runs import stop_run
    from riskfront.store.open import open_store

    found = stop_run(open_store(store), run)
    if json:
        print_json(found)
    elif found.is_live:
        say(f"{run} is busy, and will stop at its next checkpoint.")
    else:
        say(f"{run} is {found.state} at generation {found.generation:,}.")
        if found.state != "finished":
            say(f"To carry on: riskfront resume {run}")


@commands.command(epilog="Example: riskfront resume march --generations 2000")
def resume(
    run: RunArgument,
    data: Annotated[
        str | None, typer.Option(metavar="FILE", help="The run's book, if it has moved.")
    ] = None,
    generations: Annotated[
        int | None, typer.Option(min=0, metavar="N", help="A new total, counted from the start.")
    ] = None,
    workers: WorkersOption = None,
    address: Annotated[
        str | None,
        typer.Option(metavar="URL", help="http://HOST:8265 for a Ray job; HOST:PORT on a node."),
    ] = None,
    wait: WaitOption = False,
    store: StoreOption = None,
    json: JsonOption = False,
) -> None:
    """Carry on from a run's last checkpoint, to the same front as if it had never stopped."""
    from riskfront.store.open import open_store

    opened = open_store(store)

    def carry_on(tell: "OnProgress") -> "Run":
        if address and "://" in address:
            from riskfront.jobs.submit import submit_resume

            return submit_resume(opened, run, address, data, generations, workers, wait, tell)
        from riskfront.jobs.coordinator import resume_run

        return resume_run(opened, run, data, generations, workers, address, tell)

    _conduct(opened, carry_on, wait, json)


@commands.command(epilog="Example: riskfront delete march")
def delete(run: RunArgument, store: StoreOption = None, json: JsonOption = False) -> None:
    """Delete a run and its fronts. Models that were published from it stay."""
    from riskfront.jobs.runs import delete_run
    from riskfront.store.open import open_store

    delete_run(open_store(store), run)
    if json:
        print_json({"run": run, "deleted": True})
    else:
        say(f"Deleted {run}.")


def _conduct(store: "Store", job: Callable[["OnProgress"], "Run"], wait: bool, json: bool) -> None:
    from riskfront.cli.search import print_run, progress_bar

    with progress_bar() as tell:
        run = job(tell or (_progress_lines() if wait else None))
    if not run.is_live and store.runs.get(run.run).generations:
        print_run(store, run, json)
    elif json:
        print_json(run)
    else:
        for line in run.notes:
            note(line)
        say(f"{run.run} is {run.state}, as the Ray job {run.job}.")
        say(f"Next: riskfront runs, riskfront front {run.run}")


def _progress_lines() -> "OnProgress":
    """Where no bar can be drawn, as in a log, give a line for each checkpoint that is seen."""
    seen = {0}

    def tell(status: "Status") -> None:
        if status.generation not in seen:
            seen.add(status.generation)
            note(f"generation {status.generation:,}, {status.evaluations:,} models")

    return tell


def _row(run: "Run") -> list[object]:
    generation = f"{run.generation:,}"
    if run.limit and run.state != "finished":
        generation += f" of {run.limit:,}"
    return [
        run.run,
        run.state,
        run.spec.family,
        f"{run.created.astimezone():%Y-%m-%d %H:%M}",
        generation,
        run.rows and f"{run.rows:,}",
        f"{run.evaluations_per_second:,.0f}" if run.evaluations_per_second else "",
    ]
