"""Curves: those of a run, of an experiment, and of the book's figures."""

import re
import textwrap
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from tdsim.pictures import worlds
from tdsim.pictures.learning_curves import OFF_THE_CHART
from tdsim.pictures.panels import Chart, Line, Panel
from tdsim.pictures.style import (
    AS_TYPED,
    DIM,
    ORDERED,
    SERIES,
    add_heading,
    as_typed,
    caption_in,
    limits_of,
    tidy,
)
from tdsim.pictures.value_table import ValueTable

DASHES = {"solid": "-", "dashed": "--", "reference": ":", "points": ""}
FEW_POINTS = 15  # a line with no more than this shows them
LINES_IN_AN_INNER_LEGEND = 5
TABLES_ABREAST = 3


def size(chart: Chart) -> tuple[float, float]:
    if chart.tables:
        return 12.0, 9.2 if len(chart.tables) > 1 else 8.3
    return min(12.8, 6.5 + 2.6 * len(chart.panels)), 5.6


def _colour(line: Line, chart: Chart) -> Any:
    if line.style == "reference":
        return DIM
    count = len({each.label for panel in chart.panels for each in panel.lines})
    if chart.ordered_colours:
        return ORDERED(chart.rank(line))
    if line.colour >= len(SERIES) or count > len(SERIES):
        return ORDERED(line.colour / max(1, count - 1))
    return SERIES[line.colour]


def _draw_panel(axes: Axes, panel: Panel, chart: Chart) -> None:
    for line in panel.lines:
        colour = _colour(line, chart)
        few = len(line.x) <= FEW_POINTS and line.style != "reference"
        marker = "o" if few or line.style == "points" else ""
        axes.plot(
            line.x, line.y, color=colour, linestyle=DASHES[line.style], label=line.label,
            linewidth=1.8 if len(line.x) <= 200 else 1.2, marker=marker, markersize=4,
        )  # fmt: skip
        if line.se is not None:
            low, high = line.y - line.se, line.y + line.se
            axes.fill_between(line.x, low, high, color=colour, alpha=0.18, linewidth=0)
    if all(np.array_equal(line.x, np.round(line.x)) for line in panel.lines):
        axes.xaxis.set_major_locator(MaxNLocator("auto", integer=True, steps=[1, 2, 5, 10]))
    for scale, letter, axis in ((panel.x, "x", axes.xaxis), (panel.y, "y", axes.yaxis)):
        if scale.logarithmic:
            axes.set(**{f"{letter}scale": "log"})
        axis.set_major_formatter(lambda value, _: f"{round(value, 12):z,.10g}".replace("-", "−"))
        if scale.limits:
            low_end, high_end = scale.limits
            room = 0 if scale.logarithmic else (high_end - low_end) / 100  # for lines on the edge
            axes.set(**{f"{letter}lim": (low_end - room, high_end + room)})
    if panel.x.names:
        axes.set_xticks(range(1, len(panel.x.names) + 1), panel.x.names, **AS_TYPED)
    tidy(axes, panel.x.title, panel.y.title)


def _add_legend(host: Axes, panels: Sequence[Axes]) -> None:
    lines = {str(line.get_label()): line for axes in panels for line in axes.get_lines()}
    lines = {label: line for label, line in lines.items() if not label.startswith("_child")}
    if len(lines) < 2:
        return
    labels, place = [textwrap.fill(label, 26) for label in lines], dict[str, Any]()
    if len(panels) > 1 or len(lines) > LINES_IN_AN_INNER_LEGEND:
        place = {"loc": "upper left", "bbox_to_anchor": (1.01, 1), "ncols": -(-len(lines) // 18)}
    legend = host.legend(list(lines.values()), labels, edgecolor="none", fontsize=11, **place)
    as_typed(legend)


def _beside_others(chart: Chart, axes: Axes) -> Chart:
    """A curve that is added to axes gets the next colour, and hides none of those before."""
    (panel,), drawn = chart.panels, len(axes.lines)
    lines = [line._replace(colour=line.colour + drawn) for line in panel.lines]
    (low, high), (wanted_low, wanted_high) = axes.get_ylim(), panel.y_limits()
    y = panel.y._replace(limits=(min(low, wanted_low), max(high, wanted_high)))
    title = chart.title if axes.get_title("left") == chart.title else ""
    before = caption_in(axes)
    shared = [part for part in re.split(r"(?<=\.) ", chart.caption) if part in before]
    if OFF_THE_CHART in before + chart.caption:
        shared = [*(part for part in shared if OFF_THE_CHART not in part), f"{OFF_THE_CHART}."]
    return Chart(title, " ".join(shared), [panel._replace(lines=lines, y=y)])


def _draw_tables(host: Axes, tables: Sequence[ValueTable]) -> None:
    """A colour means the same value in all of them."""
    lows, highs = zip(*map(limits_of, tables), strict=True)
    columns = min(len(tables), TABLES_ABREAST)
    rows = -(-len(tables) // columns)
    host.set_axis_off()
    for place, table in enumerate(tables):
        row, column = divmod(place, columns)
        room = 0.9 if table.title else 1
        axes = host.inset_axes(
            (column / columns, 1 - (row + 1) / rows, 0.98 / columns, room / rows)
        )
        worlds.painter_for(table.world).draw(axes, table, (min(lows), max(highs)))
        axes.set_title(table.title, fontsize=13, fontweight="bold", **AS_TYPED)


def draw(host: Axes, chart: Chart) -> None:
    if host.lines and len(chart.panels) == 1:
        chart = _beside_others(chart, host)
        host.set_title("", loc="left")
    add_heading(host, chart.title, chart.caption)
    if chart.tables:
        return _draw_tables(host, chart.tables)
    panels, count, legends = [host], len(chart.panels), chart.legends
    if count > 1:
        host.set_axis_off()
        beside = len(legends) > 1 and len(legends[0]) > LINES_IN_AN_INNER_LEGEND
        gap = 0.24 if beside else 0.1
        width = (1 - gap * (count - 1)) / count
        panels = [host.inset_axes((at * (width + gap), 0, width, 0.92)) for at in range(count)]
    for axes, panel in zip(panels, chart.panels, strict=True):
        _draw_panel(axes, panel, chart)
        if count > 1:
            axes.set_title(panel.title, fontsize=12, **AS_TYPED)
        if len(legends) > 1:
            _add_legend(axes, [axes])
    if len(legends) == 1:
        _add_legend(host, panels)


def figure_of(chart: Chart) -> Figure:
    figure = Figure(size(chart), layout="constrained")
    draw(figure.add_subplot(), chart)
    return figure
