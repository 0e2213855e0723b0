"""Commands about books themselves: `simulate` and `inspect`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from riskfront.cli.console import JsonOption, print_json, print_table, say
from riskfront.cli.flags import flags
from riskfront.data.spec import BookSpec
from riskfront.errors import validating

if TYPE_CHECKING:
    from riskfront.data.inspection import ColumnReport

commands = typer.Typer()

SHOWN_LEVELS = 4


@commands.command()
def simulate(
    out: Annotated[Path, typer.Option(help="The book: .csv, .csv.gz, .tsv, .xlsx or .parquet.")],
    rows: Annotated[int, typer.Option(help="How many loans.")] = 10_000,
    seed: Annotated[int, typer.Option(help="The same seed gives the same book.")] = 0,
    shift: Annotated[float, typer.Option(help="Drift: 0 is none, 1 a clear downturn.")] = 0.0,
    truth: Annotated[
        Path | None, typer.Option(help="Also write each loan's true PD, to this other file.")
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Write a simulated book of 14 loan types, with a known truth.

    Example: riskfront simulate --rows 20000 --seed 1 --out book.csv
    """
    from riskfront.data.simulate import FACTORS, write_simulated

    book = write_simulated(out, rows, seed, shift, truth)
    counts = book.frame["loan_type"].value_counts()
    types = [
        {"loan_type": name, "loans": int(counts[name]), "true_rate": rate}
        for name, rate in sorted(book.true_rates.items(), key=lambda item: item[1])
    ]
    bads = int(book.frame["default"].sum())
    if as_json:
        summary = {"out": str(out), "simulated": True, "rows": rows, "bads": bads, "seed": seed}
        print_json({**summary, "types": types, "factors": FACTORS})
        return
    say(f"Wrote {rows:,} simulated loans, {bads:,} of them bad, to {out}.\n")
    print_table(
        ["loan type", "loans", "true rate"],
        [(one["loan_type"], f"{one['loans']:,}", f"{one['true_rate']:.1%}") for one in types],
    )
    say(f"\nNext: riskfront search {out} --target default --loan-type loan_type --protected sex")


@commands.command()
@flags(BookSpec)
def inspect(
    data: Annotated[str, typer.Argument(help="The book: a path or a URL.")],
    settings: dict[str, Any],
    as_json: JsonOption = False,
) -> None:
    """Show how a book is read: each column's kind, what is left out, and why.

    Example: riskfront inspect loans.csv --target default
    """
    from riskfront.data.inspection import inspect_book

    with validating("inspect"):
        spec = BookSpec.model_validate({"target": "", **settings})
    found = inspect_book(data, spec)
    if as_json:
        print_json(found)
        return
    if found.bads is None:
        say(f"{found.rows:,} rows. Give --target to count the bad loans and find give-aways.\n")
    else:
        say(f"{found.rows:,} loans, {found.bads:,} of them bad ({found.bads / found.rows:.1%}).")
        say(f"Bad: {', '.join(found.bad)}. Good: {', '.join(found.good)}.\n")
    print_table(
        ["column", "read as", "values", "gaps"],
        [
            (column.name, _use(column), _values(column), f"{column.gaps:,}" if column.gaps else "")
            for column in found.columns
        ],
        text=3,
    )
    if found.notes:
        say("\n" + "\n".join(found.notes))
    if any(column.gives_outcome_away for column in found.columns):
        say("A search stops at a give-away: name it in --ignore, or in --keep if it is honest.")


def _use(column: "ColumnReport") -> str:
    roles = [role.replace("_", " ").replace("ignore", "ignored") for role in column.roles]
    left_out = column.left_out and f"left out: {column.left_out}"
    warning = "GIVES THE OUTCOME AWAY" if column.gives_outcome_away else None
    return ", ".join(filter(None, [column.kind, *roles, left_out, warning]))


def _values(column: "ColumnReport") -> str:
    if column.kind == "number":
        unit = f" ({column.unit})" if column.unit else ""
        return f"{column.low:,.10g} to {column.high:,.10g}{unit}"
    shown = [one if len(one) <= 20 else one[:19] + "…" for one in column.levels[:SHOWN_LEVELS]]
    more = len(column.levels) - len(shown)
    return ", ".join(shown) + (f" and {more} more" if more else "")
