"""What a model makes of each column: its fuzzy sets, and the PD as that column alone changes."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import combinations, islice

import numpy as np
from pydantic import BaseModel

from riskfront.arrays import Floats
from riskfront.data.schema import Column, Loans
from riskfront.models.anfis.network import Anfis
from riskfront.models.model import Model
from riskfront.models.rule_list import Ramp

POINTS = 41
MARGIN = 0.15
MOST_SETS = 4
MOST_SURFACES = 3


class SetCurve(BaseModel, frozen=True):
    """A fuzzy set's degree at each of its column's `values`."""

    word: str
    degrees: list[float]


class ColumnView(BaseModel, frozen=True):
    """One input column. `pds` are the typical loan's, with each of `values` in this column.

    A category's values are its levels, riskiest first. Of a number's `set_count` fuzzy sets,
    `sets` holds the first few that the model names.
    """

    column: Column
    typical: float | str | None
    values: list[float] | list[str]
    pds: list[float]
    sets: list[SetCurve] = []
    set_count: int = 0


@dataclass(frozen=True)
class Surface:
    """The typical loan's PD over two columns: `pds` is (ys, xs)."""

    x: ColumnView
    y: ColumnView
    xs: Floats
    ys: Floats
    pds: Floats


def column_views(model: Model) -> list[ColumnView]:
    """Give every input column, those that move the typical loan's PD most coming first."""
    ramps = list(dict.fromkeys(ramp for part in model.predictors for ramp in _ramps(part)))
    views = [
        _number_view(model, column, [ramp for ramp in ramps if ramp.column == column.name])
        if column.kind == "number"
        else _category_view(model, column)
        for column in model.inputs.columns
    ]
    return sorted(views, key=lambda view: -np.ptp(view.pds or [0]))


def surfaces(model: Model, views: list[ColumnView]) -> list[Surface]:
    """Give the response over pairs of the three numbers that matter most."""
    numbers = [view for view in views if view.column.kind == "number"][:3]
    found = []
    for x, y in islice(combinations(numbers, 2), MOST_SURFACES):
        xs, ys = (np.linspace(float(v.values[0]), float(v.values[-1]), POINTS) for v in (x, y))
        grid = dict(zip((x.column.name, y.column.name), np.meshgrid(xs, ys), strict=True))
        pds = model.pd(_typical_loans(model, grid)).reshape(POINTS, POINTS)
        found.append(Surface(x, y, xs, ys, pds))
    return found


def _typical_loans(model: Model, changes: Mapping[str, Floats]) -> Loans:
    count = next(iter(changes.values())).size
    values = np.empty((len(model.inputs.columns), count))
    for name, row in zip(model.inputs.positions, values, strict=True):
        row[:] = np.ravel(changes.get(name, model.typical.get(name, np.nan)))
    return Loans(model.inputs, values)


def _category_view(model: Model, column: Column) -> ColumnView:
    codes = np.arange(len(column.levels), dtype=float)
    pds = model.pd(_typical_loans(model, {column.name: codes}))
    order = np.argsort(-pds, kind="stable")
    return ColumnView(
        column=column,
        typical=dict(enumerate(column.levels)).get(int(model.typical.get(column.name, -1))),
        values=[column.levels[code] for code in order],
        pds=pds[order].tolist(),
    )


def _number_view(model: Model, column: Column, ramps: list[Ramp]) -> ColumnView:
    values = _values_to_draw(column, ramps)
    loans = _typical_loans(model, {column.name: values})
    networks = [part for part in model.predictors if isinstance(part, Anfis)]
    if networks:
        curves = [curve for part in networks for curve in _anfis_sets(part, column.name, loans)]
    else:
        curves = [(ramp.word, ramp.degrees(loans)) for ramp in ramps]
    return ColumnView(
        column=column,
        typical=model.typical.get(column.name),
        values=values.tolist(),
        pds=model.pd(loans).tolist(),
        sets=[
            SetCurve(word=word, degrees=degrees.round(4).tolist())
            for word, degrees in curves[:MOST_SETS]
        ],
        set_count=len(curves),
    )


def _values_to_draw(column: Column, ramps: list[Ramp]) -> Floats:
    """Span the knots and a margin. The column's whole range would be all outliers."""
    knots = np.ravel([edge for ramp in ramps for edge in (ramp.rises, ramp.falls) if edge])
    ends = np.array([column.low or 0.0, column.high or 0.0])
    low, high = (knots.min(), knots.max()) if len(knots) else ends
    margin = MARGIN * (high - low) or abs(high) / 2 or MARGIN * np.ptp(ends) or 1.0
    low, high = min(low, max(low - margin, ends[0])), max(high, min(high + margin, ends[1]))
    even = np.linspace(low, high if high > low else low + margin, POINTS)
    # A sharp step lies just above its knot.
    return np.unique([*even, *knots, *np.nextafter(knots, np.inf)])


def _ramps(part: object) -> Iterator[Ramp]:
    """Every family keeps its tests on numbers as ramps, somewhere in its predictor."""
    if isinstance(part, Ramp):
        yield part
    elif isinstance(part, BaseModel):
        for name in type(part).model_fields:
            yield from _ramps(getattr(part, name))
    elif isinstance(part, tuple | list):
        for inner in part:
            yield from _ramps(inner)


def _anfis_sets(anfis: Anfis, column: str, loans: Loans) -> Iterator[tuple[str, Floats]]:
    """An ANFIS's ramps only scale its inputs. Its sets are the curves on those inputs."""
    inputs = anfis.scaling.matrix(loans)
    for network in anfis.factors or (anfis.network,):
        for number, rule in enumerate(network.rules, start=1):
            for one in rule.sets:
                scale = anfis.scaling.inputs[one.input]
                if isinstance(scale, Ramp) and scale.column == column:
                    word = f"{network.name} rule {number}".strip()
                    yield word, np.exp(one.log_degrees(inputs[one.input]))
