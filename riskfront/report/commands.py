"""The command lines that make a model and its report again."""

import csv
import io
import json
import shlex
from collections.abc import Sequence
from dataclasses import dataclass

from pydantic import BaseModel

from riskfront.data.spec import ReadSpec
from riskfront.jobs.model_file import Origin

FACTORS_FILE, RULES_FILE = "factors.json", "rules.txt"
WIDTH = 88


@dataclass(frozen=True)
class Recipe:
    """A command to run after saving the `files` that it names."""

    command: str
    files: dict[str, str]


def recipe_of(origin: Origin, book: str) -> Recipe:
    """Give the search, comparison or refresh that made a model, under a new name."""
    spec, arguments, name = origin.spec, [*origin.made_by, book], ("--name", "again")
    if origin.made_by[0] == "refresh":
        reading = ReadSpec(**spec.model_dump(include=set(ReadSpec.model_fields)))
        return Recipe(command_line(arguments, [*flags_of(reading), name]), {})
    options, files = dict(spec.options), {}
    words = flags_of(spec, always=("seed", "holdout"))
    if spec.factors:
        files[FACTORS_FILE] = json.dumps(spec.factors, ensure_ascii=False)
        words.append(("--factors", FACTORS_FILE))
    if "rules" in options:
        files[RULES_FILE] = str(options.pop("rules"))
        words.append(("--rules", RULES_FILE))
    words += [("--option", f"{key}={value}") for key, value in options.items()]
    return Recipe(command_line(arguments, [*words, name]), files)


def flags_of(settings: BaseModel, always: Sequence[str] = ()) -> list[tuple[str, ...]]:
    """Give a flag, with its value, for each setting that is not the default."""
    flags: list[tuple[str, ...]] = []
    for name, field in type(settings).model_fields.items():
        value, flag = getattr(settings, name), "--" + name.replace("_", "-")
        if isinstance(value, dict) or (value == field.default and name not in always):
            continue
        if isinstance(value, tuple):
            line = io.StringIO()
            csv.writer(line, lineterminator="").writerow(value)
            value = line.getvalue()
        flags.append((flag,) if value is True else (flag, str(value)))
    return flags


def command_line(arguments: Sequence[str], flags: Sequence[Sequence[str]]) -> str:
    """Quote every word for a POSIX shell, and break lines between flags."""
    lines = [shlex.join(["riskfront", *arguments])]
    for flag in map(shlex.join, flags):
        if len(lines[-1]) + len(flag) < WIDTH:
            lines[-1] += f" {flag}"
        else:
            lines.append(f"    {flag}")
    return " \\\n".join(lines)
