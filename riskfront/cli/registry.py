"""Commands on published models: `publish`, `models`, `rollback` and `export`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from riskfront.cli.arguments import ModelArgument, spec_of
from riskfront.cli.console import JsonOption, StoreOption, print_json, print_table, say
from riskfront.cli.flags import flags, listed_in
from riskfront.data.spec import ReadSpec

if TYPE_CHECKING:
    from riskfront.jobs.gate import Trial
    from riskfront.jobs.registry import PublishedModel, Version

commands = typer.Typer()

PublisherOption = Annotated[str | None, typer.Option(help="Who does this. Default: your login.")]
ApproverOption = Annotated[str | None, typer.Option(help="Who approved it.")]
NoteOption = Annotated[str | None, typer.Option(help="Why, for the record.")]


@commands.command(epilog="Example: riskfront publish april --as retail --data may.csv")
@flags(ReadSpec)
def publish(
    model: ModelArgument,
    name: Annotated[str, typer.Option("--as", metavar="NAME", help="The name to publish under.")],
    settings: dict[str, Any],
    data: Annotated[
        str | None,
        typer.Option(
            metavar="FILE", help="Loans that neither model was trained on, to replace a version."
        ),
    ] = None,
    publisher: PublisherOption = None,
    approver: ApproverOption = None,
    note: NoteOption = None,
    force: Annotated[
        bool, typer.Option("--force", help="Publish despite an objection. This is recorded.")
    ] = False,
    book: Annotated[
        str | None,
        typer.Option(metavar="FILE", help="The training book, if it is asked for."),
    ] = None,
    store: StoreOption = None,
    json: JsonOption = False,
) -> None:
    """Make a model the next version of a name, with its ranking of loan types."""
    from riskfront.jobs import registry
    from riskfront.store.open import open_store

    version = registry.publish(
        open_store(store),
        model,
        name,
        data=data,
        reading=spec_of(ReadSpec, settings),
        book=book,
        publisher=publisher,
        approver=approver,
        note=note,
        force=force,
    )
    if json:
        print_json(version)
    else:
        print_published(version)


@commands.command(epilog="Example: riskfront models retail")
def models(
    name: Annotated[
        str | None, typer.Argument(metavar="NAME", help="Show this name's whole history.")
    ] = None,
    store: StoreOption = None,
    json: JsonOption = False,
) -> None:
    """List the published models and their versions, or one name's history."""
    from riskfront.jobs.registry import get_model, list_models
    from riskfront.store.open import open_store

    opened = open_store(store)
    found = list_models(opened) if name is None else [get_model(opened, name)]
    if json:
        print_json({"models": found} if name is None else found[0])
    elif not found:
        say("Nothing is published yet. To publish a run's model: riskfront publish RUN --as NAME")
    else:
        _print_versions(found)
        if name is not None:
            _print_history(found[0])


@commands.command(epilog='Example: riskfront rollback retail --note "too many refusals"')
def rollback(
    name: Annotated[str, typer.Argument(metavar="NAME", help="A published model.")],
    to: Annotated[
        int | None,
        typer.Option(metavar="VERSION", help="Default: the version that the current one replaced."),
    ] = None,
    publisher: PublisherOption = None,
    approver: ApproverOption = None,
    note: NoteOption = None,
    store: StoreOption = None,
    json: JsonOption = False,
) -> None:
    """Point a name at another of its versions. No version is changed or lost."""
    from riskfront.jobs import registry
    from riskfront.store.open import open_store

    move = registry.rollback(
        open_store(store), name, to=to, publisher=publisher, approver=approver, note=note
    )
    if json:
        print_json(move)
    else:
        say(f"{name} now means version {move.version}, in place of version {move.replaced}.")


@commands.command(epilog="Example: riskfront export retail --format sql --keep id --out pd.sql")
def export(
    model: ModelArgument,
    out: Annotated[Path, typer.Option(metavar="FILE", help="The file to write.")],
    format: Annotated[
        str | None,
        typer.Option(
            metavar="json|sql",
            help="Default: by the name of --out. 'schema' gives the JSON's JSON Schema.",
        ),
    ] = None,
    table: Annotated[str, typer.Option(help="The table of loans, for SQL.")] = "loans",
    keep: Annotated[
        list[str] | None,
        typer.Option(metavar="A,B", help="Columns, such as an id, that the SQL selects beside pd."),
    ] = None,
    store: StoreOption = None,
    json: JsonOption = False,
) -> None:
    """Write a model as JSON, or as SQL for SQLite, DuckDB and PostgreSQL."""
    from riskfront.jobs.export import export_model

    done = export_model(store, model, out, format=format, table=table, keep=listed_in(keep or []))
    if json:
        print_json(done)
    else:
        say(f"Wrote {done.model} to {done.out} as {done.format.upper()}.")


def print_published(version: "Version") -> None:
    if version.trial:
        _print_trial(version, version.trial)
    say(
        f"Published {version.source} as {version.name}@{version.version}: "
        f"family {version.family}, size {version.size}."
    )
    for objection in version.overridden:
        say(f"Forced, although {objection}.")


def _print_trial(version: "Version", trial: "Trial") -> None:
    say(f"On {trial.loans:,} loans, {trial.bads:,} of them bad:\n")
    rows = [[version.source, f"{trial.candidate.auc:.4f}", f"{trial.candidate.loss:.4f}"]]
    if trial.current and trial.auc_change and trial.loss_change:
        old = f"{version.name}@{version.replaced}"
        rows.append([old, f"{trial.current.auc:.4f}", f"{trial.current.loss:.4f}"])
        changes = (trial.auc_change, trial.loss_change)
        rows.append(
            ["change (95%)", *(f"{x.value:+.4f} ± {x.high - x.value:.4f}" for x in changes)]
        )
    print_table(["model", "AUC", "log-loss"], rows)
    say()


def _print_versions(found: "list[PublishedModel]") -> None:
    rows = [
        [
            f"{one.name}@{version.version}{' *' if version.version == one.version else ''}",
            version.source,
            version.family,
            f"{version.at:%Y-%m-%d}",
            version.publisher + (" (forced)" if version.forced else ""),
            version.approver,
            version.size,
            member and f"{member.auc:.3f}",
            member and member.holdout and f"{member.holdout.auc:.3f}",
        ]
        for one in found
        for version in one.versions
        for member in [version.member]
    ]
    headers = ["model", "from", "family", "date", "publisher", "approver"]
    print_table([*headers, "size", "val. AUC", "holdout AUC"], rows, text=len(headers))
    say("\n* is the version that the name now means.")


def _print_history(published: "PublishedModel") -> None:
    rows = []
    for move in published.history:
        remarks = [move.note] if move.note else []
        if move.action == "publish":
            overridden = published.versions[move.version - 1].overridden
            remarks += [f"forced, although {objection}" for objection in overridden]
        when = f"{move.at:%Y-%m-%d %H:%M}"
        who = [move.publisher, move.approver]
        rows.append([when, move.action, move.version, *who, "; ".join(remarks)])
    say()
    print_table(["time (UTC)", "action", "version", "by", "approver", "note"], rows, text=6)
