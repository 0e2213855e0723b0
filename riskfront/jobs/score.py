"""Scoring a file, a DataFrame or a few records."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from pydantic import BaseModel

from riskfront.analysis.policy import Policy
from riskfront.analysis.scorer import LoanScore, ScoredLoans, Scorer
from riskfront.data.encode import encode_records
from riskfront.data.names import find_column, name_key
from riskfront.data.spec import ReadSpec
from riskfront.data.stream import Chunk, read_loans
from riskfront.data.table import Source
from riskfront.data.write import check_output, write_table
from riskfront.jobs.resolve import ModelLike, StoreLike, resolve_model


class ScoreSummary(BaseModel):
    """What was scored. `gaps`, `unseen` and `out_of_range` count loans by input column."""

    model: str
    out: str
    cutoff: float
    rows: int = 0
    mean_pd: float = 0.0
    refused: int = 0
    grades: dict[int, int]
    gaps: Counter[str] = Counter()
    unseen: Counter[str] = Counter()
    out_of_range: Counter[str] = Counter()
    notes: list[str] = []

    def add(self, chunk: Chunk, scored: ScoredLoans) -> None:
        self.rows += len(chunk)
        self.mean_pd += float(np.sum(scored.pds - self.mean_pd)) / max(1, self.rows)
        self.refused += int(scored.refused.sum())
        for grade in self.grades:
            self.grades[grade] += int(np.count_nonzero(scored.grades == grade))
        self.gaps.update(chunk.gaps)
        self.unseen.update(chunk.unseen)
        self.out_of_range.update(chunk.out_of_range)
        self.notes += [note for note in chunk.notes if note not in self.notes]


def score_file(
    store: StoreLike,
    reference: ModelLike,
    source: Source,
    out: str | Path,
    *,
    policy: Policy | None = None,
    reading: ReadSpec | None = None,
    keep: Sequence[str] | None = None,
) -> ScoreSummary:
    """Write each loan's columns, or those in `keep`, and its results, a part at a time."""
    resolved = resolve_model(store, reference)
    inputs = [source, resolved.label]
    check_output(out, inputs)
    scorer = Scorer(resolved.model, policy)
    grades = dict.fromkeys(range(1, len(scorer.policy.grade_bounds) + 2), 0)
    summary = ScoreSummary(model=resolved.label, out=str(out), cutoff=scorer.cutoff, grades=grades)

    def frames() -> Iterator[pd.DataFrame]:
        for chunk in read_loans(source, resolved.model.inputs, reading):
            scored = scorer.score(chunk.loans)
            summary.add(chunk, scored)
            yield _beside(chunk.cells, keep, scored.frame())

    write_table(frames(), out, inputs)
    return summary


def score_frame(
    store: StoreLike,
    reference: ModelLike,
    source: Source,
    *,
    policy: Policy | None = None,
    reading: ReadSpec | None = None,
    keep: Sequence[str] | None = None,
) -> pd.DataFrame:
    """Give the table that `score_file` writes. A DataFrame keeps its index."""
    scorer = Scorer(resolve_model(store, reference).model, policy)
    frame = pd.concat(
        _beside(chunk.cells, keep, scorer.score(chunk.loans).frame())
        for chunk in read_loans(source, scorer.model.inputs, reading)
    )
    return frame if isinstance(source, pd.DataFrame) else frame.reset_index(drop=True)


def score_records(scorer: Scorer, records: Sequence[Mapping[str, Any]]) -> list[LoanScore]:
    """Score a few loans, each a mapping from column to value, with the least delay."""
    return scorer.score(encode_records(records, scorer.model.inputs)).records()


def _beside(cells: pd.DataFrame, keep: Sequence[str] | None, results: pd.DataFrame) -> pd.DataFrame:
    """Join the input to the results. An input that has a result's name gets `input_` before it."""
    if keep is not None:
        names = [find_column(name, cells.columns, "--keep") for name in keep]
        cells = cells[list(dict.fromkeys(names))]
    ours = set(map(name_key, results.columns))
    taken = set(map(name_key, cells.columns))
    renamed = {}
    for name in (name for name in cells.columns if name_key(name) in ours):
        renamed[name] = name
        while name_key(renamed[name]) in taken:
            renamed[name] = f"input_{renamed[name]}"
        taken.add(name_key(renamed[name]))
    return pd.concat([cells.rename(columns=renamed), results.set_axis(cells.index)], axis=1)
