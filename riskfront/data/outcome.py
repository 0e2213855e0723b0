"""Which loans are bad, which are good, and which have no outcome yet."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from riskfront.arrays import Floats, Ints, Mask
from riskfront.data.labels import Labels, label_key, listed, quoted, read_labels
from riskfront.data.names import name_words
from riskfront.data.spec import BookSpec
from riskfront.errors import RiskfrontError

BAD_WORD = re.compile(r"bad( loan| risk)?|default(ed|er)?|charged? ?off|chgoff|writ(ten|e) ?off")
GOOD_WORD = re.compile(
    r"good( loan| risk)?|(fully |re)?paid( off| in full)?|p ?i ?f|(non?|not) ?default(ed|er)?"
)
OPEN_WORD = re.compile(r"current|open|active|pending|running|ongoing|issued|unknown|in progress")
BAD_NAME = re.compile(r"\b(bad|isbad|default(s|ed|er)?|d[eé]faut|charged? ?off|delinquent)\b")
NEGATED_NAME = re.compile(r"\b(no|non|not|never|good|free|without)\b")
YES_AND_NO = {"1": "0", "yes": "no", "y": "n", "true": "false", "t": "f"}


@dataclass(frozen=True)
class Outcomes:
    """`known` marks the rows with an outcome. `defaults` and `grades` are of those rows."""

    spec: BookSpec
    known: Mask
    defaults: Floats
    grades: Ints | None
    notes: tuple[str, ...]


def read_outcomes(
    cells: pd.Series, spec: BookSpec, settled: bool = False, pending: bool = False
) -> Outcomes:
    """Read the target. A `settled` spec is a model's, whose values need not all be here.

    With `pending`, no row is set aside.
    """
    labels = read_labels(cells)
    if not labels.keys and not pending:
        raise RiskfrontError(f"no loan has an outcome in {quoted(spec.target)}")
    notes = []
    if not (settled and spec.bad and spec.good):
        bad, good = (_split_grades if spec.grades else _split_values)(labels, spec)
        if spec.grades and not spec.bad and not spec.good:
            notes.append(f"{quoted(bad[0])} and worse count as bad; --bad moves that line.")
        spec = spec.model_copy(update={"bad": tuple(bad), "good": tuple(good)})

    classes = _class_of_keys(spec)
    by_level = np.array([*(classes.get(key, np.nan) for key in labels.keys), np.nan])
    defaults = by_level[labels.codes]
    known = ~np.isnan(defaults)
    # Loans may all be still running, but other words are outcomes that are spelt another way.
    if not known.any() and not (pending and _may_all_be_open(labels.keys)):
        raise RiskfrontError(
            f"no loan has an outcome: {quoted(spec.target)} holds {listed(labels.names)}, "
            f"not {listed(spec.bad + spec.good)}"
        )
    if not known.all():
        others = [labels.names[level] for level in np.flatnonzero(np.isnan(by_level[:-1]))]
        causes = [listed(others)] * bool(others) + ["empty"] * bool((labels.codes < 0).any())
        count = int((~known).sum())
        notes.append(
            f"{'Found' if pending else 'Set aside'} {count:,} "
            f"{'row' if count == 1 else 'rows'} with no outcome: "
            f"{quoted(spec.target)} is {' or '.join(causes)}."
        )
    known |= pending
    grades = None
    if spec.grades:
        ranks = {label_key(grade): rank for rank, grade in enumerate(spec.grades)}
        grades = np.array([*(ranks.get(key, -1) for key in labels.keys), -1])[labels.codes[known]]
    return Outcomes(spec, known, defaults[known], grades, tuple(notes))


def _may_all_be_open(keys: Sequence[str]) -> bool:
    if any(BAD_WORD.fullmatch(key) or GOOD_WORD.fullmatch(key) for key in keys):
        return False
    return not keys or any(map(OPEN_WORD.fullmatch, keys))


def _class_of_keys(spec: BookSpec) -> dict[str, float]:
    classes = {label_key(value): 0.0 for value in spec.good}
    classes |= {label_key(value): 1.0 for value in spec.bad}
    # Another export may write the same flag as 1 and 0, or as yes and no.
    for yes, no in YES_AND_NO.items():
        if classes.keys() == {yes, no}:
            said_yes = dict.fromkeys(YES_AND_NO, classes[yes])
            return said_yes | dict.fromkeys(YES_AND_NO.values(), classes[no])
    return classes


def _split_values(labels: Labels, spec: BookSpec) -> tuple[list[str], list[str]]:
    target, values = quoted(spec.target), labels.names
    if len(values) == 1:
        raise RiskfrontError(
            f"{target} is {quoted(values[0])} for every loan: a model needs both bad and good ones"
        )
    bad = _spelt_as_in(values, spec.bad, f"--bad: {target} has")
    good = _spelt_as_in(values, spec.good, f"--good: {target} has")
    if both := set(bad) & set(good):
        raise RiskfrontError(f"{quoted(min(both))} can't be both --bad and --good")
    if bad and good:
        return bad, good
    rest = [value for value in values if value not in bad + good]
    if not rest:
        raise RiskfrontError(f"every value of {target} is {'--bad' if bad else '--good'}")
    if len(values) > 2:
        needed = "--good" if bad else "--bad" if good else "--bad and --good, or --grades"
        raise RiskfrontError(
            f"{target} has {len(values):,} values ({listed(values)}): say which is which with "
            f"{needed}; loans with any other value are set aside"
        )
    if not bad and not good:
        bad = [_evident_bad(values, spec.target)]
        rest.remove(bad[0])
    if OPEN_WORD.fullmatch(label_key(rest[0])):
        raise RiskfrontError(
            f"{quoted(rest[0])} in {target} looks like no outcome yet: if it is one, name it "
            f"with {'--good' if bad else '--bad'}"
        )
    return bad or rest, good or rest


def _evident_bad(values: Sequence[str], target: str) -> str:
    name = " ".join(name_words(target))
    for bad, good in (values, values[::-1]):
        if BAD_WORD.fullmatch(" ".join(name_words(bad))) and GOOD_WORD.fullmatch(
            " ".join(name_words(good))
        ):
            return bad
        flagged = YES_AND_NO.get(label_key(bad)) == label_key(good)
        if flagged and BAD_NAME.search(name) and not NEGATED_NAME.search(name):
            return bad
    raise RiskfrontError(
        f"{quoted(target)} holds {quoted(values[0])} and {quoted(values[1])}: "
        "say which is a default with --bad"
    )


def _split_grades(labels: Labels, spec: BookSpec) -> tuple[list[str], list[str]]:
    grades = list(spec.grades)
    keys = [label_key(grade) for grade in grades]
    if len(set(keys)) < max(len(keys), 2):
        raise RiskfrontError("--grades needs two or more grades, each named once")
    counts = dict(zip(labels.keys, labels.counts.tolist(), strict=True))
    better = np.cumsum([counts.get(key, 0) for key in keys])
    if not better[-1]:
        raise RiskfrontError(f"--grades: {quoted(spec.target)} holds {listed(labels.names)}")
    bad = _spelt_as_in(grades, spec.bad, "--bad: --grades has")
    good = _spelt_as_in(grades, spec.good, "--good: --grades has")
    if bad:
        cut = min(map(grades.index, bad))
    elif good:
        cut = max(map(grades.index, good)) + 1
    else:
        cut = int(np.abs(better[:-1] - better[-1] / 2).argmin()) + 1
    if not 0 < cut < len(grades) or set(good) & set(grades[cut:]):
        raise RiskfrontError("--grades go best first: some good ones, then the bad ones")
    return grades[cut:], grades[:cut]


def _spelt_as_in(values: Sequence[str], typed: Sequence[str], holder: str) -> list[str]:
    spellings = {label_key(value): value for value in values}
    for value in typed:
        if label_key(value) not in spellings:
            raise RiskfrontError(f"{holder} no value {quoted(value)}, only {listed(values)}")
    return list(dict.fromkeys(spellings[label_key(value)] for value in typed))
