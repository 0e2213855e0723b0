"""Parameters that several routes take."""

from typing import Annotated, TypeVar

from fastapi import Path
from pydantic import BaseModel

from riskfront.errors import validating

Document = TypeVar("Document", bound=BaseModel)

ModelPath = Annotated[str, Path(description="RUN, RUN/ID, NAME or NAME@VERSION.")]


def parsed(kind: type[Document], text: str, field: str) -> Document:
    """Read the JSON in a form's field."""
    with validating(field):
        return kind.model_validate_json(text)
