"""The editor's screen: the map with its optimal policy, the brushes and the rules."""

import math
from dataclasses import dataclass, replace

from tdsim.model.layouts import CellKind, GridLayout
from tdsim.worlds.description import GridDescription
from tdtui.editor.changes import Brush, Cell, resolve_brush, reward_of, shape_of, wind_at
from tdtui.editor.solver import Optimum, is_quick
from tdtui.simulator.frame import Notice
from tdtui.simulator.panes.status import draw_notice
from tdtui.simulator.views.cell import CellSize, Look, draw_landmark, draw_state
from tdtui.simulator.views.contents import Face
from tdtui.simulator.views.grid import Viewport, draw_wind, fit_grid
from tdtui.terminal.boxes import pane
from tdtui.terminal.canvas import Canvas, Ink, Line, Rect, clip, pad, width_of, wrap
from tdtui.terminal.hints import Hints, draw_keys
from tdtui.terminal.palette import Palette
from tdtui.terminal.scale import Scale, round_range
from tdtui.terminal.symbols import arrow, fit, num, plural

BRUSHES = {
    "x": Brush("free"), "w": Brush("wall"), "s": Brush("start", alone=True), "a": Brush("start"),
    "g": Brush("goal"), "h": Brush("hole"), "c": Brush("cliff"),
}  # fmt: skip
SIDE_WIDTH, BRUSH_ROWS = 26, len(BRUSHES) + 3
OVERVIEW, CLOSE_UP = CellSize(2, 1), CellSize(6, 2)


@dataclass(frozen=True)
class EditorPicture:
    """All that the editor shows."""

    described: GridDescription
    optimum: Optimum | None = None  # perhaps of an earlier description
    cursor: Cell = (0, 0)
    corner: Cell = (0, 0)  # the first cell in sight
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
        """A small grid keeps the last answer for the blink that the next takes, not to flicker."""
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
    windy = GridLayout(replace(picture.described.grid, wind=(1,)))  # the wind's row is always there
    smallest = CLOSE_UP if picture.close_up else OVERVIEW
    fitted = fit_grid(windy, box.width - 2, box.height - 2, smallest)
    spans = zip(picture.corner, picture.cursor, (fitted.rows, fitted.columns), shape, strict=True)
    top, left = (
        min(max(first, at - size + 1), at, total - size) for first, at, size, total in spans
    )
    return Viewport(fitted, top, left)


def _signed(reward: float, width: int = 8) -> str:
    text = num(reward)
    text = text if len(text) + (reward > 0) <= width else fit(reward, width - (reward > 0))
    return "+" * (reward > 0) + text


def _face(optimum: Optimum | None, cell: Cell, scale: Scale, palette: Palette) -> Face:
    solution = optimum.solution if optimum else None
    if solution and isinstance(layout := solution.world.layout, GridLayout):
        world, state = solution.world, layout.state_at.item(cell)
        if state >= 0 and not world.terminal[state] and math.isfinite(solution.v[state]):
            value, actions = solution.v.item(state), world.actions(world.states[state])
            return Face(value, True, scale.ink(value), actions, [], solution.best[state].tolist())
    return Face(math.nan, False, palette.unvisited, (), [], [])


def _draw_cell(
    place: Canvas, size: CellSize, symbol: str, kind: CellKind, face: Face, on_route: bool,
    palette: Palette,
) -> None:  # fmt: skip
    if kind.wall or kind.terminal or kind.goto:
        return draw_landmark(place, size, symbol, kind, False, palette)
    badge = "S" if kind.start else " " if kind == CellKind() and not symbol.isalpha() else symbol[0]
    badge = " " if symbol == "F" and kind == CellKind() else badge
    paper, reward = face.ink, reward_of(kind)
    if reward is not None:  # it shows what it pays in place of its value
        paper = palette.chip(palette.bootstrap)
        face = face._replace(value=reward, known=True)
    band = palette.agent if kind.start else palette.path if on_route else paper
    if face.actions == ("exit",):
        face, badge = face._replace(actions=("↵",)), " "
    whole = face.value.is_integer() and len(f"{face.value:.0f}") < min(size.width - 1, 7)
    mode = "visits" if whole else "exact"  # counts are shown without decimals
    draw_state(place, size, face, Look(paper, badge, band), mode, palette)


