"""A page of text to read and scroll: help, a window in full, the estimators."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import ClassVar

from textual.binding import Binding, BindingType

from tdtui.screens.drawn import DrawnScreen
from tdtui.terminal.boxes import pane
from tdtui.terminal.canvas import Canvas, Line
from tdtui.terminal.hints import Hints, draw_keys
from tdtui.terminal.palette import Palette

Content = Callable[[int, Palette], Sequence[Line]]  # given the width


@dataclass(frozen=True)
class PagePicture:
    heading: str
    content: Content
    top: int = 0  # the first line in sight

    hints: ClassVar[Hints] = (("↑↓", "scroll"), ("space", "next page"), ("esc", "close"))

    def laid_out(self, palette: Palette, width: int, height: int) -> tuple[Sequence[Line], int]:
        """The lines, and `top` within its limits."""
        lines = self.content(_text_width(width), palette)
        return lines, max(0, min(self.top, len(lines) - _text_height(height)))

    def draw(self, palette: Palette, width: int, height: int) -> Canvas:
        inner, room = _text_width(width), _text_height(height)
        lines, top = self.laid_out(palette, width, height)
        canvas, scrolls = Canvas(width, height, palette.text), len(lines) > room
        place = [[(f"lines {top + 1:,}–{top + room:,} of {len(lines):,}", palette.dim)]] * scrolls
        rows = min(room, len(lines)) + 2
        box = canvas.part((width - inner - 4) // 2, (height - 1 - rows) // 2, inner + 4, rows)
        inside = pane(box, palette, [(self.heading, palette.accent.strong())], footer=place)
        for y, line in enumerate(lines[top : top + room]):
            inside.line(0, y, line)
        keys = self.hints if scrolls else self.hints[-1:]
        draw_keys(canvas.part(0, height - 1, width, 1), keys, palette)
        return canvas


def _text_width(width: int) -> int:
    return max(1, min(width - 4, 124))


def _text_height(height: int) -> int:
    return max(1, height - 3)


class PageScreen(DrawnScreen):
    """Give `shared` if the content names files: other people are shown that in its place."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape,q,enter,question_mark,w,x,y", "dismiss"),
        Binding("up,k", "move(-1, 0)"),
        Binding("down,j", "move(1, 0)"),
        Binding("pageup,b", "move(0, -1)"),
        Binding("pagedown,space", "move(0, 1)"),
        Binding("home", "move(-1000000, 0)"),
        Binding("end", "move(1000000, 0)"),
        Binding("t", "app.switch_theme"),
    ]

    def __init__(self, heading: str, content: Content, shared: Content | None = None) -> None:
        super().__init__()
        self._page, self._shared = PagePicture(heading, lru_cache(8)(content)), shared

    def show(self, content: Content) -> None:
        self._page = replace(self._page, content=lru_cache(8)(content))
        if self.is_attached:
            self.redraw()

    def picture(self) -> PagePicture:
        return self._page

    def shared_picture(self) -> PagePicture:
        return replace(self._page, content=self._shared or self._page.content)

    def action_move(self, lines: int, pages: int) -> None:
        size = self.app.picture_size
        _, top = self._page.laid_out(self.palette, *size)
        self._page = replace(self._page, top=top + lines + pages * max(1, size.height - 4))
        self.redraw()

    def on_mouse_scroll_down(self) -> None:
        self.action_move(3, 0)

    def on_mouse_scroll_up(self) -> None:
        self.action_move(-3, 0)
