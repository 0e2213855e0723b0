"""`compare`: the families side by side."""

from typing import TYPE_CHECKING, Annotated

import typer

from riskfront.cli.console import JsonOption, StoreOption, err, note, print_json, print_table, say
from riskfront.cli.flags import listed_in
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
    from riskfront.jobs.compare import Comparison

commands = typer.Typer()


@commands.command(
    epilog="Example: riskfront compare loans.csv --target default --families rules,net,anfis:ga"
)
@run_flags(without=("family", "optimizer"))
def compare(
    data: DataArgument,
    spec: RunSpec,
    families: Annotated[
        list[str] | None,
        typer.Option(
            metavar="A,B:OPT",
            help="Families, each with an optimizer if you like. Default: all seven. "
            "An --option starts with its family, as in net.hidden=12.",
        ),
    ] = None,
    folds: Annotated[int, typer.Option(metavar="N", help="The number of outer folds.")] = 5,
    name: NameOption = None,
    workers: WorkersOption = None,
    address: AddressOption = None,
    store: StoreOption = None,
    json: JsonOption = False,
) -> None:
    """Run the model families on the same folds, and store one front of them all."""
    from riskfront.jobs.compare import compare as run_comparison
    from riskfront.store.open import open_store

    opened, named = open_store(store), listed_in(families or [])
    with err.status(f"Running {folds + 1} searches for each family"):
        found = run_comparison(opened, data, spec, named, folds, name, workers, address)
    if not json:
        _print_comparison(found)
        return
    front = found.front
    print_json(
        found.run.model_dump()
        | {"folds": found.folds, "families": found.families}
        | {"chosen": front.chosen, "front": front.members, "baseline": front.baseline}
    )


def _print_comparison(found: "Comparison") -> None:
    run = found.run
    for line in run.notes:
        note(line)
    say(f"{run.run}: {run.rows:,} loans, {run.bads:,} of them bad.")
    say(f"Each family's chosen model, on {found.folds} folds that its search never saw:\n")
    headers = ["family", "optimizer", "AUC (95%)", "accuracy", "TPR", "TNR", "RMSE", "size", "time"]
    rows = [
        [
            one.family,
            one.optimizer,
            f"{one.auc:.3f} ± {one.auc_high - one.auc:.3f}",
            *(f"{figure:.3f}" for figure in (one.accuracy, one.tpr, one.tnr, one.rmse)),
            one.size,
            f"{one.seconds:.2f} s",
        ]
        for one in found.families
    ]
    print_table(headers, rows, text=2)
    cutoff = "the cut-off of --cost-ratio" if run.spec.cost_ratio else "the book's default rate"
    say(f"\nTPR is the share of bad loans refused, at a PD of {cutoff} or more.")
    say("Time is that of one search. The best of any family at each size, on those folds:\n")
    print_front(found.front)
    say(f"\nTo read the chosen member, or another: riskfront show {run.run}[/ID]")
    say(f"To publish it: riskfront publish {run.run} --as NAME")