def _draw_cursor(place: Canvas, size: CellSize, palette: Palette) -> None:
    """Only the edges change colour, so what has just been painted can be seen."""
    width, height = size.width - size.spaced, size.height - size.spaced
    ink = palette.updated._replace(reverse=not palette.updated.bg, underline=False)
    edges = ((0, "▶"), (width - 1, "◀")) if width >= 4 else ((0, "▶"),)
    for y in range(min(height, place.height)):
        for x, pointer in edges[: 1 + (width <= place.width)]:
            there = place.chars[place.y + y][place.x + x]
            place.put(x, y, pointer if there == " " and y == (height - 1) // 2 else there, ink)


def _draw_map(canvas: Canvas, picture: EditorPicture, viewport: Viewport, palette: Palette) -> None:
    grid, optimum, fitted = picture.described.grid, picture.optimum_on_show, viewport.fit
    layout = GridLayout(replace(grid, wind=grid.wind or (0,) * len(grid.rows[0])))
    scale, route, legend = Scale(0, 1, palette.heat), set(), []
    if optimum and (solution := optimum.solution):
        scale = Scale(*round_range(solution.v, fine=True), palette.heat)
        inks = (scale.inks[round(i / 7 * (len(scale.inks) - 1))] for i in range(8))
        legend = [(f"{num(scale.low)} ", palette.dim), *((" ", ink) for ink in inks)]
        legend.append((f" {num(scale.high)}", palette.dim))
        if optimum.route and isinstance(solved := solution.world.layout, GridLayout):
            route = set(map(tuple, solved.cells[[s for s, _ in optimum.route.moves]].tolist()))
    signs = [("best path", palette.path), ("  ", palette.dim)] * bool(route)
    if any(reward_of(k) is not None and not (k.terminal or k.goto) for k in grid.kinds.values()):
        signs += [("reward", palette.chip(palette.bootstrap)), ("  ", palette.dim)]
    footers: list[Line] = [[*signs, *legend], legend] if legend else []
    if not fitted.whole:
        footers = [[(viewport.describe(layout), palette.text)]]
    inside = pane(canvas, palette, "Optimal values and policy", footer=footers, margin=0)

    for row, column, place in viewport.cells(inside):
        face, symbol = _face(optimum, (row, column), scale, palette), grid.rows[row][column]
        on_route = (row, column) in route
        _draw_cell(place, fitted.cell, symbol, grid.kinds[symbol], face, on_route, palette)
        place.clickable(Rect(0, 0, *fitted.cell), "cell", f"{row} {column}")
        if fitted.wind_row and row == viewport.top + fitted.rows - 1:
            place.clickable(Rect(0, fitted.cell.height, fitted.cell.width, 1), "wind", str(column))
        if (row, column) == picture.cursor:
            _draw_cursor(place, fitted.cell, palette)
    draw_wind(inside, layout, viewport, palette.accent)


def _swatch(symbol: str, kind: CellKind, palette: Palette) -> tuple[str, Ink]:
    sample = Canvas(3, 1, palette.text)
    blank = Face(math.nan, False, palette.unvisited, (), [], [])
    _draw_cell(sample, CellSize(3, 1), symbol, kind, blank, False, palette)
    return pad(sample.text.strip(" ·") or sample.text.strip(), 3, "^"), sample.inks[0][0]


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
        inside.clickable(Rect(0, y, inside.width, 1), "brush" if key in BRUSHES else "key", key)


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
        inside.clickable(Rect(0, y, inside.width, 1), "key", "plus" if key == "+" else key)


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
    face = _face(picture.optimum_on_show, picture.cursor, Scale(0, 1, palette.heat), palette)
    if face.known:
        facts += [f"value {num(face.value)}", f"best {' '.join(map(arrow, face.best_actions))}"]
    return [(f"r{row}c{column}  ", palette.estimate.strong()), (" · ".join(facts), palette.text)]


def summary(optimum: Optimum) -> str:
    if not (optimum.solution and optimum.route):
        return optimum.problem
    route, grid = optimum.route, optimum.described.grid
    path = "likeliest best path" if grid.slip or (grid.gusts and grid.wind) else "best path"
    fate = f"takes {plural(len(route.moves), 'step')}" if route.end == "ends" else "never ends"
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
