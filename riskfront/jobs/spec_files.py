"""A run's spec from settings, and from the files that people keep settings in."""

import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any, get_origin

from riskfront.errors import RiskfrontError, validating
from riskfront.jobs.spec import RunSpec

MAX_BYTES = 1_000_000


def make_spec(
    settings: Mapping[str, Any],
    spec_file: str | Path | None = None,
    factors_file: str | Path | None = None,
    rules_file: str | Path | None = None,
) -> RunSpec:
    """`settings` win over the TOML file's. A setting that is a list may be given as one value."""
    merged = _read_toml(Path(spec_file)) if spec_file else {}
    options = [source.get("options") or {} for source in (merged, settings)]
    if not all(isinstance(given, Mapping) for given in options):
        raise RiskfrontError("options must be a table of names and values")
    merged |= {**settings, "options": {**options[0], **options[1]}}
    if factors_file:
        from riskfront.jobs.factors import read_factors

        merged["factors"] = read_factors(Path(factors_file))
    if rules_file:
        merged["options"]["rules"] = _read_text(Path(rules_file))
    if "target" not in merged:
        raise RiskfrontError("name the outcome column with --target")
    for name, field in RunSpec.model_fields.items():
        if get_origin(field.annotation) is tuple and isinstance(
            merged.get(name), str | int | float
        ):
            merged[name] = (str(merged[name]),)
    with validating("settings"):
        return RunSpec.model_validate(merged)


def _read_toml(path: Path) -> dict[str, Any]:
    try:
        table = tomllib.loads(_read_text(path))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise RiskfrontError(f"{path} is not TOML: {error}") from None
    return {key.lower().replace("-", "_"): value for key, value in table.items()}


def _read_text(path: Path) -> str:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise RiskfrontError(f"{path} is over the limit of {MAX_BYTES:,} bytes")
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise RiskfrontError(f"can't read {path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise RiskfrontError(f"{path} is not UTF-8 text: save it as that") from None
