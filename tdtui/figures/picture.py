"""A figure: its title, legend, panels and caption."""

import math
from collections.abc import Sequence
from itertools import product

from tdsim.figures.result import Line, Panel, Result, Scale
from tdtui.figures.tables import draw_tables, rows_needed
from tdtui.terminal.canvas import Canvas, Ink, Span, width_of, wrap, wrap_line
from tdtui.terminal.chart import Axis, Series, draw_chart, legend_lines
from tdtui.terminal.palette import Palette, blend
from tdtui.terminal.scale import round_up

PANEL_GAP = 3
TOO_SMALL = "Enlarge the window to see this figure."
SMALLEST_PANEL = 10  # rows; the caption is shortened before a panel is
WIDEST_CAPTION = 120
PROGRESS_WIDTH = 10
DENSE = 120  # points; more than this are averaged within each column of dots
TICK_STEPS = {1: 1.0, 2: 1.0, 5: 1.0, 2.5: 1.03, 4: 1.06, 3: 1.1}  # and how much each is disliked


def _line_ink(line: Line, result: Result, palette: Palette) -> Ink:
    if line.style == "reference":
        return palette.dim
    if result.ordered_colours and palette.smooth:
        inks = palette.warning, palette.bootstrap, palette.reward, palette.accent, palette.ratio
        stops = [str(ink.fg) for ink in (*inks, palette.estimate)]
        place = result.chart.rank(line) * (len(stops) - 1)
        below = min(int(place), len(stops) - 2)
        return Ink(blend(stops[below], stops[below + 1], place - below), palette.text.bg)
    return palette.series[line.colour % len(palette.series)]


def _series(line: Line, result: Result, palette: Palette) -> Series:
    # Dashes of so few dots are hard to follow, so colour replaces them where there is any.
    dashed = line.style == "dashed" and len(palette.series) == 1
    ink = _line_ink(line, result, palette)
    dotted, scattered = line.style == "reference", line.style == "points"
    return Series(line.x, line.y, ink, dotted, dashed, False, line.tag, scattered)


def _is_event(line: Line) -> bool:
    """An upright line, which is named where it stands."""
    return line.style == "reference" and line.x[0] == line.x[-1]


def _smoothed_if_dense(series: Series, x_axis: Axis) -> Series:
    dense = len(series.x) > DENSE and series.x[-1] <= x_axis.high
    return series._replace(averaged=bool(dense))


def _linear_axis(low: float, high: float, rows: int) -> tuple[Axis, list[float]]:
    """The tightest axis whose ticks are round numbers and lie exactly in the middle of rows."""
    magnitude = 10.0 ** math.floor(math.log10(high - low))
    choices = []
    for (digit, dislike), power, spacing in product(
        TICK_STEPS.items(), (0.01, 0.1, 1), range(2, 9)
    ):
        step = digit * power * magnitude
        unit = step / spacing
        bottom = math.floor(low / unit + 1e-9) * unit
        if bottom + unit * (rows - 1) >= high - 1e-9 * unit:
            awkward = 1 if 3 <= (high - low) / step <= 10.5 else 1.3
            choices.append((unit * dislike * awkward * (1 + spacing / 100), unit, step, bottom))
    _, unit, step, bottom = min(choices)
    multiples = range(math.ceil(bottom / step - 1e-9), math.ceil(bottom / step + rows))
    # The first dot of a row is 3/8 of a row from its middle.
    axis = Axis(bottom - 3 / 8 * unit, bottom + (rows - 1 + 3 / 8) * unit)
    return axis, [multiple * step for multiple in multiples if multiple * step <= axis.high]


