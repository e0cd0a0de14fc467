"""A gridworld."""

from collections.abc import Mapping
from dataclasses import dataclass

from tdsim.model.layouts import CellKind, GridLayout
from tdsim.model.world import World
from tdtui.simulator.panes.pane import Gloss
from tdtui.simulator.views.cell import Cell, draw_cell, fixed
from tdtui.simulator.views.compass import draw_compass, is_compass
from tdtui.simulator.views.contents import Contents
from tdtui.simulator.views.drawing import Fit, Notes
from tdtui.simulator.views.legend import ramp
from tdtui.simulator.views.viewport import GridShape, Viewport, fit_grid
from tdtui.terminal.canvas import Canvas, Line, Rect, Spot
from tdtui.terminal.palette import Palette
from tdtui.terminal.symbols import signed

MOST_EXPLAINED = 3
SPILLED = 4  # columns that a marked number gets, however narrow its cell


def landmark(symbol: str, kind: CellKind, palette: Palette) -> Cell:
    """A wall, a goal or a hazard: a cell that has no value."""
    if kind.wall:
        sign = symbol[0] if kind.opens_at or kind.closes_at else ""
        return Cell(palette.wall, lambda width: sign or "#" * width * (not palette.wall.bg))
    reward = kind.reward
    bad = (reward or 0) <= -1 or (symbol == "H" and kind.terminal) or (kind.goto and not reward)
    ink = palette.hazard if bad else palette.goal
    name = "▼" if kind.goto and bad else symbol
    if reward is None or signed(reward) == symbol:
        return Cell(ink, lambda width: name if len(name) <= width else name[:1])
    return Cell(
        ink, lambda width: fixed(signed(reward))(width) or name[:1], letter=name[:1] * kind.terminal
    )


def explain_landmarks(layout: GridLayout, palette: Palette) -> list[Gloss]:
    glosses, on_map = [], {symbol for row in layout.rows for symbol in row}
    for symbol, kind in layout.kinds.items():
        does = "ends the episode" if kind.terminal else f"sends the agent to {kind.goto}"
        pays = "" if kind.reward is None else f"pays {signed(kind.reward)} and "
        if symbol in on_map and (kind.wall or kind.terminal or kind.goto):
            cell = landmark(symbol, kind, palette)
            text = "A wall." if kind.wall else f"Entering it {pays}{does}."
            glosses.append(Gloss(text, (cell.letter or cell.text(4)).center(3), cell.ink))
    return glosses[:MOST_EXPLAINED]


def letter_of(symbol: str, kind: CellKind) -> str:
    """The start, and cells that the map singles out, keep their letter."""
    ordinary = kind == CellKind() and symbol == "F"  # FrozenLake's ice
    return "S" if kind.start else symbol[0] if symbol.isalpha() and not ordinary else ""


def _making_room(cells: Mapping[Rect, Cell]) -> dict[Rect, Cell]:
    """A number of the equation may cover its cell's edge, if the number before it stands back."""
    result, ends = dict(cells), {(place.x + place.width, place.y): place for place in cells}
    needed = {place for place, cell in cells.items() if cell.marked and cell.ink.bold}
    for place in sorted(place for place in needed if place.width < 7):
        cell, before, width = cells[place], ends.get((place.x, place.y)), place.width
        stands_back = before is None or (before not in needed and cells[before].text(width - 2))
        if stands_back or not cell.text(width - 1):
            result[place] = result[place]._replace(extra=1)
            if before and before not in needed and len(cell.text(width)) == width:
                result[before] = result[before]._replace(extra=-1)
    return result


def draw_cells(canvas: Canvas, cells: Mapping[Rect, Cell], palette: Palette) -> None:
    for place, cell in _making_room(cells).items():
        actions = [entry.action for entry in cell.entries]
        # A mark on the state's own value has no triangle to go in.
        whole = cell.marked and not any(entry.marked for entry in cell.entries)
        part = canvas.part(*place)
        clipped = (part.width, part.height) != place[2:]
        draw = draw_compass if is_compass(actions) and not (whole or clipped) else draw_cell
        draw(part, cell, palette)
    _spill(canvas, cells, palette)


