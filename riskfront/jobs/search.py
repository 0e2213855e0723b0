"""One search, as a sequence of steps. It knows no store: the coordinator saves its progress."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from riskfront.arrays import Array, Mask
from riskfront.cluster.pool import Pool
from riskfront.cluster.threads import one_thread
from riskfront.data.book import Book
from riskfront.data.split import HOLDOUT, split_book
from riskfront.errors import RiskfrontError
from riskfront.jobs.front import Front, Member
from riskfront.jobs.islands import (
    evolve,
    joint_archive,
    pack_islands,
    settle,
    unpack_islands,
    with_batches,
)
from riskfront.jobs.per_type import search_types
from riskfront.jobs.review import Judge, choose, sample_of, survivors
from riskfront.jobs.settings import NO_SEARCH, epoch_end, generation_limit, plan_of, settled
from riskfront.jobs.spec import RunSpec
from riskfront.models.families import family_named
from riskfront.models.model import Model
from riskfront.models.problem import Problem
from riskfront.optimizers.protocol import State

FOLDS = 5
MIN_GAIN = 0.001
"""A review that lowers the front's validation loss by less than this share of it is quiet."""
PATIENCE = 2
MAX_REVIEWED = 48


@dataclass(frozen=True)
class Progress:
    """Everything needed to carry on. `models` are the front's, by member id.

    Beside the islands, `state` has the archive's objectives at the last review ("reviewed"), the
    last member id given out, and the number of quiet reviews in a row.
    """

    generation: int
    evaluations: int
    front: Front
    models: dict[int, Model]
    state: State


@dataclass(frozen=True)
class _Entrant:
    """`validated` marks the loans that the member's validation figures come from."""

    member: Member
    model: Model
    validated: Mask


class Search:
    """A spec on a book. Building it does all the work that comes before the first generation."""

    def __init__(self, book: Book, spec: RunSpec, pool: Pool) -> None:
        self.spec = settled(spec, book)
        self.pool = pool
        self.family = family_named(spec.family)
        self.plan = plan_of(self.spec)
        folds = split_book(book, spec.holdout, FOLDS, spec.seed)
        sample = sample_of(book, folds, folds != HOLDOUT)
        self.limit = generation_limit(self.spec, len(sample.loans))
        with one_thread():
            self.problem = self.family.build(sample, self.spec, pool.map)
            self.judge = Judge.of(book, self.spec, folds, sample)
        if spec.per_type:
            self.judge = replace(self.judge, types=search_types(sample, self.spec, pool))

    def begin(self) -> Progress:
        """Give generation 0: the models that need no search, and the search's starts."""
        state: State = {"reviewed": np.empty((0, 2)), "quiet": np.array(0)}
        genomes, evaluations = list(self.problem.direct), 0
        if self.spec.optimizer != NO_SEARCH:
            with one_thread():
                islands, evaluations = settle(self.problem, self.plan)
            archive = joint_archive(islands)
            genomes += _thinned(archive.genomes)
            state |= pack_islands(islands) | {"reviewed": archive.objectives}
        genomes = genomes or list(
            self.problem.space.sample(8, np.random.default_rng(self.spec.seed))
        )
        entrants = self._enter(genomes)
        if not entrants:
            raise RiskfrontError(
                f"no {self.spec.family} model is as small as {self.spec.max_size}: raise --max-size"
            )
        members, models, last_id = _admit(entrants, [], {}, 0)
        baseline = self.judge.baseline(entrants[0].validated)
        front = Front(generation=0, members=members, chosen=choose(members).id, baseline=baseline)
        return Progress(0, evaluations, front, models, state | {"last_id": np.array(last_id)})

    def advance(self, progress: Progress) -> Progress:
        """Run to the end of the present epoch, and review the front if it is due."""
        end = epoch_end(self.spec, len(self.judge.defaults), progress.generation)
        generations = range(progress.generation, min(self.limit, end))
        islands = unpack_islands(progress.state, len(self.plan.populations))
        if self.plan.batches is None and self.pool.workers > len(islands):
            self.plan = with_batches(self.problem, self.plan)
        islands, evaluations = evolve(self.problem, self.plan, islands, generations, self.pool)
        progress = replace(
            progress,
            generation=generations.stop,
            evaluations=progress.evaluations + evaluations,
            state=progress.state | pack_islands(islands),
        )
        if not (_is_review(end // self.family.epoch) or generations.stop == self.limit):
            return progress
        archive = joint_archive(islands)
        reviewed = set(map(tuple, progress.state["reviewed"].tolist()))
        fresh = [tuple(point) not in reviewed for point in archive.objectives.tolist()]
        progress = self._review(progress, _thinned(archive.genomes[fresh]))
        return replace(progress, state=progress.state | {"reviewed": archive.objectives})

    def is_finished(self, progress: Progress) -> bool:
        stalled = self.spec.generations is None and progress.state["quiet"] >= PATIENCE
        return bool(stalled) or progress.generation >= self.limit

    def _review(self, progress: Progress, genomes: Sequence[Array]) -> Progress:
        before = progress.front
        members, models, last_id = _admit(
            self._enter(genomes), before.members, progress.models, int(progress.state["last_id"])
        )
        gains = [
            1 - min(new.loss for new in members if new.size <= old.size) / old.loss
            for old in before.members
        ]
        quiet = progress.state["quiet"] + 1 if np.mean(gains) < MIN_GAIN else 0
        front = Front(
            generation=progress.generation,
            members=members,
            chosen=choose(members).id,
            baseline=before.baseline,
        )
        state = progress.state | {"last_id": np.array(last_id), "quiet": np.array(quiet)}
        return replace(progress, front=front, models=models, state=state)

    def _enter(self, genomes: Sequence[Array]) -> list[_Entrant]:
        return list(filter(None, self.pool.map(_entrant, (self.problem, self.judge), genomes)))


def search(book: Book, spec: RunSpec, pool: Pool) -> Progress:
    """Run a search to its end."""
    steps = Search(book, spec, pool)
    progress = steps.begin()
    while not steps.is_finished(progress):
        progress = steps.advance(progress)
    return progress


def _entrant(shared: tuple[Problem, Judge], genome: Array) -> _Entrant | None:
    """Fit a genome and measure it in one call, so that its scores never travel."""
    problem, judge = shared
    fit = problem.decode(genome)
    if fit.predictor.size > (judge.spec.max_size or np.inf):
        return None
    return _Entrant(*judge.assess(fit), ~np.isnan(fit.validation))


def _admit(
    entrants: list[_Entrant], members: Sequence[Member], models: dict[int, Model], last_id: int
) -> tuple[list[Member], dict[int, Model], int]:
    """Give the front of the old members and the entrants, its models, and the last id used."""
    rivals = [(member, models[member.id]) for member in members]
    rivals += [(entrant.member, entrant.model) for entrant in entrants]
    kept, models = [], {}
    for position in survivors([member for member, _ in rivals]):
        member, model = rivals[position]
        if not member.id:
            last_id += 1
            member = member.model_copy(update={"id": last_id})
        kept.append(member)
        models[member.id] = model
    return kept, models, last_id


def _is_review(epochs: int) -> bool:
    """Review after 1, 2, 3, 4, 6, 8, 12, 16… epochs, so a run stores few fronts however long."""
    return epochs // (epochs & -epochs) in (1, 3)


def _thinned(genomes: Array) -> list[Array]:
    picks = np.linspace(0, len(genomes) - 1, min(len(genomes), MAX_REVIEWED))
    return list(genomes[picks.round().astype(int)])
