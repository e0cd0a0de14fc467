"""A page of text to read and scroll: help, a window in full, the estimators."""

from collections.abc import Callable, Sequence
from typing import ClassVar

from textual.binding import Binding, BindingType

from tdtui.screens.drawn import DrawnScreen
from tdtui.terminal.boxes import pane
from tdtui.terminal.canvas import Canvas, Line
from tdtui.terminal.hints import draw_keys
from tdtui.terminal.palette import Palette

Content = Callable[[int, Palette], Sequence[Line]]  # given the width


class PageScreen(DrawnScreen):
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

    def __init__(self, heading: str, content: Content) -> None:
        super().__init__()
        self._heading, self._top = heading, 0
        self._content = content
        self._laid_out: tuple[tuple[int, Palette], Sequence[Line]] | None = None

    def show(self, content: Content) -> None:
        self._content, self._laid_out = content, None
        if self.is_attached:
            self.redraw()

    def draw(self, width: int, height: int) -> Canvas:
        palette, inner, room = self.palette, max(1, min(width - 4, 124)), max(1, height - 3)
        if self._laid_out is None or self._laid_out[0] != (inner, palette):
            self._laid_out = (inner, palette), self._content(inner, palette)
        lines = self._laid_out[1]
        top = self._top = max(0, min(self._top, len(lines) - room))
        canvas, scrolls = Canvas(width, height, palette.text), len(lines) > room
        place = [[(f"lines {top + 1:,}–{top + room:,} of {len(lines):,}", palette.dim)]] * scrolls
        rows = min(room, len(lines)) + 2
        box = canvas.part((width - inner - 4) // 2, (height - 1 - rows) // 2, inner + 4, rows)
        inside = pane(box, palette, [(self._heading, palette.accent.strong())], footer=place)
        for y, line in enumerate(lines[top : top + room]):
            inside.line(0, y, line)
        keys = [("↑↓", "scroll"), ("space", "next page")] * scrolls + [("esc", "close")]
        draw_keys(canvas.part(0, height - 1, width, 1), keys, palette)
        return canvas

    def action_move(self, lines: int, pages: int) -> None:
        self._top += lines + pages * max(1, self.size.height - 4)
        self.redraw()

    def on_mouse_scroll_down(self) -> None:
        self.action_move(3, 0)

    def on_mouse_scroll_up(self) -> None:
        self.action_move(-3, 0)
