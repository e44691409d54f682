"""Draw a chart with matplotlib, leaving its global settings as they were."""

import io
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.backends.backend_svg import FigureCanvasSVG
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from evalsheet.render.charts.chart import Chart, Guide, Range, Series
from evalsheet.render.charts.fonts import families_for, missing_glyphs
from evalsheet.wording import one_line, shortened

# Okabe and Ito's colours, which colour-blind readers can tell apart. The dashes are for greyscale.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#222222", "#cc79a7", "#e69f00")
DASHES: tuple[Any, ...] = (
    "-",
    (0, (4, 1.5)),
    (0, (1, 1.2)),
    "-.",
    (0, (7, 2)),
    (0, (3, 1, 1, 1, 1, 1)),
)
MARKERS = "osD^vP"
INK, GREY, FAINT = "#1c2530", "#5b6573", "#c9cfd6"

# In inches. The layout is fixed, since measuring text to fit it takes longer than drawing.
WIDTH, LEFT, RIGHT, PLOT_HEIGHT, TOP, BELOW, LEGEND_ROW = 3.9, 0.56, 0.26, 2.3, 0.06, 0.46, 0.19
LEGEND_CHARACTERS = 44
MARGIN = 0.02

STYLE: dict[Any, Any] = {
    "font.size": 8.5,
    "text.color": INK,
    "text.parse_math": False,
    "axes.labelcolor": INK,
    "axes.edgecolor": GREY,
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titley": 1,
    "xtick.color": GREY,
    "ytick.color": GREY,
    "svg.fonttype": "path",
    "svg.hashsalt": "evalsheet",
}


class ChartFigure(Figure):
    def _repr_png_(self) -> bytes:
        """So that a notebook shows it before pyplot has ever been imported."""
        self.savefig(image := io.BytesIO(), format="png", dpi=130)
        return image.getvalue()


@contextmanager
def _style() -> Iterator[None]:
    # From the defaults, so that the user's matplotlibrc changes nothing.
    defaults: dict[Any, Any] = {
        k: v for k, v in matplotlib.rcParamsDefault.items() if k != "backend"
    }
    with matplotlib.rc_context(defaults | STYLE):
        yield


def draw(chart: Chart) -> Figure:
    with _style():
        return _figure(chart)


def to_svg(chart: Chart) -> tuple[str, str]:
    """The picture, and the characters in it that no font has."""
    text = io.StringIO()
    with _style(), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        canvas = FigureCanvasSVG(_figure(chart))
        canvas.print_svg(text, metadata=dict.fromkeys(["Date", "Creator", "Format", "Type"]))  # type: ignore[no-untyped-call]
    return _compact(text.getvalue()), missing_glyphs("".join(_names(chart)))


def _compact(svg: str) -> str:
    svg = re.sub(r"\s+", " ", svg[svg.index("<svg") :]).replace("> <", "><")
    return re.sub(r'(?<= d=")[^"]+', lambda path: re.sub(r"(\.\d\d)\d+", r"\1", path[0]), svg)


def _names(chart: Chart) -> list[str]:
    return [shortened(one_line(series.name), LEGEND_CHARACTERS) for series in chart.series]


def _figure(chart: Chart) -> Figure:
    names = _names(chart)
    longest = max(map(len, names), default=0) * (1 if "".join(names).isascii() else 2)
    columns = max(1, min(3, (LEGEND_CHARACTERS + 6) // (longest + 6)))
    bottom = BELOW + LEGEND_ROW * -(-len(names) // columns)
    height = bottom + PLOT_HEIGHT + TOP
    figure = ChartFigure((WIDTH, height))
    box = LEFT / WIDTH, bottom / height, (WIDTH - LEFT - RIGHT) / WIDTH, PLOT_HEIGHT / height
    axes = figure.add_axes(box)
    _frame(axes, chart)
    for guide in chart.guides:
        _guide(axes, guide)
    lines = [_series(axes, series, at) for at, series in enumerate(chart.series)]
    figure.legend(
        lines,
        names,
        loc="lower center",
        ncols=columns,
        frameon=False,
        borderaxespad=0,
        borderpad=0.2,
        columnspacing=1.2,
        prop={"family": families_for("".join(names))},
    )
    return figure


def _frame(axes: Axes, chart: Chart) -> None:
    axes.set(xlim=_padded(chart.x_range), ylim=_padded(chart.y_range))
    axes.set(xlabel=chart.x_label, ylabel=chart.y_label)
    for axis in (axes.xaxis, axes.yaxis):
        low, high = axis.get_view_interval()
        ticks = MaxNLocator(6, steps=[1, 2, 5, 10]).tick_values(low, high)
        ticks = [tick for tick in ticks if low <= tick <= high]
        axis.set_ticks(ticks, [f"{round(tick, 12) + 0:g}".replace("-", "−") for tick in ticks])
    axes.xaxis.set_label_coords(0.5, -0.115)
    axes.yaxis.set_label_coords(-0.135, 0.5)


def _padded(span: Range) -> Range:
    margin = MARGIN * (span[1] - span[0]) or 1
    return span[0] - margin, span[1] + margin


def _guide(axes: Axes, guide: Guide) -> None:
    end = guide.x[-1], guide.y[-1]
    if guide.is_faint:
        axes.add_line(Line2D(guide.x, guide.y, color=FAINT, linewidth=0.6))
        axes.text(end[0] + MARGIN, end[1], guide.label, color=GREY, size=7, va="center")
        return
    axes.add_line(Line2D(guide.x, guide.y, color=GREY, linewidth=0.8, linestyle=(0, (2, 2))))
    if guide.label:
        backing = {"facecolor": "white", "linewidth": 0, "pad": 1}
        axes.text(*end, guide.label, color=GREY, size=7, va="center", bbox=backing, zorder=2.2)


def _series(axes: Axes, series: Series, at: int) -> Line2D:
    colour, marker = COLOURS[at], MARKERS[at]
    line = Line2D(series.x, series.y, color=colour, linestyle=DASHES[at], linewidth=1.4)
    line.set(zorder=3 - at / 10)
    if series.style in ("steps", "area"):
        line.set(drawstyle="steps-pre")
    if series.style == "area":
        axes.fill_between(series.x, series.y, step="pre", color=colour, alpha=0.15, linewidth=0)
    if series.style == "points":
        line.set(marker=marker, markersize=3.5, linewidth=0.9)
    if series.spread:
        axes.vlines(series.x, *zip(*series.spread, strict=True), color=colour, linewidth=0.7)
    if series.mark:
        x, y = series.mark
        dot = Line2D([x], [y], color=colour, marker=marker, markersize=7, markeredgecolor="white")
        dot.set(zorder=4, clip_on=False)
        axes.add_line(dot)
    return axes.add_line(line)
