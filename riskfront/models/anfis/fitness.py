"""Reading genomes, firing rules and solving their consequents, for whole batches.

Inputs are float32 (inputs, loans), standardised. A genome has one block of genes from 0 to 1 for
each first-level network: the number of rules, the number of premise inputs, which those are, a
centre and a width for each rule and premise, and a gate for each input. An input whose gate is
above a half is in the consequents.
"""

from typing import NamedTuple

import numpy as np
from numba import njit

from riskfront.arrays import Floats, Ints

RULES = 4
PREMISES = 3
CHOICES = 2
CENTRES = CHOICES + PREMISES
WIDTHS = CENTRES + RULES * PREMISES
GATES = WIDTHS + RULES * PREMISES
REACH = 2.5
"""Centres lie within this many standard deviations of the mean."""
NARROWEST, WIDEST = 0.3, 3.0
BLOCK = 512


class Training(NamedTuple):
    """The loans to fit, and how.

    `ridge` pulls each input's mean slope towards 0, and `likeness` pulls the rules' slopes towards
    that mean. Both count in loans.
    """

    inputs: Floats
    targets: Floats
    weights: Floats
    sigmoid: bool
    ridge: float
    likeness: float


class Layout(NamedTuple):
    """One network. `centres` and `widths` are (rules, premises); the others list inputs."""

    premises: Ints
    centres: Floats
    widths: Floats
    linear: Ints


@njit(cache=True)
def layout_of(genes: Floats, first: int, max_size: int, sigmoid: bool) -> Layout:
    """Read one block, whose inputs are numbered from `first`. Weak gates give way to size."""
    gates = genes[GATES:]
    rules = min(2 + int(genes[0] * (RULES - 1)), RULES, max_size)
    room = max_size // rules
    premises = np.empty(PREMISES, dtype=np.int64)
    centres, widths = np.empty((rules, PREMISES)), np.empty((rules, PREMISES))
    count = 0
    for slot in range(min(1 + int(genes[1] * PREMISES), PREMISES, room) if rules > 1 else 0):
        premises[count] = first + min(int(genes[CHOICES + slot] * len(gates)), len(gates) - 1)
        mean = 0.0
        for rule in range(rules):
            centres[rule, count] = (2 * genes[CENTRES + rule * PREMISES + slot] - 1) * REACH
            stretch = genes[WIDTHS + rule * PREMISES + slot]
            widths[rule, count] = NARROWEST * (WIDEST / NARROWEST) ** stretch
            mean += centres[rule, count] / rules
        for rule in range(rules):
            if sigmoid and centres[rule, count] < mean:
                widths[rule, count] *= -1
        fresh = True
        for earlier in range(count):
            fresh &= premises[earlier] != premises[count]
        count += fresh

    linear = np.empty(len(gates), dtype=np.int64)
    chosen = 0
    for gate in range(len(gates)):
        stronger = 0
        for other in range(len(gates)):
            stronger += gates[other] > gates[gate] or (gates[other] == gates[gate] and other < gate)
        if (gates[gate] > 0.5 or rules == 1) and stronger < room - count:
            linear[chosen] = first + gate
            chosen += 1
    centres, widths = centres[:, :count].copy(), widths[:, :count].copy()
    return Layout(premises[:count], centres, widths, linear[:chosen])


@njit(cache=True, error_model="numpy")
def shares_of(training: Training, layout: Layout) -> Floats:
    """Give float32 (rules, loans): each rule's share of a loan's total firing."""
    rules, loans = len(layout.centres), len(training.targets)
    shares = np.empty((rules, loans), dtype=np.float32)
    firings, totals = np.empty((rules, BLOCK)), np.empty(BLOCK)
    for start in range(0, loans, BLOCK):
        count = min(BLOCK, loans - start)
        totals[:] = 1e-300
        for rule in range(rules):
            firing = firings[rule]
            firing[:] = 1.0
            for slot in range(len(layout.premises)):
                values = training.inputs[layout.premises[slot], start : start + count]
                centre, scale = layout.centres[rule, slot], 1 / layout.widths[rule, slot]
                if training.sigmoid:
                    for loan in range(count):
                        firing[loan] *= 1 + np.exp((centre - values[loan]) * scale)
                else:
                    for loan in range(count):
                        z = (values[loan] - centre) * scale
                        firing[loan] *= 1 + (z * z) * (z * z)
            for loan in range(count):
                firing[loan] = 1 / firing[loan]
                totals[loan] += firing[loan]
        for rule in range(rules):
            firing, share = firings[rule], shares[rule, start : start + count]
            for loan in range(count):
                # Tiny shares would turn into slow subnormal numbers when multiplied.
                share[loan] = firing[loan] / totals[loan] + 1e-12
    return shares


