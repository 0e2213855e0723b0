"""The commands, for Python. A method's keywords are its command's flags.

Tables come back as DataFrames, with the facts about the whole table in `attrs`. A single record,
such as a run or a version, comes back as a frozen object with the fields of the command's JSON.
"""

from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd
from pydantic import BaseModel

from riskfront.analysis.policy import Policy
from riskfront.analysis.ranking import LGD, Ranking
from riskfront.data.inspection import inspect_book
from riskfront.data.simulate import simulate
from riskfront.data.spec import ReadSpec
from riskfront.data.table import Source
from riskfront.errors import RiskfrontError, validating
from riskfront.jobs import rank, refresh, registry, runs, submit
from riskfront.jobs.compare import FOLDS, compare
from riskfront.jobs.coordinator import resume_run, run_search
from riskfront.jobs.expert import rank_expert
from riskfront.jobs.export import DEFAULT_TABLE, Exported, export_model
from riskfront.jobs.factors import read_factors
from riskfront.jobs.monitor import Monitoring, monitor
from riskfront.jobs.query import query_front
from riskfront.jobs.resolve import StoreLike, resolve_model
from riskfront.jobs.runs import OnProgress, Run
from riskfront.jobs.score import ScoreSummary, score_file, score_frame
from riskfront.jobs.spec import RunSpec
from riskfront.jobs.spec_files import make_spec
from riskfront.jobs.tables import members_table, table_of
from riskfront.models.model import Model
from riskfront.report.write import Report, write_report
from riskfront.store.open import open_store
from riskfront.store.store import Store

Reference = str | Path
FactorGroups = Mapping[str, Sequence[str]] | str | Path


