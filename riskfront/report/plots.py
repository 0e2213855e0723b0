"""The report's plots, each as the address of an SVG image that needs no other file."""

import base64
import io
import warnings
from collections.abc import Callable
from functools import wraps
from itertools import cycle
from typing import ParamSpec

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullLocator

from riskfront.jobs.front import Front
from riskfront.report.columns import ColumnView, Surface
from riskfront.report.findings import Calibration, Separation

Arguments = ParamSpec("Arguments")

INK, GREY, BLUE, RUST = "#1d2733", "#667180", "#1f5f9e", "#b5502d"
COLOURS = (BLUE, RUST, "#2e7d6b", "#7b5aa6", "#a27b12", "#b0447a", "#4d5b6b")
MARKERS = "os^DvPX"
DASHES = ("-", "--", "-.", ":")
SQUARE = (2.6, 2.6)
LONGEST_LABEL = 32
STYLE = {
    "svg.fonttype": "none",  # the browser draws the text, so any script will do
    "svg.hashsalt": "riskfront",
    "text.parse_math": False,
    "font.size": 8,
    "text.color": INK,
    "axes.labelcolor": GREY,
    "axes.edgecolor": "#c3cad3",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "grid.color": "#ebeef2",
    "xtick.color": GREY,
    "ytick.color": GREY,
    "xtick.major.size": 0,
    "ytick.major.size": 0,
    "lines.linewidth": 1.5,
    "legend.frameon": False,
    "figure.constrained_layout.use": True,
}


def image(draw: Callable[Arguments, Figure]) -> Callable[Arguments, str]:
    @wraps(draw)
    def drawn(*arguments: Arguments.args, **options: Arguments.kwargs) -> str:
        svg = io.StringIO()
        with matplotlib.rc_context(), warnings.catch_warnings():
            matplotlib.rcdefaults()
            matplotlib.rcParams.update(STYLE)  # type: ignore[arg-type]
            warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not")
            draw(*arguments, **options).savefig(svg, format="svg", metadata={"Date": None})
        # The report's own typeface, in place of the one that matplotlib measured with
        typeface = "text{font-family:system-ui,'Segoe UI',Arial,sans-serif!important}</style>"
        text = svg.getvalue().replace("</style>", typeface, 1)
        return "data:image/svg+xml;base64," + base64.b64encode(text.encode()).decode()

    return drawn


@image
def front_plot(front: Front, member_id: int) -> Figure:
    figure, axes = _figure((7.6, 2.7), "Size", "Validation AUC")
    sizes = np.array([max(1, member.size) for member in front.members])
    aucs = np.array([member.auc for member in front.members])
    families = np.array([member.family for member in front.members])
    axes.plot(sizes, aucs, color="#c3cad3", linewidth=1)
    for family, colour, marker in zip(dict.fromkeys(families), cycle(COLOURS), cycle(MARKERS)):
        own = families == family
        axes.plot(sizes[own], aucs[own], marker, color=colour, markersize=4, label=family)
    at = [member.id for member in front.members].index(member_id)
    axes.plot(sizes[at], aucs[at], "o", color=INK, fillstyle="none", ms=11, label="this model")
    baseline = front.baseline
    label = f"logistic baseline (size {baseline.size})"
    axes.axhline(baseline.validation.auc, color=GREY, linestyle="--", linewidth=1, label=label)
    axes.set_xscale("log")
    steps = range(1, 10) if sizes.max() <= 12 else (1, 2, 5)
    axes.xaxis.set(major_locator=LogLocator(subs=steps), minor_locator=NullLocator())
    axes.xaxis.set_major_formatter("{x:,g}")
    axes.set_xlim(sizes.min() / 1.2, max(sizes.max(), 2 * sizes.min()) * 1.2)
    axes.margins(y=0.12)
    axes.legend(loc="best")
    return figure


@image
def roc_plot(model: Separation, baseline: Separation | None) -> Figure:
    figure, axes = _figure(SQUARE, "Good loans refused", "Bad loans refused", shares=True)
    axes.plot([0, 1], [0, 1], color="#c3cad3", linewidth=1)
    for curve, label, colour, dash in (
        (model, "model", BLUE, "-"),
        (baseline, "baseline", GREY, "--"),
    ):
        if curve:
            points = np.r_[1, 1 - curve.goods], np.r_[1, 1 - curve.bads]
            axes.plot(*points, dash, color=colour, label=label, lw=1.5 if curve is model else 1)
    axes.legend(loc="lower right")
    return figure


