"""An app that shows every attribute, whatever the product's own screens happen to use.

Space changes a few cells, and d opens a dialog.
"""

import random
from typing import ClassVar, NamedTuple

from tdtui.screens.app import ScreenApp
from tdtui.screens.dialogs import Choice
from tdtui.screens.drawn import DrawnScreen
from tdtui.terminal.canvas import Canvas, Ink

COLOURS = (None, "#ff5555", "#00aa00", "#2c6496", "#ffffff", "#000000")
TEXTS = ("a", "b", " ", "δ", "→▃", "漢", "é", "a longer run")


def scribble(canvas, dice, colours):
    """Often it changes one attribute of one cell and nothing else, which is easily missed."""
    x, y = dice.randrange(canvas.width), dice.randrange(canvas.height)
    field = dice.choice(Ink._fields[:5])
    old = canvas.inks[y][x]
    value = dice.choice(colours) if field in ("fg", "bg") else not getattr(old, field)
    text = dice.choice([canvas.chars[y][x], dice.choice(TEXTS)])
    canvas.put(x, y, text, dice.choice([old, *[old._replace(**{field: value})] * 3]))


class Pattern(NamedTuple):
    number: int
    hints: tuple = ()

    def draw(self, palette, width, height):
        canvas, dice = Canvas(width, height, palette.text), random.Random(0)
        for _ in range(600 + 40 * self.number):
            scribble(canvas, dice, COLOURS if palette.text.fg else [None])
        return canvas


class PatternScreen(DrawnScreen):
    BINDINGS: ClassVar = [("space", "next"), ("d", "dialog"), ("t", "app.switch_theme")]
    number = 0

    def picture(self):
        return Pattern(self.number)

    def action_next(self):
        self.number += 1
        self.redraw()

    def action_dialog(self):
        Choice("Dialog", "It covers the pattern.", []).ask(self.app)
        self.call_after_refresh(self.action_next)  # behind the dialog


class PatternApp(ScreenApp):
    def on_mount(self):
        self.push_screen(PatternScreen())


if __name__ == "__main__":
    PatternApp(theme="dark", ascii_only=False, guest=False).launch()
