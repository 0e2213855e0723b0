"""Populations that evolve apart for an epoch, then pass their best round a ring.

An island's random stream depends only on the seed, the island and the generation, and migration
is counted in generations. So the result does not depend on where or when an island runs.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from timeit import repeat

import numpy as np

from riskfront.arrays import Array, Floats, Ints
from riskfront.cluster.pool import Pool
from riskfront.cluster.threads import one_thread
from riskfront.models.problem import Problem
from riskfront.optimizers.front import non_dominated
from riskfront.optimizers.protocol import State
from riskfront.optimizers.table import make_optimizer

BATCH_SECONDS = 0.01
"""The time on random genomes that repays a call to an actor. Relatives take a few times less."""


@dataclass(frozen=True)
class Archive:
    """The genomes that none beats on both training loss and size, smallest first."""

    genomes: Array
    objectives: Floats

    @staticmethod
    def of(genomes: list[Array], objectives: list[Floats]) -> "Archive":
        points = np.concatenate(objectives)
        kept = non_dominated(points)
        kept = kept[np.argsort(points[kept, 1])]
        return Archive(np.concatenate(genomes)[kept], points[kept])

    def offered(self, genomes: Array, objectives: Floats) -> "Archive":
        """Give the archive with those candidates that beat it."""
        losses, sizes = self.objectives.T
        to_beat = np.append(np.inf, losses)[sizes.searchsorted(objectives[:, 1], side="right")]
        better = objectives[:, 0] < to_beat
        if not better.any():
            return self
        return Archive.of([self.genomes, genomes[better]], [self.objectives, objectives[better]])


@dataclass(frozen=True)
class Island:
    optimizer: State
    archive: Archive


@dataclass(frozen=True)
class Plan:
    """`populations` has one entry per island. A generation is worth cutting into `batches`."""

    optimizer: str
    populations: tuple[int, ...]
    size_price: float
    seed: int
    batches: int | None = None


@dataclass(frozen=True)
class _Epoch:
    plan: Plan
    number: int
    island: Island
    migrants: Archive
    generations: range


def settle(problem: Problem, plan: Plan) -> tuple[list[Island], int]:
    """Give islands that know only the problem's starts, and the number of evaluations."""
    starts = problem.starts
    objectives = problem.evaluate(starts) if len(starts) else np.empty((0, 2))
    return [Island({}, Archive.of([starts], [objectives]))] * len(plan.populations), len(starts)


def evolve(
    problem: Problem, plan: Plan, islands: list[Island], generations: range, pool: Pool
) -> tuple[list[Island], int]:
    """Run one epoch on every island, and give the number of evaluations."""
    epochs = [
        _Epoch(plan, number, island, islands[number - 1].archive, generations)
        for number, island in enumerate(islands)
    ]
    batches = min(pool.workers, plan.batches or 1)
    if batches > len(islands):
        # Whole islands would leave actors idle, so the actors share each generation instead.
        def spread(genomes: Array) -> Floats:
            parts = np.array_split(genomes, min(batches, len(genomes)))
            return np.concatenate(pool.map(_evaluate, problem, parts))

        with one_thread():
            results = [_run_epoch(problem, epoch, spread) for epoch in epochs]
    else:
        results = pool.map(_run_epoch, problem, epochs)
    return [island for island, _ in results], sum(count for _, count in results)


def with_batches(problem: Problem, plan: Plan) -> Plan:
    """Time a generation, to learn how many actors it can keep busy. No result depends on this."""
    genomes = problem.space.sample(min(plan.populations), np.random.default_rng(0))
    with one_thread():
        seconds = min(repeat(lambda: problem.evaluate(genomes), number=1, repeat=2))
    return replace(plan, batches=int(seconds / BATCH_SECONDS))


def joint_archive(islands: list[Island]) -> Archive:
    archives = [island.archive for island in islands]
    return Archive.of([one.genomes for one in archives], [one.objectives for one in archives])


def _evaluate(problem: Problem, genomes: Array) -> Floats:
    return problem.evaluate(genomes)


def _run_epoch(
    problem: Problem, epoch: _Epoch, evaluate: Callable[[Array], Floats] | None = None
) -> tuple[Island, int]:
    plan, archive = epoch.plan, epoch.island.archive
    rng = np.random.default_rng([plan.seed, epoch.number, epoch.generations.start])
    optimizer = make_optimizer(
        plan.optimizer,
        problem.space,
        plan.populations[epoch.number],
        epoch.island.optimizer or None,
        size_price=plan.size_price,
    )
    if len(epoch.migrants.genomes):
        optimizer.admit(epoch.migrants.genomes.copy(), epoch.migrants.objectives.copy(), rng)
    evaluations = 0
    for _ in epoch.generations:
        genomes = optimizer.ask(rng)
        firsts, copies = _distinct(genomes)
        objectives = (evaluate or problem.evaluate)(genomes.take(firsts, axis=0)).take(copies, 0)
        archive = archive.offered(genomes, objectives)
        optimizer.tell(genomes, objectives, rng)
        evaluations += len(firsts)
    return Island(optimizer.state, archive), evaluations


def _distinct(genomes: Array) -> tuple[Ints, Ints]:
    """Give one row for each distinct genome, and each row's place among those."""
    words = np.ascontiguousarray(genomes).view(f"u{min(genomes.itemsize, 4)}")
    hashes = words @ _multipliers(words.shape[1])
    _, firsts, copies = np.unique(hashes, return_index=True, return_inverse=True)
    return firsts, copies


@cache
def _multipliers(width: int) -> Ints:
    return np.random.default_rng(0).integers(2**64, size=width, dtype=np.uint64) | np.uint64(1)


def pack_islands(islands: list[Island]) -> State:
    state = {}
    for number, island in enumerate(islands):
        state[f"{number}/genomes"] = island.archive.genomes
        state[f"{number}/objectives"] = island.archive.objectives
        state |= {f"{number}/own/{key}": value for key, value in island.optimizer.items()}
    return state


def unpack_islands(state: State, count: int) -> list[Island]:
    own: list[State] = [{} for _ in range(count)]
    for name, value in state.items():
        number, found, key = name.partition("/own/")
        if found:
            own[int(number)][key] = value
    return [
        Island(own[number], Archive(state[f"{number}/genomes"], state[f"{number}/objectives"]))
        for number in range(count)
    ]
