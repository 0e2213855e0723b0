"""What a spec leaves open, settled for one book; and what it asks that can't be done."""

import math

from riskfront.data.book import Book
from riskfront.data.names import find_column, match_column
from riskfront.data.spec import BookSpec
from riskfront.errors import RiskfrontError, validating
from riskfront.jobs.islands import Plan
from riskfront.jobs.spec import MIN_ISLAND, RunSpec
from riskfront.models.families import family_named
from riskfront.models.problem import Family
from riskfront.optimizers.table import BUILT_IN as BUILT_IN_OPTIMIZERS
from riskfront.optimizers.table import PYMOO, optimizer_named

NO_SEARCH = "none"
ISLAND = 256
"""The default size of an island, in a population that can fill two of them."""
MIN_EPOCHS, MAX_EPOCHS = 2, 24
ISLANDS_PER_EPOCH = 16


def check_pairing(spec: RunSpec) -> Family:
    """Refuse a family that can't take the spec's optimizer, grades or constraints."""
    family = family_named(spec.family)
    optimizer = spec.optimizer or family.optimizers[0]
    if optimizer not in family.optimizers:
        ours = optimizer == NO_SEARCH or optimizer in BUILT_IN_OPTIMIZERS
        searched = family.optimizers != (NO_SEARCH,)
        if ours or not searched or (optimizer.startswith(PYMOO) and not family.real_genome):
            valid = ", ".join([*family.optimizers, *([f"{PYMOO}NAME"] * family.real_genome)])
            raise RiskfrontError(
                f"the {spec.family} family can't use the optimizer {optimizer!r}; it takes {valid}"
            )
        optimizer_named(optimizer)
    if spec.grades and not family.takes_grades:
        raise RiskfrontError(
            f"the {spec.family} family has no ordered grades: use --bad and --good, "
            "or --family mamdani or anfis"
        )
    if (spec.increasing or spec.decreasing) and not family.takes_monotone:
        raise RiskfrontError(f"the {spec.family} family can't promise --increasing or --decreasing")
    return family


def settled(spec: RunSpec, book: Book) -> RunSpec:
    family = check_pairing(spec)
    population = spec.population or max(family.population, MIN_ISLAND * (spec.islands or 1))
    changes = book.spec.model_dump(include=set(BookSpec.model_fields)) | {
        "optimizer": spec.optimizer or family.optimizers[0],
        "population": population,
        "islands": spec.islands or max(1, 2 * (population // (2 * ISLAND))),
        "increasing": _numbers(spec.increasing, book),
        "decreasing": _numbers(spec.decreasing, book),
        "factors": _factors(spec, book),
    }
    with validating("settings"):
        return RunSpec.model_validate(spec.model_dump() | changes)


def _numbers(names: tuple[str, ...], book: Book) -> tuple[str, ...]:
    numeric = [column.name for column in book.loans.schema.columns if column.kind == "number"]
    found = []
    for name in names:
        if not (exact := match_column(name, numeric)):
            raise RiskfrontError(f"{name!r} is not a numeric input column, so it can't be monotone")
        found.append(exact)
    return tuple(found)


def _factors(spec: RunSpec, book: Book) -> dict[str, tuple[str, ...]]:
    """A factor may name a column that is kept out of the model, but not one that isn't there."""
    known = [*book.loans.schema.positions, *book.roles.columns, *book.spec.ignore]
    return {
        factor: tuple(find_column(name, dict.fromkeys(known), "--factors") for name in names)
        for factor, names in spec.factors.items()
    }


def plan_of(spec: RunSpec) -> Plan:
    assert spec.optimizer and spec.population and spec.islands, "the spec is settled"
    share, extra = divmod(spec.population, spec.islands)
    populations = tuple(share + (island < extra) for island in range(spec.islands))
    return Plan(spec.optimizer, populations, family_named(spec.family).size_price, spec.seed)


def generation_limit(spec: RunSpec, loans: int) -> int:
    """Give the generations asked for, or as many whole epochs as the family's budget buys."""
    if spec.optimizer == NO_SEARCH:
        return 0
    if spec.generations is not None:
        return spec.generations
    family = family_named(spec.family)
    return family.epoch * min(max(_affordable(family, loans), MIN_EPOCHS), MAX_EPOCHS)


def epoch_end(spec: RunSpec, loans: int, generation: int) -> int:
    """Give the generation at which the islands next meet.

    On a small book, several epochs pass as one, so that a meeting stays cheap beside the work.
    The lengths run 1, 1, 1, 1, 2, 2, 4, 4… up to a limit. A meeting keeps every island waiting
    while the coordinator attends to each, so many islands start further along.
    """
    family = family_named(spec.family)
    done = generation // family.epoch
    wanted = max(done // 2, (spec.islands or 1) // ISLANDS_PER_EPOCH)
    cheapness = _affordable(family, loans) // (2 * MAX_EPOCHS)
    length = 1 << max(0, min(wanted, cheapness).bit_length() - 1)
    return (done // length + 1) * length * family.epoch


def _affordable(family: Family, loans: int) -> int:
    return math.ceil(family.budget / (loans * family.population * family.epoch))
