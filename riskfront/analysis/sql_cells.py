"""SQL that reads a table's cells as the file reader would, and quoting that keeps text text."""

from collections.abc import Iterable

from riskfront.data.labels import GAPS, label_key, tidy
from riskfront.data.numbers import NUMBER_GAPS
from riskfront.data.schema import Column
from riskfront.errors import RiskfrontError

LOOK_ALIKES = "‘’“”–—−\xa0\u3000（），：／"
# DuckDB turns a longer IN list into a join, which shuffles the rows of a large table.
LONGEST_LIST = 4
DIGITS = "0123456789.-"


def identifier(name: str) -> str:
    if not name or "\0" in name:
        raise RiskfrontError(f"{name!r} can't be a name in SQL")
    return '"' + name.replace('"', '""') + '"'


def literal(value: str | float) -> str:
    if isinstance(value, str):
        return "'" + value.replace("\0", "").replace("'", "''") + "'"
    # With an exponent a number is a double in DuckDB, which would otherwise use fixed decimals.
    text = repr(float(value))
    return text if "e" in text else f"{text.removesuffix('.0')}e0"


def text_sql(column: Column, cell: str) -> str:
    """Give a cell as trimmed text in lower case, without the look-alikes that the reader mends."""
    text = f"lower(CAST({cell} AS TEXT))"
    used = set("".join(column.levels))
    for written in LOOK_ALIKES:
        if (plain := tidy(written) or " ") in used:
            text = f"replace({text}, {literal(written)}, {literal(plain)})"
    if " " in used:
        text = f"replace(replace({text}, '   ', ' '), '  ', ' ')"
    return _without_unit(text, column.unit) if column.unit else f"trim({text})"


def _without_unit(text: str, unit: str) -> str:
    bare = f"trim(replace(replace({text}, {literal(unit + 's')}, ''), {literal(unit)}, ''))"
    if unit == "%":
        return bare
    # Beside a unit, a comma marks thousands. What may have its marks the other way round, such as
    # €1.200 or €12,50, is left unreadable.
    doubtful = " OR ".join(f"{bare} LIKE '{form}'" for form in ("%.___", "%.%,%", "%,_", "%,__"))
    plain = f"WHEN {bare} = trim({text}) OR {doubtful} THEN trim({text})"
    return _case([plain], f"replace({bare}, ',', '')")


def category_sql(column: Column, text: str) -> str:
    """Give NULL for a gap, and a code without the zeros that make 01, 1 and 1.0 differ."""
    cases = [f"WHEN {_is_in(text, GAPS | set(column.gap_words))} THEN NULL"]
    if _has_codes(column):
        whole = f"CASE WHEN {text} LIKE '%.%' THEN rtrim(rtrim({text}, '0'), '.') ELSE {text} END"
        cases.append(f"WHEN trim({text}, '{DIGITS}') = '' THEN ltrim({whole}, '0')")
    return _case(cases, text)


def levels_sql(column: Column, levels: Iterable[str]) -> str:
    """Test for these levels, in each of the ways that `category_sql` may give them."""
    spellings = set()
    for level in levels:
        # SQLite lowers the case of ASCII letters only.
        for written in (level, level.upper(), level.capitalize(), level.title()):
            spellings |= {written.lower(), written.encode().lower().decode()}
        spellings.add(label_key(level))
    if _has_codes(column):
        spellings = {text if text.strip(DIGITS) else _without_zeros(text) for text in spellings}
    else:  # SQLite keeps true and false as 1 and 0
        spellings |= {digit for word, digit in (("true", "1"), ("false", "0")) if word in spellings}
    return _is_in(identifier(column.name), spellings)


def number_sql(column: Column, text: str, cell: str) -> str:
    """Give a double, or NULL for a special code or for what is no number."""
    # Text loses digits in SQLite, so it serves only where the cell itself may not cast: it has a
    # unit, or may be a boolean.
    number = f"CAST({text if column.unit or _is_flag(column) else cell} AS DOUBLE PRECISION)"
    for code in column.special:
        number = f"NULLIF({number}, {literal(code)})"
    cases = [f"WHEN {_is_plain(text)} THEN {number}"]
    cases += [
        f"WHEN {_is_in(text, words)} THEN {literal(value)}"
        for words, value in _number_words(column).items()
    ]
    return _case(cases, "NULL")


def unreadable_sql(column: Column, text: str) -> str:
    """Test for text that is neither a number nor a gap, which SQLite would quietly take for 0."""
    words = NUMBER_GAPS.union(column.gap_words, *_number_words(column))
    return f"(NOT {_is_plain(text)} AND NOT {_is_in(text, words)})"


def _number_words(column: Column) -> dict[tuple[str, ...], float]:
    if _is_flag(column):
        return {("true", "inf", "infinity"): 1, ("false", "-inf", "-infinity"): 0}
    words = {("inf", "infinity"): column.high, ("-inf", "-infinity"): column.low}
    return {key: value for key, value in words.items() if value is not None}


def _is_flag(column: Column) -> bool:
    return (column.low, column.high) == (0, 1)


def _is_plain(text: str) -> str:
    return f"(trim({text}, '{DIGITS}e+') = '' AND trim({text}, '.-e+') <> '')"


def _has_codes(column: Column) -> bool:
    return any(not level.strip(DIGITS) and level.strip(".-") for level in column.levels)


def _without_zeros(code: str) -> str:
    return (code.rstrip("0").rstrip(".") if "." in code else code).lstrip("0")


def _case(cases: list[str], otherwise: str) -> str:
    return "\n    ".join(["CASE", *cases, f"ELSE {otherwise} END"])


def _is_in(text: str, words: Iterable[str]) -> str:
    quoted = list(map(literal, sorted(words)))
    lists = (quoted[at : at + LONGEST_LIST] for at in range(0, len(quoted), LONGEST_LIST))
    return "(" + " OR ".join(f"{text} IN ({', '.join(one)})" for one in lists) + ")"
