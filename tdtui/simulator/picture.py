"""The simulator's whole screen."""

from collections.abc import Mapping, Sequence

from tdtui.simulator.arrangement import RULE, UPDATE, WORLD, Needs, Request, arrange, arrange_pair
from tdtui.simulator.close_up.page import draw_close_up
from tdtui.simulator.frame import Frame, View
from tdtui.simulator.panes.catalogue import PANES
from tdtui.simulator.panes.equation import general_rule, symbols_line
from tdtui.simulator.panes.estimates import ESTIMATES
from tdtui.simulator.panes.explanation import draw_explanation
from tdtui.simulator.panes.inspector import draw_inspector, inspector_place
from tdtui.simulator.panes.pane import IDLE, Need
from tdtui.simulator.panes.status import (
    caption_height,
    draw_caption,
    draw_header,
    draw_notice,
    header_height,
    learner_names,
)
from tdtui.simulator.panes.update import which_update
from tdtui.simulator.subject import Subject
from tdtui.simulator.views.world import draw_world, explain_world, world_shape
from tdtui.terminal.boxes import first_that_fits, heading
from tdtui.terminal.canvas import Canvas, Line, Rect, Spot, width_of, wrap
from tdtui.terminal.hints import draw_keys
from tdtui.terminal.palette import Palette

CHOSEN = 3.0  # how much more a pane is worth when a scene has asked for it
Places = Mapping[str, Rect]


def _needs(subjects: Sequence[Subject], *, shared: bool | None = None) -> Needs:
    """Of the panes on show, other than the update. Compared learners get the same room."""
    chosen, needs = subjects[0].view.panes, []
    for name, pane in PANES.items():
        usual = any(map(pane.usual, subjects))
        wanted = usual if chosen is None else name in chosen or (name == ESTIMATES.name and usual)
        if wanted and name != UPDATE and shared in (None, pane.shared):
            need = Need(*map(max, zip(*map(pane.need, subjects), strict=True)))
            if chosen is None and shared is False:  # two of everything would crowd the screen
                if need == IDLE:
                    continue
                need = need._replace(weight=need.weight / 4)
            needs.append(
                (
                    name,
                    need if chosen is None else need._replace(weight=CHOSEN * max(2, need.weight)),
                )
            )
    return tuple(needs)


def _request(subjects: Sequence[Subject]) -> Request:
    view, alone = subjects[0].view, len(subjects) == 1
    shape = max(map(world_shape, subjects), key=lambda shape: shape.legend_lines)
    return Request(
        None if WORLD in view.hidden else shape,
        _needs(subjects, shared=None if alone else False),
        UPDATE not in view.hidden,
        alone or view.panes is not None,
        RULE not in view.hidden,
    )


def _draw_places(
    canvas: Canvas, places: Places, subject: Subject, name: Line | None = None
) -> None:
    for pane, place in places.items():
        if pane == WORLD:
            draw_world(canvas.part(*place), subject, name)
        elif pane == RULE:
            canvas.part(*place).line(0, 0, general_rule(subject, place.width))
        else:
            PANES[pane].draw(canvas.part(*place), subject)


def _draw_close_up(canvas: Canvas, subject: Subject, name: Line | None = None) -> Places:
    palette, which = subject.palette, which_update(subject)
    title = [*(name or [("Close-up", palette.title)])]
    if which:
        chips = [[(" ", palette.text), (word, which[0][1]), *which] for word in (" update", "")]
        title += first_that_fits(chips, canvas.width - width_of(title))
    inside = heading(
        canvas, palette, title, [symbols_line(subject, canvas.width - width_of(title) - 3)]
    )
    return {pane: r._replace(y=r.y + 1) for pane, r in draw_close_up(inside, subject).items()}


def _draw_one(canvas: Canvas, subject: Subject) -> Places:
    if subject.view.close_up:
        return _draw_close_up(canvas, subject)
    places = arrange(_request([subject]), canvas.width, canvas.height).places
    _draw_places(canvas, places, subject)
    return places