@njit(cache=True, error_model="numpy")
def normal_equations(training: Training, shares: Floats, linear: Ints) -> Floats:
    """Give the penalised Gram matrix of the features, with the target as its last row and column.

    A rule's features are its share, and its share times each of the `linear` inputs.
    """
    rules, loans = shares.shape
    terms = len(linear) + 1
    count = rules * terms
    gram, roots = np.zeros((count + 1, count + 1)), np.empty(BLOCK, dtype=np.float32)
    for start in range(0, loans, BLOCK):
        end = min(start + BLOCK, loans)
        features = np.empty((count + 1, end - start), dtype=np.float32)
        for loan in range(end - start):
            roots[loan] = np.sqrt(training.weights[start + loan])
        _multiply(features[count], roots, training.targets[start:end])
        for rule in range(rules):
            share = features[rule * terms]
            _multiply(share, roots, shares[rule, start:end])
            for term in range(1, terms):
                values = training.inputs[linear[term - 1], start:end]
                _multiply(features[rule * terms + term], share, values)
        products = np.dot(features, features.T)
        for row in range(count + 1):
            for column in range(count + 1):
                gram[row, column] += products[row, column]
    for term in range(terms):
        # The constants are free to differ, and are held only enough to keep the system regular.
        ridge, likeness = (training.ridge, training.likeness) if term else (1e-3, 1.0)
        for rule in range(term, count, terms):
            gram[rule, rule] += likeness
            for other in range(term, count, terms):
                gram[rule, other] += ridge / rules**2 - likeness / rules
    return gram


@njit(cache=True)
def _multiply(result: Floats, left: Floats, right: Floats) -> None:
    for loan in range(len(result)):
        result[loan] = left[loan] * right[loan]


@njit(cache=True, error_model="numpy")
def solve(gram: Floats) -> tuple[Floats, float]:
    """Give the consequents and the penalised squared error, by elimination."""
    count = len(gram) - 1
    work = gram.copy()
    for pivot in range(count):
        work[pivot, pivot] = max(work[pivot, pivot], 1e-7 * gram[pivot, pivot], 1e-12)
        for row in range(pivot + 1, count + 1):
            factor = work[pivot, row] / work[pivot, pivot]
            source, target = work[pivot, row:], work[row, row:]
            for column in range(len(target)):
                target[column] -= factor * source[column]
    consequents = np.empty(count)
    for row in range(count - 1, -1, -1):
        total = work[row, count]
        for column in range(row + 1, count):
            total -= work[row, column] * consequents[column]
        consequents[row] = total / work[row, row]
    return consequents, max(work[count, count], 0.0)


@njit(cache=True)
def rule_outputs(inputs: Floats, linear: Ints, consequents: Floats) -> Floats:
    """Give float32 (rules, loans): what each rule's formula makes of each loan."""
    terms = len(linear) + 1
    outputs = np.empty((len(consequents) // terms, inputs.shape[1]), dtype=np.float32)
    for rule in range(len(outputs)):
        output = outputs[rule]
        output[:] = consequents[rule * terms]
        for term in range(1, terms):
            slope, values = np.float32(consequents[rule * terms + term]), inputs[linear[term - 1]]
            for loan in range(len(output)):
                output[loan] += slope * values[loan]
    return outputs


@njit(cache=True, nogil=True, error_model="numpy")
def evaluate(genomes: Floats, training: Training, bounds: Ints, max_size: int) -> Floats:
    """Give (candidates, 2) of the mean squared error, and the size of the first-level networks.

    Network k has the inputs from `bounds[k]` to `bounds[k + 1]`, and at most `max_size`. Several
    are joined by a straight line here; only decoding fits the network that joins them.
    """
    objectives = np.empty((len(genomes), 2))
    networks, loans = len(bounds) - 1, len(training.targets)
    # A constant, each network's output and the target, all times the root of the weight
    joined = np.empty((networks + 2, loans))
    for loan in range(loans):
        joined[0, loan] = np.sqrt(training.weights[loan])
        joined[-1, loan] = joined[0, loan] * training.targets[loan]
    for candidate in range(len(genomes)):
        size, error = 0, 0.0
        for k in range(networks):
            genes = genomes[candidate, k * GATES + bounds[k] : (k + 1) * GATES + bounds[k + 1]]
            layout = layout_of(genes, bounds[k], max_size, training.sigmoid)
            size += layout.centres.size + len(layout.centres) * len(layout.linear)
            shares = shares_of(training, layout)
            consequents, error = solve(normal_equations(training, shares, layout.linear))
            if networks > 1:
                formulas = rule_outputs(training.inputs, layout.linear, consequents)
                for loan in range(loans):
                    output = 0.0
                    for rule in range(len(shares)):
                        output += shares[rule, loan] * formulas[rule, loan]
                    joined[k + 1, loan] = joined[0, loan] * output
        if networks > 1:
            _, error = solve(np.dot(joined, joined.T))
        objectives[candidate, 0], objectives[candidate, 1] = error / loans, size
    return objectives
