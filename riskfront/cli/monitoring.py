"""`monitor` and `refresh`: a model in use."""

from collections.abc import Sequence
from textwrap import shorten
from typing import TYPE_CHECKING, Annotated, Any

import typer

from riskfront.analysis.policy import Policy
from riskfront.cli.arguments import LoansArgument, ModelArgument, PolicyFlags, spec_of
from riskfront.cli.console import JsonOption, StoreOption, print_json, print_table, say
from riskfront.cli.flags import flags, listed_in
from riskfront.cli.run_flags import NameOption
from riskfront.data.spec import ReadSpec

if TYPE_CHECKING:
    from riskfront.analysis.backtest import Backtest
    from riskfront.analysis.fairness import GroupRates
    from riskfront.jobs.monitor import Monitoring
    from riskfront.jobs.refresh import Refreshed

commands = typer.Typer()

ALERT_EXIT_CODE = 1
SHOWN_WEIGHTS = 12


@commands.command(epilog="Example: riskfront monitor retail june.csv --protected sex")
@flags(PolicyFlags, without=("base_score", "base_odds", "pdo"))
def monitor(
    model: ModelArgument,
    data: LoansArgument,
    settings: dict[str, Any],
    protected: Annotated[
        list[str] | None,
        typer.Option(metavar="A,B", help="Columns to compare groups by, beside the run's."),
    ] = None,
    store: StoreOption = None,
    json: JsonOption = False,
) -> None:
    """Check later loans for drift and, if they have outcomes, backtest the model.

    The exit code is 0 if there is no alert, and 1 if there is one.
    """
    from riskfront.jobs import monitor as job

    result = job.monitor(
        store,
        model,
        data,
        protected=listed_in(protected or []),
        policy=spec_of(Policy, settings),
        reading=spec_of(ReadSpec, settings),
    )
    if json:
        print_json(result)
    else:
        _print_monitoring(result)
    if result.alerts:
        raise typer.Exit(ALERT_EXIT_CODE)


@commands.command(epilog="Example: riskfront refresh retail june.csv --name retail-june")
@flags(ReadSpec)
def refresh(
    model: ModelArgument,
    data: LoansArgument,
    settings: dict[str, Any],
    name: NameOption = None,
    noise: Annotated[
        float | None,
        typer.Option(
            help="How far each weight may have moved, in log-odds; more forgets the past faster. "
            "Default: judged from the new loans."
        ),
    ] = None,
    default_rate: Annotated[
        float | None, typer.Option(help="The true rate, if DATA over-samples the bad loans.")
    ] = None,
    store: StoreOption = None,
    json: JsonOption = False,
) -> None:
    """Update an additive model's weights from newer loans, as a run still to be published."""
    from riskfront.jobs import refresh as job
    from riskfront.store.open import open_store

    result = job.refresh(
        open_store(store),
        model,
        data,
        name=name,
        noise=noise,
        default_rate=default_rate,
        reading=spec_of(ReadSpec, settings),
    )
    if json:
        print_json(result)
    else:
        _print_refreshed(result)


def _print_monitoring(result: "Monitoring") -> None:
    say(f"{result.model} on {result.loans:,} loans, {result.outcomes:,} with an outcome")
    say(f"{result.approval_rate:.1%} are approved, at a cut-off of {result.cutoff:.1%}.\n")
    rows = [
        [
            drift.name,
            drift.status,
            f"{drift.psi:.3f}",
            f"{drift.threshold:.3f}",
            *(f"{share:.1%}" if share else "" for share in (drift.missing_before, drift.missing)),
        ]
        for drift in (result.score, *sorted(result.columns, key=lambda drift: -drift.psi))
    ]
    print_table(["drift in", "status", "PSI", "alert above", "gaps then", "gaps now"], rows, text=2)
    if power := result.power:
        before = f"; it was {power.auc_before:.3f}" if power.auc_before else ""
        auc = power.auc
        say(f"\nAUC is {auc.value:.3f} ({auc.low:.3f} to {auc.high:.3f}){before}: {power.status}")
    if result.overall:
        _print_backtests("grade", [*result.grades, result.overall])
    if result.types:
        _print_backtests("loan type", result.types)
    if result.groups:
        _print_groups(result.groups)
    say()
    for note in result.notes:
        say(note)
    for alert in result.alerts:
        say(f"ALERT  {alert}")
    if not result.alerts:
        say(
            "No alert."
            + " What is marked watch is small, or was so before." * (result.status != "ok")
        )


def _print_backtests(title: str, tests: "Sequence[Backtest]") -> None:
    rows = [
        [
            test.group,
            test.status,
            f"{test.loans:,}",
            f"{test.mean_pd:.1%}",
            f"{test.rate:.1%}",
            f"{100 * test.rate_low:.1f}–{test.rate_high:.1%}",
        ]
        for test in tests
    ]
    say()
    print_table([title, "status", "loans", "mean PD", "defaulted", "allowed"], rows, text=2)


def _print_groups(groups: "Sequence[GroupRates]") -> None:
    def share(value: float | None) -> str:
        return "" if value is None else f"{value:.1%}"

    rows = [
        [
            f"{group.column}: {group.group}" + " (thin)" * group.thin,
            f"{group.loans:,}",
            share(group.approval_rate),
            "" if group.approval_ratio is None else f"{group.approval_ratio:.2f}",
            share(group.good_refused),
            share(group.bad_approved),
        ]
        for group in groups
    ]
    say()
    print_table(["group", "loans", "approved", "ratio", "good refused", "bad approved"], rows)


def _print_refreshed(result: "Refreshed") -> None:
    say(f"Refreshed {result.parent} from {result.rows:,} loans, {result.bads:,} of them bad.")
    say(f"Process noise: {result.base_noise:g} for the base, {result.weight_noise:g} a weight.\n")
    moved = sorted(result.weights, key=lambda weight: -abs(weight.after - weight.before))
    rows = [
        [
            " ".join(filter(None, [weight.loan_type, str(weight.rule or "")])),
            shorten(weight.words, 50, placeholder=" …"),
            f"{weight.before:+.3f}",
            f"{weight.after:+.3f}",
        ]
        for weight in moved[:SHOWN_WEIGHTS]
    ]
    print_table(["rule", "largest moves", "before", "after"], rows, text=2)
    say()
    figures = {"as it was": result.before, "while being refreshed": result.after}
    print_table(
        ["on these loans", "AUC", "log-loss"],
        [[name, f"{one.auc:.4f}", f"{one.loss:.4f}"] for name, one in figures.items()],
    )
    for note in result.notes:
        say(note)
    name = result.parent.partition("@")[0] if "@" in result.parent else "NAME"
    say(f"\nNothing is published yet. Next: riskfront publish {result.run} --as {name} --data FILE")
