"""`demo`: the main job on real loans that come with the package."""

from itertools import count
from pathlib import Path

import typer

from riskfront.cli.console import JsonOption, StoreOption, print_json, say
from riskfront.cli.decisions import print_ranking
from riskfront.cli.fronts import print_front
from riskfront.cli.run_flags import WorkersOption
from riskfront.cli.search import print_run, print_summary, progress_bar
from riskfront.jobs.spec import RunSpec

commands = typer.Typer()

MAX_SIZE = 8


@commands.command(epilog="Example: riskfront demo")
def demo(
    workers: WorkersOption = None, store: StoreOption = None, json: JsonOption = False
) -> None:
    """Search, publish, rank and report on 1,000 real German loans."""
    from riskfront.data.demo import DEMO_NOTE, DEMO_SPEC, demo_path
    from riskfront.jobs.coordinator import run_search
    from riskfront.jobs.rank import rank
    from riskfront.jobs.registry import publish
    from riskfront.jobs.runs import get_front, get_member
    from riskfront.report.write import write_report
    from riskfront.store.open import open_store

    opened = open_store(store)
    name = next(
        name
        for name in (f"demo-{number}" if number > 1 else "demo" for number in count(1))
        if not (
            opened.kind_of(name) or opened.kind_of(f"{name}-model") or _report_of(name).exists()
        )
    )
    spec = RunSpec(**DEMO_SPEC.model_dump(), max_size=MAX_SIZE)
    with progress_bar() as tell:
        run = run_search(opened, demo_path(), spec, name, workers, on_progress=tell)
    if run.state != "finished":
        print_run(opened, run, json)
        return
    front = get_front(opened, name)
    version = publish(opened, name, f"{name}-model")
    ranking = rank(opened, version.name)
    write_report(opened, version.name, demo_path(), _report_of(name))
    if json:
        results = {"name": version.name, "version": version.version, "types": ranking.types}
        found = {"chosen": front.chosen, "front": front.members, "report": _report_of(name)}
        print_json(run.model_dump() | found | results)
        return
    say(f"{DEMO_NOTE}\n")
    print_summary(run)
    print_front(front)
    say(f"\nMember {front.chosen} is published as {version.name}@{version.version}:\n")
    say(get_member(opened, name)[1])
    say("\nThe loan types, safest first:\n")
    print_ranking(ranking)
    say(f"\nThe validation report is {_report_of(name)}. To look around: riskfront serve")
    say("To search your own loans: riskfront search FILE --target COLUMN")


def _report_of(name: str) -> Path:
    return Path(f"{name}-report.html")
