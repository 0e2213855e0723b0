"""The kernel that grows one member of the committee: gradient boosting of fuzzy rules.

Each step draws some loans and columns, builds the rule that best explains their residuals one
condition at a time, and adds a fraction of its Newton step. Conditions are compared on
histograms, in which a bin's loans all count as the bin's mean; the update uses exact firings.
"""

import numpy as np
from numba import njit

from riskfront.arrays import Floats, Ints
from riskfront.models.rules.genome import (
    MAX_CONDITIONS,
    MISSING,
    RAMP,
    SET,
    fire,
    pack,
    pack_knots,
    unpack,
    unpack_knots,
)
from riskfront.models.rules.grid import GAP_BIN

CHECK_EVERY = 10
MAX_DRAWN = 6_000
"""The most loans of each class that one step looks at."""
RAMPS_TRIED = 12
GROUP_PRIOR = 5.0
"""Curvature added to a group before groups are ordered, which pulls rare ones to the middle."""


@njit(cache=True, error_model="numpy", nogil=True)
def boost(
    grid: tuple[Floats, Floats, Ints, Floats, Ints],
    outcomes: tuple[Floats, Floats, Ints, Ints, Ints],
    style: tuple[int, float, float, float, float, int],
    seed: int,
) -> tuple[Ints, Floats, Floats]:
    """Give the rules, each one's (intercept, weight), and the validation loss every few steps.

    `grid` is (values, knots, bins, bin means, the space's column table). `outcomes` is (defaults,
    weights, good training loans, bad training loans, validation loans). It stops once the
    validation loss has not fallen for a while.
    """
    values, knots, bins, means, columns = grid
    defaults, weights, goods, bads, held = outcomes
    depth, rate, ridge, charge, column_share, max_steps = style
    np.random.seed(seed)  # numba's own stream, apart from NumPy's
    rules = np.zeros((max_steps, MAX_CONDITIONS), dtype=np.int64)
    steps = np.zeros((max_steps, 2))
    losses = np.empty(max_steps // CHECK_EVERY)
    good_weight = bad_weight = 1e-9
    for loan in goods:
        good_weight += weights[loan]
    for loan in bads:
        bad_weight += weights[loan]
    steps[0, 0] = np.log(bad_weight / good_weight)
    scores = np.full(len(defaults), steps[0, 0], dtype=np.float32)
    strengths = np.empty(len(defaults), dtype=np.float32)
    drawn = np.empty(len(defaults), dtype=np.int64)
    moments = np.empty((len(defaults), 3))
    order = np.arange(len(columns))
    tried = max(min(len(order), 3), int(column_share * len(order)))
    best_check = 0
    for step in range(max_steps):
        count = 0
        gradient = curvature = 0.0
        for loans in (goods, bads):
            # Hop through the class at random; weights make up for a class that is thinned more.
            stride = max(2.0, len(loans) / MAX_DRAWN)
            for hop in range(int(len(loans) / stride + 0.5)):
                loan = loans[min(len(loans) - 1, int((hop + np.random.random()) * stride))]
                pd = 1 / (1 + np.exp(-scores[loan]))
                weight = weights[loan] * stride / 2
                drawn[count] = loan
                moments[count, 0] = weight * (defaults[loan] - pd)
                moments[count, 1] = moments[count, 2] = weight * max(pd * (1 - pd), 1e-6)
                gradient += moments[count, 0]
                curvature += moments[count, 1]
                count += 1
        totals = (gradient, curvature, ridge)
        strengths[:] = 1
        gain = mean = newton = 0.0
        free = len(order)
        for slot in range(min(depth, len(order))):
            for place in range(min(tried, free)):
                other = place + int(np.random.random() * (free - place))
                order[place], order[other] = order[other], order[place]
            choice = order[: min(tried, free)]
            histogram = _histogram(bins, drawn[:count], moments, choice)
            condition, place, new_gain = _best(histogram, choice, knots, means, columns, totals)
            if new_gain <= gain + (charge if slot else 0.0):
                break
            if slot + 1 < depth and np.random.random() < 0.5:
                condition = _opposite(condition, columns) if slot == 0 else condition
            free -= 1
            order[place], order[free] = order[free], order[place]
            rules[step, slot] = condition
            fire(values, knots, condition, np.int64(0), strengths)
            # Narrow the moments (g f, h f, h f²) to the loans on which the rule still fires.
            kept = 0
            sum_gf = sum_hf = sum_hff = 0.0
            for index in range(count):
                loan = drawn[index]
                if strengths[loan] > 0:
                    degree = strengths[loan] * moments[index, 1] / moments[index, 2]
                    drawn[kept] = loan
                    moments[kept, 0] = moments[index, 0] * degree
                    moments[kept, 1] = moments[index, 1] * degree
                    moments[kept, 2] = moments[index, 2] * degree * degree
                    sum_gf += moments[kept, 0]
                    sum_hf += moments[kept, 1]
                    sum_hff += moments[kept, 2]
                    kept += 1
            count = kept
            mean = sum_hf / curvature
            newton = (sum_gf - gradient * mean) / (sum_hff - sum_hf * mean + ridge)
            gain = new_gain
        intercept = rate * (gradient / (curvature + ridge) - newton * mean)
        steps[step, 0] += intercept
        steps[step, 1] = rate * newton
        shift, weight32 = np.float32(intercept), np.float32(rate * newton)
        for loan in range(len(scores)):
            scores[loan] += shift + weight32 * strengths[loan]
        if (step + 1) % CHECK_EVERY == 0:
            check = step // CHECK_EVERY
            losses[check] = _loss(scores, defaults, weights, held)
            if losses[check] < losses[best_check]:
                best_check = check
            if check > 1.3 * best_check + 6:
                return rules[: step + 1], steps[: step + 1], losses[: check + 1]
    return rules, steps, losses


@njit(cache=True)
def _loss(scores: Floats, defaults: Floats, weights: Floats, loans: Ints) -> float:
    total = 0.0
    for loan in loans:
        against = -scores[loan] if defaults[loan] else scores[loan]
        total += weights[loan] * (max(against, 0) + np.log1p(np.exp(-abs(against))))
    return total


@njit(cache=True)
def _opposite(condition: int, columns: Ints) -> int:
    kind, column, shape = unpack(condition)
    if kind == SET:
        return condition ^ columns[column, 1]
    if columns[column, 2]:
        return condition
    rise_start, rise_end, fall_start, fall_end = unpack_knots(shape)
    return pack(kind, column, pack_knots(fall_start, fall_end, rise_start, rise_end))


@njit(cache=True)
def _histogram(bins: Ints, loans: Ints, moments: Floats, choice: Ints) -> Floats:
    histogram = np.zeros((len(choice), GAP_BIN + 1, 3))
    for index in range(len(loans)):
        loan = np.uint64(loans[index])
        gf, hf, hff = moments[index, 0], moments[index, 1], moments[index, 2]
        for place in range(len(choice)):
            cell = bins[loan, np.uint64(choice[place])]
            histogram[place, cell, 0] += gf
            histogram[place, cell, 1] += hf
            histogram[place, cell, 2] += hff
    return histogram


@njit(cache=True, error_model="numpy")
def _gain(gf: float, hf: float, hff: float, totals: tuple[float, float, float]) -> float:
    """Twice the loss that a Newton step on this firing and the intercept would save."""
    gradient, curvature, ridge = totals
    mean = hf / curvature
    return (gf - gradient * mean) ** 2 / (hff - hf * mean + ridge)


@njit(cache=True, error_model="numpy")
def _best(
    histogram: Floats,
    choice: Ints,
    knots: Floats,
    means: Floats,
    columns: Ints,
    totals: tuple[float, float, float],
) -> tuple[int, int, float]:
    """Give the best condition, its column's place in `choice`, and its gain."""
    best, best_place, best_gain = 0, 0, 0.0
    below = np.zeros((GAP_BIN + 1, 3))
    ranked = np.empty(GAP_BIN, dtype=np.int64)
    keys = np.empty(GAP_BIN)
    for place in range(len(choice)):
        column, cells = choice[place], histogram[place]
        count, occupied = columns[column, 0], columns[column, 1]
        for cell in range(count + 1):
            for moment in range(3):
                below[cell + 1, moment] = below[cell, moment] + cells[cell, moment]
        all_gf, all_hf, all_hff = below[count + 1, 0], below[count + 1, 1], below[count + 1, 2]
        if occupied:
            for group in range(count):
                key = (cells[group, 0] - all_gf * cells[group, 1] / all_hf) / (
                    cells[group, 2] + GROUP_PRIOR
                )
                rank = group
                while rank and keys[rank - 1] > key:
                    keys[rank], ranked[rank] = keys[rank - 1], ranked[rank - 1]
                    rank -= 1
                keys[rank], ranked[rank] = key, group
            shape, gf, hf, hff = 0, 0.0, 0.0, 0.0
            for group in ranked[:count]:
                shape |= 1 << group & occupied
                gf, hf, hff = gf + cells[group, 0], hf + cells[group, 1], hff + cells[group, 2]
                if shape == 0 or shape == occupied:
                    continue
                inside = _gain(gf, hf, hff, totals)
                outside = _gain(all_gf - gf, all_hf - hf, all_hff - hff, totals)
                if max(inside, outside) > best_gain:
                    best = pack(
                        np.int64(SET), column, shape if inside > outside else occupied ^ shape
                    )
                    best_place, best_gain = place, max(inside, outside)
            continue
        gain = _gain(cells[GAP_BIN, 0], cells[GAP_BIN, 1], cells[GAP_BIN, 2], totals)
        if gain > best_gain:
            best, best_place, best_gain = pack(np.int64(MISSING), column, np.int64(0)), place, gain
        for _ in range(min(RAMPS_TRIED, count * (count - 1) // 2)):
            start = int(np.random.random() * (count - 1))
            end = start + 1 + int(np.random.random() ** 2 * (count - 1 - start))
            gf, hf = all_gf - below[end + 1, 0], all_hf - below[end + 1, 1]
            hff = hff_once = all_hff - below[end + 1, 2]
            for cell in range(start + 1, end + 1):
                degree = (means[column, cell] - knots[column, start]) / (
                    knots[column, end] - knots[column, start]
                )
                gf += cells[cell, 0] * degree
                hf += cells[cell, 1] * degree
                hff_once += cells[cell, 2] * degree
                hff += cells[cell, 2] * degree * degree
            rising = _gain(gf, hf, hff, totals)
            falling = _gain(all_gf - gf, all_hf - hf, all_hff - 2 * hff_once + hff, totals)
            if max(rising, falling) > best_gain:
                shape = (start << 5 | end) << (10 if rising > falling else 0)
                best = pack(np.int64(RAMP), column, shape)
                best_place, best_gain = place, max(rising, falling)
    return best, best_place, best_gain
