"""Comparing what an emulated terminal shows with the canvas that was meant for it."""

import os
import sys
import time
import unicodedata
from pathlib import Path

import pytest
from pyte import graphics
from rich.color import Color, ColorSystem

TDTUI = [sys.executable, "-m", "tdtui"]
ROOT = Path(__file__).parents[2]
LONGEST_WAIT = 60
DEPTHS = {
    "truecolor": {"TERM": "xterm-256color", "COLORTERM": "truecolor"},
    "256": {"TERM": "xterm-256color", "COLORTERM": ""},
    "standard": {"TERM": "xterm", "COLORTERM": ""},
    None: {"NO_COLOR": "1"},
}
LEFT, DOWN, RIGHT, PAGE_DOWN, ESCAPE = "\x1b[D", "\x1b[B", "\x1b[C", "\x1b[6~", "\x1b"

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs a pseudo-terminal")


def launch(command, size=(80, 24), env=None, cwd=None):
    from benchmarks.terminal import Terminal

    return Terminal(command, size, env={"PYTHONPATH": str(ROOT)} | (env or {}), cwd=cwd)


def _as_pyte_names_it(colour, depth, foreground):
    if colour is None:
        return "default"
    if depth == "truecolor":
        return colour.removeprefix("#")
    if depth == "256":
        return graphics.FG_BG_256[Color.parse(colour).downgrade(ColorSystem.EIGHT_BIT).number]
    number = Color.parse(colour).downgrade(ColorSystem.STANDARD).number
    code = (30 + number if number < 8 else 82 + number) + 10 * (not foreground)
    return (graphics.FG_ANSI | graphics.BG_ANSI | graphics.FG_AIXTERM | graphics.BG_AIXTERM)[code]


def cells_meant(canvas, depth):
    def attributes(ink):
        fg, bg = _as_pyte_names_it(ink.fg, depth, True), _as_pyte_names_it(ink.bg, depth, False)
        return fg, bg, ink.bold, ink.underline, ink.reverse, False, False, False

    known = {ink: attributes(ink) for row in canvas.inks for ink in set(row)}
    return {
        (x, y): (unicodedata.normalize("NFC", character), *known[canvas.inks[y][x]])
        for y, row in enumerate(canvas.chars)
        for x, character in enumerate(row)
        if character  # the other half of a wide character is not a cell of its own
    }


def wrong_cells(screen, meant):
    """Where the emulator's character or any attribute is not the one that was meant."""
    wrong = {}
    for (x, y), cell in meant.items():
        c = screen.buffer[y][x]
        shown = (c.data, c.fg, c.bg, c.bold, c.underscore, c.reverse, c.italics, c.blink)
        if (*shown, c.strikethrough) != cell:
            wrong[x, y] = {"shown": shown, "meant": cell}
    return wrong


def wait_until(terminal, nothing_wrong):
    """`nothing_wrong` gives what is still wrong, or something false."""
    deadline = time.monotonic() + LONGEST_WAIT
    while wrong := nothing_wrong():
        assert time.monotonic() < deadline, f"{str(wrong)[:600]}\n{terminal.text}"
        if terminal.read(0.2):
            while terminal.read(0.01):
                pass


def wait_for_canvas(terminal, canvas, depth):
    meant = cells_meant(canvas, depth)
    wait_until(terminal, lambda: wrong_cells(terminal.screen, meant))
