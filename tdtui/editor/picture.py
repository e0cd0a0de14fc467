"""The editor's screen: the map with its optimal policy, the brushes and the rules."""

import math
from dataclasses import dataclass
from functools import partial

from tdsim.exact.routes import RouteEnd
from tdsim.model.layouts import CellKind, GridLayout
from tdsim.worlds.description import GridDescription
from tdtui.editor.changes import Brush, Position, resolve_brush, reward_of, shape_of, wind_at
from tdtui.editor.solver import Optimum, is_quick
from tdtui.simulator.frame import Notice
from tdtui.simulator.panes.status import draw_notice
from tdtui.simulator.views.cell import Cell, CellSize, draw_cell
from tdtui.simulator.views.grid import landmark, letter_of
from tdtui.simulator.views.legend import ramp
from tdtui.simulator.views.viewport import OVERVIEW, GridShape, Viewport, fit_grid
from tdtui.terminal.boxes import pane
from tdtui.terminal.canvas import Canvas, Ink, Line, Rect, Spot, clip, pad, width_of, wrap
from tdtui.terminal.hints import Hints, draw_keys
from tdtui.terminal.palette import Palette
from tdtui.terminal.scale import Scale, round_range
from tdtui.terminal.symbols import arrow, fit, num, plural

BRUSHES = {
    "x": Brush("free"), "w": Brush("wall"), "s": Brush("start", alone=True), "a": Brush("start"),
    "g": Brush("goal"), "h": Brush("hole"), "c": Brush("cliff"),
}  # fmt: skip
SIDE_WIDTH, BRUSH_ROWS = 26, len(BRUSHES) + 3
CLOSE_UP = CellSize(6, 2)


@dataclass(frozen=True)
class EditorPicture:
    """All that the editor shows."""

    described: GridDescription
    optimum: Optimum | None = None  # perhaps of an earlier description
    cursor: Position = (0, 0)
    corner: Position = (0, 0)  # the first cell in sight
    brush: Brush = BRUSHES["w"]
    pen_down: bool = False
    close_up: bool = False
    place: str = ""  # where it is saved
    unsaved: bool = False
    notice: Notice | None = None
    hints: Hints = ()

    @property
    def solved(self) -> bool:
        return self.optimum is not None and self.optimum.described is self.described

    @property
    def optimum_on_show(self) -> Optimum | None:
        """A small grid shows its old values until the new ones come, so as not to flicker."""
        optimum = self.optimum
        if optimum is None or self.solved:
            return optimum
        same_shape = shape_of(optimum.described) == shape_of(self.described)
        return optimum if same_shape and is_quick(self.described) else None

    def draw(self, palette: Palette, width: int, height: int) -> Canvas:
        return _draw_editor(self, palette, width, height)


def _map_box(width: int, height: int) -> Rect:
    return Rect(0, 1, width - SIDE_WIDTH * (width >= 64), height - 2 - 2 * (height >= 10))


def viewport_of(picture: EditorPicture, width: int, height: int) -> Viewport:
    """Scrolls only as far as the cursor needs, so that cells stay put under the mouse."""
    box, shape = _map_box(width, height), shape_of(picture.described)
    smallest = CLOSE_UP if picture.close_up else OVERVIEW
    windy = GridShape(*shape, smallest, windy=True, whole=True)  # the wind's place is always there
    fitted = fit_grid(windy, box.width - 2, box.height - 2)
    spans = zip(picture.corner, picture.cursor, (fitted.rows, fitted.columns), shape, strict=True)
    top, left = (
        min(max(first, at - size + 1), at, total - size) for first, at, size, total in spans
    )
    return Viewport(fitted, top, left)


def _signed(reward: float, width: int = 8) -> str:
    text = num(reward)
    text = text if len(text) + (reward > 0) <= width else fit(reward, width - (reward > 0))
    return "+" * (reward > 0) + text


def _optimal(optimum: Optimum | None, cell: Position) -> tuple[float, list[str]] | None:
    """A cell's value and its best actions."""
    solution = optimum.solution if optimum else None
    if solution and isinstance(layout := solution.world.layout, GridLayout):
        world, state = solution.world, layout.state_at.item(cell)
        if state >= 0 and not world.terminal[state] and math.isfinite(solution.v[state]):
            actions = zip(world.actions(world.states[state]), solution.best[state], strict=False)
            return solution.v.item(state), [action for action, best in actions if best]
    return None


def _value_text(value: float, width: int) -> str:
    return fit(value, width, 0 if value.is_integer() else 3 if abs(value) < 1 else 2)


