"""A pane in plain words, in a box that leaves the pane itself in sight if it can."""

from collections.abc import Sequence

from tdtui.simulator.panes.pane import Gloss
from tdtui.terminal.boxes import pane
from tdtui.terminal.canvas import Canvas, Line, Rect, width_of, wrap
from tdtui.terminal.palette import Palette

WIDEST, NARROWEST = 84, 36


def gloss_lines(glosses: Sequence[Gloss], width: int, palette: Palette) -> list[Line]:
    """Symbols in a column on the left, or on a row of their own where that would be too wide."""
    indent = min(max((width_of(gloss.symbol) for gloss in glosses), default=0), width // 3) + 2
    lines: list[Line] = []
    for text, symbol, ink in glosses:
        if not symbol:
            lines += [[(row, palette.text)] for row in wrap(text, width)]
            continue
        rows = wrap(text, width - indent)
        if width_of(symbol) >= indent:
            rows.insert(0, "")
        for place, row in enumerate(rows):
            head = symbol * (place == 0)
            gap = " " * (indent - width_of(head))
            lines.append([(head, (ink or palette.text).strong()), (gap + row, palette.text)])
    return lines


def _free_sides(screen: Rect, place: Rect) -> list[Rect]:
    right, below = place.x + place.width, place.y + place.height
    return [
        screen._replace(width=place.x - 1),
        screen._replace(y=below, height=screen.height - below),
        screen._replace(height=place.y),
        screen._replace(x=right + 1, width=screen.width - right - 1),
    ]


def draw_explanation(
    canvas: Canvas, place: Rect, glosses: Sequence[Gloss], palette: Palette
) -> None:
    """`place` is where the pane is. Its title is lit, to show which is meant."""
    for x in range(place.x, place.x + place.width * (place.y < canvas.height)):
        ink, y = canvas.inks[canvas.y + place.y][canvas.x + x], place.y
        if canvas.chars[canvas.y + y][canvas.x + x] == "─" and ink == palette.border:
            canvas.put(x, y, "━", palette.accent)
    screen = Rect(0, 0, canvas.width, canvas.height)
    for side in (*(s for s in _free_sides(screen, place) if s.width >= NARROWEST), screen):
        width = min(side.width, WIDEST)
        lines = gloss_lines(glosses, max(4, width - 4), palette)
        if (height := len(lines) + 2) <= side.height:
            break
    near = screen.height if side is screen else place.y
    x = min(max(place.x, side.x), side.x + side.width - width)
    y = max(side.y, min(near, side.y + side.height - height))
    box = canvas.part(x, y, width, height)
    box.clear(palette.text)
    title = [("In plain words", palette.accent.strong())]
    pane(box, palette, title, border=palette.accent).lines(0, lines)
