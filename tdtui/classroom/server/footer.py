"""The rows under a watcher's picture, on a terminal: their keys, their answer, or a message."""

from functools import lru_cache
from typing import NamedTuple

from tdtui.classroom.controls import Controls, Field, Tone, code_label
from tdtui.classroom.terminal import Terminal
from tdtui.terminal.ansi import difference
from tdtui.terminal.canvas import Canvas, Line, width_of, wrap
from tdtui.terminal.hints import draw_keys
from tdtui.terminal.palette import Palette

MOST_ROWS = 4


class Footer(NamedTuple):
    output: bytes
    rows: int


NO_FOOTER = Footer(b"", 1)


def _message(controls: Controls, palette: Palette, width: int, height: int) -> Canvas:
    inks = {Tone.PLAIN: palette.accent, Tone.GOOD: palette.reward, Tone.BAD: palette.warning}
    ink = palette.chip(inks[controls.tone]).strong(False)
    rows = min(len(wrap(controls.message, max(2, width - 2))), MOST_ROWS, height)
    canvas = Canvas(width, rows, ink)
    canvas.part(1, 0, width - 2, rows).paragraph(0, controls.message, ink)
    return canvas


def _draw(controls: Controls, palette: Palette, width: int, height: int) -> Canvas:
    """One row, unless a message needs more."""
    if controls.message:
        return _message(controls, palette, width, height)
    row, hints = Canvas(width, 1, palette.text), (*controls.hints, *controls.class_hints)
    label: Line = [(" watching ", palette.chip(palette.reward))] * (width >= 50)
    if controls.field is not Field.NONE or controls.choices:
        field = f" {controls.typed}_".ljust(8)
        label = [(" Your answer ", palette.title), (field, palette.chip(palette.estimate))]
        hints = (*controls.hints, ("q", "leave"))
    elif controls.code:
        label = code_label(controls.code, width, palette)
    row.line(0, 0, label)
    draw_keys(row.part(width_of(label), 0, width, 1), hints, palette)
    return row


@lru_cache(maxsize=4096)
def footer_for(controls: Controls, terminal: Terminal, width: int, height: int) -> Footer:
    """At the bottom of a picture of this size."""
    canvas = _draw(controls, terminal.palette, width, height)
    text = difference(None, canvas, terminal.colours, top=height - canvas.height)
    return Footer(terminal.encoded(text), canvas.height)