class Client:
    """Works on the store at a URL: by default RISKFRONT_STORE, or else the user's SQLite file.

    `data` is a path, a URL or a DataFrame. `model` is RUN, RUN/ID, NAME, NAME@VERSION or the path
    of an exported .json file. A mistake raises `RiskfrontError`.
    """

    def __init__(self, store: str | None = None) -> None:
        self._url = store

    @cached_property
    def store(self) -> Store:
        """Opened on first use, since an exported model needs none."""
        return open_store(self._url)

    @property
    def _source_of_models(self) -> StoreLike:
        return self.__dict__.get("store", self._url)

    def simulate(self, rows: int, seed: int = 0, shift: float = 0.0) -> pd.DataFrame:
        """Make up a book of loans with a known truth."""
        return simulate(rows, seed, shift).frame

    def inspect(self, data: Source, target: str = "", **settings: Any) -> pd.DataFrame:
        """Say what a search would make of each column."""
        found = inspect_book(data, _run_spec(target, settings).book_spec())
        return _table(found, "columns")

    def search(
        self,
        data: Source,
        target: str | None = None,
        *,
        name: str | None = None,
        workers: int | None = None,
        address: str | None = None,
        on_progress: OnProgress = None,
        **settings: Any,
    ) -> pd.DataFrame:
        """Run a search, and give its front. `attrs["run"]` is the run's name."""
        spec = _run_spec(target, settings)
        return self.front(
            run_search(self.store, data, spec, name, workers, address, on_progress).run
        )

    def submit(
        self,
        data: str | Path,
        target: str | None = None,
        *,
        address: str,
        name: str | None = None,
        workers: int | None = None,
        wait: bool = False,
        on_progress: OnProgress = None,
        **settings: Any,
    ) -> Run:
        """Start a search as a Ray job."""
        spec = _run_spec(target, settings)
        return submit.submit_search(
            self.store, data, spec, address, name, workers, wait, on_progress
        )

    def compare(
        self,
        data: Source,
        target: str | None = None,
        *,
        families: Sequence[str] = (),
        folds: int = FOLDS,
        name: str | None = None,
        workers: int | None = None,
        address: str | None = None,
        **settings: Any,
    ) -> pd.DataFrame:
        """Give a row per family, best first. The run `attrs["run"]` holds their joint front."""
        spec = _run_spec(target, settings)
        found = compare(self.store, data, spec, _several(families), folds, name, workers, address)
        table = table_of(found.families)
        table.attrs = {"run": found.run.run, "folds": found.folds, "notes": found.run.notes}
        return table

    def runs(self) -> pd.DataFrame:
        """List the runs, oldest first."""
        found = runs.list_runs(self.store)
        columns = [name for name in Run.model_fields if name not in ("spec", "nodes")]
        return table_of(found, exclude={"spec", "nodes"}).reindex(columns=columns)

    def run(self, run: str) -> Run:
        """Give all that is known of one run, with its spec."""
        return runs.get_run(self.store, run)

    def stop(self, run: str, wait: float = 60) -> Run:
        """Stop a run at its next checkpoint, and wait up to `wait` seconds for that."""
        return runs.stop_run(self.store, run, wait)

    def resume(
        self,
        run: str,
        data: Source | None = None,
        *,
        generations: int | None = None,
        workers: int | None = None,
        address: str | None = None,
        on_progress: OnProgress = None,
    ) -> pd.DataFrame:
        """Carry a run on, and give its front. `data` is its book, if that is not where it was."""
        resume_run(self.store, run, data, generations, workers, address, on_progress)
        return self.front(run)

    def delete(self, run: str) -> None:
        """Remove a run. Models that were published from it stay."""
        runs.delete_run(self.store, run)

    def front(
        self,
        run: str,
        max_size: int | None = None,
        min_auc: float | None = None,
        generation: int | None = None,
    ) -> pd.DataFrame:
        """Give a row per member of a run's front, live or finished."""
        table = members_table(query_front(self.store, run, max_size, min_auc, generation))
        table.attrs |= {"run": run, "state": self.run(run).state}
        return table

    def model(self, model: Reference) -> Model:
        """Give the model itself."""
        return resolve_model(self._source_of_models, model).model

    def show(self, model: Reference) -> str:
        """Give the whole model in words."""
        return str(self.model(model))

    def publish(
        self,
        model: Reference,
        name: str,
        *,
        data: Source | None = None,
        book: Source | None = None,
        publisher: str | None = None,
        approver: str | None = None,
        note: str | None = None,
        force: bool = False,
        **reading: Any,
    ) -> registry.Version:
        """Make a model the next version of `name`. Replacing a version takes new `data`."""
        return registry.publish(
            self.store,
            model,
            name,
            data=data,
            reading=_reading(reading),
            book=book,
            publisher=publisher,
            approver=approver,
            note=note,
            force=force,
        )

    def models(self, name: str | None = None) -> pd.DataFrame:
        """List each name's current version, or all the versions of one name."""
        if name is None:
            return _versions_table([one.current for one in registry.list_models(self.store)])
        published = registry.get_model(self.store, name)
        table = _versions_table(published.versions)
        return table.assign(current=table["version"] == published.version)

    def history(self, name: str) -> pd.DataFrame:
        """List every change of what a name means, oldest first."""
        return table_of(registry.get_model(self.store, name).history)

    def rollback(
        self,
        name: str,
        to: int | None = None,
        *,
        publisher: str | None = None,
        approver: str | None = None,
        note: str | None = None,
    ) -> registry.Move:
        """Point a name at version `to`, or else at the one that its current version replaced."""
        return registry.rollback(
            self.store, name, to=to, publisher=publisher, approver=approver, note=note
        )

    def score(
        self, model: Reference, data: Source, *, keep: Sequence[str] | None = None, **options: Any
    ) -> pd.DataFrame:
        """Give each loan's columns, or those in `keep`, with its PD, grade and reasons."""
        return score_frame(
            self._source_of_models,
            model,
            data,
            keep=keep and _several(keep),
            **_policy_and_reading(options),
        )

    def score_to_file(
        self,
        model: Reference,
        data: Source,
        out: str | Path,
        *,
        keep: Sequence[str] | None = None,
        **options: Any,
    ) -> ScoreSummary:
        """Write what `score` gives a part at a time, for a book that memory can't hold."""
        return score_file(
            self._source_of_models,
            model,
            data,
            out,
            keep=keep and _several(keep),
            **_policy_and_reading(options),
        )

    def rank(
        self,
        model: Reference,
        data: Source | None = None,
        *,
        loan_type: str | None = None,
        amount: str | None = None,
        factors: FactorGroups | None = None,
        lgd: float = LGD,
        **reading: Any,
    ) -> pd.DataFrame:
        """Rank the loan types of `data`, or of the model's training book. 1 is the safest."""
        groups = read_factors(factors) if isinstance(factors, str | Path) else factors or {}
        ranking = rank.rank(
            self._source_of_models,
            model,
            data,
            loan_type=loan_type,
            amount=amount,
            factors={factor: tuple(columns) for factor, columns in groups.items()},
            lgd=lgd,
            reading=_reading(reading),
        )
        return _ranking_table(ranking)

    def rank_expert(
        self,
        scores: Source,
        *,
        weights: Mapping[str, float] | None = None,
        loan_type: str | None = None,
        **reading: Any,
    ) -> pd.DataFrame:
        """Rank a table of loan types by an expert's scores from 0 to 10."""
        ranking = rank_expert(
            scores, weights=weights, loan_type=loan_type, reading=_reading(reading)
        )
        return _ranking_table(ranking)

    def report(self, model: Reference, data: Source, out: str | Path, **options: Any) -> Report:
        """Write a validation report as one HTML file, and give its main figures."""
        return write_report(
            self._source_of_models, model, data, out, **_policy_and_reading(options)
        )

    def export(
        self,
        model: Reference,
        out: str | Path,
        format: str | None = None,
        *,
        table: str = DEFAULT_TABLE,
        keep: Sequence[str] = (),
    ) -> Exported:
        """Write a model as JSON or SQL."""
        return export_model(
            self._source_of_models, model, out, format=format, table=table, keep=_several(keep)
        )

    def monitor(
        self, model: Reference, data: Source, *, protected: Sequence[str] = (), **options: Any
    ) -> Monitoring:
        """Check a model on later loans for drift, and against their outcomes."""
        return monitor(
            self._source_of_models,
            model,
            data,
            protected=_several(protected),
            **_policy_and_reading(options),
        )

    def refresh(
        self,
        model: Reference,
        data: Source,
        *,
        name: str | None = None,
        noise: float | None = None,
        default_rate: float | None = None,
        **reading: Any,
    ) -> pd.DataFrame:
        """Update a model's weights from newer loans as a new run, and give a row per weight."""
        refreshed = refresh.refresh(
            self.store,
            model,
            data,
            name=name,
            noise=noise,
            default_rate=default_rate,
            reading=_reading(reading),
        )
        return _table(refreshed, "weights")


