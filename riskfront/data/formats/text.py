"""Delimited text: finding its separator and its header."""

import csv
import re
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import replace
from itertools import chain, islice

from riskfront.data.formats.blocks import Block, read_blocks
from riskfront.data.formats.delimited import Shape, parse_blocks, read_rows, unparsed
from riskfront.data.formats.grid import Grid, clear_grids
from riskfront.data.formats.layout import TOP_ROWS, Layout, find_layout
from riskfront.data.formats.source import Opened
from riskfront.data.limits import MAX_LINE_LENGTH, check_limit
from riskfront.data.spec import ReadSpec
from riskfront.errors import RiskfrontError

SEPARATORS = {"tab": "\t", "semicolon": ";", "pipe": "|", "comma": ",", "space": " "}
SEPARATOR_HINT = re.compile(r'"?sep=([\t;|, ])"?[\r\n]', re.IGNORECASE)
LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")
NOT_A_TABLE = re.compile(r"\s*(\{\s*\"|\[\s*\{|<[!?a-zA-Z]\w*[ >]|%PDF)")


def read_text(opened: Opened, spec: ReadSpec, expected: Collection[str]) -> Iterator[Grid]:
    blocks = read_blocks(opened, spec.encoding)
    first, share = next(blocks, ("", 1.0))
    lines = [line[0] for line in islice(LINE.finditer(first), TOP_ROWS)]
    _check_is_table(lines)
    if hint := SEPARATOR_HINT.match(first):
        lines[0] = "\n"
    try:
        if spec.separator:
            separator = SEPARATORS[spec.separator]
        else:
            separator = hint[1] if hint else _find_separator(lines)
        reader = read_rows(lines, separator)
        top = [(row, reader.line_num) for row in reader]
    except csv.Error as error:
        raise unparsed(error, "its first rows") from None
    rows = [row for row, _ in top]
    layout = find_layout(rows, spec.header_row, expected)
    layout, shape = _fit_header(layout, rows[layout.start :], separator)
    skipped = top[layout.start - 1][1] if layout.start else 0
    start = max((line.end() for line in islice(LINE.finditer(first), skipped)), default=0)
    body = chain([Block(first[start:], share)], blocks)
    yield from clear_grids(parse_blocks(body, shape, layout.start), layout)


def _check_is_table(lines: list[str]) -> None:
    check_limit(max(map(len, lines), default=0), MAX_LINE_LENGTH, "characters in a line")
    start = "".join(lines[:3])[:200]
    if NOT_A_TABLE.match(start):
        raise RiskfrontError("it is not a table: give CSV, TSV, Excel or Parquet")
    if start.count("\0") > len(start) / 4:
        raise RiskfrontError("it is not text in this encoding: try --encoding utf-16-le")


def _find_separator(lines: list[str]) -> str:
    """Take the one that cuts the most rows into equally many cells."""
    shares = {}
    for separator in SEPARATORS.values():
        try:
            widths = [len(row) for row in read_rows(lines, separator) if len(row) > 1 or any(row)]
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


def _fit_header(layout: Layout, rows: list[list[str]], separator: str) -> tuple[Layout, Shape]:
    """Give the shape of the rows. R writes row names under a header that is one name short."""
    widths = Counter(len(row) for row in rows if any(row))
    width = max(widths, key=widths.__getitem__, default=1)
    if layout.names is None:
        return layout, Shape(separator, width, width)
    names = layout.names
    if separator == " " and width == len(names) + 1:
        names = ["", *names]
    least = max((at + 1 for at, name in enumerate(names) if name), default=1)
    return replace(layout, names=names), Shape(separator, max(width, least), least)
