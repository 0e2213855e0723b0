"""Delimited text, a block at a time.

Arrow parses a block whose lines are all rows of one width. Any other block goes to Python's `csv`,
which is slower but tells us which line is which.
"""

import codecs
import csv
import io
import re
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import replace
from itertools import chain, islice

import numpy as np
import pyarrow as pa
import pyarrow.csv
import webencodings

from riskfront.data.formats.grid import REMARK, Grid, clear_grids, columns_of_rows
from riskfront.data.formats.layout import TOP_ROWS, Layout, find_layout
from riskfront.data.formats.source import BLOCK, Opened
from riskfront.data.labels import quoted
from riskfront.data.limits import (
    MAX_BYTES,
    MAX_CELL_LENGTH,
    MAX_LINE_LENGTH,
    MAX_ROWS,
    check_limit,
)
from riskfront.data.spec import ReadSpec
from riskfront.errors import RiskfrontError

SEPARATORS = {"tab": "\t", "semicolon": ";", "pipe": "|", "comma": ",", "space": " "}
SEPARATOR_HINT = re.compile(r'"?sep=([\t;|, ])"?[\r\n]', re.IGNORECASE)
LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")
NOT_A_TABLE = re.compile(r"\s*(\{\s*\"|\[\s*\{|<[!?a-zA-Z]\w*[ >]|%PDF)")
LINES_IN_CELL = 200


def read_text(opened: Opened, spec: ReadSpec, expected: Collection[str]) -> Iterator[Grid]:
    blocks = _blocks(opened, spec.encoding)
    first = next(blocks, "")
    lines = [line[0] for line in islice(LINE.finditer(first), TOP_ROWS)]
    _check_is_table(lines)
    if hint := SEPARATOR_HINT.match(first):
        lines[0] = "\n"
    try:
        if spec.separator:
            separator = SEPARATORS[spec.separator]
        else:
            separator = hint[1] if hint else _find_separator(lines)
        reader = _reader(lines, separator)
        top = [(row, reader.line_num) for row in reader]
    except csv.Error as error:
        raise _unparsed(error, "its first rows") from None
    rows = [row for row, _ in top]
    layout = find_layout(rows, spec.header_row, expected)
    width = Counter(len(row) for row in rows[layout.start :] if any(row)).most_common(1)
    layout, width = _fit_header(layout, width[0][0] if width else 0, separator, rows)

    skipped = islice(LINE.finditer(first), top[layout.start - 1][1] if layout.start else 0)
    start = max((line.end() for line in skipped), default=0)

    def grids() -> Iterator[Grid]:
        done = layout.start
        for block in chain([first[start:]], blocks):
            grid, done = _parse(block, separator, width, layout, done, opened.share_read())
            yield replace(grid, separator=separator)

    yield from clear_grids(grids(), layout)


def _blocks(opened: Opened, encoding: str) -> Iterator[str]:
    """Give the text in blocks that end where a row does. A byte-order mark overrules `encoding`."""
    try:
        b"a".decode(encoding, "ignore")  # refuses codecs that are not of text
        decoder = webencodings.IncrementalDecoder(
            webencodings.Encoding(encoding, codecs.lookup(encoding)), errors="strict"
        )
    except (LookupError, ValueError):
        raise RiskfrontError(f"--encoding: {quoted(encoding)} is no known encoding") from None
    rest, size = "", 0
    while True:
        data = opened.file.read(BLOCK)
        size += len(data)
        check_limit(size, MAX_BYTES, "bytes unpacked", opened.share_read())
        try:
            text = rest + decoder.decode(data, final=not data)
        except UnicodeError:
            raise RiskfrontError(
                f"it is not {decoder.encoding.name} text: if it is a table, give its encoding, "
                "such as --encoding cp1252 (Excel on Windows)"
            ) from None
        end = _end_of_rows(text) if len(data) == BLOCK else len(text)
        check_limit(len(text) - end, MAX_LINE_LENGTH, "characters in a line")
        if end:
            yield text[:end]
        if not data:
            return
        rest = text[end:]


def _end_of_rows(text: str) -> int:
    """Find the last line end that is not inside quotes."""
    newline = "\n" if text.rfind("\n", -MAX_LINE_LENGTH) >= 0 else "\r"
    last = end = text.rfind(newline, 0, -1) + 1
    quotes = text.count('"', 0, end) if '"' in text else 0
    for _ in range(LINES_IN_CELL):
        if quotes % 2 == 0:
            return end
        end, previous = text.rfind(newline, 0, max(end - 1, 0)) + 1, end
        quotes -= text.count('"', end, previous)
    return last  # the odd quote is a stray one, as in 5" pipe


def _check_is_table(lines: list[str]) -> None:
    check_limit(max(map(len, lines), default=0), MAX_LINE_LENGTH, "characters in a line")
    start = "".join(lines[:3])[:200]
    if NOT_A_TABLE.match(start):
        raise RiskfrontError("it is not a table: give CSV, TSV, Excel or Parquet")
    if start.count("\0") > len(start) / 4:
        raise RiskfrontError("it is not text in this encoding: try --encoding utf-16-le")


