"""A screen that shows one canvas."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, cast

from textual import events
from textual.app import ComposeResult, SystemCommand
from textual.geometry import Region
from textual.screen import Screen
from textual.strip import Strip
from textual.widget import Widget

from tdtui.screens.picture import Picture
from tdtui.terminal.ansi import difference, segments
from tdtui.terminal.canvas import Canvas
from tdtui.terminal.palette import Palette

if TYPE_CHECKING:
    from tdtui.app import SimulatorApp

KEY_NAMES = {"esc": "escape", "?": "question_mark", "+/-": "plus"}


class CanvasView(Widget):
    canvas: Canvas | None = None

    def render_lines(self, crop: Region) -> list[Strip]:
        # Always from the canvas itself: Textual's copy of the lines would be out of date.
        canvas, screen = self.canvas, cast(DrawnScreen, self.screen)
        if canvas is None or (canvas.width, canvas.height) != self.size:
            canvas = self.canvas = screen.draw(*self.size)
        rows = (Strip(segments(canvas, y), canvas.width) for y in crop.line_range)
        return [row.crop(crop.x, crop.right) for row in rows]


class DrawnScreen(Screen[Any]):
    """Subclasses override `picture`, and call `redraw` when it has changed."""

    DEFAULT_CSS = "DrawnScreen { overflow: hidden; } CanvasView { width: 1fr; height: 1fr; }"

    def __init__(self) -> None:
        super().__init__()
        self._view = CanvasView()

    @property
    def host(self) -> "SimulatorApp":
        return cast("SimulatorApp", self.app)

    @property
    def palette(self) -> Palette:
        return self.host.palette

    @property
    def canvas(self) -> Canvas | None:
        return self._view.canvas

    def compose(self) -> ComposeResult:
        yield self._view

    def picture(self) -> Picture:
        raise NotImplementedError

    def shared_picture(self) -> Picture:
        """The picture for other people's eyes. It names none of this computer's files."""
        return self.picture()

    def draw(self, width: int, height: int) -> Canvas:
        return self.host.draw_picture(self.picture(), width, height)

    def on_screen_resume(self) -> None:
        self.host.publish()

    def redraw(self) -> None:
        """Textual resends a line from its start, so the changed cells are sent from here."""
        view, shown, write = self._view, self._view.canvas, self.host.write_to_terminal
        in_front = self.host.is_running and self.is_active and self.app.screen is self
        if write and in_front and shown and (shown.width, shown.height) == self.app.size:
            view.canvas = self.draw(shown.width, shown.height)
            if changes := difference(shown, view.canvas, self.host.colours):
                write(changes)
        else:
            view.canvas = None
            view.refresh()
            if not in_front and self.is_current:  # it shows through a dialog
                self.app.screen.refresh()
        self.host.publish()

    def on_click(self, event: events.Click) -> None:
        spot = self.canvas and self.canvas.hit(event.screen_x, event.screen_y)
        if spot and spot[0] == "key":
            self.app.simulate_key(KEY_NAMES.get(spot[1], spot[1]))
        elif spot:
            self.clicked(*spot)

    def clicked(self, kind: str, name: str) -> None:
        """Something that `Canvas.clickable` marked has been clicked."""

    def may_quit(self) -> bool:
        return True

    def palette_commands(self) -> Iterable[SystemCommand]:
        return ()
