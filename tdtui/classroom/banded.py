"""The simulator app with a band about the class under every screen."""

from functools import partial
from typing import Any

from textual.screen import Screen

from tdtui.app import SimulatorApp
from tdtui.classroom.bands import Hints, take_hints, with_last_row
from tdtui.screens.drawn import DrawnScreen
from tdtui.terminal.canvas import Canvas

ROOMY = 28  # a window with fewer rows has none to spare, so the band shares the row of hints


class BandedApp(SimulatorApp):
    def draw_band(self, row: Canvas, hints: Hints) -> None:
        """There are hints if they belong on this row too."""
        raise NotImplementedError

    def draw_over(self, canvas: Canvas) -> None:
        """Anything that lies over the screen."""

    def push_screen(self, screen: Screen[Any] | str, *arguments: Any, **options: Any) -> Any:
        # Screens open one another and know nothing of the class, so each is fitted on its way in.
        if isinstance(screen, DrawnScreen):
            screen.draw = partial(self.draw_screen, screen)  # type: ignore[method-assign]
        return super().push_screen(screen, *arguments, **options)

    def draw_screen(self, screen: DrawnScreen, width: int, height: int) -> Canvas:
        if height >= ROOMY:
            above = type(screen).draw(screen, width, height - 1)
            canvas, row = with_last_row(above, height - 1, self.palette.text)
            self.draw_band(row, [])
        else:
            canvas = type(screen).draw(screen, width, height)
            if hints := take_hints(canvas, self.palette):
                self.draw_band(canvas.part(0, height - 1, width, 1), hints)
        self.draw_over(canvas.part(0, 0, width, height - 1))
        return canvas

    @property
    def front(self) -> DrawnScreen | None:
        """The screen on show, or the one behind a dialog."""
        return next((s for s in reversed(self.screen_stack) if isinstance(s, DrawnScreen)), None)

    def redraw_band(self) -> None:
        if (front := self.front) and front.is_mounted:
            front.redraw()
