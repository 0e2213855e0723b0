"""An expert's rules as the rule lists' conditions.

    if duration is high and savings is not "none" then risk is high
    if age < 25 and purpose is car or furniture then bad

A rule's weight is its conclusion, from -2 for a very low risk to 2 for a very high one.
"""

import numpy as np

from riskfront.data.schema import Column, Loans
from riskfront.errors import RiskfrontError
from riskfront.models.expert.scanner import NUMBER, Scanner
from riskfront.models.partition import HIGH, LOW, MEDIUM, Partition
from riskfront.models.rule_list import Condition, Missing, OneOf, Ramp, Rule, number_text
from riskfront.models.rules.grid import make_grid

MAX_LENGTH = 200_000
MAX_QUANTILE_LOANS = 50_000

WORDS = {
    LOW: "low|small|short|young|few",
    MEDIUM: "medium|moderate|average|middle|mid",
    HIGH: "high|large|long|old|many|big",
}
GAP = "missing|empty|blank|null"
NOT = "not|none of|neither"

COMPARISONS = {
    "at least": r">=|≥|at least|(?:no|not) less than",
    "at most": r"<=|≤|at most|up to|(?:no|not) more than",
    "above": r">|above|over|(?:more|greater|higher) than|exceeds",
    "below": r"<|below|under|(?:less|lower|fewer) than",
}
OPPOSITES = {"at least": "below", "below": "at least", "above": "at most", "at most": "above"}
CONCLUSIONS = {
    "very low": -2.0,
    "low|good|safe|accept(?:ed)?|approved?": -1.0,
    WORDS[MEDIUM]: 0.0,
    "very high": 2.0,
    "high|bad|risky|reject(?:ed)?|refused?|declined?|default": 1.0,
}
SUBJECT = r"(?:the )?(?:(?:credit |default )?risk(?: level)?|pd|loan|probability of default)"


def parse_rules(text: str, loans: Loans) -> tuple[Rule, ...]:
    """Read the rules. Words such as "high" get their numbers from the spread of `loans`."""
    if len(text) > MAX_LENGTH:
        raise RiskfrontError(f"the rules are longer than {MAX_LENGTH:,} characters")
    scanner = Scanner(text)
    rules = []
    while True:
        while scanner.take(r"(?:#|//)[^\n]*|[.;]"):
            pass
        if scanner.finished:
            break
        rules.append(_rule(scanner, loans))
    if not rules:
        raise RiskfrontError("the rules are empty; one reads: if age is low then risk is high")
    return tuple(rules)


def _rule(scanner: Scanner, loans: Loans) -> Rule:
    scanner.take(r"[-*•]|(?:rule\s*|r)?\d+\s*[.):]?")
    if not scanner.take("if|when"):
        scanner.fail('a rule starts with "if", and a comment with "#"')
    conditions = [_condition(scanner, loans)]
    while scanner.take(r",?\s*(?:and|&&?)"):
        conditions.append(_condition(scanner, loans))
    if not scanner.take(r",?\s*(?:then|->|=>|→)"):
        scanner.fail('expected "and" or "then"; for "or" between two columns, write two rules')
    if scanner.take(SUBJECT):
        scanner.take("is|==?|:")
    weight = next((level for pattern, level in CONCLUSIONS.items() if scanner.take(pattern)), None)
    if weight is None:
        scanner.fail('expected "risk is" and very low, low, medium, high or very high')
    scanner.take("risk")
    return Rule(conditions=tuple(dict.fromkeys(conditions)), weight=weight)


def _condition(scanner: Scanner, loans: Loans) -> Condition:
    names = loans.schema.positions
    name = scanner.take_name(names)
    bracketed = name is None and scanner.take(r"\(")
    name = name or scanner.take_name(names)
    if name is None:
        scanner.fail("expected one of the model's input columns", names)
    column = loans.schema.column(name)
    negated = bool(scanner.take("!=|<>|≠|isn't"))
    if not negated:
        scanner.take("is|are|==?(?![<>])|equals")
    if column.kind == "category":
        condition: Condition = _categories(scanner, column, negated)
    else:
        condition = _number(scanner, column, loans, negated)
    if bracketed and not scanner.take(r"\)"):
        scanner.fail('expected ")"')
    return condition


def _categories(scanner: Scanner, column: Column, negated: bool) -> OneOf:
    # A category may itself start with "not", "in" or a bracket, so it is tried at every step.
    closing = None
    levels = _level(scanner, column)
    if not levels:
        negated ^= bool(scanner.take(NOT))
        levels = _level(scanner, column)
    if not levels:
        scanner.take("in|(?:one|any) of|either")
        levels = _level(scanner, column)
    if not levels:
        closing = scanner.take(r"[(\[{]")
        levels = _level(scanner, column)
    if not levels:
        scanner.fail(f"expected a category of {column.name}", column.levels)
    while scanner.take(r",?\s*n?or|,(?!\s*(?:and|then)\b)"):
        if not (more := _level(scanner, column)):
            scanner.fail(
                f'expected a category of {column.name}; for "or" between columns, write two rules',
                column.levels,
            )
        levels += more
    if closing and not scanner.take(r"[)\]}]"):
        scanner.fail("expected the closing bracket")
    return OneOf(column=column.name, levels=tuple(dict.fromkeys(levels)), negated=negated)


