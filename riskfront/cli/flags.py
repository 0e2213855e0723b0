"""Flags made from a spec's fields, so that a setting is declared and described once."""

import csv
import inspect
from collections.abc import Callable, Collection, Iterable
from functools import wraps
from types import NoneType
from typing import Annotated, Any, Literal, get_args, get_origin

import typer
from pydantic import BaseModel
from pydantic.fields import FieldInfo

from riskfront.data.spec import BookSpec, ReadSpec
from riskfront.errors import RiskfrontError
from riskfront.jobs.spec import RunSpec

Command = Callable[..., None]

SEARCH_PANEL = "Search"
PANELS = ((ReadSpec, "Reading the file"), (BookSpec, "Columns"), (RunSpec, SEARCH_PANEL))


def flags(spec: type[BaseModel], *, without: Collection[str] = ()) -> Callable[[Command], Command]:
    """Give a command a flag for each described field, and pass those given as `settings`.

    A tuple's flag takes a list with commas, and may be repeated. Fields that are dicts are skipped.
    """
    fields = {
        name: field
        for name, field in spec.model_fields.items()
        if field.description and name not in without and get_origin(field.annotation) is not dict
    }

    def decorate(command: Command) -> Command:
        @wraps(command)
        def with_flags(**arguments: Any) -> None:
            given = {name: arguments.pop(name) for name in fields}
            settings = {
                name: listed_in(value) for name, value in given.items() if value is not None
            }
            command(**arguments, settings=settings)

        added = [_parameter(name, field) for name, field in fields.items()]
        return resigned(with_flags, "settings", added)

    return decorate


def resigned(command: Command, removed: str, added: Iterable[inspect.Parameter]) -> Command:
    """Change the signature that Typer reads a command's options from."""
    own = [one for one in inspect.signature(command).parameters.values() if one.name != removed]
    parameters = [one.replace(kind=one.KEYWORD_ONLY) for one in (*own, *added)]
    command.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    command.__annotations__ = {one.name: one.annotation for one in parameters}
    return command


def _parameter(name: str, field: FieldInfo) -> inspect.Parameter:
    panel = next((title for spec, title in PANELS if name in spec.model_fields), None)
    kind: Any = field.annotation
    if NoneType in get_args(kind):
        kind = next(option for option in get_args(kind) if option is not NoneType)
    description = field.description
    flag = "--" + name.replace("_", "-")
    metavar = {bool: None, int: "N", float: "X"}.get(kind, "TEXT")
    if get_origin(kind) is tuple:
        kind, metavar = list[str], "A,B"
    elif get_origin(kind) is Literal:
        description = f"{description} One of: {', '.join(get_args(kind))}."
        kind = str
    elif kind not in (bool, int, float):
        kind = str
    option = typer.Option(
        flag, help=description, metavar=metavar, show_default=False, rich_help_panel=panel
    )
    return inspect.Parameter(
        name,
        inspect.Parameter.KEYWORD_ONLY,
        default=None,
        annotation=Annotated[kind | None, option],
    )


def listed_in(given: Any) -> Any:
    """Turn the texts of a repeated flag into one tuple. Any other value stays as it is."""
    if not isinstance(given, list):
        return given
    return tuple(part for text in given for part in _split(text))


def _split(text: str) -> list[str]:
    """Split at commas; a part that holds a comma goes in double quotes."""
    try:
        parts = next(csv.reader([text], skipinitialspace=True))
    except csv.Error as error:
        raise RiskfrontError(f"{text!r} is not a list with commas: {error}") from None
    return [part.strip() for part in parts if part.strip()]