def _halves(width: int, height: int) -> tuple[Rect, Rect]:
    if width < 76 and height >= 24:
        return Rect(0, 0, width, height // 2), Rect(0, height // 2, width, height // 2)
    half = (width - 2) // 2
    return Rect(0, 0, half, height), Rect(width - half, 0, half, height)


def _draw_two(canvas: Canvas, subjects: Sequence[Subject]) -> Places:
    """Gives the places of the learner in focus, and of what they share."""
    first, view = subjects[0], subjects[0].view
    names = learner_names(first.compared)
    sides, places, shared = (
        _halves(canvas.width, canvas.height),
        dict[str, Rect](),
        dict[str, Rect](),
    )
    # A name's last row is the title of its world or its close-up, if there is one.
    in_title = int(view.close_up or WORLD not in view.hidden)
    extra = 1 - in_title
    while True:  # until the rows that the names need are the rows that were kept for them
        if not view.close_up:
            pair = arrange_pair(
                _request(subjects),
                _needs(subjects, shared=True),
                canvas.width,
                canvas.height,
                extra,
            )
            sides, places, shared = pair.sides, dict(pair.places), dict(pair.shared)
        width = places.get(WORLD, sides[0]).width
        titles = [wrap(name, max(2, width)) for name in names]
        if max(map(len, titles)) - in_title <= extra:
            break
        extra = max(map(len, titles)) - in_title

    found = dict[str, Rect]()
    for index, (subject, side, title) in enumerate(zip(subjects, sides, titles, strict=True)):
        ink, spots = subject.palette.learners[index].strong(), len(canvas.hotspots)
        above = title[: len(title) - in_title]
        canvas.part(*side).lines(extra - len(above), [[(row, ink)] for row in above])
        inside, name = canvas.part(*side).below(extra), [(title[-1], ink)]
        if view.close_up:
            places = dict(_draw_close_up(inside, subject, name))
        else:
            _draw_places(inside, places, subject, name)
        canvas.hotspots[spots:] = [
            (rect, ((Spot.LEFT_STATE, Spot.RIGHT_STATE)[index], what[1]))
            for rect, what in canvas.hotspots[spots:]
        ]
        if index == view.focus:
            found = {
                n: r._replace(x=r.x + side.x, y=r.y + side.y + extra) for n, r in places.items()
            }
    _draw_places(canvas, shared, first)
    return found | shared


def _draw_body(canvas: Canvas, frame: Frame, view: View, palette: Palette) -> None:
    compared = frame.learners * (len(frame.learners) > 1)
    subjects = [Subject(learner, view, palette, compared) for learner in frame.learners]
    places = _draw_two(canvas, subjects) if compared else _draw_one(canvas, subjects[0])
    subject = subjects[min(view.focus, len(subjects) - 1)]
    for name in (WORLD, *PANES):
        if name in places:
            canvas.clickable(places[name]._replace(height=1), Spot.PANE_TITLE, name)
    if view.cursor and WORLD in places:
        place = inspector_place(canvas.width, canvas.height, places[WORLD])
        draw_inspector(canvas.part(*place), subject.learner, view.cursor, palette)
    if name := view.explained or "":
        glosses = explain_world(subject) if name == WORLD else PANES[name].explain(subject)
        draw_explanation(canvas, places.get(name, Rect(0, 0, 0, 0)), glosses, palette)


def draw_simulator(frame: Frame, view: View, palette: Palette, width: int, height: int) -> Canvas:
    canvas, margin = Canvas(width, height, palette.text), int(width >= 60)
    top = header_height(width, height)
    draw_header(canvas.part(margin, 0, width - margin, top), frame, view, palette)
    if not view.caption:
        canvas.part(0, 0, width, top).repaint(palette.text.bg, palette.band.bg)
    else:
        rows = min(caption_height(view.caption, width), max(0, height - 5))
        draw_caption(canvas.part(0, top, width, rows), view.caption, palette)
        top += rows
    air = int(height >= 36 and width >= 60)
    body = canvas.part(margin, top + air, width - 2 * margin, height - top - 1 - air)
    _draw_body(body, frame, view, palette)
    draw_keys(canvas.below(height - 1), view.keys, palette)
    if frame.notice:
        draw_notice(canvas, frame.notice, palette)
    return canvas
