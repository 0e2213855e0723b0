"""An expert's rules as the nearest genomes that the space has."""

from collections.abc import Sequence

import numpy as np

from riskfront.arrays import Ints
from riskfront.data.schema import Loans
from riskfront.models.mamdani.genome import RuleBaseSpace, code_of, unpack
from riskfront.models.partition import HIGH, LOW, MEDIUM, MISSING, Partition
from riskfront.models.rule_list import Condition, Missing, Ramp, Rule


def seed_genomes(
    rules: Sequence[Rule], partitions: Sequence[Partition], space: RuleBaseSpace, loans: Loans
) -> Ints:
    """Give the whole rule base first, then each rule alone, so that they enter at every size.

    A column has one partition, so where two rules place the same edge, the later one stands.
    """
    rules = [rule for rule in rules if rule.weight]
    groups = [rules[: space.shape.rules], *([rule] for rule in rules[: space.shape.rules])]
    genomes = [_genome(group, partitions, space, loans) for group in groups]
    valid = [genome for genome in genomes if genome[1]]
    return np.array(valid, dtype=np.uint8).reshape(-1, len(space.blank))


def _genome(
    rules: Sequence[Rule], partitions: Sequence[Partition], space: RuleBaseSpace, loans: Loans
) -> Ints:
    columns = {partition.scale.column.name: place for place, partition in enumerate(partitions)}
    genome = space.blank.copy()
    slots, knots = unpack(genome, space.shape)
    for slot, rule in zip(slots, rules, strict=False):
        slot[0] = round((rule.weight + 2) / 4 * (space.shape.classes - 1))
        usable = [condition for condition in rule.conditions if condition.column in columns]
        for gene, condition in enumerate(usable[: space.shape.length], start=1):
            column = columns[condition.column]
            term = _place(condition, partitions[column], knots[column], loans)
            if term != MISSING or partitions[column].scale.gaps:
                slot[gene] = code_of(column, term)
    return space.repaired(genome)


def _place(condition: Condition, partition: Partition, knots: Ints, loans: Loans) -> int:
    """Move the column's knots to match the condition, and give the set that then stands for it."""
    if isinstance(condition, Missing):
        return MISSING
    if isinstance(condition, Ramp):
        edges = [*(condition.rises or ()), *(condition.falls or ())]
        grid = np.array(partition.scale.knots)
        places = np.abs(grid - np.array(edges)[:, None]).argmin(axis=1)
        for end in range(0, len(edges), 2):
            if edges[end] == edges[end + 1]:  # a step must leave the next knot up above it
                places[end : end + 2] = max(np.searchsorted(grid, edges[end], "right") - 1, 0)
        term = MEDIUM if len(edges) == 4 else HIGH if condition.rises else LOW
    else:
        wanted = condition.degrees(loans)

        def distance(choice: tuple[int, int]) -> float:
            nearest = partition.condition(choice[0], np.full(4, choice[1]))
            return float(np.abs(nearest.degrees(loans) - wanted).sum())

        cuts = range(partition.count - 1)
        term, cut = min(((side, cut) for side in (LOW, HIGH) for cut in cuts), key=distance)
        places = np.full(2, cut)
    if term == LOW:
        knots[:] = *places, *np.maximum(knots[2:], places[1])
    elif term == HIGH:
        knots[:] = *np.minimum(knots[:2], places[0]), *places
    else:
        knots[:] = places
    return term
