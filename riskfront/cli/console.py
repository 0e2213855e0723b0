"""What all commands share: two options, and output in which users' text stays text."""

import json
import re
from collections.abc import Iterable, Sequence
from typing import Annotated, Any

import typer
from pydantic_core import to_jsonable_python
from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

StoreOption = Annotated[
    str | None,
    typer.Option(
        "--store",
        envvar="RISKFRONT_STORE",
        metavar="URL",
        help="redis://…, rediss://…, unix://… or sqlite:///path. Default: SQLite, per user.",
    ),
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print one JSON document.")]

out = Console(markup=False, highlight=False, emoji=False)
err = Console(markup=False, highlight=False, emoji=False, stderr=True)

# Control characters but the line feed, and the marks that reverse the direction of text
UNPRINTABLE = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def plain(text: object) -> str:
    """Spell out what a terminal would obey."""
    return UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], str(text))


def say(text: object = "") -> None:
    out.print(plain(text), soft_wrap=True)


def note(text: object) -> None:
    """Tell the user something that is not the command's result."""
    err.print(plain(text), soft_wrap=True)


def print_json(document: Any) -> None:
    """Print pydantic models, or plain values that hold them."""
    print(json.dumps(to_jsonable_python(document, inf_nan_mode="null"), indent=2))


def print_table(headers: Sequence[str], rows: Iterable[Sequence[object]], text: int = 1) -> None:
    """Print a table whose first `text` columns are words, and the rest figures."""
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for position, header in enumerate(headers):
        justify: Any = "left" if position < text else "right"
        table.add_column(Text(plain(header)), justify=justify, overflow="fold")
    for row in rows:
        table.add_row(*(Text("" if cell is None else plain(cell)) for cell in row))
    # A pipe has no width, and a row that is wrapped there is hard to search.
    (out if out.is_terminal else Console(width=1_000)).print(table)
