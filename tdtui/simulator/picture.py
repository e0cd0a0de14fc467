"""The whole screen."""

from tdtui.simulator.arrangement import arrange, grid_fit
from tdtui.simulator.frame import Frame, Learner, View
from tdtui.simulator.panes.curve import draw_curve
from tdtui.simulator.panes.diagram import draw_diagram
from tdtui.simulator.panes.inspector import draw_inspector
from tdtui.simulator.panes.ratio import draw_ratio
from tdtui.simulator.panes.returns import draw_return
from tdtui.simulator.panes.status import (
    caption_height,
    draw_caption,
    draw_header,
    draw_notice,
    learner_names,
    position,
)
from tdtui.simulator.panes.td_error import draw_td_error, error_text
from tdtui.simulator.panes.update import draw_update, numbers_line, which_update
from tdtui.simulator.views.contents import shared_scale
from tdtui.simulator.views.world import draw_world
from tdtui.terminal.boxes import pane
from tdtui.terminal.canvas import Canvas, Line, Rect
from tdtui.terminal.hints import draw_keys
from tdtui.terminal.palette import Palette
from tdtui.terminal.symbols import num


def _draw_panes(
    canvas: Canvas, places: tuple[Rect, ...], learner: Learner, view: View, palette: Palette
) -> None:
    draw_td_error(canvas.part(*places[0]), learner, palette)
    draw_return(canvas.part(*places[1]), learner, view, palette)
    draw_ratio(canvas.part(*places[2]), learner, view, palette)


def _draw_one(canvas: Canvas, learner: Learner, view: View, palette: Palette) -> None:
    area = Rect(0, 0, canvas.width, canvas.height)
    places = arrange(area, learner.world, view.mode)
    draw_world(canvas.part(*places.world), learner, view, palette)
    update, curve = places.update, places.curve
    if view.cursor and places.panes.width:
        spot = places.panes
        if spot.y and spot.height < 10:  # a low strip: it takes the update's rows too
            spot, update = (
                spot._replace(height=spot.height + update.height),
                update._replace(height=0),
            )
        draw_inspector(canvas.part(*spot), learner, view.cursor, palette)
    elif places.panes.width:
        _draw_panes(canvas, places.each_pane(planning=learner.planning), learner, view, palette)
    if update.height:
        draw_update(canvas.part(*update), learner, view, palette)
    if places.diagram.width:
        draw_diagram(canvas.part(*places.diagram), learner, view, palette)
    if curve.height:
        draw_curve(canvas.part(*curve), [learner], [""], view, palette)


def _draw_brief(canvas: Canvas, learner: Learner, view: View, palette: Palette) -> None:
    """A learner's arithmetic in two lines."""
    step, update = learner.last, learner.update(view.update)
    title: Line = [("  ".join(position(learner)), palette.text)]
    inside = pane(canvas, palette, title, aside=which_update(learner, view, palette))
    numbers = numbers_line(learner, view, inside.width, palette)
    if update is None or step is None or step.td_error is None:
        inside.paragraph(0, "".join(text for text, _ in numbers), palette.dim)
        return
    facts = (
        ("δ", error_text(step), palette.accent),
        ("G", num(update.target), palette.accent),
        ("ρ", num(update.rho), palette.ratio),
    )
    spans = (((f"{name} ", palette.dim), (f"{value}   ", ink)) for name, value, ink in facts)
    inside.line(0, 0, [span for pair in spans for span in pair])
    inside.line(0, 1, numbers)


def _draw_two(canvas: Canvas, frame: Frame, view: View, palette: Palette) -> None:
    half, height, names = canvas.width // 2, canvas.height, learner_names(frame.learners)
    brief = 4 if height >= 16 else 0
    panes = 8 if height >= 40 and half >= 78 else 0
    chart = 0 if height < 10 else 2 if height < 18 else 7 if height < 30 else 10
    top = height - brief - panes - chart
    fit = grid_fit(frame.learners[0].world, view.mode, half, top)
    if fit and not (fit.whole and fit.cell.height > 1) and chart == 7:
        taller = grid_fit(frame.learners[0].world, view.mode, half, top + 5)
        if (
            taller
            and taller.whole
            and ((taller.cell.height > 1 and taller.cell.width > 4) or not fit.whole)
        ):
            fit, top = taller, top + 5
    top = min(top, fit.height + 2) if fit else top
    below, scale = top + brief + panes, shared_scale(frame.learners, view.mode, palette)

    for index, (learner, name) in enumerate(zip(frame.learners, names, strict=True)):
        side = canvas.part(index * half, 0, canvas.width - half if index else half, below)
        heading = [(name, palette.series[index % len(palette.series)].strong())]
        first = len(side.hotspots)
        draw_world(
            side.part(0, 0, side.width, top),
            learner,
            view,
            palette,
            name=heading,
            inspected=index == view.focus,
            scale=scale,
            others=[other for other in frame.learners if other is not learner],
        )
        side.hotspots[first:] = [
            (rect, (f"state {index}", what[1])) for rect, what in side.hotspots[first:]
        ]
        if panes:
            third = side.width // 3
            places = tuple(
                Rect(i * third, top, third if i < 2 else side.width, panes) for i in range(3)
            )
            _draw_panes(side, places, learner, view, palette)
            draw_update(side.part(0, top + panes, side.width, brief), learner, view, palette)
        elif brief and not view.cursor:
            _draw_brief(side.part(0, top, side.width, brief), learner, view, palette)
    if view.cursor:
        start = below if panes else top
        rest = canvas.part(0, start, canvas.width, height - start)
        draw_inspector(rest, frame.learners[view.focus], view.cursor, palette)
    elif height > below:
        draw_curve(
            canvas.part(0, below, canvas.width, height - below),
            frame.learners,
            names,
            view,
            palette,
        )


def draw_stage(frame: Frame, view: View, palette: Palette, width: int, height: int) -> Canvas:
    canvas = Canvas(width, height, palette.text)
    draw_header(canvas.part(0, 0, width, 1), frame, view, palette)
    top = 1
    if view.caption:
        rows = min(caption_height(view.caption, width), max(0, height - 5))
        draw_caption(canvas.part(0, top, width, rows), view.caption, palette)
        top += rows
    body = canvas.part(0, top, width, height - top - 1)
    if len(frame.learners) > 1:
        _draw_two(body, frame, view, palette)
    else:
        _draw_one(body, frame.learners[0], view, palette)
    draw_keys(canvas.part(0, height - 1, width, 1), view.keys, palette)
    if frame.notice:
        draw_notice(canvas, frame.notice, palette)
    return canvas
