"""Several families on the same outer folds, and one front of all their members.

A family's own validation figures can't be set beside another's: each lets those loans steer its
search to a different degree. So every search is repeated without each outer fold, and judged there.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from statistics import median
from time import perf_counter

import numpy as np
from pydantic import BaseModel
from scipy.special import logit

from riskfront.analysis.metrics import Scored, score
from riskfront.arrays import Floats, Ints
from riskfront.cluster.pool import Pool, cluster_address, open_pool
from riskfront.cluster.threads import one_thread
from riskfront.data.book import Book
from riskfront.data.load import load_book
from riskfront.data.split import HOLDOUT, split_book
from riskfront.data.table import Source
from riskfront.errors import RiskfrontError
from riskfront.jobs.contenders import Contender, contenders_of
from riskfront.jobs.front import Front, Member
from riskfront.jobs.review import Judge, choose, sample_of, survivors
from riskfront.jobs.runs import Run, check_shared, free_name, save_run
from riskfront.jobs.spec import RunSpec
from riskfront.jobs.trials import FinalTrial, FoldTrial, run_trial
from riskfront.models.model import Model
from riskfront.store.store import Store

FOLDS = 5
MAX_FOLDS = 20


class FamilyResult(BaseModel, frozen=True):
    """The members that one family's searches chose, on the folds that they never saw.

    The AUC's interval is 95%. Accuracy, TPR (bad loans refused) and TNR (good loans accepted) are
    at each model's cut-off, and `rmse` is the PD's. `size` is the median over the folds, and
    `seconds` is the median time of one search. `members` are its ids on the joint front.
    """

    family: str
    optimizer: str
    auc: float
    auc_low: float
    auc_high: float
    accuracy: float
    tpr: float
    tnr: float
    rmse: float
    loss: float
    size: int
    seconds: float
    members: tuple[int, ...] = ()


@dataclass(frozen=True)
class Contest:
    """`families` has the best AUC first, and `models` are the joint front's, by member id."""

    families: tuple[FamilyResult, ...]
    front: Front
    models: dict[int, Model]
    folds: int
    evaluations: int
    notes: tuple[str, ...]


class Comparison(BaseModel, frozen=True):
    """A stored run that holds the joint front, and how each family did."""

    run: Run
    folds: int
    families: tuple[FamilyResult, ...]
    front: Front


def compare(
    store: Store,
    source: Source,
    spec: RunSpec,
    families: Sequence[str] = (),
    folds: int = FOLDS,
    name: str | None = None,
    workers: int | None = None,
    address: str | None = None,
) -> Comparison:
    """Compare `families` ("rules", "anfis:ga", …; by default all), and store their joint front."""
    if not 2 <= folds <= MAX_FOLDS:
        raise RiskfrontError(f"--folds must be from 2 to {MAX_FOLDS}, not {folds}")
    if cluster_address(address):
        check_shared(store)
    contenders, notes = contenders_of(spec, families)
    name, created = free_name(store, name), datetime.now(UTC)
    book = load_book(source, spec.book_spec())
    parts = split_book(book, spec.holdout, folds, spec.seed)
    with open_pool(workers, address) as pool:
        started = perf_counter()
        contest = hold_contest(book, parts, contenders, pool)
        facts = {"search_seconds": perf_counter() - started, "workers": pool.workers}
    flags = ["--families", ",".join(families)] if families else []
    run = save_run(
        store,
        name,
        book,
        RunSpec.model_validate(spec.model_dump() | book.spec.model_dump()),
        contest.front,
        contest.models,
        source,
        created=created,
        evaluations=contest.evaluations,
        nodes=dict(pool.nodes),
        notes=(*book.notes, *notes, *contest.notes),
        made_by=("compare", *flags, "--folds", str(folds)),
        **facts,
    )
    return Comparison(run=run, folds=contest.folds, families=contest.families, front=contest.front)


def hold_contest(book: Book, folds: Ints, contenders: Sequence[Contender], pool: Pool) -> Contest:
    """Run every search as one unit on the pool. `folds` gives each loan's, or `HOLDOUT`."""
    count = int(folds.max()) + 1
    # Every family has a first turn before any has a second, so a bad option is found early.
    units = [(contender, fold) for fold in range(HOLDOUT, count) for contender in contenders]
    trials = pool.map(run_trial, (book, folds), units)
    sample = sample_of(book, folds, folds != HOLDOUT)
    tester = _Tester(sample.folds, sample.defaults, sample.weights)

    results: list[FamilyResult] = []
    notes, entrants, evaluations = [], [], 0
    for place, contender in enumerate(contenders):
        own = trials[place :: len(contenders)]
        final, tested = own[0], [trial for trial in own if isinstance(trial, FoldTrial)]
        if not isinstance(final, FinalTrial) or len(tested) < count:
            cause = next(trial for trial in own if isinstance(trial, str))
            notes.append(f"Left out {contender.spec.family}: {cause}")
            continue
        evaluations += final.evaluations + sum(trial.evaluations for trial in tested)
        for member in final.front.members:
            figures = tester.scored([trial.within(member.size) for trial in tested]).metrics
            retested = member.model_copy(update={"validation": figures})
            entrants.append((retested, final.models[member.id], len(results)))
        results.append(tester.result(contender.spec, tested))
    if not results:
        raise RiskfrontError(cause)

    members: list[Member] = []
    models = {}
    for id, position in enumerate(survivors([member for member, _, _ in entrants]), start=1):
        member, models[id], owner = entrants[position]
        members.append(member.model_copy(update={"id": id}))
        results[owner] = results[owner].model_copy(
            update={"members": (*results[owner].members, id)}
        )
    with one_thread():
        judge = Judge.of(book, contenders[0].spec, folds, sample)
    baseline = judge.baseline(np.full(len(sample.loans), True))
    front = Front(generation=0, members=members, chosen=choose(members).id, baseline=baseline)
    ranked = tuple(sorted(results, key=lambda result: -result.auc))
    return Contest(ranked, front, models, count, evaluations, tuple(notes))


@dataclass(frozen=True)
class _Tester:
    """The loans outside the holdout, each judged by the search that left its fold out."""

    folds: Ints
    defaults: Floats
    weights: Floats

    def pooled(self, by_fold: Sequence[Floats | float]) -> Floats:
        values = np.empty(len(self.folds))
        for fold, own in enumerate(by_fold):
            values[self.folds == fold] = own
        return values

    def scored(self, log_odds: Sequence[Floats]) -> Scored:
        return score(self.pooled(log_odds), self.defaults, self.weights)

    def result(self, spec: RunSpec, trials: Sequence[FoldTrial]) -> FamilyResult:
        log_odds = [trial.log_odds[trial.chosen] for trial in trials]
        scored = self.scored(log_odds)
        interval = scored.auc_interval()
        refused = self.pooled(log_odds) >= self.pooled([logit(trial.cutoff) for trial in trials])
        right = refused == self.defaults
        return FamilyResult(
            family=spec.family,
            optimizer=spec.optimizer or "",
            auc=scored.metrics.auc,
            auc_low=max(interval.low, 0),
            auc_high=min(interval.high, 1),
            accuracy=np.average(right, weights=self.weights),
            tpr=np.average(right, weights=self.weights * self.defaults),
            tnr=np.average(right, weights=self.weights * (1 - self.defaults)),
            rmse=scored.metrics.brier**0.5,
            loss=scored.metrics.loss,
            size=round(median(int(trial.sizes[trial.chosen]) for trial in trials)),
            seconds=median(trial.seconds for trial in trials),
        )
