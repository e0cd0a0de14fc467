"""A gridworld: its heat map, arrows, agent and wind."""

from collections.abc import Iterator
from typing import NamedTuple

from tdsim.model.layouts import GridLayout
from tdtui.simulator.frame import Learner
from tdtui.simulator.views.cell import CellSize, Look, compass_width, draw_landmark, draw_state
from tdtui.simulator.views.contents import faces_of
from tdtui.simulator.views.marks import Marks
from tdtui.terminal.canvas import Canvas, Ink, Rect, pad
from tdtui.terminal.palette import Palette
from tdtui.terminal.scale import Scale


class GridFit(NamedTuple):
    cell: CellSize
    rows: int  # how many are in sight
    columns: int
    wind_row: bool
    whole: bool

    @property
    def width(self) -> int:
        return self.columns * self.cell.width

    @property
    def height(self) -> int:
        return self.rows * self.cell.height + self.wind_row


def fit_grid(layout: GridLayout, width: int, height: int, smallest: CellSize) -> GridFit:
    """The largest cells with which the grid fits, or else the smallest, and scrolling."""
    rows, columns = layout.shape
    wind_row = any(layout.wind) and height > 2
    height -= wind_row
    across, down = min(width // columns, 22), min(height // rows, 9)
    across, down = min(across, max(8, down * 3 + 1)), min(down, max(2, (across + 1) // 2))
    if across < 4 and height // rows < 2:
        down = 1
    cell = CellSize(max(across, smallest.width), max(down, smallest.height))
    shown = max(1, min(rows, height // cell.height)), max(1, min(columns, width // cell.width))
    return GridFit(cell, *shown, wind_row, shown == layout.shape)


def smallest_cell(actions: tuple[str, ...], mode: str) -> CellSize:
    if mode in ("q", "q1", "q2", "policy"):
        return CellSize(compass_width(actions), 3)
    return CellSize(2, 1)


def first_in_sight(focus: int, shown: int, total: int) -> int:
    """Scrolls by half a screen at a time, keeping the focus away from the edges."""
    stride = max(1, shown // 2)
    return max(0, min((focus - shown // 4) // stride * stride, total - shown))


class Viewport(NamedTuple):
    fit: GridFit
    top: int
    left: int

    @classmethod
    def around(cls, layout: GridLayout, fit: GridFit, row: int, column: int) -> "Viewport":
        rows, columns = layout.shape
        top = first_in_sight(row, fit.rows, rows)
        return cls(fit, top, first_in_sight(column, fit.columns, columns))

    def describe(self, layout: GridLayout) -> str:
        firsts, sizes = (self.top, self.left), (self.fit.rows, self.fit.columns)
        spans = zip(("rows", "columns"), firsts, sizes, layout.shape, strict=True)
        return ", ".join(
            f"{name} {first}–{first + size - 1} of {total}"
            for name, first, size, total in spans
            if size < total
        )

    def cells(self, canvas: Canvas) -> Iterator[tuple[int, int, Canvas]]:
        """The row, column and place of each cell in sight."""
        fit, (width, height) = self.fit, self.fit.cell
        x, y = (canvas.width - fit.width + fit.cell.spaced) // 2, (canvas.height - fit.height) // 2
        for row in range(fit.rows):
            for column in range(fit.columns):
                place = canvas.part(x + column * width, y + row * height, width, height)
                yield self.top + row, self.left + column, place


def draw_wind(canvas: Canvas, layout: GridLayout, viewport: Viewport, ink: Ink) -> None:
    fit = viewport.fit
    if not fit.wind_row:
        return
    x, y = (canvas.width - fit.width) // 2, (canvas.height - fit.height) // 2 + fit.height - 1
    for column in range(fit.columns):
        wind = layout.wind[viewport.left + column]
        text = ("▲" if wind > 0 else "▼") * abs(wind) + "±1" * (layout.gusts and wind != 0)
        if len(text) >= fit.cell.width + (fit.cell.width == 2):
            text = f"{text[0]}{abs(wind)}"
        if column == 0 and not wind and fit.cell.width >= 4:
            text = "wind"
        canvas.put(x + column * fit.cell.width, y, pad(text, fit.cell.width, "^"), ink)


def draw_cursor(place: Canvas, size: CellSize, palette: Palette) -> None:
    """Recolours the cell, and leaves what it says."""
    ink = palette.cursor
    for y in range(place.y, place.y + min(place.height, size.height)):
        for x in range(place.x, place.x + min(place.width, size.width - size.spaced)):
            old = place.inks[y][x]
            if size.spaced and y == place.y + size.height - 1 and old.fg == palette.text.bg:
                place.inks[y][x] = old._replace(bg=ink.bg)  # the gap below the cell
            elif old.bg != palette.agent.bg or not palette.agent.bg:
                place.inks[y][x] = ink.strong(old.bold)


def draw_grid(
    canvas: Canvas,
    learner: Learner,
    viewport: Viewport,
    mode: str,
    marks: Marks,
    scale: Scale,
    palette: Palette,
) -> None:
    world, layout, size = learner.world, learner.world.layout, viewport.fit.cell
    assert isinstance(layout, GridLayout)
    top, left = viewport.top, viewport.left
    block = layout.state_at[top : top + viewport.fit.rows, left : left + viewport.fit.columns]
    states = block[block >= 0]
    states = states[~world.terminal[states]]
    faces, tables = faces_of(learner, mode, states, scale, palette), learner.tables
    traces = {}
    if tables.traces is not None:
        traces = dict(zip(states.tolist(), tables.traces[states].max(axis=1).tolist(), strict=True))
    numbers, shows_q = block.tolist(), tables.learns_q and not tables.double

    for row, column, place in viewport.cells(canvas):
        state, kind = numbers[row - top][column - left], layout.kind(row, column)
        name, symbol = world.states[state] if state >= 0 else "", layout.rows[row][column]
        if (face := faces.get(state)) is None:
            draw_landmark(place, size, symbol, kind, name == marks.agent, palette)
        else:
            checkered = not (face.known or size.spaced) and (row + column) % 2
            usual = palette.tint(face.ink, palette.wall, 0.16)._replace(fg=face.ink.fg)
            paper = marks.paper(name, usual if checkered else face.ink, palette)
            badge, band = marks.badge(name, traces.get(state, 0.0), paper, palette)
            if badge == " " and symbol != "." and (kind.start or symbol.isalpha()):
                badge = "S" if kind.start else symbol[0]
            second = None
            if tables.double and mode == "values" and size.height >= 4:
                first, second = (float(q[state, : len(face.actions)].max()) for q in tables.double)
                face = face._replace(value=first)
            if kind.exit_reward is not None and not face.known:
                face = face._replace(known=True, best=[True], per_action=[face.value])
            action = marks.updated_action if name == marks.updated else None
            look = Look(paper, badge, band, action, marks.path.get(name), second, shows_q)
            draw_state(place, size, face, look, mode, palette)
        if name:
            place.clickable(Rect(0, 0, *size), "state", name)
            if name == marks.cursor:
                draw_cursor(place, size, palette)
    draw_wind(canvas, layout, viewport, palette.accent)
