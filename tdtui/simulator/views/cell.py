"""One cell, at any size from two columns up. Its left and bottom edges take no room."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from tdsim.model.layouts import MOVES
from tdtui.terminal.boxes import first_that_fits
from tdtui.terminal.canvas import Canvas, Ink, Line, width_of
from tdtui.terminal.palette import Palette
from tdtui.terminal.symbols import arrow

READING_ORDER = ("left", "up-left", "down-left", "up", "stay", "down", "up-right", "down-right")
EDGE = "▎"  # wide enough to part the numbers of neighbouring cells
TIE, SOME_TIED = "∙", "*"

Text = Callable[[int], str]  # a wording for so many columns, or nothing if none fits


def fixed(text: str) -> Text:
    return lambda width: text if width_of(text) <= width else ""


class CellSize(NamedTuple):
    width: int
    height: int

    @property
    def numbered(self) -> bool:
        return self.width >= 4

    @property
    def roomy(self) -> bool:
        """Whether arrows can stand around the number, each on its own side."""
        return self.width >= 7 and self.height >= 3


class Entry(NamedTuple):
    """One action's part of a cell."""

    action: str
    text: Text
    ink: Ink
    marked: bool = False


class Cell(NamedTuple):
    ink: Ink
    text: Text = fixed("")
    arrows: Sequence[str] = ()  # actions
    tied: bool = False  # every action is as good, or as likely, as every other
    sign: str = ""  # of its part in the update
    also_read: bool = False  # it was updated, and read too
    letter: str = ""  # its name on the map
    agent: bool = False
    marked: bool = False  # its number is one that the panes use, and must be shown
    note: Sequence[Line] = ()  # wordings for a spare row, the longest first
    reward: str = ""  # what the agent has just been paid
    entries: Sequence[Entry] = ()
    extra: int = 0  # 1 if its number may cover its edge, -1 if it must leave the last column free


def arrows_text(cell: Cell, width: int) -> str:
    if cell.tied:
        return TIE
    places = {action: place for place, action in enumerate(READING_ORDER)}
    text = "".join(map(arrow, sorted(cell.arrows, key=lambda action: places.get(action, 9))))
    if width_of(text) <= width:
        return text
    return SOME_TIED if len(cell.arrows) > 1 else text[: max(1, width)]


def edge_ink(ink: Ink, palette: Palette, *, bottom: bool) -> Ink:
    """An underline has the colour of its text, so a blank that is to be an edge needs this."""
    return Ink(palette.edge, ink.bg, underline=bottom, reverse=ink.reverse)


def paint(canvas: Canvas, ink: Ink, palette: Palette) -> None:
    for y in range(canvas.height):
        edge = edge_ink(ink, palette, bottom=y == canvas.height - 1)
        canvas.put(0, y, EDGE.ljust(canvas.width), edge)


def _centred(canvas: Canvas, y: int, text: str, ink: Ink) -> int:
    """Between the edge and the next cell's. Gives the column where the text starts."""
    x = (canvas.width - width_of(text) + 1) // 2
    canvas.put(x, y, text, ink)
    return x


def draw_agent(canvas: Canvas, x: int, y: int, width: int, palette: Palette) -> int:
    """Gives the column after it."""
    return canvas.put(x, y, "●".center(width), palette.agent)


def _draw_line(canvas: Canvas, cell: Cell, palette: Palette) -> None:
    """One row has no blanks to make an edge of, so the text itself is underlined."""
    width = canvas.width
    ink = cell.ink._replace(underline=True)
    pointer = arrows_text(cell, 1 + (width >= 8 or width == 3)) if width != 4 else ""
    lead = "●" if cell.agent else cell.letter or (cell.sign if width >= 8 else "")
    room = width - len(pointer) - (bool(lead) or cell.extra < 1)
    text = (cell.text(min(room, 6)) if room > 1 or not pointer else "") + pointer
    canvas.put(0, 0, "▏".ljust(width), ink.strong(False))
    canvas.put(
        width - width_of(text) if pointer else (width - width_of(text) + 1) // 2, 0, text, ink
    )
    if lead and width_of(text) < width:
        canvas.put(0, 0, lead, palette.agent if cell.agent else ink.strong())


def _says_enough(shorter: str, longer: str) -> bool:
    """Whether a rounded number keeps two significant digits, or all that it had."""
    kept, had = (re.sub(r"\D", "", text).lstrip("0") for text in (shorter, longer))
    return len(kept) >= 2 or (kept != "" and kept == had.rstrip("0"))


