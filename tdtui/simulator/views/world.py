"""The world, drawn in the way that suits it, between its title and its legend."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from tdsim.model.layouts import BlackjackLayout, GamblerLayout, GridLayout, LineLayout, TaxiLayout
from tdtui.simulator.panes.pane import Gloss
from tdtui.simulator.subject import Subject
from tdtui.simulator.views.arrays import TwoArrays
from tdtui.simulator.views.bars import BarsDrawing
from tdtui.simulator.views.beside import Beside
from tdtui.simulator.views.blackjack import BlackjackDrawing
from tdtui.simulator.views.compass import smallest_compass
from tdtui.simulator.views.contents import Contents
from tdtui.simulator.views.drawing import Drawing, Fit, Notes
from tdtui.simulator.views.gambler import GamblerDrawing
from tdtui.simulator.views.graph import GraphDrawing
from tdtui.simulator.views.graph_plan import MOST_STATES
from tdtui.simulator.views.grid import GridDrawing, explain_landmarks
from tdtui.simulator.views.legend import agent_chip, move_lines, role_lines, route_notes
from tdtui.simulator.views.marks import Role
from tdtui.simulator.views.modes import has_fixed_policy, mode_for
from tdtui.simulator.views.table import TableDrawing
from tdtui.simulator.views.taxi import TaxiDrawing
from tdtui.simulator.views.viewport import OVERVIEW, GridShape
from tdtui.terminal.boxes import first_that_fits, heading
from tdtui.terminal.canvas import Canvas, Line, width_of
from tdtui.terminal.symbols import policy_text

LEGEND_MERIT = (0.0, 2.0, 2.8)  # by its number of lines


@dataclass(frozen=True)
class WorldShape:
    """All that decides how much room a world takes."""

    drawings: tuple[Drawing, ...]
    legend_lines: int

    def fit(self, width: int, height: int) -> Fit:
        return _best(self, width, height)[0]


@lru_cache(maxsize=2048)
def _best(shape: WorldShape, width: int, height: int) -> tuple[Fit, Drawing, int]:
    """The size with title and legend, the drawing, and the lines of legend."""
    options = [
        (Fit(fit.width, fit.height + 1 + lines, fit.merit + LEGEND_MERIT[lines]), drawing, lines)
        for lines in range(min(shape.legend_lines, max(0, height - 3)) + 1)
        for drawing in shape.drawings
        if (fit := drawing.fit(width, max(1, height - 1 - lines)))
    ]
    return max(options, key=lambda option: option[0].merit)


def world_shape(subject: Subject) -> WorldShape:
    learner, view = subject.learner, subject.view
    world, layout, mode = learner.world, learner.world.layout, mode_for(learner, view.mode)
    if mode.name == "beside":
        pairs = (
            Beside(drawing, name == "q", stacked)
            for name in ("exact", *["q"] * learner.tables.learns_q)
            for drawing in world_shape(replace(subject, view=replace(view, mode=name))).drawings
            for stacked in (False, True)
        )
        return WorldShape(tuple(pairs), 1 if learner.sweeps else 2)
    table = TableDrawing(len(world.states))
    drawings: tuple[Drawing, ...] = (table,)
    if isinstance(layout, GridLayout):
        smallest = smallest_compass(world.action_names) if mode.per_action else OVERVIEW
        routes = view.path or bool(subject.compared)  # which have to be seen from end to end
        drawings = (GridDrawing(GridShape(*layout.shape, smallest, any(layout.wind), routes)),)
    elif isinstance(layout, TaxiLayout) and not mode.per_action:
        drawings = (TaxiDrawing(layout), table)
    elif isinstance(layout, BlackjackLayout) and not mode.per_action:
        drawings = (BlackjackDrawing(layout), table)
    elif isinstance(layout, GamblerLayout):
        drawings = (GamblerDrawing(layout.goal), table)
    elif isinstance(layout, LineLayout):
        actions, ends = world.width * mode.per_action, int(world.terminal.sum())
        drawings = (BarsDrawing(len(world.states), ends, actions), table)
    elif len(world.states) <= MOST_STATES:
        columns = (mode.name,) * (learner.tables.learns_q or mode.per_action)
        both = learner.tables.double and mode.estimates and not mode.table
        drawings = (GraphDrawing(world, ("q1", "q2") if both else columns), table)
    if learner.tables.previous is not None and mode.name == "values":
        drawings = (TwoArrays(drawings[0]), *drawings)
    one_line = learner.sweeps or "update" in view.hidden
    return WorldShape(drawings, 1 if one_line else 2)


def drawing_for(subject: Subject, width: int, height: int) -> tuple[Drawing, Fit]:
    """The best one for this room, with no title or legend."""
    bare = WorldShape(world_shape(subject).drawings, legend_lines=0)
    fit, drawing, _ = _best(bare, width, height + 1)
    return drawing, fit._replace(height=fit.height - 1)


def _add_right(canvas: Canvas, y: int, used: int, wanted: list[Line]) -> None:
    """As many of the notes as fit at the right end of a row. Those are taken off the list."""
    margin = 0
    while wanted and used + width_of(wanted[0]) + margin + 3 <= canvas.width:
        canvas.right(y, wanted[0], margin)
        margin += width_of(wanted.pop(0)) + 2


def _draw_legend(canvas: Canvas, contents: Contents, said: Notes) -> None:
    notes = [*filter(None, said.signs)]
    if contents.subject.learner.sweeps:
        notes.insert(0, [("no agent", contents.palette.dim)])
    subject, roles = contents.subject, role_lines(contents)
    rows = [roles]
    if canvas.height > 1:
        rows = [move_lines(subject), roles]
    elif contents.agent:
        moves, gap = move_lines(subject), [(" ", subject.palette.text)]
        rows = [[[*moves[-2], *gap, *gap, *line] for line in roles[:2]]]
        rows[0] += [[*agent_chip(subject.palette), *line] for line in roles]
    for y, wordings in enumerate(rows):
        wordings = [line[:-1] if line and line[-1][0] == " " else line for line in wordings]
        key = [said.key] * bool(said.key and y == len(rows) - 1)
        beside = first_that_fits(wordings, canvas.width - width_of(said.key) - 3) if key else ()
        line = beside or first_that_fits(wordings, canvas.width) or wordings[-1]
        notes[:0] = key
        _add_right(canvas, y, canvas.line(0, y, line), notes)


def draw_world(canvas: Canvas, subject: Subject, name: Line | None = None) -> None:
    contents = Contents(subject)
    fit, drawing, lines = _best(world_shape(subject), canvas.width, canvas.height)
    canvas = canvas.part(0, 0, canvas.width, max(fit.height, canvas.height - 1))
    notes = drawing.draw(canvas.part(0, 1, canvas.width, canvas.height - 1 - lines), contents)
    if lines:
        _draw_legend(canvas.below(canvas.height - lines), contents, notes)
    _draw_title(canvas, contents, notes, name, has_legend=lines > 0)


def _draw_title(
    canvas: Canvas, contents: Contents, notes: Notes, name: Line | None, has_legend: bool
) -> None:
    subject, palette, mode = contents.subject, contents.palette, contents.mode
    learner, what = subject.learner, mode.title(subject.learner)
    if (
        has_fixed_policy(learner)
        and mode.estimates
        and not mode.needs_exact
        and learner.world.width > 1
    ):
        what += f" of π = {policy_text(learner.settings.target)}"
    asides: Sequence[Line] = route_notes(subject)
    if mode.needs_exact and learner.truth.solution is None:
        asides = [[(learner.truth.missing_because, palette.warning)], *asides]
    if said := notes.hidden or notes.caption:
        note = (said, palette.text)
        asides = [*([*aside, ("  ", palette.text), note] for aside in asides), [note]]
    elif not has_legend and not (subject.view.path and asides):
        agent = agent_chip(palette) * bool(contents.agent)
        asides = [[*agent, *line] for line in role_lines(contents)]
    own = name or [(learner.world.title, palette.title)]
    titles: list[Line] = [[*own, (f"  {what}", palette.dim)], own]
    if not (name or mode.name == "values"):
        titles[1] = [(what, palette.title)]
    room = canvas.width - min(map(width_of, asides), default=0) - 3
    heading(canvas, palette, first_that_fits(titles, room) or titles[-1], asides)


ROLE_MEANINGS = {
    Role.UPDATED: "The estimate that has just changed, with its new value.",
    Role.READ: "An estimate that was used to work the change out.",
    Role.LOOP: "The best-looking actions go round and round here. Only exploring gets out.",
    Role.PATH: "Where the best-looking actions lead from the start.",
    Role.PLANNED: "Changed by replaying a remembered step.",
    Role.ALSO_UPDATED: "Also changed in this step.",
    Role.TRACED: "Changed too, by less the longer ago it was visited.",
    Role.PASSED: "The agent came through here, by the action shown.",
}


def explain_world(subject: Subject) -> list[Gloss]:
    contents, learner, palette = Contents(subject), subject.learner, subject.palette
    glosses = [Gloss(f"A number is {contents.mode.meaning}.")]
    if isinstance(learner.world.layout, GridLayout):
        example = learner.world.states[contents.focus]
        row, column = learner.world.layout.cells[contents.focus].tolist()
        glosses.append(Gloss(f"The cell in row {row} and column {column}.", example))
        glosses += explain_landmarks(learner.world.layout, palette)
    if learner.world.width > 1:
        whose = "π's likeliest" if has_fixed_policy(learner) else "The best-looking"
        glosses.append(
            Gloss(f"{whose} actions. A dot: all tie. A star: too many to list.", "← ∙ *")
        )
    if contents.agent:
        glosses.append(Gloss(f"The agent, now at {contents.agent}.", " ● ", palette.agent))
    roles = {mark.role for marks in contents.marks.values() for mark in marks[:2]}
    shown = (role for role in Role if role in roles)
    return glosses + [Gloss(ROLE_MEANINGS[role], role.label, role.ink(palette)) for role in shown]
