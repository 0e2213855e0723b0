"""Every refusal is a status and one line: {"detail": "…"}."""

import json
from collections.abc import Mapping
from typing import Any

from fastapi import Request, Response
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel

from riskfront.errors import ConflictError, NotFoundError, RiskfrontError, UnavailableError

STATUSES = {NotFoundError: 404, ConflictError: 409, UnavailableError: 503}
BAD_INPUT = 422
LONGEST = 1_000


class Failure(BaseModel):
    """One line that names the cause."""

    detail: str


RESPONSES: dict[int | str, dict[str, Any]] = {
    status: {"model": Failure, "description": description}
    for status, description in {
        400: "The body can't be parsed",
        401: "The token is missing or wrong",
        403: "The request comes from another site",
        404: "There is no such run, member, model or version",
        409: "The request clashes with what is stored",
        BAD_INPUT: "Bad input",
        503: "The store or the cluster can't be reached",
    }.items()
}
RESPONSES[413] = {"description": "The body is over its limit"}


def failure(status: int, cause: str, headers: Mapping[str, str] | None = None) -> Response:
    body = json.dumps({"detail": " ".join(cause[:LONGEST].split())})
    return Response(body, status, headers, "application/json")


async def on_mistake(request: Request, error: RiskfrontError) -> Response:
    statuses = (status for kind, status in STATUSES.items() if isinstance(error, kind))
    return failure(next(statuses, BAD_INPUT), str(error))


async def on_invalid(request: Request, error: RequestValidationError) -> Response:
    """FastAPI's own answer repeats the input, which may be a borrower's."""
    finding = error.errors()[0]
    return failure(BAD_INPUT, f"{'.'.join(map(str, finding['loc']))}: {finding['msg']}")
