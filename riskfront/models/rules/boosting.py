"""The kernel that grows one member of the committee: gradient boosting of fuzzy rules.

Each step draws half the loans and a few columns, builds the rule that best explains their
residuals one condition at a time, and adds a fraction of its Newton step.
"""

import numpy as np
from numba import njit

from riskfront.arrays import Floats, Ints
from riskfront.models.rules.genome import GAPS, MAX_CONDITIONS, fire, flipped, unpack, wide
from riskfront.models.rules.splitting import RIDGE, Totals, best_condition, newton_step

FIRST_RATE, LAST_RATE = 0.05, 0.6
"""The share of each Newton step that is taken. It grows, so a noisy book stops while steps are
small, and a book with fine detail still gets to it."""
COLUMN_SHARE = 0.2
TOLL_LEFT = 0.7
CHECK_EVERY = 10
MAX_DRAWN = 6_000
"""The most loans of each class that one step looks at."""

Outcomes = tuple[Floats, Floats, Ints, Ints, Ints]


@njit(cache=True, error_model="numpy", nogil=True)
def boost(
    grid: tuple[Floats, Floats, Ints, Floats, Ints],
    outcomes: Outcomes,
    base: float,
    toll: float,
    max_steps: int,
    seed: int,
) -> tuple[Ints, Floats, Floats]:
    """Give the rules, each one's (intercept, weight), and the validation loss every few steps.

    `grid` is (values, knots, bins, bin means, column table). `outcomes` is (defaults, weights, good
    training loans, bad training loans, validation loans). Log-odds start at `base`. A column must
    gain more than `toll` to be used, and less each time that it has been. It stops once the
    validation loss has not fallen for a while.
    """
    values, knots, _, _, columns = grid
    np.random.seed(seed)  # numba's own stream, apart from NumPy's
    rules = np.zeros((max_steps, MAX_CONDITIONS), dtype=np.int64)
    steps = np.zeros((max_steps, 2))
    losses = np.empty(max_steps // CHECK_EVERY)
    steps[0, 0] = base
    scores = np.full(values.shape[1], base, dtype=np.float32)
    strengths = np.empty(len(scores), dtype=np.float32)
    drawn = np.empty(2 * MAX_DRAWN + 2, dtype=np.int64)
    moments = np.empty((len(drawn), 3))
    order = np.arange(len(columns))
    tried = max(3, int(COLUMN_SHARE * len(order)))
    tolls = np.full(len(order), toll)
    best_check = 0
    for step in range(max_steps):
        count, totals = _draw(outcomes, scores, drawn, moments)
        strengths[:] = 1
        gain = gf = hf = hff = 0.0
        for slot in range(min(MAX_CONDITIONS, len(order))):
            free = len(order) - slot  # the rule's own columns wait at the end of `order`
            choice = order[: min(tried, free)]
            for place in range(len(choice)):
                other = place + int(np.random.random() * (free - place))
                order[place], order[other] = order[other], order[place]
            condition, place, new_gain = best_condition(
                grid, drawn[:count], moments, choice, tolls, totals
            )
            if new_gain <= gain:
                break
            # Alone, a condition and its opposite gain the same; either may suit what follows.
            if slot == 0 and not columns[unpack(condition)[1], GAPS] and np.random.random() < 0.5:
                condition = flipped(condition, columns)
            order[place], order[free - 1] = order[free - 1], order[place]
            rules[step, slot], gain = condition, new_gain
            tolls[unpack(condition)[1]] *= TOLL_LEFT
            fire(values, knots, condition, wide(0), strengths)
            count, gf, hf, hff = _narrow(strengths, drawn[:count], moments)
        rate = min(FIRST_RATE * (1 + step / 200), LAST_RATE)
        weight = rate * newton_step(gf, hf, hff, totals)[0]
        intercept = rate * totals[0] / (totals[1] + RIDGE) - weight * hf / totals[1]
        steps[step, 0] += intercept
        steps[step, 1] = weight
        for loan in range(len(scores)):
            scores[loan] += np.float32(intercept) + np.float32(weight) * strengths[loan]
        if (step + 1) % CHECK_EVERY == 0:
            check = step // CHECK_EVERY
            losses[check] = _validation_loss(outcomes, scores)
            if losses[check] < losses[best_check]:
                best_check = check
            if check > 1.3 * best_check + 6:
                return rules[: step + 1], steps[: step + 1], losses[: check + 1]
    return rules, steps, losses


@njit(cache=True, error_model="numpy")
def _draw(outcomes: Outcomes, scores: Floats, drawn: Ints, moments: Floats) -> tuple[int, Totals]:
    """Fill in some loans and their moments. Give their number, and their totals."""
    defaults, weights, goods, bads, _ = outcomes
    count, gradient, curvature, squares = 0, 0.0, 1e-9, 0.0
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
            squares += moments[count, 0] ** 2
            count += 1
    return count, (gradient, curvature, squares / curvature)


@njit(cache=True, error_model="numpy")
def _narrow(strengths: Floats, drawn: Ints, moments: Floats) -> tuple[int, float, float, float]:
    """Keep the loans on which the rule still fires. Give their number, and their total moments."""
    kept, gf, hf, hff = 0, 0.0, 0.0, 0.0
    for index in range(len(drawn)):
        loan = drawn[index]
        if strengths[loan] > 0 and moments[index, 2] > 0:
            # The firing before this condition was h f² over h f.
            degree = strengths[loan] * moments[index, 1] / moments[index, 2]
            drawn[kept] = loan
            moments[kept, 0] = moments[index, 0] * degree
            moments[kept, 1] = moments[index, 1] * degree
            moments[kept, 2] = moments[index, 2] * degree * degree
            gf, hf, hff = gf + moments[kept, 0], hf + moments[kept, 1], hff + moments[kept, 2]
            kept += 1
    return kept, gf, hf, hff


@njit(cache=True)
def _validation_loss(outcomes: Outcomes, scores: Floats) -> float:
    defaults, weights, _, _, loans = outcomes
    total = 0.0
    for loan in loans:
        against = -scores[loan] if defaults[loan] else scores[loan]
        total += weights[loan] * (max(against, 0) + np.log1p(np.exp(-abs(against))))
    return total
