"""A search of its own for each loan type that has enough loans."""

from dataclasses import replace

import numpy as np

from riskfront.analysis.metrics import score
from riskfront.arrays import Ints
from riskfront.cluster.pool import LocalPool, Pool
from riskfront.errors import RiskfrontError
from riskfront.jobs.islands import evolve, joint_archive, settle
from riskfront.jobs.review import TypeFits
from riskfront.jobs.settings import NO_SEARCH, generation_limit, plan_of
from riskfront.jobs.spec import RunSpec
from riskfront.models.families import family_named
from riskfront.models.problem import Fit, Sample
from riskfront.models.thinning import subsample
from riskfront.optimizers.front import non_dominated

MIN_OF_EACH = 30
"""A loan type needs this many bad loans and this many good ones, outside the holdout."""
EPOCHS = 2


def search_types(sample: Sample, spec: RunSpec, pool: Pool) -> dict[str, TypeFits]:
    schema = sample.loans.schema
    name = spec.loan_type or ""
    if name not in schema.positions or schema.column(name).kind != "category":
        raise RiskfrontError(f"--per-type needs {name!r} to be an input column of categories")
    rows_of = {}
    for code, level in enumerate(schema.column(name).levels):
        rows = np.flatnonzero(sample.loans.column(name) == code)
        cells = np.bincount(
            2 * sample.training[rows] + sample.defaults[rows].astype(int), minlength=4
        )
        if cells.all() and (cells[:2] + cells[2:]).min() >= MIN_OF_EACH:
            rows_of[level] = rows
    fronts = pool.map(_search_type, (sample, spec), list(rows_of.values()))
    pairs = zip(rows_of.items(), fronts, strict=True)
    return {level: TypeFits(rows, fits) for (level, rows), fits in pairs}


def _search_type(shared: tuple[Sample, RunSpec], rows: Ints) -> list[Fit]:
    """Give the type's front, smallest first."""
    whole, spec = shared
    sample = subsample(whole, rows)
    sample = replace(sample, folds=np.unique(sample.folds, return_inverse=True)[1])
    family, plan, pool = family_named(spec.family), plan_of(spec), LocalPool()
    problem = family.build(sample, spec, pool.map)
    genomes = list(problem.direct)
    if spec.optimizer != NO_SEARCH:
        limit = generation_limit(spec, len(rows))
        limit = min(limit, EPOCHS * family.epoch) if spec.generations is None else limit
        islands, _ = settle(problem, plan)
        for first in range(0, limit, family.epoch):
            generations = range(first, min(limit, first + family.epoch))
            islands, _ = evolve(problem, plan, islands, generations, pool)
        genomes += list(joint_archive(islands).genomes)
    fits = sorted(map(problem.decode, genomes), key=lambda fit: fit.predictor.size)
    points = []
    for fit in fits:
        seen = ~np.isnan(fit.validation)
        scored = score(fit.validation[seen], sample.defaults[seen], sample.weights[seen])
        points.append((scored.metrics.loss, fit.predictor.size))
    return [fits[position] for position in non_dominated(np.reshape(points, (-1, 2)))]
