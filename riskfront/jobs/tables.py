"""Results as DataFrames."""

from collections.abc import Iterable

import pandas as pd
from pydantic import BaseModel

from riskfront.jobs.front import Front

LEADING = ["id", "family", "size", "loss", "auc", "holdout_auc"]


def table_of(records: Iterable[BaseModel], exclude: set[str] | None = None) -> pd.DataFrame:
    """Give a row per record. A nested field `a.b` becomes the column `a_b`."""
    return pd.json_normalize([record.model_dump(exclude=exclude) for record in records], sep="_")


def members_table(front: Front) -> pd.DataFrame:
    """Give a row per member, with `chosen` true for one. `attrs` has the baseline."""
    table = table_of(front.members)
    repeats = {*LEADING, "validation_auc", "validation_loss", "holdout", "holdout_gain"}
    others = [name for name in table.columns if name not in repeats]
    table = table.loc[:, ~table.columns.duplicated()].reindex(columns=[*LEADING, *others])
    table.insert(len(LEADING), "chosen", table["id"] == front.chosen)
    table.attrs = {"generation": front.generation, "baseline": front.baseline.model_dump()}
    return table
