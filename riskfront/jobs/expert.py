"""Ranking loan types from a table of an expert's scores, with no model."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from riskfront.analysis.ranking import Ranking, rank_scores
from riskfront.analysis.type_totals import USUAL_TYPE_COLUMN
from riskfront.arrays import Floats
from riskfront.data.labels import cell_at, listed, read_labels
from riskfront.data.limits import MAX_LOAN_TYPES, check_limit
from riskfront.data.names import find_column, match_column, name_key
from riskfront.data.numbers import read_numbers
from riskfront.data.spec import ReadSpec
from riskfront.data.table import Source, naming, read_whole
from riskfront.errors import RiskfrontError

COUNTERS = {"rank", "no", "nr", "#", "id", "row", "index", "column1"}
SUMMARIES = {"score", "total", "sum", "mean", "average", "overall"}


def rank_expert(
    source: Source,
    *,
    weights: Mapping[str, float] | None = None,
    loan_type: str | None = None,
    reading: ReadSpec | None = None,
) -> Ranking:
    """Rank a table with a row for each loan type, and a column of 0 to 10 for each factor.

    A factor that `weights` doesn't name has the weight 1.
    """
    with naming(source):
        table = read_whole(source, reading or ReadSpec())
        scores, left_out = _read_scores(table.cells, loan_type)
    settled = dict.fromkeys(scores.columns, 1.0)
    for factor, weight in (weights or {}).items():
        settled[find_column(factor, scores.columns, "--weights")] = weight
    if not all(0 <= weight < np.inf for weight in settled.values()) or not any(settled.values()):
        raise RiskfrontError("the weights must be 0 or more, and not all 0")
    notes = [*table.notes, *([f"Not taken as factors: {listed(left_out)}."] if left_out else [])]
    return rank_scores(scores, settled).model_copy(update={"notes": tuple(notes)})


def _read_scores(cells: pd.DataFrame, loan_type: str | None) -> tuple[pd.DataFrame, list[str]]:
    """Give the scores by loan type, and the columns that hold something else."""
    check_limit(len(cells), MAX_LOAN_TYPES, "loan types")
    numbers = {name: _numbers(own) for name, own in cells.items()}
    words = [name for name in cells if np.isnan(numbers[name]).all()]
    if loan_type:
        type_column = find_column(loan_type, cells.columns, "--loan-type")
    elif found := match_column(USUAL_TYPE_COLUMN, list(cells)) or next(iter(words), None):
        type_column = found
    else:
        raise RiskfrontError("no column has the loan types' names: give one with --loan-type")
    types = pd.Series(read_labels(cells[type_column]).categorical())
    if (wrong := (types.isna() | types.duplicated()).to_numpy()).any():
        cell = cell_at(cells[type_column], int(wrong.argmax()))
        raise RiskfrontError(f"each row needs a loan type of its own, but there is {cell}")

    others = [name for name in cells if name != type_column]
    factors = [name for name in others if name not in words and name_key(name) not in COUNTERS]
    factors = [name for name in factors if name_key(name) not in SUMMARIES] or factors
    if not factors:
        raise RiskfrontError("there is no column of scores from 0 to 10")
    for factor in factors:
        if (wrong := ~((numbers[factor] >= 0) & (numbers[factor] <= 10))).any():
            cell = cell_at(cells[factor], int(wrong.argmax()))
            raise RiskfrontError(f"{cell} is not a score from 0 to 10")
    scores = pd.DataFrame({factor: numbers[factor] for factor in factors}, index=types.astype(str))
    return scores, [name for name in others if name not in factors]


def _numbers(cells: pd.Series) -> Floats:
    """Text gives NaN. A score is at most 10, so a comma can only be a decimal mark."""
    return read_numbers(cells.astype("string").str.replace(",", ".").astype(object)).values
