"""Any source as a table of cells."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

import pandas as pd

from riskfront.data.numbers import Mark, read_numbers
from riskfront.data.spec import ReadSpec
from riskfront.errors import RiskfrontError

Source: TypeAlias = str | Path | pd.DataFrame


@dataclass(frozen=True)
class Table:
    cells: pd.DataFrame
    decimal: Mark = "point"
    has_header: bool = True
    notes: tuple[str, ...] = ()


@contextmanager
def naming(source: Source) -> Iterator[None]:
    yield


def read_parts(source: Source, spec: ReadSpec, expected: Collection[str] = ()) -> Iterator[Table]:
    if isinstance(source, pd.DataFrame):
        yield Table(source.rename(columns=str))
        return
    try:
        cells = pd.read_csv(source, dtype=str, keep_default_na=False, na_values=[""])
    except OSError as error:
        raise RiskfrontError(f"can't read {source}: {error.strerror}") from None
    yield Table(cells)


def read_whole(source: Source, spec: ReadSpec, expected: Collection[str] = ()) -> Table:
    return next(read_parts(source, spec, expected))


def read_table(source: Source, spec: ReadSpec | None = None) -> pd.DataFrame:
    cells = read_whole(source, spec or ReadSpec()).cells.copy()
    for name in cells:
        if (numbers := read_numbers(cells[name])).strays is None:
            cells[name] = numbers.values
    return cells
