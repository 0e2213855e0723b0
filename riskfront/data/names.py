"""Finding a column by a name that someone typed, or that another copy of the file spells anew."""

import re
from collections.abc import Iterable, Sequence
from difflib import get_close_matches

from riskfront.data.labels import label_key, listed, tidy
from riskfront.errors import RiskfrontError

UNNAMED = re.compile(r"|column ?\d+|unnamed(: |_)\d+", re.IGNORECASE)
"""No name, or one that Excel or pandas made up."""


class NoColumnError(RiskfrontError):
    """The table has no column of that name."""


def positional_name(position: int) -> str:
    """Name a column of a file with no header by its position from 0."""
    return f"column_{position + 1}"


def name_key(name: object) -> str:
    """Give what `Loan Amount`, `loan_amount` and `loan.amount` have in common."""
    return re.sub(r"[\s_.-]+", "", label_key(str(name)))


def name_words(name: str) -> list[str]:
    """Split `LoanNr_2` into loan, nr and 2."""
    return re.findall(r"[^\W\d_]+|\d+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", tidy(name)).lower())


def match_column(name: str, columns: Sequence[str]) -> str | None:
    """Give the column that `name` means, whatever its letter case and spacing, or None."""
    if name in columns:
        return name
    for key in (tidy, label_key, name_key):
        wanted = key(name)
        matches = [column for column in columns if key(column) == wanted]
        if len(matches) > 1:
            raise RiskfrontError(f"{name!r} could be any of the columns {listed(matches)}")
        if matches:
            return matches[0]
    return None


def find_column(name: str, columns: Iterable[str], purpose: str = "") -> str:
    """Match a column, or say that there is none for `purpose`, such as "--target"."""
    columns = list(columns)
    if (found := match_column(name, columns)) is not None:
        return found
    keys = {name_key(column): column for column in columns}
    close = get_close_matches(name_key(name), keys, n=1, cutoff=0.75)
    hint = f"did you mean {keys[close[0]]!r}?" if close else f"there are {listed(columns)}"
    if name_key(positional_name(1)) in keys and not re.fullmatch(r"column_\d+", name):
        hint += "; if a row holds the names, give it with --header-row"
    raise NoColumnError(f"no column {name!r}{purpose and ' for ' + purpose}: {hint}")
