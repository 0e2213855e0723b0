"""Writing files: whole or not at all, never over an input, and with text that stays text."""

import gzip
import os
import secrets
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from riskfront.errors import RiskfrontError

FORMULA = r"^\s*[=+\-@]|^[\t\r]"
SIGNED_NUMBER = r"^\s*[+-][$€£]?[\d.,' ]*([eE][+-]?\d+)?[%$€£]?$"
FORMULA_STARTS = np.isin(np.arange(256), list(b"=+-@ \t\r\n"))
UNWRITTEN = {".xls", ".xlsb", ".xlsm", ".ods", ".zip", ".bz2", ".xz", ".json"}
SHEET_ROWS, SHEET_COLUMNS = 1_048_576, 16_384
BATCH = 100_000

Frame: TypeAlias = pd.DataFrame | pa.Table


def check_output(path: str | Path, inputs: Iterable[object] = ()) -> Path:
    """Refuse a path that can't be written or is one of `inputs`. Call it before a long job."""
    if "://" in str(path):
        raise RiskfrontError("output goes to a local file, not to a URL")
    target = Path(os.path.realpath(Path(path).expanduser()))
    if not target.parent.is_dir():
        raise RiskfrontError(f"can't write {path}: there is no folder {target.parent}")
    if target.exists() and not target.is_file():
        raise RiskfrontError(f"can't write {path}: it is a folder or a device, not a file")
    for source in inputs:
        if isinstance(source, str | Path) and target.exists():
            local = os.path.expanduser(str(source).removeprefix("file://"))  # noqa: PTH111
            if os.path.exists(local) and target.samefile(local):  # noqa: PTH110
                raise RiskfrontError(f"{path} is an input: write to another file")
    return target


@contextmanager
def atomic(path: str | Path, inputs: Iterable[object] = ()) -> Iterator[Path]:
    """Give a scratch file that takes the place of `path` if the block ends well."""
    scratch = None
    try:
        target = check_output(path, inputs)
        scratch = target.with_name(f".{target.name[:40]}.{secrets.token_hex(4)}.part")
        scratch.touch()
        if target.exists():
            shutil.copymode(target, scratch)
        yield scratch
        with scratch.open("rb+") as file:
            os.fsync(file.fileno())
        scratch.replace(target)
    except OSError as error:
        raise RiskfrontError(f"can't write {path}: {error.strerror or error}") from None
    finally:
        if scratch and scratch.exists():
            scratch.unlink()


def write_text(text: str, path: str | Path, inputs: Iterable[object] = ()) -> None:
    with atomic(path, inputs) as scratch:
        scratch.write_text(text, encoding="utf-8", newline="\n")


def write_table(
    frames: Frame | Iterable[Frame], path: str | Path, inputs: Iterable[object] = ()
) -> int:
    """Write a frame, or a stream of frames with the same columns, and count the rows.

    The name picks the format: .xlsx, .parquet, .tsv, or else CSV; .gz packs text.
    """
    name = Path(path).name.lower()
    if Path(name).suffix in UNWRITTEN:
        raise RiskfrontError(f"can't write {path}: use .csv, .tsv, .csv.gz, .xlsx or .parquet")
    rows = 0

    def tables() -> Iterator[pa.Table]:
        nonlocal rows
        for frame in [frames] if isinstance(frames, Frame) else frames:
            rows += len(frame)
            table = frame if isinstance(frame, pa.Table) else _table_of(frame)
            yield from (table.slice(start, BATCH) for start in range(0, len(table) or 1, BATCH))

    with atomic(path, inputs) as scratch:
        stream = tables()
        if (first := next(stream, None)) is None:
            raise RiskfrontError(f"there is nothing to write to {path}")
        if name.endswith(".xlsx"):
            _write_workbook(first.column_names, chain([first], stream), scratch)
        elif name.endswith(".parquet"):
            _write_parquet(first.schema, chain([first], stream), scratch)
        else:
            separator = "\t" if name.removesuffix(".gz").endswith(".tsv") else ","
            header = pa.table([[title] for title in first.column_names], names=first.column_names)
            packed = name.endswith(".gz")
            with gzip.open(scratch, "wb", 3) if packed else scratch.open("wb") as file:
                for table in chain([header, first], stream):
                    file.write(_lines(table, separator))
    return rows


def _table_of(frame: pd.DataFrame) -> pa.Table:
    columns = [_to_arrow(cells) for _, cells in frame.items()]
    return pa.table(columns, names=[str(label) for label in frame.columns])


def _to_arrow(cells: pd.Series) -> pa.Array:
    try:
        array = pa.array(cells, from_pandas=True)
    except (pa.ArrowException, OverflowError):  # cells of several types
        array = pa.array(cells.map(str, na_action="ignore"), pa.string(), from_pandas=True)
    if pa.types.is_dictionary(array.type) and array.null_count == len(array):
        return pa.nulls(len(array))  # pandas takes categories that it has not seen for floats
    return array.combine_chunks() if isinstance(array, pa.ChunkedArray) else array


