"""A model as JSON or SQL, for scoring without the store."""

import csv
import json
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from pydantic import BaseModel

from riskfront.analysis.sql import model_sql
from riskfront.data.write import write_text
from riskfront.errors import RiskfrontError
from riskfront.jobs.model_file import model_schema, model_text
from riskfront.jobs.resolve import ModelLike, StoreLike, resolve_model, with_profile

DEFAULT_TABLE = "loans"


class Exported(BaseModel, frozen=True):
    model: str
    format: str
    out: str


def export_json(store: StoreLike, reference: ModelLike) -> str:
    """Give the model file. It travels, so it leaves out the hashes of training loans."""
    resolved = resolve_model(store, reference)
    # Scoring needs no profile, so a member whose book is gone can still be exported.
    with suppress(RiskfrontError):
        resolved = with_profile(resolved)
    origin = resolved.origin
    if origin and origin.profile:
        profile = origin.profile.model_copy(update={"sketch": None})
        origin = origin.model_copy(update={"profile": profile})
    return model_text(resolved.model, origin, indent=1) + "\n"


def export_sql(
    store: StoreLike, reference: ModelLike, *, table: str = DEFAULT_TABLE, keep: Sequence[str] = ()
) -> str:
    """Give a SELECT of `keep` and `pd`. A dot in `table` follows a schema, unless it is quoted."""
    try:
        parts = next(csv.reader([table], delimiter=".")) or [""]
    except csv.Error:
        raise RiskfrontError(f"{table!r} can't be a table's name") from None
    if "pd" in map(str.lower, keep):
        raise RiskfrontError("--keep can't name pd, which is the result's name")
    return model_sql(resolve_model(store, reference).model, parts, keep)


def export_model(
    store: StoreLike,
    reference: ModelLike,
    out: str | Path,
    *,
    format: str | None = None,
    table: str = DEFAULT_TABLE,
    keep: Sequence[str] = (),
) -> Exported:
    """Write a model to `out`. Without `format`, a name that ends in .sql means SQL."""
    suffix = Path(out).suffix.lower()
    format = format or ("sql" if suffix == ".sql" else "json")
    if format not in ("json", "sql", "schema"):
        raise RiskfrontError(f"--format is json, sql or schema, not {format!r}")
    if format != "sql" and (keep or table != DEFAULT_TABLE):
        raise RiskfrontError("--table and --keep are for --format sql")
    resolved = resolve_model(store, reference)
    if format == "sql":
        text = export_sql(store, resolved, table=table, keep=keep)
    elif format == "schema":
        text = json.dumps(model_schema(resolved.model.family), indent=1) + "\n"
    else:
        text = export_json(store, resolved)
    write_text(text, out, [resolved.label])
    return Exported(model=resolved.label, format=format, out=str(out))
