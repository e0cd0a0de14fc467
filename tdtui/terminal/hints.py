"""The line of key hints at the bottom of a screen."""

from collections.abc import Sequence

from tdtui.terminal.canvas import Canvas, Rect, Spot, width_of
from tdtui.terminal.palette import Palette

Hints = tuple[tuple[str, str], ...]  # each key, as people call it, and what it does


def draw_keys(canvas: Canvas, keys: Sequence[tuple[str, str]], palette: Palette) -> None:
    """The last two hints stay, and so does the next scene. The others give way from the end."""
    keys = list(keys)
    while (
        len(keys) > 1 and sum(width_of(key + label) + 3 for key, label in keys) > canvas.width + 1
    ):
        del keys[-4 if len(keys) > 3 and keys[-3][0] == "." else -3 if len(keys) > 2 else -1]
    x = 1
    for key, label in keys:
        end = canvas.line(x, 0, [(key, palette.accent.strong()), (f" {label}", palette.dim)])
        canvas.clickable(Rect(x, 0, end - x, 1), Spot.KEY, key)
        x = end + 2
