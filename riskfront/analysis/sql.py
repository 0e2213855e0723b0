"""An additive model as one SELECT that SQLite, DuckDB and PostgreSQL all run."""

from collections.abc import Sequence

from riskfront.analysis.sql_cells import (
    category_sql,
    identifier,
    levels_sql,
    literal,
    number_sql,
    text_sql,
    unreadable_sql,
)
from riskfront.data.schema import Schema
from riskfront.errors import RiskfrontError
from riskfront.models.model import Model
from riskfront.models.rule_list import Condition, Missing, OneOf, Ramp, RuleList

# SQLite refuses an expression more than 1,000 deep, and a flat sum is as deep as it is long.
TERMS_IN_A_ROW = 100
# Without this the cleaning of a cell would be repeated wherever a rule reads it.
FENCE = "LIMIT 1000000000000000 OFFSET 0 -- no real limit: it has each cell cleaned only once"
HEADER = """\
-- Written by riskfront. It gives each loan's probability of default as pd.
-- pd is NULL for a loan that has text in a column of numbers."""


def model_sql(model: Model, table: Sequence[str], keep: Sequence[str] = ()) -> str:
    """Select `keep` and `pd` from the table whose name has the parts `table`."""
    if not all(isinstance(predictor, RuleList) for predictor in model.predictors):
        raise RiskfrontError(
            f"SQL is for the additive families (rules, trees, fis); export {model.family} as JSON"
        )
    kept = [identifier(f"riskfront keep {number}") for number in range(len(keep))]
    # Qualified, since SQLite would take the name of a column that is not there for a string.
    cells = [f"t.{identifier(name)} AS {alias}" for name, alias in zip(keep, kept, strict=True)]
    inputs, unreadable = list(kept), []
    for number, column in enumerate(model.inputs.columns):
        name = identifier(column.name)
        cells.append(f"{text_sql(column, f't.{name}')} AS {name}")
        if column.kind == "category":
            inputs.append(f"{category_sql(column, name)} AS {name}")
            continue
        raw = identifier(f"riskfront raw {number}")
        cells.append(f"t.{name} AS {raw}")
        inputs.append(f"{number_sql(column, name, raw)} AS {name}")
        unreadable.append(unreadable_sql(column, name))
    inputs.append(
        f"CASE WHEN {_joined(unreadable, 'OR') or '1 = 0'}\n"
        '    THEN NULL ELSE CAST(1 AS DOUBLE PRECISION) END AS "riskfront one"'
    )
    results = [f"{alias} AS {identifier(name)}" for name, alias in zip(keep, kept, strict=True)]
    results.append(f'"riskfront one" / (1 + exp(-(\n    {_log_odds(model)}\n  ))) AS pd')
    return (
        f"{HEADER}\nWITH riskfront_cells AS (\n"
        f"{_select(cells or ['1'], '.'.join(map(identifier, table)) + ' AS t')}\n"
        f"), riskfront_inputs AS (\n{_select(inputs, 'riskfront_cells')}\n{FENCE}\n)\n"
        f"{_select(results, 'riskfront_inputs')}\n"
    )


def _select(columns: list[str], source: str) -> str:
    return "SELECT\n  " + ",\n  ".join(columns) + f"\nFROM {source}"


def _log_odds(model: Model) -> str:
    general = _rules(model.predictor, model.inputs)
    if not model.by_type:
        return general
    column = model.inputs.column(model.book.loan_type or "")
    cases = [
        f"WHEN {levels_sql(column, [loan_type])} THEN\n    " + _rules(rules, model.inputs)
        for loan_type, rules in model.by_type.items()
    ]
    return "\n    ".join(["CASE", *cases, "ELSE", general, "END"])


def _rules(rules: RuleList, inputs: Schema) -> str:
    terms = [
        "\n      * ".join([literal(rule.weight), *(_degree(x, inputs) for x in rule.conditions)])
        for rule in rules.rules
    ]
    return _joined([literal(rules.base), *terms], "+")


def _joined(terms: list[str], operator: str) -> str:
    if len(terms) > TERMS_IN_A_ROW:
        rows = (terms[at : at + TERMS_IN_A_ROW] for at in range(0, len(terms), TERMS_IN_A_ROW))
        terms = [f"({_joined(row, operator)})" for row in rows]
    return f"\n    {operator} ".join(terms)


def _degree(condition: Condition, inputs: Schema) -> str:
    name = identifier(condition.column)
    if isinstance(condition, Missing):
        return f"CASE WHEN {name} IS NULL THEN 1 ELSE 0 END"
    if isinstance(condition, OneOf):
        tests = [f"{name} IS NULL"] if None in condition.levels else []
        if levels := [level for level in condition.levels if level is not None]:
            tests.append(levels_sql(inputs.column(condition.column), levels))
        inside = int(not condition.negated)
        return f"CASE WHEN {' OR '.join(tests)} THEN {inside} ELSE {1 - inside} END"
    return _ramp(condition, name)


def _ramp(ramp: Ramp, name: str) -> str:
    cases = [f"WHEN {name} IS NULL THEN {literal(ramp.gap)}"]
    for edge, before in ((ramp.rises, 0), (ramp.falls, 1)):
        if edge:
            start, end = map(literal, edge)
            cases.append(f"WHEN {name} <= {start} THEN {before}")
            if start != end:
                rise = f"{end} - {name}" if before else f"{name} - {start}"
                cases.append(f"WHEN {name} < {end} THEN ({rise}) / ({end} - {start})")
    return f"CASE {' '.join(cases)} ELSE {0 if ramp.falls else 1} END"
