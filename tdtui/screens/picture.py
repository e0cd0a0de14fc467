"""What a screen shows at one moment, as a value that needs neither the screen nor Textual."""

from typing import Protocol

from tdtui.terminal.canvas import Canvas
from tdtui.terminal.hints import Hints
from tdtui.terminal.palette import Palette


class Picture(Protocol):
    """A picture never changes, so any thread may draw it, at any size and at any later time."""

    @property
    def hints(self) -> Hints:
        """The keys that its last row offers, most needed first."""

    def draw(self, palette: Palette, width: int, height: int) -> Canvas:
        """Gives a new canvas, which the caller may draw on."""
