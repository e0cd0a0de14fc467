"""Boxes and headings, and rows of labelled numbers beneath them."""

from collections.abc import Sequence
from typing import NamedTuple

from tdtui.terminal.canvas import Canvas, Ink, Line, clip, width_of, wrap
from tdtui.terminal.palette import Palette


def first_that_fits(choices: Sequence[Line], width: int) -> Line:
    return next((line for line in choices if width_of(line) <= width), ())


def pane(
    canvas: Canvas,
    palette: Palette,
    title: str | Line,
    *,
    aside: Sequence[Line] = (),
    footer: Sequence[Line] = (),
    margin: int = 1,
    border: Ink | None = None,
) -> Canvas:
    """Draw a box and give its inside. `aside` and `footer` list wordings, the longest first."""
    width, height, border = canvas.width, canvas.height, border or palette.border
    if width < 4 or height < 3:
        return canvas
    canvas.put(0, 0, "╭" + "─" * (width - 2) + "╮", border)
    for y in range(1, height - 1):
        canvas.put(0, y, "│", border)
        canvas.put(width - 1, y, "│", border)
    canvas.put(0, height - 1, "╰" + "─" * (width - 2) + "╯", border)
    heading = [(clip(title, width - 6), palette.title)] if isinstance(title, str) else title
    space = (" ", palette.text)
    end = canvas.part(0, 0, width - 2, 1).line(2, 0, [space, *heading, space] if heading else [])
    if note := first_that_fits(aside, width - end - 5):
        canvas.right(0, [space, *note, space], 2)
    if note := first_that_fits(footer, width - 6):
        canvas.right(height - 1, [space, *note, space], 2)
    return canvas.part(1 + margin, 1, width - 2 - 2 * margin, height - 2)


def heading(canvas: Canvas, palette: Palette, title: Line, aside: Sequence[Line] = ()) -> Canvas:
    """Draw a title with a rule after it, and give what lies below.

    `aside` lists wordings for the rule's right end, the longest first.
    """
    end = canvas.line(0, 0, title)
    note = first_that_fits(aside, canvas.width - end - 3) or first_that_fits(
        aside, canvas.width - end - 1
    )
    rule = canvas.width - end - 1 - (width_of(note) + 1 if note else 0)
    canvas.put(end + 1, 0, "─" * rule, palette.border)
    canvas.right(0, note)
    return canvas.below(1)


def sentences(canvas: Canvas, text: str, ink: Ink) -> int:
    """As many whole sentences as fit. Gives the row after them."""
    while len(wrap(text, canvas.width)) > canvas.height:
        if ". " not in text:
            return 0
        text = text.rpartition(". ")[0] + "."
    return canvas.paragraph(0, text, ink)


class Row(NamedTuple):
    label: str
    value: str
    ink: Ink
    working: str = ""  # shown between them where there is room


def ledger(canvas: Canvas, palette: Palette, rows: Sequence[Row], y: int = 0) -> int:
    """Labels on the left and numbers on the right, never far apart. Gives the row after them."""
    canvas = canvas.part(0, 0, canvas.width if canvas.width <= 60 else 44, canvas.height)
    values = max((width_of(row.value) for row in rows), default=0)
    worked = (width_of(row.label + row.working) + 3 for row in rows if row.working)
    with_working = max(worked, default=0) + values < canvas.width
    for row in rows:
        canvas.put(0, y, clip(row.label, canvas.width - width_of(row.value) - 1), row.ink)
        if row.working and with_working:
            canvas.right(y, [(f"{row.working} = ", palette.dim)], values)
        canvas.right(y, [(row.value, row.ink)])
        y += 1
    return y
