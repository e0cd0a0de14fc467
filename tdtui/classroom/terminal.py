"""What is known of a student's terminal, and the sequences that set it up and put it back."""

from collections.abc import Mapping
from typing import NamedTuple

from tdtui.classroom.limits import TALLEST, WIDEST
from tdtui.terminal.ansi import difference, shows_full_colour, synchronised
from tdtui.terminal.canvas import Canvas
from tdtui.terminal.palette import Palette, palette_for
from tdtui.terminal.symbols import to_ascii

# The server alone sets modes, so it can restore a terminal whatever became of a copy.
ENTER = b"\x1b[?1049h\x1b[?25l\x1b[?7l\x1b[?2004h"  # the last one marks what is pasted
MOUSE_ON = b"\x1b[?1000h\x1b[?1006h"  # clicks, but not motion
MOUSE_OFF = b"\x1b[?1000l\x1b[?1006l"
RESTORE = MOUSE_OFF + b"\x1b[0m\x1b[2J\x1b[?2004l\x1b[H\x1b[?7h\x1b[?1049l\x1b[?25h"

DEPTHS = {"256": "256 colours", "truecolor": "full colour", "standard": "16 colours", None: "none"}
PLAIN_TERMS = ("dumb", "vt52", "vt100", "vt102", "vt220")


class Terminal(NamedTuple):
    width: int = 80
    height: int = 24
    colours: str | None = "256"  # as Rich names them
    ascii_only: bool = False
    theme: str = "dark"
    browser: bool = False  # it has buttons in place of a row of hints

    @property
    def palette(self) -> Palette:
        return palette_for(self.theme, self.colours, self.ascii_only)

    def resized(self, width: int, height: int) -> "Terminal":
        """A client that does not know its size says 0."""
        return self._replace(
            width=min(width, WIDEST) if width > 0 else 80,
            height=min(height, TALLEST) if height > 0 else 24,
        )

    def encoded(self, frame: str) -> bytes:
        """To be shown all at once. A terminal that cannot do that ignores the request."""
        text = to_ascii(frame) if self.ascii_only else frame
        return synchronised(text).encode(errors="replace")

    @property
    def clearing(self) -> str:
        """Clears in the paper's colour, for a window that is larger than the picture."""
        paper = difference(None, Canvas(1, 1, self.palette.text), self.colours)
        return paper.removesuffix("\x1b[0m") + "\x1b[2J"

    def with_next_depth(self) -> "Terminal":
        depths = list(DEPTHS)
        return self._replace(colours=depths[(depths.index(self.colours) + 1) % len(depths)])


def describe(term: str, environment: Mapping[str, str]) -> Terminal:
    """From $TERM, which ssh always sends, and the variables that it may send."""
    colours: str | None = "256" if "256" in term else "standard"
    if environment.get("COLORTERM") in ("truecolor", "24bit") or shows_full_colour(term):
        colours = "truecolor"
    if environment.get("NO_COLOR") or term in PLAIN_TERMS:
        colours = None
    locale = next(filter(None, map(environment.get, ("LC_ALL", "LC_CTYPE", "LANG"))), None)
    unicode = "utf" in locale.lower() if locale else term not in PLAIN_TERMS
    return Terminal(colours=colours, ascii_only=not unicode)
