"""The app's real output, fed to an emulator, gives every cell's character and attributes."""

import random
import re
import sys
from functools import cache

import pyte
import pytest

from tdtui.terminal.ansi import difference, shows_full_colour
from tdtui.terminal.canvas import Canvas, Ink
from tdtui.terminal.palette import luminance, palette_for
from tests.history.support import start
from tests.screen.support import play, press
from tests.terminal.pattern import COLOURS, Pattern, scribble
from tests.terminal.support import (
    DEPTHS,
    DOWN,
    ESCAPE,
    TDTUI,
    cells_meant,
    launch,
    posix_only,
    wait_for_canvas,
    wait_until,
    wrong_cells,
)

PATTERN = [sys.executable, "-m", "tests.terminal.pattern"]
SUPPORTS_SYNCHRONISING = "\x1b[?2026;2$y"


@pytest.mark.parametrize("depth", ["truecolor", "256", "standard"])
def test_a_difference_turns_one_canvas_into_the_next(depth):
    dice, screen, old = random.Random(1), pyte.Screen(30, 5), None
    screen.reset_mode(pyte.modes.DECAWM)
    stream = pyte.Stream(screen)
    for _ in range(300):
        new = Canvas(30, 3, Ink())
        if old:
            new.chars, new.inks = ([list(row) for row in rows] for rows in (old.chars, old.inks))
        for _ in range(dice.choice([1, 2, 9])):
            scribble(new, dice, COLOURS)
        stream.feed("\x1b[1;4;7;31m" + difference(old, new, depth, top=2))
        meant = {(x, y + 2): cell for (x, y), cell in cells_meant(new, depth).items()}
        assert not wrong_cells(screen, meant)
        assert difference(new, new, depth) == ""
        old = new


def test_a_wide_character_is_sent_whole_when_only_its_right_half_changes():
    old, new = Canvas(4, 1, Ink()), Canvas(4, 1, Ink())
    for canvas in (old, new):
        canvas.put(0, 0, "漢", Ink())
    new.inks[0][1] = Ink(bold=True)
    assert "漢" in difference(old, new, "truecolor")


@pytest.mark.parametrize("term", ["xterm-ghostty", "alacritty", "xterm-kitty", "xterm", "linux"])
def test_full_colour_is_known_by_the_terminals_name(term):
    assert shows_full_colour(term) == (term not in ("xterm", "linux"))


@posix_only
@pytest.mark.parametrize(("theme", "depth"), [("dark", "truecolor"), ("light", "256")])
def test_a_dialog_can_be_read_and_shows_the_run_behind_it(theme, depth):
    def contrast(text):
        y, line = next(each for each in enumerate(terminal.screen.display) if text in each[1])
        cell = terminal.screen.buffer[y][line.index(text)]
        dark, light = sorted(luminance(f"#{colour}") + 0.05 for colour in (cell.fg, cell.bg))
        return light / dark

    with launch([*TDTUI, "windy", "--theme", theme], (100, 40), DEPTHS[depth]) as terminal:
        terminal.wait_for("Windy")
        terminal.type("rj[b]x\r")
        terminal.wait_for(r"not\s+'\[b\]x'")  # the brackets are not taken for markup
        assert min(map(contrast, ("An episode's number", "[b]x ", "Type an episode"))) > 3
        steps = int(terminal.wait_for(r"step (\d+) +seed")[1])
        wait_until(terminal, lambda: f"step {steps} " in terminal.screen.display[0])


@posix_only
@pytest.mark.parametrize("depth", DEPTHS)
def test_every_attribute_arrives_through_changes_dialogs_themes_and_resizes(depth):
    def sees(number, theme="dark", size=(60, 12)):
        wait_for_canvas(terminal, Pattern(number).draw(palette_for(theme, depth), *size), depth)

    with launch(PATTERN, (60, 12), DEPTHS[depth]) as terminal:
        sees(0)
        for number in (1, 2):
            terminal.type(" ")
            sees(number)
        terminal.type("d")
        terminal.wait_for("It covers the pattern")
        terminal.type(ESCAPE)
        sees(3)
        terminal.type(" ")
        sees(4)
        terminal.type("t")
        sees(4, "light")
        for number, size in ((4, (71, 15)), (5, (33, 7))):
            terminal.resize(*size)
            sees(number, "light", size)
            terminal.type(" ")
            sees(number + 1, "light", size)


# The keys by name, and as a terminal sends them. A dialog is opened and closed in one go.
TOUR = (
    ("", ""), ("space", " "), ("space space", "  "), ("j =20 enter", "j20\r"), ("v", "v"),
    ("t", "t"), ("s escape", "s" + ESCAPE), ("i down", "i" + DOWN), ("?", "?"),
    ("escape escape b", ESCAPE * 2 + "b"), ("o", "o"), ("escape", ESCAPE),
)  # fmt: skip


@cache
def pictures_of_the_tour():
    """From an app with no terminal, so that nothing under test has a hand in them."""

    async def script(pilot):
        seen = []
        for keys, _ in TOUR:
            await press(pilot, keys)
            seen.append((pilot.app.front.picture(), pilot.app.theme_name))
        return seen

    return play(start(n=3), script)


@posix_only
@pytest.mark.parametrize("depth", ["truecolor", "256"])
def test_the_simulator_reaches_the_terminal_cell_for_cell(depth):
    with launch([*TDTUI, "windy", "--n", "3"], env=DEPTHS[depth]) as terminal:
        for (_, sent), (picture, theme) in zip(TOUR, pictures_of_the_tour(), strict=True):
            terminal.type(sent)
            wait_for_canvas(terminal, picture.draw(palette_for(theme, depth), 80, 24), depth)
        terminal.resize(120, 40)
        wait_for_canvas(terminal, picture.draw(palette_for(theme, depth), 120, 40), depth)


@posix_only
def test_a_modern_terminal_over_ssh_with_errors_sent_to_a_log(tmp_path):
    """It gets full colour by its name alone, and whole frames once it says that it can."""
    command = ["sh", "-c", 'exec "$@" 2>log', "sh", *PATTERN]
    palette = palette_for("dark", "truecolor")
    with launch(
        command, (60, 12), {"TERM": "xterm-ghostty", "COLORTERM": ""}, tmp_path
    ) as terminal:
        for number, sent in enumerate(["", " ", SUPPORTS_SYNCHRONISING + " "]):
            assert b"\x1b[?2026h" not in terminal.output
            terminal.type(sent)
            wait_for_canvas(terminal, Pattern(number).draw(palette, 60, 12), "truecolor")
        terminal.wait_for_bytes(b"\x1b[?2026l")
        outside = pyte.Screen(60, 12)  # what is left without the frames must not be the last one
        frames = rb"(?s)\x1b\[\?2026h.+?\x1b\[\?2026l"
        pyte.ByteStream(outside).feed(re.sub(frames, b"", terminal.output))
        assert outside.display != terminal.screen.display
        terminal.type("\x03")
        assert terminal.wait_for_exit() == 0
    assert (tmp_path / "log").read_text() == ""
