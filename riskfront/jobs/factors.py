"""Reading the file that groups a book's columns into risk factors."""

import json
import tomllib
from pathlib import Path

from pydantic import TypeAdapter

from riskfront.data.names import name_key
from riskfront.data.spec import ReadSpec
from riskfront.data.table import naming, read_whole
from riskfront.errors import RiskfrontError, validating

MAX_FACTORS = 50
MAX_BYTES = 2**20
GROUPS = TypeAdapter(dict[str, tuple[str, ...]])


def read_factors(path: str | Path) -> dict[str, tuple[str, ...]]:
    """Read TOML or JSON with a list of columns for each factor, or a table of factor and column."""
    is_document = Path(path).suffix.lower() in (".toml", ".json")
    factors = _read_document(Path(path)) if is_document else _read_table(path)
    if not 0 < len(factors) <= MAX_FACTORS:
        raise RiskfrontError(f"{path} must name from 1 to {MAX_FACTORS} factors")
    owners: dict[str, str] = {}
    for factor, columns in factors.items():
        if not columns:
            raise RiskfrontError(f"{path}: the factor {factor!r} has no columns")
        for column in columns:
            if (owner := owners.setdefault(name_key(column), factor)) != factor:
                raise RiskfrontError(f"{path}: {column!r} is in both {owner!r} and {factor!r}")
    return {factor: tuple(dict.fromkeys(columns)) for factor, columns in factors.items()}


def _read_document(path: Path) -> dict[str, tuple[str, ...]]:
    try:
        if path.expanduser().stat().st_size > MAX_BYTES:
            raise ValueError(f"it is over {MAX_BYTES >> 20} MB")
        text = path.expanduser().read_text(encoding="utf-8-sig")
        document = tomllib.loads(text) if path.suffix.lower() == ".toml" else json.loads(text)
    except (OSError, ValueError, RecursionError) as error:
        cause = getattr(error, "strerror", None) or error
        raise RiskfrontError(f"can't read {path}: {cause}") from None
    # The [factors] table of a run's spec file will do as well.
    if isinstance(document, dict) and isinstance(document.get("factors"), dict):
        document = document["factors"]
    with validating(f"{path} must list each factor's columns"):
        return GROUPS.validate_python(document)


def _read_table(path: str | Path) -> dict[str, tuple[str, ...]]:
    with naming(path):
        cells = read_whole(path, ReadSpec(), ("factor", "column")).cells.rename(columns=name_key)
    if not {"factor", "column"} <= set(cells.columns):
        raise RiskfrontError(f"{path} needs the headings factor and column, or to be TOML or JSON")
    factors: dict[str, tuple[str, ...]] = {}
    spellings: dict[str, str] = {}
    for row, factor, column in cells[["factor", "column"]].astype("string").fillna("").itertuples():
        if not factor.strip() or not column.strip():
            raise RiskfrontError(f"{path}: row {row} needs both a factor and a column")
        factor = spellings.setdefault(name_key(factor), factor.strip())
        factors[factor] = (*factors.get(factor, ()), column.strip())
    return factors
