"""A cell with a number and a colour for each move: four triangles, or nine blocks."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import groupby

from tdsim.model.layouts import MOVES
from tdtui.simulator.views.cell import (
    EDGE,
    Cell,
    CellSize,
    Entry,
    arrows_text,
    draw_agent,
    edge_ink,
)
from tdtui.terminal.canvas import Canvas, Ink
from tdtui.terminal.palette import Palette, on

Direction = tuple[int, int]  # rows down, columns right


def is_compass(actions: Sequence[str]) -> bool:
    return len(actions) >= 4 and all(action in MOVES for action in actions)


def smallest_compass(actions: Sequence[str]) -> CellSize:
    return CellSize(16 if "up-left" in actions else 11, 3)


@lru_cache(maxsize=64)
def _parts(size: CellSize, blocks: bool, halves: bool) -> list[list[tuple[Direction, Direction]]]:
    """For each character, the moves that its upper and its lower half belong to."""

    def direction(x: float, y: float) -> Direction:
        across, down = x / size.width - 0.5, y / size.height - 0.5
        if blocks:
            return round(down * 3), round(across * 3)
        if abs(across) > abs(down):
            return 0, 1 if across > 0 else -1
        return 1 if down > 0 else -1, 0

    offsets = (0.25, 0.75) if halves and not blocks else (0.5, 0.5)
    return [
        [(direction(x + 0.5, y + offsets[0]), direction(x + 0.5, y + offsets[1])) for x in columns]
        for y in range(size.height)
        for columns in [range(size.width)]
    ]


def _paint(canvas: Canvas, inks: dict[Direction, Ink], blank: Ink, palette: Palette) -> None:
    size = CellSize(canvas.width, canvas.height)
    parts = _parts(size, len(inks) > 4, palette.blocks and blank.bg is not None)
    for y, row in enumerate(parts):
        x, bottom = 0, y == size.height - 1
        for (upper, lower), run in groupby(row):
            above, below, length = inks.get(upper, blank), inks.get(lower, blank), len(list(run))
            if above.bg == below.bg:
                x = canvas.put(x, y, " " * length, edge_ink(above, palette, bottom=bottom))
            else:
                x = canvas.put(x, y, "▄" * length, Ink(below.bg, above.bg))
        side = inks.get((0, -1) if len(inks) == 4 else row[0][0], blank)
        canvas.put(0, y, EDGE, edge_ink(side, palette, bottom=bottom))


def _place(
    canvas: Canvas, entry: Entry, blocks: bool, centre: int, agent: bool
) -> tuple[int, int, str]:
    """The column, row and text of an entry. `centre` columns are kept free in the middle."""
    width, height = canvas.width, canvas.height
    down, right = MOVES[entry.action]
    if blocks:
        text = entry.text(min(7, width // 3 - 1))
        x = round(width * (right + 1.5) / 3 - len(text) / 2 + 0.3)
        return x, int(height * (down + 1.5) / 3), text
    side, margin = (width - 2 - centre) // 2, height // 7
    text = entry.text(min(7, width - 4 if down and entry.marked else side))
    inset = 1 + min((side - len(text) + 1) // 2, 2)
    inset -= agent and right > 0 and inset == 1  # so that the number does not touch the agent
    x = (inset, (width - len(text) + 1) // 2, width - len(text) - inset)[right + 1]
    return x, (margin, (height - 1) // 2, height - 1 - margin)[down + 1], text


def draw_compass(canvas: Canvas, cell: Cell, palette: Palette) -> None:
    if not (canvas.width and canvas.height):
        return
    inks = {MOVES[entry.action]: entry.ink for entry in cell.entries}
    blocks, middle = len(inks) > 4, (canvas.height - 1) // 2
    _paint(canvas, inks, cell.ink, palette)
    centre = 3 if canvas.width >= 15 else 1
    for entry in cell.entries:
        x, y, text = _place(canvas, entry, blocks, centre, cell.agent)
        best = not cell.tied and entry.action in cell.arrows
        canvas.put(x, y, text, entry.ink.strong(best or entry.marked))
    x = canvas.width // 2
    if (0, 0) in inks:  # `stay` has the middle
        x, centre = canvas.width // 3, 1
    if cell.agent:
        draw_agent(canvas, x - centre // 2, middle, centre, palette)
    elif centre > 1 and (sign := cell.letter or arrows_text(cell, 1)):
        behind = canvas.inks[canvas.y + middle][canvas.x + x].bg
        canvas.put(x, middle, sign, on(behind).strong() if behind else palette.title)
    elif cell.letter and not blocks:
        canvas.put(1, 0, cell.letter, inks[0, -1].strong())
