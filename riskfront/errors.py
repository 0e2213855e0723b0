"""Mistakes that a user can mend. Each message is one line that names the cause."""

from collections.abc import Iterator
from contextlib import contextmanager

from pydantic import ValidationError


class RiskfrontError(ValueError):
    """Bad input. The command line prints the message and exits with code 2."""


class NotFoundError(RiskfrontError):
    """No run, member, model or version has that name."""


class ConflictError(RiskfrontError):
    """The request clashes with what is stored: a taken name, a lost lease, a refused version."""


class UnavailableError(RiskfrontError):
    """The store or the cluster can't be reached, or can't take the write."""


@contextmanager
def validating(subject: str) -> Iterator[None]:
    """Turn pydantic's report on `subject` into a one-line error about its first finding."""
    try:
        yield
    except ValidationError as error:
        finding = error.errors()[0]
        place = ".".join(str(part) for part in finding["loc"])
        cause = finding["msg"].removeprefix("Value error, ")
        raise RiskfrontError(": ".join(filter(None, [subject, place, cause]))) from None