def _draw_small(canvas: Canvas, cell: Cell, palette: Palette) -> None:
    """The number, and beneath it the arrows."""
    width, y = canvas.width, (canvas.height - 2) // 2
    text = cell.text(min(width - 1 + cell.extra, 7))
    if not cell.ink.bold and _says_enough(shorter := cell.text(min(width - 2, 7)), text):
        text = shorter  # which leaves a gap before the next cell's number
    if width >= 4 or cell.ink.bold or cell.ink is palette.hazard:
        _centred(canvas.part(0, 0, width - (cell.extra < 0), canvas.height), y, text, cell.ink)
    left = 1
    if cell.agent:
        left = draw_agent(canvas, 0, y + 1, 3 if width >= 5 else min(2, width - 1), palette)
    elif (sign := fixed(cell.sign or cell.letter)(width)) and (width >= 3 or not cell.arrows):
        left = canvas.put(int(width >= 5), y + 1, sign, cell.ink.strong())
    if cell.agent and cell.letter and not (cell.arrows or cell.tied):
        canvas.put(left, y + 1, fixed(cell.letter)(width - left), cell.ink.strong())
    pointers = arrows_text(cell, width - left) * (not (cell.tied and cell.ink.bold))
    x = max(left + (cell.sign != "" and width - left > 2), (width - width_of(pointers) + 1) // 2)
    last = width - width_of(pointers)
    canvas.put(min(x, max(left, last - cell.also_read), last), y + 1, pointers, cell.ink)


def _draw_roomy(canvas: Canvas, cell: Cell, palette: Palette) -> None:
    """Each arrow stands on the side of the number that it points to."""
    width, middle = canvas.width, (canvas.height - 1) // 2
    pointing = [] if cell.tied else [MOVES[a] for a in cell.arrows if a in MOVES and a != "stay"]
    left, right = (0, -1) in pointing, (0, 1) in pointing
    room = min(max(5, width - 4), width - 1 - 2 * left - 2 * right)
    if cell.marked:  # its number matters more than a space beside it
        spaced = width - 1 - 2 * left - 2 * right
        room = spaced if spaced >= 5 else width - 1 - left - right
    text = cell.text(min(max(room, 3), 8))
    space = int(width - 1 - len(text) >= 2 * (left + right))
    x = max((width - len(text) + 1) // 2, 1 + left * (1 + space))
    x = min(x, width - len(text) - right * (1 + space))
    canvas.put(x, middle, text, cell.ink)
    columns = {-1: max(0, x - 1 - space), 0: width // 2, 1: min(x + len(text) + space, width - 1)}
    for action in () if cell.tied else cell.arrows:
        down, across = MOVES.get(action, (0, 0))
        if down or across:
            canvas.put(columns[across], middle + down, arrow(action), cell.ink)

    taken = {middle + down for down, _ in pointing} | {middle}
    free = [y for y in range(canvas.height) if y not in taken]
    above, below = ([y for y in free if (y < middle) == up] for up in (True, False))
    free = [*above[-1:], *below]
    if cell.agent:
        y = free.pop() if free else canvas.height - 1
        paid = f" {cell.reward} " if len(cell.reward) + 5 <= width else cell.reward
        paid = paid if cell.reward and len(paid) + 3 <= width and y not in taken else ""
        start = 0 if y in taken else (width - 3 - len(paid) + 1) // 2
        canvas.put(draw_agent(canvas, start, y, 3, palette), y, paid, palette.chip(palette.reward))
    elif free and (cell.tied or len(pointing) < len(cell.arrows)):
        others = [action for action in cell.arrows if action not in MOVES or action == "stay"]
        _centred(canvas, free.pop(), arrows_text(cell._replace(arrows=others), width - 1), cell.ink)
    if free and (note := first_that_fits(cell.note, width)):
        canvas.line((width - width_of(note) + 1) // 2, free[0], note)
    elif canvas.chars[canvas.y][canvas.x + 1] == " ":
        canvas.put(1, 0, cell.sign or cell.letter, cell.ink.strong())


def draw_cell(canvas: Canvas, cell: Cell, palette: Palette) -> None:
    """It fills the canvas."""
    if not (canvas.width and canvas.height):
        return
    if canvas.height == 1:
        return _draw_line(canvas, cell, palette)
    paint(canvas, cell.ink, palette)
    roomy = CellSize(canvas.width, canvas.height).roomy
    (_draw_roomy if roomy else _draw_small)(canvas, cell, palette)
    row = canvas.chars[canvas.y + canvas.height - 1]
    if cell.also_read and row[canvas.x + canvas.width - 1] == " ":
        canvas.put(canvas.width - 1, canvas.height - 1, "◇", palette.read)