def _run_spec(target: str | None, settings: dict[str, Any]) -> RunSpec:
    files = {"spec_file": settings.pop("spec", None), "rules_file": settings.pop("rules", None)}
    if isinstance(settings.get("factors"), str | Path):
        files["factors_file"] = settings.pop("factors")
    return make_spec(settings | ({} if target is None else {"target": target}), **files)


def _several(names: Sequence[str]) -> Sequence[str]:
    return [names] if isinstance(names, str) else names


def _reading(options: Mapping[str, Any]) -> ReadSpec:
    if unknown := options.keys() - ReadSpec.model_fields.keys():
        raise RiskfrontError(f"there is no option {min(unknown)!r} here")
    with validating("a wrong option"):
        return ReadSpec.model_validate(options)


def _policy_and_reading(options: dict[str, Any]) -> dict[str, Any]:
    own = {name: options.pop(name) for name in options.keys() & Policy.model_fields.keys()}
    with validating("a wrong option"):
        return {"policy": Policy.model_validate(own), "reading": _reading(options)}


def _table(result: BaseModel, rows: str) -> pd.DataFrame:
    """Give one field's records as the rows, and the other fields as `attrs`."""
    table = table_of(getattr(result, rows))
    table.attrs = result.model_dump(exclude={rows})
    return table


def _ranking_table(ranking: Ranking) -> pd.DataFrame:
    table = ranking.frame()
    table.attrs = ranking.model_dump(exclude={"types"})
    return table


def _versions_table(versions: Sequence[registry.Version]) -> pd.DataFrame:
    facts = ["name", "version", "source", "family", "size", "at", "publisher", "approver", "note"]
    rows = [
        version.model_dump(include={*facts, "forced"})
        | (version.member.model_dump(include={"auc", "holdout_auc"}) if version.member else {})
        for version in versions
    ]
    return pd.DataFrame(rows, columns=[*facts[:5], "auc", "holdout_auc", *facts[5:], "forced"])
