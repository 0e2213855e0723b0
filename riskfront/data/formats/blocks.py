"""Bytes into blocks of text that end where a row does."""

import codecs
from collections.abc import Iterator
from typing import NamedTuple

import webencodings

from riskfront.data.formats.source import BLOCK, Opened
from riskfront.data.labels import quoted
from riskfront.data.limits import MAX_BYTES, MAX_LINE_LENGTH, check_limit
from riskfront.errors import RiskfrontError

LINES_IN_CELL = 200


class Block(NamedTuple):
    """`share` is how much of the file has been read with this text."""

    text: str
    share: float


def read_blocks(opened: Opened, encoding: str) -> Iterator[Block]:
    """Decode a file. A byte-order mark overrules `encoding`."""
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
            yield Block(text[:end], opened.share_read())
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