def _reader(lines: list[str], separator: str, strict: bool = False) -> "csv._reader":
    if separator == " ":
        lines = [line.strip().replace("\t", " ") + "\n" for line in lines]
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def _find_separator(lines: list[str]) -> str:
    """Take the one that cuts the most rows into equally many cells."""
    shares = {}
    for separator in SEPARATORS.values():
        try:
            widths = [len(row) for row in _reader(lines, separator) if len(row) > 1 or any(row)]
        except csv.Error:
            widths = []
        counts = Counter(width for width in widths if width > 1)
        shares[separator] = max(counts.values(), default=0) / max(len(widths), 1)
    spaces = shares.pop(" ")
    # Decimal commas are as regular as the semicolons between them, and titles are full of spaces.
    near_best = [mark for mark, share in shares.items() if share >= 0.9 * max(shares.values())]
    best = near_best[0]
    if shares[best] < 0.5 and spaces > 0.9:
        return " "
    return best if shares[best] else ","


def _fit_header(
    layout: Layout, width: int, separator: str, rows: list[list[str]]
) -> tuple[Layout, int]:
    """Give the width to parse by. R writes row names under a header that is one name short."""
    if layout.names is None:
        return layout, width
    ends = [row[-1].strip() for row in rows[layout.start :] if row]
    if separator == " " and width == len(layout.names) + 1 and any(ends):
        layout = replace(layout, names=["", *layout.names])
    return layout, max(width, _named_width(layout, 0))


def _named_width(layout: Layout, width: int) -> int:
    if layout.names is None:
        return width
    return max(at + 1 for at, name in enumerate(layout.names) if name)


def _parse(
    block: str, separator: str, width: int, layout: Layout, done: int, share: float
) -> tuple[Grid, int]:
    """Parse a block that comes after `done` rows. Give its rows, and the new count."""
    data = block.encode(errors="replace")
    codes = np.frombuffer(data, np.uint8)
    ends = int(np.count_nonzero(codes == ord("\n"))) or data.count(b"\r")
    check_limit(done + ends - 1, MAX_ROWS, "rows", share)
    lines = ends + (not block.endswith(("\r", "\n")))
    padded = '"' in block and f'{separator} "' in block
    if separator != " " and not padded:
        columns = _parse_regular(data, separator, width)
        if columns and len(columns[0]) == lines:
            return Grid([], columns, np.arange(done, done + lines) + 1, share), done + lines

    rows, numbers, notes = [], [], []
    least = _named_width(layout, width)
    for number, row in _irregular_rows(block, separator, done):
        done = number
        if not any(row):
            continue
        if len(row) < least and not any(row[1:]) and (row[0].isspace() or REMARK.match(row[0])):
            notes.append(f"Skipped row {number}, a remark: {quoted(row[0])}.")
        elif len(row) < least or any(map(str.strip, row[width:])):
            mend = (
                "quote the cells that hold a separator" if len(row) > width else "is it cut short?"
            )
            raise RiskfrontError(f"row {number} has {len(row)} cells, not {least}: {mend}")
        else:
            rows.append(row[:width] + [""] * (width - len(row)))
            numbers.append(number)
    columns = columns_of_rows(rows, width)
    return Grid([], columns, np.array(numbers, dtype=int), share, tuple(notes[:3])), done


def _parse_regular(data: bytes, separator: str, width: int) -> list[pa.Array] | None:
    names = [str(position) for position in range(width)]
    try:
        table = pyarrow.csv.read_csv(
            pa.py_buffer(data),
            pyarrow.csv.ReadOptions(
                column_names=names, block_size=len(data) + 1, use_threads=False
            ),
            pyarrow.csv.ParseOptions(delimiter=separator),
            pyarrow.csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.string()),
                null_values=[""],
                strings_can_be_null=True,
                check_utf8=False,
            ),
        )
    except pa.ArrowInvalid:
        return None
    return [
        column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()
        for column in table.columns
    ]


def _irregular_rows(block: str, separator: str, done: int) -> Iterator[tuple[int, list[str]]]:
    lines = list(io.StringIO(block, newline=""))
    reader, start = _reader(lines, separator), 0
    try:
        for row in reader:
            if reader.line_num > start + 1:
                # A quote that is never closed would swallow the rows after it.
                next(_reader(lines[start : reader.line_num], separator, strict=True))
            start, done = reader.line_num, done + 1
            yield done, row
    except csv.Error as error:
        raise _unparsed(error, f"row {done + 1}") from None


def _unparsed(error: csv.Error, place: str) -> RiskfrontError:
    cause = f"a quote in {place} is not closed"
    if "limit" in str(error):
        cause += f", or a cell has more than {MAX_CELL_LENGTH:,} characters, which is the limit"
    return RiskfrontError(cause)