def _y_axis(panel: Panel, rows: int) -> tuple[Axis, list[float]]:
    low, high = panel.y_limits()
    if not panel.y.logarithmic:
        axis, ticks = _linear_axis(low, high if high > low else low + 1, rows)
        # Spare rows get ticks only if a curve goes there: a share has no 125%.
        reach = max([high, *(line.y.max() for line in panel.lines if len(line.y))])
        return axis, [tick for tick in ticks if tick <= reach + 1e-9]
    if not panel.y.limits:
        low, high = 1 / round_up(1 / low), round_up(max(high, 2 * low))
    overhang = (high / low) ** (3 / 8 / (rows - 1))
    ticks = Axis(low, high, logarithmic=True).ticks((rows + 1) // 2)
    return Axis(low / overhang, high * overhang, logarithmic=True), ticks


def _axis_title(scale: Scale) -> str:
    return scale.title + " (log)" * scale.logarithmic


def _draw_panel(canvas: Canvas, panel: Panel, result: Result, palette: Palette) -> None:
    widest = max(width_of(f"{each.title} · {_axis_title(each.y)}") for each in result.panels)
    top = int(bool(panel.title) and widest > canvas.width)
    heading = [(panel.title, palette.title), (" · " * (not top), palette.dim)]
    end = canvas.line(0, 0, heading) if panel.title else 0
    canvas.put(0 if top else end, top, _axis_title(panel.y), palette.text)
    assert panel.x.limits, "an x axis is fixed, so that it holds still"
    x_axis = Axis(*panel.x.limits, panel.x.logarithmic)
    chart = canvas.part(0, top + 1, canvas.width, canvas.height - top - 2)
    y_axis, y_ticks = _y_axis(panel, chart.height - 2)
    events = [line for line in panel.lines if _is_event(line)]
    curves = [_series(line, result, palette) for line in panel.lines if not _is_event(line)]
    plot = draw_chart(
        chart,
        [_smoothed_if_dense(each, x_axis) for each in curves],
        x_axis,
        y_axis,
        palette,
        events=[line.x[0] for line in events],
        x_ticks=range(1, len(panel.x.names) + 1),
        x_names=panel.x.names,
        y_ticks=y_ticks,
        full=True,
    )
    for line in events:
        column = round(float(x_axis.share(line.x[0])) * (plot.width - 1))
        plot.put(column + 2, 0, line.label, palette.ratio)
    canvas.centre(canvas.height - 1, [("    " + _axis_title(panel.x), palette.text)])


def _draw_heading(canvas: Canvas, result: Result, palette: Palette) -> None:
    status = [(result.status, palette.dim if result.done else palette.accent)]
    if (
        not result.done
        and width_of(result.title) + width_of(status) + PROGRESS_WIDTH < canvas.width - 2
    ):
        filled = int(result.progress * PROGRESS_WIDTH)
        bar = [
            ("━" * filled, palette.accent),
            ("─" * (PROGRESS_WIDTH - filled) + " ", palette.border),
        ]
        status = bar + status
    canvas.part(0, 0, canvas.width - width_of(status) - 1, 1).put(0, 0, result.title, palette.title)
    canvas.right(0, status)


def _legend(
    lines: Sequence[Line], result: Result, palette: Palette, width: int
) -> Sequence[Sequence[Span]]:
    entries = [
        (line.label, _series(line, result, palette)) for line in lines if not _is_event(line)
    ]
    legend = legend_lines(entries, width)
    starts = {label.removesuffix(each.tag) for label, each in entries}
    if len(legend) > 1 and len(starts) == 1:  # n = 1 2 4 is shorter, and reads as well
        gap = " " if width < 50 else "  "
        tags = ([(each.tag + gap, each.ink.strong())] for _, each in entries)
        return wrap_line([[(starts.pop(), palette.text)], *tags], width)
    return legend


def draw_figure(canvas: Canvas, result: Result, palette: Palette, *, caption: bool = True) -> None:
    """Fills the canvas. The result may be partial, or have no panels yet."""
    canvas = canvas.part(1, 0, canvas.width - 2, canvas.height)
    if canvas.width < 2 or canvas.height < 1:
        return
    space = int(canvas.height >= 30)
    _draw_heading(canvas, result, palette)
    width = (canvas.width + PANEL_GAP) // max(1, len(result.panels)) - PANEL_GAP
    top = 1 + space
    if legends := result.chart.legends:
        share = width if len(legends) > 1 else canvas.width
        top = space + max(
            canvas.lines(top, _legend(lines, result, palette, share), index * (width + PANEL_GAP))
            for index, lines in enumerate(legends)
        )

    text_width = min(canvas.width, WIDEST_CAPTION)
    notes = wrap(" ".join(result.notes), text_width) if result.notes else []
    bottom = canvas.height - len(notes)
    for offset, note in enumerate(notes):
        canvas.put(0, bottom + offset, note, palette.warning)
    least = rows_needed(result.tables) if result.tables else SMALLEST_PANEL
    rows = min(len(wrap(result.caption, text_width)), bottom - top - least)
    if caption and rows > 0:
        canvas.part(0, bottom - rows, text_width, rows).paragraph(0, result.caption, palette.dim)
        bottom -= rows + space

    area = canvas.part(0, top, canvas.width, bottom - top)
    if result.tables:
        if not draw_tables(area, result.tables, palette):
            area.paragraph(0, TOO_SMALL, palette.warning)
    elif not result.panels:
        area.centre(area.height // 2, [("Computing…", palette.dim)])
    elif width < 16 or area.height < 8:
        area.paragraph(0, TOO_SMALL, palette.warning)
    else:
        for index, panel in enumerate(result.panels):
            place = area.part(index * (width + PANEL_GAP), 0, width, area.height)
            _draw_panel(place, panel, result, palette)