def _spill(canvas: Canvas, cells: Mapping[Rect, Cell], palette: Palette) -> None:
    """Where cells are too narrow for numbers, those of the update reach over their neighbours."""
    inks = (palette.updated, palette.read)
    narrow = [(place, cell) for place, cell in cells.items() if place.width < SPILLED]
    wanted = [(place, cell) for place, cell in narrow if cell.marked and cell.ink in inks]
    taken = {place: range(place.x, place.x + place.width) for place, _ in wanted}
    for place, cell in sorted(wanted, key=lambda pair: inks.index(pair[1].ink)):
        beside = cell.agent and place.height == 1  # the agent keeps the first column
        text = "●" * beside + cell.text(SPILLED)
        others = [span for at, span in taken.items() if at.y == place.y and at != place]
        for x in (place.x, min(place.x, place.x + place.width - len(text))):
            span = range(x, x + max(len(text), place.width))
            inside = x >= 0 and span.stop <= canvas.width
            if inside and all(s.stop <= span.start or s.start >= span.stop for s in others):
                canvas.put(x, place.y, text.rjust(place.width), cell.ink)
                canvas.put(x, place.y, "●" * beside, palette.agent)
                taken[place] = span
                break


def _changes(world: World, layout: GridLayout, palette: Palette) -> Line:
    """The walls that are yet to move, or that have moved."""
    moving = {
        symbol: kind
        for symbol, kind in layout.kinds.items()
        if (kind.opens_at or kind.closes_at) and any(symbol in row for row in layout.rows)
    }
    verbs = ("closes", "opens") if world.later else ("opened", "closed")
    texts = [f"{symbol} {verbs[kind.wall]}" for symbol, kind in moving.items()]
    step = max((kind.opens_at or kind.closes_at or 0 for kind in moving.values()), default=0)
    return [(f"{', '.join(texts)} at step {step:,}", palette.dim)] * bool(texts)


@dataclass(frozen=True)
class GridDrawing:
    shape: GridShape

    def fit(self, width: int, height: int) -> Fit:
        fit = fit_grid(self.shape, width, height).size
        return fit if fit.width <= width and fit.height <= height else fit._replace(merit=0)

    def draw(self, canvas: Canvas, contents: Contents) -> Notes:
        world, layout, palette = contents.world, contents.world.layout, contents.palette
        assert isinstance(layout, GridLayout)
        fitted = fit_grid(self.shape, canvas.width, canvas.height)
        viewport = Viewport.around(
            fitted, *layout.cells[[contents.focus, contents.updated]].tolist()
        )
        canvas, rows, columns = viewport.centred(canvas), viewport.rows, viewport.columns
        block = layout.state_at[rows.start : rows.stop, columns.start : columns.stop]
        of_states = contents.cells(block[block >= 0], entries=contents.mode.per_action)
        cells, agent_at = (
            {},
            contents.agent and layout.cells[world.numbers[contents.agent]].tolist(),
        )
        for (row, column, place), state in zip(
            viewport.places(), block.ravel().tolist(), strict=True
        ):
            symbol, kind = layout.rows[row][column], layout.kind(row, column)
            name = world.states[state] if state >= 0 else ""
            if [row, column] == agent_at:  # which may be a wall that has just closed
                name = contents.agent or ""
            if (cell := of_states.get(state)) is None:
                cell = landmark(symbol, kind, palette)
                cell = contents.with_agent(cell._replace(marked=name == contents.agent), name)
            elif symbol != ".":
                cell = cell._replace(letter=letter_of(symbol, kind))
            cells[place] = cell
            if name:
                canvas.clickable(place, Spot.STATE, name)
        viewport.draw_names(canvas, palette, wind=layout.wind)
        draw_cells(canvas, cells, palette)
        signs: list[Line] = [[("▲ wind" + " ±1" * layout.gusts, palette.accent)]] * self.shape.windy
        return Notes(
            viewport.describe(),
            signs=[*signs, ramp(contents.scale, palette)],
            key=_changes(world, layout, palette),
        )