def _lines(table: pa.Table, separator: str) -> pa.Buffer | bytes:
    """Give rows as delimited text. Arrow's own writer would quote every text cell."""
    if not len(table):
        return b""
    fields = [_fields(column.combine_chunks(), separator) for column in table.columns]
    join = pc.JoinOptions(null_handling="replace")
    fields[-1] = pc.binary_join_element_wise(fields[-1], "\n", "", options=join)
    return _bytes_of(pc.binary_join_element_wise(*fields, separator, options=join))[1]


def _bytes_of(text: pa.Array) -> tuple[Any, pa.Buffer]:
    """Give where each cell starts, and the cells end to end."""
    _, offsets, data = text.buffers()
    starts = np.frombuffer(offsets, np.int32)[text.offset : text.offset + len(text) + 1]
    return starts[:-1] - starts[0], (data or pa.py_buffer(b""))[starts[0] : starts[-1]]


def _fields(cells: pa.Array, separator: str) -> pa.Array:
    if pa.types.is_dictionary(cells.type):
        return _fields(cells.dictionary, separator).take(cells.indices)
    text = _as_text(cells)
    if pa.types.is_integer(cells.type) or pa.types.is_floating(cells.type) or not len(text):
        return text
    # Most columns need no mending, which their raw bytes show far sooner than a pattern does.
    starts, buffer = _bytes_of(text)
    raw = buffer.to_pybytes()
    if raw and FORMULA_STARTS[np.frombuffer(raw, np.uint8).take(starts, mode="clip")].any():
        risky = pc.and_not(
            pc.match_substring_regex(text, FORMULA), pc.match_substring_regex(text, SIGNED_NUMBER)
        )
        if pc.any(risky).as_py():
            text = pc.if_else(risky, pc.binary_join_element_wise("'", text, ""), text)
    # A spreadsheet set to another separator would start a new cell at a bare one.
    if any(mark in raw for mark in b'",;\t\r\n'):
        wrapped = pc.binary_join_element_wise('"', pc.replace_substring(text, '"', '""'), '"', "")
        text = pc.if_else(pc.match_substring_regex(text, '[",;\t\r\n]'), wrapped, text)
    return text


def _as_text(cells: pa.Array) -> pa.Array:
    if pa.types.is_timestamp(cells.type) and not cells.type.tz:
        days = pc.floor_temporal(cells, unit="day")
        cells = pc.cast(cells, pa.date32()) if days.equals(cells) else cells
    try:
        return pc.cast(cells, pa.string())
    except pa.ArrowException:  # lists, or bytes that are not text
        return pa.array([None if cell is None else str(cell) for cell in cells.to_pylist()], "str")


def _write_parquet(schema: pa.Schema, tables: Iterable[pa.Table], path: Path) -> None:
    from pyarrow.parquet import ParquetWriter

    # The first rows may have no value in a column, and later ones other categories.
    fields = []
    for field in schema:
        kind = field.type.value_type if pa.types.is_dictionary(field.type) else field.type
        fields.append(field.with_type(pa.string() if pa.types.is_null(kind) else kind))
    with ParquetWriter(path, pa.schema(fields)) as writer:
        for table in tables:
            writer.write_table(table.cast(writer.schema))


def _write_workbook(names: list[str], tables: Iterable[pa.Table], path: Path) -> None:
    from xlsxwriter import Workbook

    options = {"constant_memory": True, "nan_inf_to_errors": True}
    with path.open("wb") as file, Workbook(file, options) as workbook:
        sheet = workbook.add_worksheet()
        # `write` would take some text for a formula or a link.
        sheet.add_write_handler(str, lambda _, *cell: sheet.write_string(*cell))
        sheet.write_row(0, 0, names)
        sheet.freeze_panes(1, 0)
        row = 1
        for table in tables:
            if row + len(table) > SHEET_ROWS or len(names) > SHEET_COLUMNS:
                raise RiskfrontError("that is more than a sheet holds: write .csv or .parquet")
            for cells in zip(*map(_sheet_cells, table.columns), strict=True):
                sheet.write_row(row, 0, cells)
                row += 1


def _sheet_cells(column: pa.ChunkedArray) -> list[object]:
    """Give numbers as numbers, unless a spreadsheet would change them, as it would 007."""
    cells = column.combine_chunks()
    if pa.types.is_floating(cells.type) or pa.types.is_boolean(cells.type):
        return cells.to_pylist()
    text = _as_text(cells)
    plain = pc.match_substring_regex(text, r"^-?(0|[1-9]\d{0,14})(\.\d+)?$")
    return (pc.cast(text, pa.float64()) if pc.all(plain).as_py() else text).to_pylist()
