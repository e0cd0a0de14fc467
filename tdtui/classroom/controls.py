"""What a student can do at this moment. A terminal shows it as hints, and a browser as buttons."""

from collections.abc import Iterator
from enum import StrEnum
from typing import NamedTuple

from tdtui.terminal.canvas import Line
from tdtui.terminal.hints import Hints
from tdtui.terminal.palette import Palette

_KEYS = {
    "space": " ", "enter": "\r", "esc": "\x1b", "tab": "\t",
    "↑": "\x1b[A", "↓": "\x1b[B", "→": "\x1b[C", "←": "\x1b[D",
}  # fmt: skip


class Tone(StrEnum):
    PLAIN = "plain"
    GOOD = "good"
    BAD = "bad"


class Field(StrEnum):
    NONE = ""
    NUMBER = "number"
    TEXT = "text"


class Controls(NamedTuple):
    in_copy: bool = False
    hints: Hints = ()  # for what is on the screen
    class_hints: Hints = ()  # for the class: a copy, a raised hand, leaving
    message: str = ""
    tone: Tone = Tone.PLAIN
    field: Field = Field.NONE
    choices: tuple[str, ...] = ()
    typed: str = ""
    code: str = ""  # the personal code, once there is a copy to come back to


def code_label(code: str, width: int, palette: Palette) -> Line:
    """Always on show, because a terminal keeps its last screen when the connection drops."""
    name = "personal code " if width >= 100 else "your code " * (width >= 72)
    return [(f" {name}{code} ", palette.chip(palette.bootstrap))]


def buttons(hints: Hints) -> Iterator[tuple[str, str, str]]:
    """Each button's label, its key as people name it, and what a terminal sends for that key."""
    for key, label in hints:
        if key == "+/-":
            yield from (("slower", "-", "-"), ("faster", "+", "+"))
        elif key in _KEYS or len(key) == 1:
            yield label, key, _KEYS.get(key, key)
        elif set(key) <= set("←↑↓→"):
            yield from ((arrow, "", _KEYS[arrow]) for arrow in key)
