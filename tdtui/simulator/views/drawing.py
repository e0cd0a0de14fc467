"""What every way of drawing a world offers."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from tdtui.simulator.views.contents import Contents
from tdtui.terminal.canvas import Canvas, Line

# How well a drawing reads, on the scale on which `arrangement` weighs it against the panes.
WITHOUT_NUMBERS, WITH_NUMBERS, COMFORTABLE = 5.0, 10.0, 13.0


class Fit(NamedTuple):
    width: int
    height: int
    merit: float


class Notes(NamedTuple):
    """What a drawing has to say around itself."""

    hidden: str = ""  # what is in sight, if that is not everything
    caption: str = ""  # for the title
    signs: Sequence[Line] = ()  # for the legend, the most needed first
    key: Line = ()  # a sign for which the rest of the legend is worded more briefly


class Drawing(Protocol):
    """Equal drawings fit alike, so that arrangements can be cached."""

    def fit(self, width: int, height: int) -> Fit | None:
        """The room that it would take out of so much. None if it cannot be drawn there."""

    def draw(self, canvas: Canvas, contents: Contents) -> Notes: ...


def in_part(merit: float, share: float) -> float:
    """The merit of a drawing of which only this share is in sight."""
    return merit if share >= 1 else merit * (0.15 + 0.5 * share**0.5)


def in_sight(focus: int, shown: int, total: int, also: int | None = None) -> range:
    """It scrolls by half a screen at a time, and further only to take in `also`."""
    shown = max(1, min(shown, total))
    stride = max(1, shown // 2)
    first = (focus - shown // 4) // stride * stride
    if also is not None and abs(also - focus) < shown:
        first = min(max(first, also - shown + 1), also)
    first = max(0, min(first, total - shown))
    return range(first, first + shown)
