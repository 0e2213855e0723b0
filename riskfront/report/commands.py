"""The command lines that make a model and its report again."""

import csv
import io
import json
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from pydantic import BaseModel

from riskfront.jobs.spec import RunSpec

FACTORS_FILE, RULES_FILE = "factors.json", "rules.txt"
WIDTH = 88


@dataclass(frozen=True)
class Recipe:
    """Commands to run in order, after saving the `files` that they name."""

    commands: list[str]
    files: dict[str, str]


def search_recipe(command: str, book: str, spec: RunSpec, name: str) -> Recipe:
    options, files = dict(spec.options), {}
    words = flags_of(spec, always=("seed", "holdout"))
    if spec.factors:
        files[FACTORS_FILE] = json.dumps(spec.factors, ensure_ascii=False)
        words.append(("--factors", FACTORS_FILE))
    if "rules" in options:
        files[RULES_FILE] = str(options.pop("rules"))
        words.append(("--rules", RULES_FILE))
    words += [("--option", f"{key}={value}") for key, value in options.items()]
    return Recipe([command_line([command, book], [*words, ("--name", name)])], files)


def flags_of(settings: BaseModel, always: Sequence[str] = ()) -> list[tuple[str, ...]]:
    """Give a flag, with its value, for each setting that is not the default."""
    return list(_flags(settings, always))


def command_line(arguments: Sequence[str], flags: Sequence[Sequence[str]]) -> str:
    """Quote every word for a POSIX shell, and break lines between flags."""
    lines = [shlex.join(["riskfront", *arguments])]
    for flag in map(shlex.join, flags):
        if len(lines[-1]) + len(flag) < WIDTH:
            lines[-1] += f" {flag}"
        else:
            lines.append(f"    {flag}")
    return " \\\n".join(lines)


def _flags(settings: BaseModel, always: Sequence[str]) -> Iterator[tuple[str, ...]]:
    for name, field in type(settings).model_fields.items():
        value, flag = getattr(settings, name), "--" + name.replace("_", "-")
        if isinstance(value, dict) or (value == field.default and name not in always):
            continue
        if isinstance(value, tuple):
            line = io.StringIO()
            csv.writer(line, lineterminator="").writerow(value)
            value = line.getvalue()
        yield (flag,) if value is True else (flag, str(value))
