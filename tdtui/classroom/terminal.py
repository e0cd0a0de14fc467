"""What is known of a student's terminal, and the sequences that set it up and put it back."""

from collections.abc import Mapping
from typing import NamedTuple

from tdtui.classroom.limits import TALLEST, WIDEST
from tdtui.terminal.palette import Palette, palette_for

# The hall alone sets modes, so it can restore a terminal whatever became of a copy.
ENTER = b"\x1b[?1049h\x1b[?25l\x1b[?7l"
COPY_MODES_ON = b"\x1b[?1000h\x1b[?1006h\x1b[?2004h"  # clicks but not motion, and pasting
COPY_MODES_OFF = b"\x1b[?1000l\x1b[?1006l\x1b[?2004l"
RESTORE = COPY_MODES_OFF + b"\x1b[0m\x1b[2J\x1b[H\x1b[?7h\x1b[?1049l\x1b[?25h"

DEPTHS = {"256": "256 colours", "truecolor": "full colour", "standard": "16 colours", None: "none"}
FULL_COLOUR_TERMS = ("direct", "truecolor", "kitty", "ghostty", "alacritty", "wezterm", "foot")
PLAIN_TERMS = ("dumb", "vt52", "vt100", "vt102", "vt220")


class Terminal(NamedTuple):
    width: int = 80
    height: int = 24
    colours: str | None = "256"  # as Rich names them
    ascii_only: bool = False
    theme: str = "dark"

    @property
    def palette(self) -> Palette:
        return palette_for(self.theme, self.colours, self.ascii_only)

    def resized(self, width: int, height: int) -> "Terminal":
        """A client that does not know its size says 0."""
        return self._replace(
            width=min(width, WIDEST) if width > 0 else 80,
            height=min(height, TALLEST) if height > 0 else 24,
        )

    def with_next_depth(self) -> "Terminal":
        depths = list(DEPTHS)
        return self._replace(colours=depths[(depths.index(self.colours) + 1) % len(depths)])


def describe(term: str, environment: Mapping[str, str]) -> Terminal:
    """From $TERM, which ssh always sends, and the variables that it may send."""
    colours: str | None = "256" if "256" in term else "standard"
    if environment.get("COLORTERM") in ("truecolor", "24bit") or any(
        name in term for name in FULL_COLOUR_TERMS
    ):
        colours = "truecolor"
    if environment.get("NO_COLOR") or term in PLAIN_TERMS:
        colours = None
    locale = next(filter(None, map(environment.get, ("LC_ALL", "LC_CTYPE", "LANG"))), None)
    unicode = "utf" in locale.lower() if locale else term not in PLAIN_TERMS
    return Terminal(colours=colours, ascii_only=not unicode)
