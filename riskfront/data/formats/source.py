"""Opening a path or a URL, and unpacking it."""

import gzip
import os
import re
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import IO, Any, Literal

from riskfront.data.labels import listed
from riskfront.data.limits import MAX_BYTES, check_limit
from riskfront.errors import RiskfrontError

GZIP, ZIP, PARQUET, OLD_EXCEL = b"\x1f\x8b", b"PK\x03\x04", b"PAR1", b"\xd0\xcf\x11\xe0"
TABLE_SUFFIXES = {".csv", ".tsv", ".data", ".asc", ".xlsx", ".xls", ".parquet"}
BLOCK = 2**23


@dataclass(frozen=True)
class Opened:
    """A file's unpacked bytes. `share_read` tells how far through the file the reading is."""

    kind: Literal["text", "workbook", "parquet"]
    file: IO[bytes]
    share_read: Callable[[], float]


def shown(source: str | Path) -> str:
    """Give a path or URL without the password or token that a URL may carry."""
    text = str(source)
    return re.sub(r"(?<=://).*@|\?.*", "", text) if "://" in text else text


@contextmanager
def open_source(source: str | Path) -> Iterator[Opened]:
    """Open a file by what it holds, whatever it is called."""
    try:
        with ExitStack() as stack:
            yield _unpack(_open_seekable(source, stack), stack)
    except (EOFError, zlib.error, zipfile.BadZipFile, gzip.BadGzipFile):
        raise RiskfrontError("the archive is damaged or cut short") from None
    except FileNotFoundError:
        raise RiskfrontError("there is no such file") from None
    except OSError as error:
        raise RiskfrontError(f"it can't be read: {error.strerror or error}") from None


def _open_seekable(source: str | Path, stack: ExitStack) -> Any:
    if "://" not in str(source):
        file = stack.enter_context(Path(source).expanduser().open("rb"))
        return file if file.seekable() else _spool(file, stack)
    from fsspec.core import url_to_fs

    try:
        system, path = url_to_fs(str(source))
        # Without ranges, which not every web server has
        options = {"block_size": 0} if str(source).startswith("http") else {}
        with system.open(path, "rb", **options) as remote:
            return _spool(remote, stack)
    except (FileNotFoundError, RiskfrontError):
        raise
    except Exception as error:  # each back end has its own, and may quote the URL's secrets
        cause = error if isinstance(error, ImportError) else type(error).__name__
        raise RiskfrontError(f"it can't be fetched: {cause}") from None


def _spool(stream: Any, stack: ExitStack) -> Any:
    copy = stack.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
    while block := stream.read(BLOCK):
        copy.write(block)
        check_limit(copy.tell(), MAX_BYTES, "bytes")
    copy.seek(0)
    return copy


def _unpack(raw: Any, stack: ExitStack) -> Opened:
    size = os.fstat(raw.fileno()).st_size
    check_limit(size, MAX_BYTES, "bytes")
    file, start = raw, raw.peek(4)
    if start.startswith(GZIP):
        file = stack.enter_context(gzip.open(raw))  # noqa: SIM115
    elif start.startswith(ZIP):
        archive = stack.enter_context(zipfile.ZipFile(raw))
        if "[Content_Types].xml" not in archive.namelist():
            member = _only_table(archive)
            check_limit(member.file_size, MAX_BYTES, "bytes unpacked")
            try:
                file = stack.enter_context(archive.open(member))
            except (RuntimeError, NotImplementedError):
                raise RiskfrontError("it has a password or a rare packing: unzip it") from None
            return _opened(file, lambda: file.tell() / (member.file_size or 1), raw, stack)
        raw.seek(0)
    return _opened(file, lambda: raw.tell() / size if size else 1.0, raw, stack)


def _opened(file: Any, share_read: Callable[[], float], raw: Any, stack: ExitStack) -> Opened:
    start = file.peek(4)
    if not start.startswith((PARQUET, ZIP, OLD_EXCEL)):
        return Opened("text", file, share_read)
    whole = file if file is raw else _spool(file, stack)
    return Opened("parquet" if start.startswith(PARQUET) else "workbook", whole, share_read)


def _only_table(archive: zipfile.ZipFile) -> zipfile.ZipInfo:
    """Pass over what macOS adds to an archive, and the notes that come with a data set."""
    members = {
        PurePosixPath(member.filename): member
        for member in archive.infolist()
        if not member.is_dir() and not re.search(r"(^|/)(\.[^./]|__MACOSX/)", member.filename)
    }
    tables = [path for path in members if path.suffix.lower() in TABLE_SUFFIXES] or list(members)
    if len(tables) != 1:
        raise RiskfrontError(f"the archive holds {listed(tables) or 'nothing'}: give one table")
    return members[tables[0]]
