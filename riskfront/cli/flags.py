"""Flags made from a spec's fields, so that a setting is declared and described once."""

import csv
import inspect
from collections.abc import Callable, Collection
from functools import wraps
from types import NoneType, UnionType
from typing import Annotated, Any, get_args, get_origin

import typer
from pydantic import BaseModel
from pydantic.fields import FieldInfo

from riskfront.errors import RiskfrontError

Command = Callable[..., None]


def flags(
    spec: type[BaseModel], *, panel: str | None = None, without: Collection[str] = ()
) -> Callable[[Command], Command]:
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
            settings = {name: _value(value) for name, value in given.items() if value is not None}
            command(**arguments, settings=settings)

        own = [p for p in inspect.signature(command).parameters.values() if p.name != "settings"]
        added = [_parameter(name, field, panel) for name, field in fields.items()]
        parameters = [p.replace(kind=p.KEYWORD_ONLY) for p in (*own, *added)]
        with_flags.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        with_flags.__annotations__ = {p.name: p.annotation for p in parameters}
        return with_flags

    return decorate


def _parameter(name: str, field: FieldInfo, panel: str | None) -> inspect.Parameter:
    kind: Any = field.annotation
    if isinstance(kind, UnionType) or NoneType in get_args(kind):
        kind = next(option for option in get_args(kind) if option is not NoneType)
    flag = "--" + name.replace("_", "-")
    if kind is bool and field.default is not False:
        flag += f"/--no-{flag[2:]}"
    elif get_origin(kind) is tuple:
        kind = list[str]
    elif kind not in (bool, int, float):
        kind = str
    metavar = {list[str]: "A,B", int: "N", float: "X", str: "TEXT"}.get(kind)
    option = typer.Option(
        flag, help=field.description, metavar=metavar, show_default=False, rich_help_panel=panel
    )
    return inspect.Parameter(
        name,
        inspect.Parameter.KEYWORD_ONLY,
        default=None,
        annotation=Annotated[kind | None, option],
    )


def _value(given: Any) -> Any:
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
