"""Parquet files. Their columns keep their types."""

from collections.abc import Collection, Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow.parquet import ParquetFile

from riskfront.data.formats.grid import Grid
from riskfront.data.formats.source import Opened
from riskfront.data.limits import MAX_BYTES, MAX_CELL_LENGTH, MAX_COLUMNS, MAX_ROWS, check_limit
from riskfront.data.spec import ReadSpec
from riskfront.errors import RiskfrontError

PART_CELLS = 2_000_000


def read_parquet(opened: Opened, spec: ReadSpec, expected: Collection[str]) -> Iterator[Grid]:
    try:
        about = ParquetFile(opened.file).metadata
        check_limit(about.num_rows, MAX_ROWS, "rows")
        check_limit(about.num_columns, MAX_COLUMNS, "columns")
        stored = sum(about.row_group(at).total_byte_size for at in range(about.num_row_groups))
        check_limit(stored, MAX_BYTES, "bytes unpacked")
        # Text comes as dictionaries, so that its size is known before it is spelt out.
        texts = [field.name for field in about.schema.to_arrow_schema() if _is_text(field.type)]
        file = ParquetFile(opened.file, metadata=about, read_dictionary=texts, pre_buffer=False)
        names = [name for name in file.schema_arrow.names if not name.startswith("__index_level_")]
        done, size = 0, 0
        for batch in file.iter_batches(
            PART_CELLS // max(len(names), 20), columns=names, use_threads=False
        ):
            rows = np.arange(done, done + len(batch)) + 1
            done, size = done + len(batch), size + sum(map(_text_size, batch.columns))
            check_limit(size, MAX_BYTES, "bytes unpacked", done / about.num_rows)
            columns = [_plain(column) for column in batch.columns]
            yield Grid(batch.schema.names, columns, rows, done / about.num_rows)
    except (pa.ArrowException, OSError):
        raise RiskfrontError("the Parquet file is damaged or cut short") from None


def _is_text(kind: pa.DataType) -> bool:
    return pa.types.is_string(kind) or pa.types.is_large_string(kind)


def _text_size(column: pa.Array) -> int:
    if not (pa.types.is_dictionary(column.type) and _is_text(column.type.value_type)):
        return 0
    lengths = pc.utf8_length(column.dictionary)
    check_limit(pc.max(lengths).as_py() or 0, MAX_CELL_LENGTH, "characters in a cell")
    return pc.sum(lengths.take(column.indices)).as_py() or 0


def _plain(column: pa.Array) -> pa.Array:
    if pa.types.is_dictionary(column.type):
        column = column.dictionary_decode()
    if pa.types.is_decimal(column.type):  # through text, to get the float that a CSV would give
        return column.cast(pa.string()).cast(pa.float64())
    return column.cast(pa.timestamp("s")) if pa.types.is_date(column.type) else column