def _level(scanner: Scanner, column: Column) -> list[str | None]:
    if (level := scanner.take_name(column.levels)) is not None:
        return [level]
    return [None] if scanner.take(GAP) else []


def _number(scanner: Scanner, column: Column, loans: Loans, negated: bool) -> Condition:
    for word, pattern in COMPARISONS.items():
        if scanner.take(pattern):
            return _step(column.name, OPPOSITES[word] if negated else word, scanner.number())
    if scanner.take(NOT):
        return _number(scanner, column, loans, not negated)
    if scanner.take(GAP):
        if negated:
            return Ramp(column=column.name, word="known", rises=(-1e100, -1e100))
        return Missing(column=column.name)
    ramp = _range(scanner, column) or _worded(scanner, column, loans)
    if not negated:
        return ramp
    if ramp.rises and ramp.falls:
        scanner.fail(f"{column.name} is not {ramp.word} has two sides: write a rule for each")
    flipped = {"word": f"not {ramp.word}", "rises": ramp.falls, "falls": ramp.rises}
    return ramp.model_copy(update=flipped)


def _just_below(value: float) -> float:
    """A sharp edge leaves its own number on the low side, so "at least" steps a hair earlier."""
    return float(f"{value - max(abs(value) * 1e-12, 1e-9):.15g}")


def _step(name: str, word: str, value: float) -> Ramp:
    edge = _just_below(value) if word in ("at least", "below") else value
    side = "rises" if word in ("at least", "above") else "falls"
    return Ramp(column=name, word=f"{word} {number_text(value)}", **{side: (edge, edge)})


def _range(scanner: Scanner, column: Column) -> Ramp | None:
    """Read "5", "between 5 and 9", or edges as `show` prints them."""
    if scanner.take(f"(?={NUMBER})") is not None:
        low = high = scanner.number()
    elif scanner.take("between|from"):
        low, high = _pair(scanner, "and|to")
    else:
        return _edges(scanner, column, "")
    word = number_text(low) if low == high else f"{number_text(low)} to {number_text(high)}"
    start = _just_below(low)
    return Ramp(column=column.name, word=word, rises=(start, start), falls=(high, high))


def _pair(scanner: Scanner, joint: str) -> tuple[float, float]:
    low = scanner.number()
    if not scanner.take(joint):
        scanner.fail("expected the other end of the range")
    high = scanner.number()
    if high < low:
        scanner.fail("a range starts with its smaller number")
    return low, high


def _edges(scanner: Scanner, column: Column, word: str) -> Ramp | None:
    rises = _pair(scanner, "to") if scanner.take("rises from") else None
    falls = _pair(scanner, "to") if scanner.take(r",?\s*(?:and )?falls from") else None
    if not (rises or falls):
        return None
    if rises and falls and falls[0] < rises[1]:
        scanner.fail("a set must finish rising before it falls")
    word = word or ("medium" if rises and falls else "high" if rises else "low")
    return Ramp(column=column.name, word=word, rises=rises, falls=falls)


def _worded(scanner: Scanner, column: Column, loans: Loans) -> Ramp:
    """Read a word, and the edges that follow it in brackets or else those that the loans give."""
    very = scanner.take("very")
    found = next(((term, word) for term in WORDS if (word := scanner.take(WORDS[term]))), None)
    if found is None:
        scanner.fail(f"{column.name} is a number: expected low, medium, high, missing, < or >")
    word = f"very {found[1]}" if very else found[1]
    if not scanner.take(r"\("):
        usual = _usual(scanner, column, loans, found[0], bool(very))
        return usual.model_copy(update={"word": word})
    ramp = _edges(scanner, column, word)
    if ramp is None or not scanner.take(r"\)"):
        scanner.fail('expected edges such as "(rises from 12 to 36)"')
    return ramp


def _usual(scanner: Scanner, column: Column, loans: Loans, term: int, very: bool) -> Ramp:
    values = loans.column(column.name)[:: 1 + len(loans) // MAX_QUANTILE_LOANS]
    scales = make_grid(Loans(loans.schema.select([column.name]), values[None])).scales
    if not scales or len(scales[0].knots) < (3 if term == MEDIUM else 2):
        scanner.fail(f"{column.name} has too few values for this word: compare it with a number")
    partition = Partition(scales[0], np.arange(0), scales[0].shares)
    extreme = very and term != MEDIUM
    knots = partition.knots_at((0.03, 0.2, 0.8, 0.97)) if extreme else partition.knots_at()
    ramp = partition.condition(term, knots)
    assert isinstance(ramp, Ramp)
    return ramp
