"""`front` and `show`: what a search found."""

from typing import Annotated

import typer

from riskfront.analysis.metrics import Metrics
from riskfront.cli.arguments import ModelArgument
from riskfront.cli.console import JsonOption, StoreOption, print_json, print_table, say
from riskfront.cli.plot import plot_front
from riskfront.jobs.front import Front, Member

commands = typer.Typer()

WHOSE_FIGURES = (
    "Validation loans helped to choose the members, so those figures run high. "
    "Holdout loans only report."
)


@commands.command(epilog="Example: riskfront front march --max-size 8")
def front(
    run: Annotated[str, typer.Argument(metavar="RUN", help="A run, finished or not.")],
    max_size: Annotated[int | None, typer.Option(help="Only members this small.")] = None,
    min_auc: Annotated[
        float | None, typer.Option(min=0, max=1, help="Only members of this validation AUC.")
    ] = None,
    generation: Annotated[int | None, typer.Option(min=0, help="An earlier front.")] = None,
    store: StoreOption = None,
    json: JsonOption = False,
) -> None:
    """List a run's Pareto front: the best model found at each size."""
    from riskfront.jobs.query import query_front
    from riskfront.store.open import open_store

    found = query_front(open_store(store), run, max_size, min_auc, generation)
    if json:
        print_json({"run": run, **found.model_dump()})
    elif found.members:
        say(f"The front of {run} at generation {found.generation}\n")
        print_front(found)
    else:
        say(f"No member of {run} passes those filters.")


@commands.command(epilog="Example: riskfront show march/7")
def show(
    model: ModelArgument,
    store: StoreOption = None,
    json: JsonOption = False,
) -> None:
    """Print a whole model in words."""
    from riskfront.jobs.resolve import resolve_model

    found = resolve_model(store, model)
    if json:
        facts = {"family": found.model.family, "size": found.model.size, "text": str(found.model)}
        print_json(facts | {"member": found.member, "model": found.model})
        return
    say(f"{model}: family {found.model.family}, size {found.model.size}\n")
    say(found.model)
    say(f"\nA loan is refused from a PD of {found.model.cutoff:.4g}.")
    if found.member:
        say()
        _print_figures(found.member)


def print_front(front: Front) -> None:
    held = front.baseline.holdout is not None
    headers = ["id", "family", "size", "validation loss", "validation AUC"]
    rows: list[list[object]] = []
    for member in front.members:
        name = f"{member.id}{' *' if member.id == front.chosen else ''}"
        rows.append([name, member.family, member.size, f"{member.loss:.4f}", f"{member.auc:.3f}"])
        if held and member.holdout:
            rows[-1] += [f"{member.holdout.auc:.3f}", _gain(member)]
    baseline = front.baseline
    figures = baseline.validation
    rows.append(["", "logistic", baseline.size, f"{figures.loss:.4f}", f"{figures.auc:.3f}"])
    if baseline.holdout:
        headers += ["holdout AUC", "over logistic (95%)"]
        rows[-1].append(f"{baseline.holdout.auc:.3f}")
    print_table([header.replace("validation", "val.") for header in headers], rows, text=2)
    say(f"\n{plot_front(front)}\n\n{WHOSE_FIGURES}")


def _gain(member: Member) -> str:
    gain = member.holdout_gain
    return f"{gain.value:+.3f} ± {gain.high - gain.value:.3f}" if gain else ""


def _print_figures(member: Member) -> None:
    def row(loans: str, metrics: Metrics) -> list[str]:
        figures = (metrics.auc, metrics.gini, metrics.ks, metrics.brier, metrics.loss)
        return [loans, *(f"{figure:.3f}" for figure in figures)]

    rows = [row("validation", member.validation)]
    if member.holdout:
        rows.append(row("holdout", member.holdout))
    print_table(["loans", "AUC", "Gini", "KS", "Brier", "log-loss"], rows)
    if member.holdout_gain:
        say(f"\nHoldout AUC over the logistic baseline, with its 95% interval: {_gain(member)}")
    say(WHOSE_FIGURES)
