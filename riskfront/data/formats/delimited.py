"""Cutting blocks of text into cells.

Arrow parses a block whose lines are all rows of one width. Any other block goes to Python's `csv`,
which is slower but tells us which line is which.
"""

import csv
import io
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.csv

from riskfront.data.formats.blocks import Block
from riskfront.data.formats.grid import REMARK, Grid, columns_of_rows
from riskfront.data.labels import quoted
from riskfront.data.limits import MAX_CELL_LENGTH, MAX_ROWS, check_limit
from riskfront.errors import RiskfrontError

MAX_THREADS = 4


@dataclass(frozen=True)
class Shape:
    """A row has `width` cells, of which only those after the first `least` may be left off."""

    separator: str
    width: int
    least: int


def parse_blocks(blocks: Iterable[Block], shape: Shape, done: int) -> Iterator[Grid]:
    """Parse the blocks that follow `done` rows."""
    for block, (lines, regular) in _parsed_ahead(blocks, shape):
        check_limit(done + lines - 1, MAX_ROWS, "rows", block.share)
        if regular is None:
            grid, done = _parse_irregular(block.text, shape, done)
        else:
            grid, done = replace(regular, rows=regular.rows + done), done + lines
        yield replace(grid, share=block.share, separator=shape.separator)


def read_rows(lines: list[str], separator: str, strict: bool = False) -> Any:
    if separator == " ":
        lines = [line.strip().replace("\t", " ") + "\n" for line in lines]
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def _parsed_ahead(
    blocks: Iterable[Block], shape: Shape
) -> Iterator[tuple[Block, tuple[int, Grid | None]]]:
    """Keep each thread busy with a block, and hold no more than that."""
    count = min(pa.cpu_count(), MAX_THREADS)
    queue: deque[tuple[Block, Future[tuple[int, Grid | None]]]] = deque()
    with ThreadPoolExecutor(count) as threads:
        for block in blocks:
            queue.append((block, threads.submit(_parse_regular, block.text, shape)))
            if len(queue) > count:
                oldest, parsed = queue.popleft()
                yield oldest, parsed.result()
        yield from ((block, parsed.result()) for block, parsed in queue)


def _parse_regular(text: str, shape: Shape) -> tuple[int, Grid | None]:
    """Count the lines, and give their cells if each is one whole row."""
    data = text.encode(errors="replace")
    end = ord("\n" if "\n" in text else "\r")
    lines = int(np.count_nonzero(np.frombuffer(data, np.uint8) == end))
    lines += not text.endswith(("\r", "\n"))
    if shape.separator == " " or ('"' in text and f'{shape.separator} "' in text):
        return lines, None
    names = [str(position) for position in range(shape.width)]
    try:
        table = pyarrow.csv.read_csv(
            pa.py_buffer(data),
            pyarrow.csv.ReadOptions(
                column_names=names, block_size=len(data) + 1, use_threads=False
            ),
            pyarrow.csv.ParseOptions(delimiter=shape.separator),
            pyarrow.csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.string()),
                null_values=[""],
                strings_can_be_null=True,
                check_utf8=False,
            ),
        )
    except pa.ArrowInvalid:
        return lines, None
    tail = text[-100:]
    blank_at_end = max(tail[len(tail.rstrip("\r\n")) :].count(chr(end)) - 1, 0)
    if len(table) != lines - blank_at_end:
        return lines, None
    # No line is too long for a cell if every stretch of half that length holds a line end.
    step = MAX_CELL_LENGTH // 2
    short = all(data.find(end, at, at + step) >= 0 for at in range(0, len(data) - step, step))
    longest = MAX_CELL_LENGTH if short else len(data)
    return lines, Grid([], table.columns, np.arange(len(table)) + 1, longest=longest)


def _parse_irregular(text: str, shape: Shape, done: int) -> tuple[Grid, int]:
    rows, numbers, notes = [], [], []
    width, least, number = shape.width, shape.least, done
    for number, row in _numbered_rows(text, shape.separator, done):
        if not any(map(str.strip, row)):
            continue
        if len(row) < least and not any(row[1:]) and REMARK.match(row[0]):
            notes.append(f"Skipped row {number}, a remark: {quoted(row[0])}.")
        elif len(row) < least:
            raise RiskfrontError(f"row {number} ends after {len(row)} of its {least} cells")
        elif any(map(str.strip, row[width:])):
            raise RiskfrontError(
                f"row {number} has {len(row)} cells, not {least}: quote cells that hold a separator"
            )
        else:
            rows.append(row[:width] + [""] * (width - len(row)))
            numbers.append(number)
    if len(notes) > 3:
        notes[2:] = [f"Skipped {len(notes) - 2:,} more remarks."]
    columns = columns_of_rows(rows, width)
    return Grid([], columns, np.array(numbers, dtype=int), notes=tuple(notes)), number


def _numbered_rows(text: str, separator: str, done: int) -> Iterator[tuple[int, list[str]]]:
    lines = list(io.StringIO(text, newline=""))
    reader, start = read_rows(lines, separator), 0
    try:
        for row in reader:
            if reader.line_num > start + 1:
                # A quote that is never closed would swallow the rows after it.
                next(read_rows(lines[start : reader.line_num], separator, strict=True))
            start, done = reader.line_num, done + 1
            yield done, row
    except csv.Error as error:
        raise unparsed(error, f"row {done + 1}") from None


def unparsed(error: csv.Error, place: str) -> RiskfrontError:
    cause = f"a quote in {place} is not closed"
    if "limit" in str(error):
        cause += f", or a cell has more than {MAX_CELL_LENGTH:,} characters, which is the limit"
    return RiskfrontError(cause)
