"""Files in a request. Nothing that a client sends is ever used as a path."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

from fastapi import File, UploadFile

from riskfront.cluster.jobs import UPLOAD_BYTES
from riskfront.errors import RiskfrontError, UnavailableError

MAX_UPLOAD = UPLOAD_BYTES
BookFile = Annotated[UploadFile, File(description="Loans as CSV, Excel or Parquet; may be packed.")]


@contextmanager
def received(book: UploadFile) -> Iterator[Path]:
    """Keep an upload in a private folder for the length of a block."""
    with TemporaryDirectory(prefix="riskfront-", ignore_cleanup_errors=True) as folder:
        path = Path(folder) / "upload"
        try:
            with path.open("wb") as file:
                shutil.copyfileobj(book.file, file)
        except OSError as error:
            raise UnavailableError(f"the server can't keep the upload: {error.strerror}") from None
        try:
            yield path
        except RiskfrontError as error:
            raise type(error)(str(error).replace(str(path), "the uploaded file")) from None
