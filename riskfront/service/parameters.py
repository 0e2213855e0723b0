"""Parameters that several routes take."""

from typing import Annotated, TypeVar

from fastapi import Path
from pydantic import BaseModel

from riskfront.errors import validating

MAX_BODY = 250_000
"""The most bytes in a request, unless its route takes a batch or a file."""

Document = TypeVar("Document", bound=BaseModel)

ModelPath = Annotated[str, Path(description="RUN, RUN/ID, NAME or NAME@VERSION.")]


def parsed(kind: type[Document], text: str, field: str) -> Document:
    """Read the JSON in a form's field."""
    with validating(field):
        return kind.model_validate_json(text)
