"""The figures that are tables of values: a grid after each of several sweeps, or blackjack."""

from collections.abc import Callable, Sequence

import numpy as np

from tdsim.model.layouts import BlackjackLayout, GridLayout
from tdsim.model.world import IntArray
from tdsim.pictures.value_table import ValueTable
from tdtui.simulator.views.cell import Cell, draw_cell, fixed
from tdtui.terminal.canvas import Canvas, Ink, pad
from tdtui.terminal.palette import Palette
from tdtui.terminal.scale import Scale, round_range
from tdtui.terminal.symbols import fit

GAP = 2
MARGIN = 3  # columns for the player's total
GRID_CELLS = ((12, 4), (10, 3), (8, 3), (7, 2), (6, 2), (5, 2), (6, 1))  # the largest first


def _draw_grids(canvas: Canvas, tables: Sequence[ValueTable], palette: Palette) -> bool:
    layout = tables[0].world.layout
    assert isinstance(layout, GridLayout)
    rows, columns = layout.shape
    for width, height in GRID_CELLS:
        abreast = 6 if 6 * (columns * width + GAP) - GAP <= canvas.width else 3
        down = -(-len(tables) // abreast)
        spare = canvas.height - down * (rows * height + 1)
        if spare >= 0 and abreast * (columns * width + GAP) - GAP <= canvas.width:
            break
    else:
        return False
    across = min(canvas.width // abreast + 1, columns * width + 3 * GAP)
    left = (canvas.width - across * (abreast - 1) - columns * width) // 2
    space = int(spare >= down - 1)
    scale = Scale(*round_range(np.array([table.v for table in tables]), fine=True), palette.heat)
    for place, table in enumerate(tables):
        x = left + place % abreast * across
        y = (spare - space * (down - 1)) // 2 + place // abreast * (rows * height + 1 + space)
        canvas.put(x, y, table.title, palette.title)
        for (row, column), state in np.ndenumerate(layout.state_at):
            value, ends = float(table.v[state]), table.world.terminal[state]
            cell = Cell(
                palette.wall if ends else scale.ink(value),
                fixed(_rounded(value, min(width - 1, 5))),  # or the cell would round it further
                table.actions_at(int(state)),
                tied=bool(table.undecided[state]),
            )
            spot = canvas.part(x + column * width, y + 1 + row * height, width, height)
            draw_cell(spot, cell, palette)
    return True


def _rounded(value: float, width: int) -> str:
    return fit(value, width, 2 if abs(value) < 10 else 1)


def _draw_hands(
    canvas: Canvas,
    title: str,
    states: IntArray,
    look: Callable[[int], tuple[str, Ink]],
    palette: Palette,
) -> None:
    """One of blackjack's tables. It fills the canvas."""
    width, height = (canvas.width - MARGIN) // 10, (canvas.height - 2) // 10
    canvas.put(MARGIN, 0, title, palette.title)
    for (row, column), state in np.ndenumerate(states[::-1]):
        text, ink = look(int(state))
        spot = canvas.part(MARGIN + column * width, 1 + row * height, width, height)
        spot.fill(ink)
        spot.put(0, 0, pad(text, width - 1, ">") if width > 5 else pad(text, width, "^"), ink)
    for at, total in enumerate(reversed(BlackjackLayout.TOTALS)):
        canvas.put(0, 1 + at * height, str(total), palette.dim)
        card = pad(str(at + 1) if at else "A", width, "^")
        canvas.put(MARGIN + at * width, 1 + 10 * height, card, palette.dim)


def _draw_blackjack(canvas: Canvas, table: ValueTable, palette: Palette) -> bool:
    """As in the book, the policy on the left and the values on the right, if there is room."""
    scale = Scale(-1, 1, palette.diverging)

    def play(state: int) -> tuple[str, Ink]:
        plays = {"stick": ("S", palette.read), "hit": ("H", palette.band)}
        return plays.get(" ".join(table.actions_at(state)), ("∙", palette.dim))

    def value(state: int) -> tuple[str, Ink]:
        return f"{table.v[state]:z.2f}", scale.ink(table.v[state])

    def both(state: int) -> tuple[str, Ink]:
        letter, ink = play(state)[0], value(state)[1]
        return ("S", ink.strong()) if letter == "S" else ("·", ink)

    wide = min(8, (canvas.width - 2 * MARGIN - GAP - 30) // 10)
    apart = wide >= 6 and canvas.height >= 25
    cell = 3 if apart else min(5, (canvas.width - 2 * MARGIN - GAP) // 20)
    if cell < 2 or canvas.height < 13:
        return False
    first, space = MARGIN + 10 * cell, int(canvas.height >= (27 if apart else 15))
    second = MARGIN + 10 * wide if apart else first
    width, height = first + GAP + second, 25 + 2 * space if apart else 13 + space
    area = canvas.part((canvas.width - width) // 2, (canvas.height - height) // 2, width, height)
    for place, name in enumerate(("Usable ace", "No usable ace")):
        states = BlackjackLayout().table(usable_ace=not place)
        if apart:
            top = place * (12 + space)
            _draw_hands(area.part(0, top, first, 12), f"{name}: policy", states, play, palette)
            right = area.part(first + GAP, top, second, 12)
            _draw_hands(right, f"{name}: values", states, value, palette)
        else:
            _draw_hands(area.part(place * (first + GAP), 0, first, 12), name, states, both, palette)
    key = [("S stick, H hit" if apart else "S stick, · hit", palette.text)]
    if not apart and len(scale.inks) > 1:
        shades = [(" ", scale.ink(share)) for share in np.linspace(-1, 1, 7)]
        key += [("   value -1 ", palette.text), *shades, (" 1", palette.text)]
    key.append(("   player's total by dealer's card", palette.dim))
    canvas.centre(area.y - canvas.y + height - 1, key)
    return True


def rows_needed(tables: Sequence[ValueTable]) -> int:
    return 13 if isinstance(tables[0].world.layout, BlackjackLayout) else 10


def draw_tables(canvas: Canvas, tables: Sequence[ValueTable], palette: Palette) -> bool:
    """Gives whether they fit."""
    if isinstance(tables[0].world.layout, BlackjackLayout):
        return _draw_blackjack(canvas, tables[0], palette)
    return _draw_grids(canvas, tables, palette)
