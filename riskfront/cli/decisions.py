"""`score` and `rank`: what a model says of loans, and of loan types."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from riskfront.analysis.policy import Policy
from riskfront.cli.arguments import MODEL_HELP, LoansArgument, ModelArgument, PolicyFlags, spec_of
from riskfront.cli.console import JsonOption, StoreOption, print_json, print_table, say
from riskfront.cli.flags import flags, listed_in
from riskfront.data.spec import ReadSpec
from riskfront.errors import RiskfrontError

if TYPE_CHECKING:
    from riskfront.analysis.ranking import RankedType, Ranking
    from riskfront.jobs.score import ScoreSummary

commands = typer.Typer()

RATES = (
    "Rates are shrunk toward the other types', ranges hold 90%, and the order is by expected rank."
    '\n"Adjusted" is the rate with the whole book\'s mix of borrowers.'
)


@commands.command(epilog="Example: riskfront score retail applicants.csv --out scored.csv")
@flags(PolicyFlags)
def score(
    model: ModelArgument,
    data: LoansArgument,
    out: Annotated[
        Path, typer.Option(metavar="FILE", help=".csv, .csv.gz, .tsv, .xlsx or .parquet.")
    ],
    settings: dict[str, Any],
    keep: Annotated[
        list[str] | None,
        typer.Option(metavar="A,B", help="The input columns to carry over. Default: all."),
    ] = None,
    store: StoreOption = None,
    json: JsonOption = False,
) -> None:
    """Give each loan a PD, a grade, points, a decision and up to four reasons."""
    from riskfront.jobs.score import score_file

    policy, reading = spec_of(Policy, settings), spec_of(ReadSpec, settings)
    kept = None if keep is None else listed_in(keep)
    summary = score_file(store, model, data, out, policy=policy, reading=reading, keep=kept)
    if json:
        print_json(summary)
    else:
        _print_summary(summary, policy)


@commands.command(epilog="Example: riskfront rank retail loans.csv --amount balance")
@flags(ReadSpec)
def rank(
    settings: dict[str, Any],
    model: Annotated[str | None, typer.Argument(metavar="MODEL", help=MODEL_HELP)] = None,
    data: Annotated[
        str | None,
        typer.Argument(metavar="DATA", help="Loans, with outcomes or not. Default: the model's."),
    ] = None,
    loan_type: Annotated[
        str | None, typer.Option(metavar="COL", help="The column of types. Default: the run's.")
    ] = None,
    amount: Annotated[
        str | None, typer.Option(metavar="COL", help="The column of amounts. Default: the run's.")
    ] = None,
    lgd: Annotated[float, typer.Option(help="The share of the amount lost in a default.")] = 0.45,
    factors: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Groups of columns, to score each type by.")
    ] = None,
    expert: Annotated[
        str | None,
        typer.Option(metavar="FILE", help="Rank a table of expert scores, with no model."),
    ] = None,
    weights: Annotated[
        list[str] | None,
        typer.Option(metavar="FACTOR=X,…", help="Weights of the expert's factors. Default: 1."),
    ] = None,
    store: StoreOption = None,
    json: JsonOption = False,
) -> None:
    """Rank the loan types by risk, 1 = safest."""
    from riskfront.jobs import rank as job
    from riskfront.jobs.expert import rank_expert
    from riskfront.jobs.factors import read_factors

    reading = spec_of(ReadSpec, settings)
    if expert is not None and not (model or amount or factors):
        shares = _weights(listed_in(weights or []))
        ranking = rank_expert(expert, weights=shares, loan_type=loan_type, reading=reading)
    elif model is not None and expert is None and not weights:
        groups = read_factors(factors) if factors else None
        roles: dict[str, Any] = {"loan_type": loan_type, "amount": amount, "factors": groups}
        ranking = job.rank(store, model, data, lgd=lgd, reading=reading, **roles)
    else:
        raise RiskfrontError("give either MODEL [DATA], or --expert FILE [--weights]")
    if json:
        print_json(ranking)
    else:
        print_ranking(ranking)


def print_ranking(ranking: "Ranking") -> None:
    types = ranking.types
    if ranking.basis == "outcomes":
        _print_types(types, ["loans", "defaults", "rate", "range", "score"], _rate_cells, True)
        say()
        _print_types(types, ["rank range", "riskiest", *_view_headers(ranking)], _certainty_cells)
        say(f"\nThe book's rate is {ranking.rate:.1%}.\n{RATES}")
    elif ranking.basis == "pd":
        _print_types(types, ["loans", *_view_headers(ranking), "score"], _pd_cells, True)
        say(f"\nWith no outcomes, this is by mean PD. The book's is {ranking.rate:.1%}.")
    else:
        _print_types(types, ["score"], lambda ranked: [f"{ranked.score:.2f}"], True)
    if any(ranked.thin for ranked in types):
        say("* Thin: under 30 loans or 5 defaults.")
    if ranking.lgd is not None:
        say(f"Expected loss takes {ranking.lgd:.0%} of the amount to be lost in a default.")
    if types[0].factors:
        say("\nScores by factor\n")
        _print_types(types, [*types[0].factors, "most sensitive"], _factor_cells)
    for note in ranking.notes:
        say(note)


def _print_types(
    types: "Sequence[RankedType]",
    headers: list[str],
    cells: "Callable[[RankedType], list[object]]",
    band: bool = False,
) -> None:
    rows = [
        [one.rank, one.loan_type + " *" * one.thin, *cells(one), *[one.band] * band]
        for one in types
    ]
    print_table(["rank", "loan type", *headers, *["band"] * band], rows, text=2)


def _rate_cells(ranked: "RankedType") -> list[object]:
    counts = f"{ranked.loans:,}", f"{ranked.defaults:,}"
    interval = f"{ranked.rate_low:.1%}".removesuffix("%") + f"–{ranked.rate_high:.1%}"
    return [*counts, f"{ranked.rate:.1%}", interval, f"{ranked.score:.2f}"]


def _certainty_cells(ranked: "RankedType") -> list[object]:
    ranks = f"{ranked.rank_low}–{ranked.rank_high}"
    chance = f"{ranked.chance_riskiest:.0%}"
    return [ranks, {"0%": "<1%", "100%": ">99%"}.get(chance, chance), *_view_cells(ranked)]


def _pd_cells(ranked: "RankedType") -> list[object]:
    return [f"{ranked.loans:,}", *_view_cells(ranked), f"{ranked.score:.2f}"]


def _view_headers(ranking: "Ranking") -> list[str]:
    adjusted, loss = ranking.basis == "outcomes", ranking.lgd is not None
    return ["mean PD", *["adjusted"] * adjusted, *["expected loss"] * loss]


def _view_cells(ranked: "RankedType") -> list[object]:
    figures = [
        (ranked.mean_pd, ".1%"),
        (ranked.adjusted_rate, ".1%"),
        (ranked.expected_loss, ",.0f"),
    ]
    return [format(figure, style) for figure, style in figures if figure is not None]


def _factor_cells(ranked: "RankedType") -> list[object]:
    return [*(f"{score:.2f}" for score in ranked.factors.values()), ranked.most_sensitive]


def _weights(entries: Sequence[str]) -> dict[str, float]:
    try:
        return {name: float(weight) for name, weight in (one.rsplit("=", 1) for one in entries)}
    except ValueError:
        raise RiskfrontError("write --weights as personal=2,credit=1") from None


def _print_summary(summary: "ScoreSummary", policy: Policy) -> None:
    total = max(1, summary.rows)
    say(f"Scored {summary.rows:,} loans with {summary.model} into {summary.out}.")
    say(
        f"The mean PD is {summary.mean_pd:.1%}. At a cut-off of {summary.cutoff:.1%}, "
        f"{summary.refused:,} are refused ({summary.refused / total:.1%}).\n"
    )
    bounds = [f"{100 * bound:g}" for bound in (0, *policy.grade_bounds, 1)]
    rows = [
        [grade, f"{bounds[grade - 1]}–{bounds[grade]}%", f"{count:,}", f"{count / total:.1%}"]
        for grade, count in summary.grades.items()
    ]
    print_table(["grade", "PD", "loans", "share"], rows, text=2)
    oddities = (summary.gaps, summary.unseen, summary.out_of_range)
    if columns := sorted(set().union(*oddities)):
        say()
        print_table(
            ["column", "gaps", "unseen categories", "out of range"],
            [[name, *(f"{counts[name]:,}" for counts in oddities)] for name in columns],
        )
    for note in summary.notes:
        say(note)