@image
def ks_plot(model: Separation) -> Figure:
    figure, axes = _figure(SQUARE, "PD", "Loans at or below it", shares=True)
    for shares, label, colour in ((model.goods, "good", BLUE), (model.bads, "bad", RUST)):
        axes.step(np.r_[0, model.pds], np.r_[0, shares], where="post", color=colour, label=label)
    at = np.abs(model.goods - model.bads).argmax()
    axes.vlines(model.pds[at], model.bads[at], model.goods[at], INK, ":", label="KS")
    axes.legend(loc="lower right")
    return figure


@image
def calibration_plot(bins: Calibration) -> Figure:
    figure, axes = _figure(SQUARE, "Mean PD", "Default rate", shares=True)
    top = max(bins.highs.max(), bins.mean_pds.max())
    axes.plot([0, top], [0, top], color="#c3cad3", linewidth=1)
    axes.vlines(bins.mean_pds, bins.lows, bins.highs, BLUE, linewidth=1)
    axes.plot(bins.mean_pds, bins.rates, "o", color=BLUE, markersize=4)
    return figure


@image
def column_plot(view: ColumnView, top: float) -> Figure:
    """Draw a number's fuzzy sets above the typical loan's PD, on a scale that reaches `top`."""
    figure = Figure((2.6, 2.0))
    rows = figure.subplots(1 + bool(view.sets), sharex=True, squeeze=False)[:, 0]
    for curve, colour, dash in zip(view.sets, cycle(COLOURS), cycle(DASHES)):
        rows[0].plot(view.values, curve.degrees, dash, color=colour)
    if view.sets:
        rows[0].set(yticks=[0, 1], ylim=(-0.06, 1.06), ylabel="Degree")
        figure.legend(
            rows[0].lines,
            [_label(curve.word) for curve in view.sets],
            loc="outside upper center",
            ncols=3 if max(len(curve.word) for curve in view.sets) < 10 else 2,
            fontsize=7,
            columnspacing=1,
            borderaxespad=0,
        )
    rows[-1].plot(view.values, view.pds, color=INK)
    rows[-1].set(ylabel="PD", ylim=(0, 1.1 * top))
    rows[-1].yaxis.set(major_formatter=FuncFormatter(_percent), major_locator=MaxNLocator(3))
    rows[-1].xaxis.set(major_formatter=FuncFormatter(_short), major_locator=MaxNLocator(5))
    figure.align_ylabels()
    return figure


@image
def surface_plot(surface: Surface) -> Figure:
    figure, axes = _figure(SQUARE, _label(surface.x.column.name), _label(surface.y.column.name))
    filled = axes.contourf(surface.xs, surface.ys, surface.pds, levels=8, cmap="YlOrBr")
    figure.colorbar(
        filled, location="top", format=FuncFormatter(_percent), ticks=MaxNLocator(4), label="PD"
    )
    for axis in (axes.xaxis, axes.yaxis):
        axis.set(major_formatter=FuncFormatter(_short), major_locator=MaxNLocator(4))
    return figure


def _figure(size: tuple[float, float], x: str, y: str, shares: bool = False) -> tuple[Figure, Axes]:
    figure = Figure(size)
    axes = figure.add_subplot(xlabel=x, ylabel=y)
    for axis in (axes.xaxis, axes.yaxis) if shares else ():
        axis.set(major_formatter=FuncFormatter(_percent), major_locator=MaxNLocator(5))
    return figure, axes


def _label(text: str) -> str:
    """XML has no place for control characters, nor a small plot for a long name."""
    text = "".join(letter if letter.isprintable() else " " for letter in text)
    return text if len(text) <= LONGEST_LABEL else text[: LONGEST_LABEL - 1] + "…"


def _percent(value: float, _: object) -> str:
    return f"{round(100 * value, 6):g}%"


def _short(value: float, _: object) -> str:
    for size, suffix in ((1e9, "bn"), (1e6, "m"), (1e3, "k")):
        if 1e12 > abs(value) >= max(size, 1e4):
            return f"{value / size:g}{suffix}"
    return f"{round(value, 12):g}"