def _cell_for(
    symbol: str, kind: CellKind, optimal: tuple[float, list[str]] | None, ink: Ink, palette: Palette
) -> Cell:
    if kind.wall or kind.terminal or kind.goto:
        return landmark(symbol, kind, palette)
    value, best = optimal or (None, [])
    drawn = Cell(palette.agent if kind.start else ink, arrows=best, letter=letter_of(symbol, kind))
    if (reward := reward_of(kind)) is not None:  # it shows what it pays in place of its value
        value, drawn = reward, drawn._replace(ink=palette.chip(palette.bootstrap))
    return drawn if value is None else drawn._replace(text=partial(_value_text, value))


def _draw_cursor(place: Canvas, palette: Palette) -> None:
    """Only the edges change colour, so what has just been painted can be seen."""
    edges = ((0, "▶"), (place.width - 1, "◀")) if place.width >= 4 else ((0, "▶"),)
    for y in range(place.height):
        for x, pointer in edges:
            there = place.chars[place.y + y][place.x + x].strip(" ▏▎")
            place.put(x, y, there or (pointer if y == place.height // 2 else " "), palette.updated)


def _draw_map(canvas: Canvas, picture: EditorPicture, viewport: Viewport, palette: Palette) -> None:
    grid, optimum = picture.described.grid, picture.optimum_on_show
    scale, route, legend = Scale(0, 1, palette.heat), set(), []
    if optimum and (solution := optimum.solution):
        scale = Scale(*round_range(solution.v, fine=True), palette.heat)
        legend = ramp(scale, palette)
        if optimum.route and isinstance(solved := solution.world.layout, GridLayout):
            route = set(map(tuple, solved.cells[[s for s, _ in optimum.route.moves]].tolist()))
    signs = [("best path", palette.path), ("  ", palette.dim)] * bool(route)
    if any(reward_of(k) is not None and not (k.terminal or k.goto) for k in grid.kinds.values()):
        signs += [("reward", palette.chip(palette.bootstrap)), ("  ", palette.dim)]
    footers: list[Line] = [[*signs, *legend], legend] if legend else []
    if hidden := viewport.describe():
        footers = [[(hidden, palette.text)]]
    inside = pane(canvas, palette, "Optimal values and policy", footer=footers, margin=0)
    inside = viewport.centred(inside)

    for row, column, place in viewport.places():
        optimal, symbol = _optimal(optimum, (row, column)), grid.rows[row][column]
        ink = scale.ink(optimal[0]) if optimal else palette.unvisited
        ink = palette.path if (row, column) in route else ink
        draw_cell(
            inside.part(*place),
            _cell_for(symbol, grid.kinds[symbol], optimal, ink, palette),
            palette,
        )
        inside.clickable(place, Spot.CELL, f"{row} {column}")
        if row == viewport.top:
            inside.clickable(place._replace(y=0, height=place.y), Spot.WIND, str(column))
        if (row, column) == picture.cursor:
            _draw_cursor(inside.part(*place), palette)
    viewport.draw_names(inside, palette, wind=grid.wind)


def _swatch(symbol: str, kind: CellKind, palette: Palette) -> tuple[str, Ink]:
    drawn = _cell_for(symbol, kind, None, palette.unvisited, palette)
    return pad(drawn.letter or drawn.text(1) or symbol.strip(".#"), 3, "^"), drawn.ink


def _draw_brushes(canvas: Canvas, picture: EditorPicture, palette: Palette) -> None:
    state = [[("pen down", palette.chip(palette.bootstrap))]] * picture.pen_down
    inside = pane(canvas, palette, "Paint", aside=state)
    own = picture.brush if picture.brush.kind else Brush("reward…", CellKind(reward=0.0))
    for y, (key, brush) in enumerate([*BRUSHES.items(), ("r", own)]):
        grid, symbol = resolve_brush(picture.described.grid, brush)
        kind, chosen = grid.kinds[symbol], brush == picture.brush
        name = "another start" if key == "a" else brush.name
        ink = palette.chip(palette.accent) if chosen else palette.text
        reward = reward_of(kind) if chosen or key != "r" else None
        amount = "" if reward is None else _signed(reward, 6)
        label = pad(("▸" if chosen else " ") + name, inside.width - 5 - len(amount)) + amount
        swatch = _swatch(symbol if chosen or key != "r" else "±", kind, palette)
        line = [(f"{key} ", palette.accent.strong()), swatch, (label, ink)]
        inside.line(0, y, line)
        inside.clickable(
            Rect(0, y, inside.width, 1), Spot.BRUSH if key in BRUSHES else Spot.KEY, key
        )


def _draw_rules(canvas: Canvas, picture: EditorPicture, palette: Palette) -> None:
    described, inside = picture.described, pane(canvas, palette, "Rules")
    grid, column = described.grid, picture.cursor[1]
    wind = wind_at(described, column)
    rows = (
        ("+", "wind here", f"{abs(wind)} {'up' if wind > 0 else 'down'}" if wind else "none"),
        ("f", "gusts", "±1" if grid.gusts else "none"),
        ("m", "moves", grid.moves),
        ("l", "slip", num(grid.slip)),
        ("e", "step reward", num(grid.step_reward)),
        ("y", "discount γ", num(described.gamma)),
        ("z", "size", "{}×{}".format(*shape_of(described))),
        ("n", "name", described.title or "none"),
    )
    for y, (key, label, value) in enumerate(rows):
        end = inside.line(0, y, [(f"{key} ", palette.accent.strong()), (label, palette.dim)])
        inside.right(y, [(clip(value, inside.width - end - 1), palette.text)])
        inside.clickable(Rect(0, y, inside.width, 1), Spot.KEY, "plus" if key == "+" else key)


def describe_cell(picture: EditorPicture, palette: Palette) -> Line:
    grid, (row, column) = picture.described.grid, picture.cursor
    kind = grid.kinds[grid.rows[row][column]]
    facts = ["wall"] * kind.wall + ["start"] * kind.start + ["ends the episode"] * kind.terminal
    facts += [f"sends the agent to {kind.goto}"] * bool(kind.goto)
    facts += [f"every move jumps to {kind.jump}"] * bool(kind.jump)
    if kind.exit_reward is not None:
        facts.append(f"exit pays {_signed(kind.exit_reward)}")
    if not kind.wall:
        reward = grid.step_reward if kind.reward is None else kind.reward
        facts.append(f"entering pays {_signed(reward)}")
    if optimal := _optimal(picture.optimum_on_show, picture.cursor):
        facts += [f"value {num(optimal[0])}", f"best {' '.join(map(arrow, optimal[1]))}"]
    return [(f"r{row}c{column}  ", palette.estimate.strong()), (" · ".join(facts), palette.text)]


def summary(optimum: Optimum) -> str:
    if not (optimum.solution and optimum.route):
        return optimum.problem
    route, grid = optimum.route, optimum.described.grid
    path = "likeliest best path" if grid.slip or (grid.gusts and grid.wind) else "best path"
    fate = (
        f"takes {plural(len(route.moves), 'step')}" if route.end is RouteEnd.ENDS else "never ends"
    )
    return f"The start is worth {num(optimum.solution.start_value)}. The {path} {fate}."


def _draw_status(canvas: Canvas, picture: EditorPicture, palette: Palette) -> None:
    optimum = picture.optimum_on_show
    text = summary(optimum) if optimum else "Solving…"
    ink = palette.dim if not optimum else palette.warning if optimum.problem else palette.reward
    if len(wrap(text, canvas.width)) > 1:
        canvas.paragraph(0, text, ink)
    else:
        canvas.line(0, 0, describe_cell(picture, palette))
        canvas.put(0, 1, text, ink)


def _draw_editor(picture: EditorPicture, palette: Palette, width: int, height: int) -> Canvas:
    canvas, box = Canvas(width, height, palette.text), _map_box(width, height)
    status = [(" unsaved ", palette.chip(palette.bootstrap))] * picture.unsaved
    title = [("Editor", palette.accent.strong()), (f"   {picture.described.title}", palette.text)]
    title = title if picture.described.title else title[:1]
    heading = canvas.part(1, 0, width - width_of(status) - 2, 1)
    heading.line(0, 0, [*title, (f"   {picture.place}", palette.dim)])
    canvas.right(0, status)
    _draw_map(canvas.part(*box), picture, viewport_of(picture, width, height), palette)
    side = canvas.part(box.width, 1, width - box.width, box.height)
    _draw_brushes(side.part(0, 0, side.width, BRUSH_ROWS), picture, palette)
    _draw_rules(side.part(0, BRUSH_ROWS, side.width, 10), picture, palette)
    _draw_status(
        canvas.part(1, 1 + box.height, width - 2, height - box.height - 2), picture, palette
    )
    draw_keys(canvas.part(0, height - 1, width, 1), picture.hints, palette)
    if picture.notice:
        draw_notice(canvas, picture.notice, palette)
    return canvas
