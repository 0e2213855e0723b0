"""The validation report: one HTML file, with no script and nothing fetched from elsewhere."""

from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import numpy as np
from jinja2 import Environment, PackageLoader, StrictUndefined, Template
from pydantic import BaseModel

from riskfront import __version__
from riskfront.analysis.metrics import Estimate, Metrics
from riskfront.analysis.policy import Policy
from riskfront.data.formats.source import shown
from riskfront.data.spec import ReadSpec
from riskfront.data.split import HOLDOUT
from riskfront.data.table import Source
from riskfront.data.write import check_output, write_text
from riskfront.errors import NotFoundError, RiskfrontError
from riskfront.jobs.front import Front
from riskfront.jobs.rank import rank_book
from riskfront.jobs.resolve import ModelLike, Resolved, StoreLike, resolve_model, with_profile
from riskfront.jobs.runs import Run, get_front, get_run
from riskfront.models.anfis.network import Anfis
from riskfront.models.rule_list import number_text
from riskfront.report.columns import surfaces
from riskfront.report.commands import command_line, flags_of, recipe_of
from riskfront.report.findings import DOUBT, find
from riskfront.report.reading import Reading
from riskfront.report.rows import Kind, Rows, find_rows
from riskfront.store.open import open_store
from riskfront.store.store import Store


class Report(BaseModel, frozen=True):
    """A report's main figures, on `loans` of the kind `rows`.

    `seen` is the share of other loans that were in the run's book.
    """

    model: str
    out: str
    rows: Kind
    loans: int
    bads: int
    seen: float
    metrics: Metrics
    auc: Estimate


def write_report(
    store: StoreLike,
    reference: ModelLike,
    source: Source,
    out: str | Path,
    *,
    policy: Policy | None = None,
    reading: ReadSpec | None = None,
) -> Report:
    """Report on the holdout if `source` is the run's book, and otherwise on all of its loans."""
    resolved, policy = resolve_model(store, reference), policy or Policy()
    inputs = [source, resolved.label]
    check_output(out, inputs)
    with suppress(RiskfrontError):  # it only serves to notice training loans in another file
        resolved = with_profile(resolved)
    rows = find_rows(resolved, source, reading)
    found, model = find(resolved, rows, policy), Reading.of(resolved)
    run, front = _run_and_front(store, resolved)
    data = _file_name(source)
    own_book = data if rows.kind != "other" else _file_name(run.source if run else None)
    flags = [*flags_of(policy), *flags_of(reading or ReadSpec()), ("--out", Path(out).name)]
    has_surfaces = isinstance(resolved.model.predictor, Anfis)
    page = _template().render(
        model=model,
        origin=resolved.origin,
        spec=resolved.model.book,
        run=run,
        front=front,
        rows=rows,
        parts=_parts(rows),
        found=found,
        policy=policy,
        ranking=rank_book(resolved, rows.book) if rows.book.spec.loan_type else None,
        surfaces=surfaces(resolved.model, model.columns) if has_surfaces else [],
        data=data,
        recipe=recipe_of(resolved.origin, own_book) if resolved.origin else None,
        command=command_line(["report", resolved.label, data], flags),
    )
    write_text(page, out, inputs)
    return Report(
        model=resolved.label,
        out=str(out),
        rows=rows.kind,
        loans=found.overall.loans,
        bads=found.overall.defaults,
        seen=rows.seen,
        metrics=found.model.scored.metrics,
        auc=found.model.scored.auc_interval(),
    )


def _run_and_front(store: StoreLike, resolved: Resolved) -> tuple[Run | None, Front | None]:
    """A file needs no store, and a version outlives its run, whose name may be taken again."""
    origin = resolved.origin
    if origin is None or resolved.label.lower().endswith(".json"):
        return None, None
    store = store if isinstance(store, Store) else open_store(store)
    try:
        run = get_run(store, origin.run)
        generation = store.runs.last_generation_of(origin.run, origin.member.id)
        front = get_front(store, origin.run, generation)
    except NotFoundError:
        return None, None
    is_same = run.fingerprint == origin.fingerprint and origin.member in front.members
    return (run, front) if is_same else (None, None)


def _file_name(source: Source | None) -> str:
    """A report travels, so it names no folder."""
    return Path(shown(source)).name if isinstance(source, str | Path) else "BOOK"


def _parts(rows: Rows) -> list[dict[str, Any]]:
    """Count the loans of each part of the split."""
    book, everyone = rows.book, np.ones(len(rows.book), dtype=bool)
    masks = {"All": everyone}
    if rows.folds is not None and (held := rows.folds == HOLDOUT).any():
        masks = {"Training and validation": ~held, "Holdout": held} | masks
    dates = book.roles[book.spec.split_by_date] if book.spec.split_by_date else None
    return [
        {
            "name": name,
            "loans": mask.sum(),
            "bads": book.defaults[mask].sum(),
            "rate": np.average(book.defaults[mask], weights=book.weights[mask]),
            "dates": None if dates is None else (dates[mask].min(), dates[mask].max()),
        }
        for name, mask in masks.items()
    ]


def _template() -> Template:
    from riskfront.report import plots  # matplotlib takes half a second to import

    templates = Environment(
        loader=PackageLoader("riskfront.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    patterns = {"count": ",.0f", "percent": ".1%", "figure": ".3f", "signed": "+.3f"}
    for name, pattern in patterns.items():
        templates.filters[name] = lambda x, pattern=pattern: (
            "–" if x is None else format(x, pattern).replace("-", "−")
        )
    templates.filters["exact"] = number_text
    templates.globals |= {
        "plots": plots,
        "doubt": DOUBT,
        "version": __version__,
        "today": datetime.now(UTC).date(),
    }
    return templates.get_template("report.html")
