"""The simulator app with a band about the class under every screen."""

from collections.abc import Sequence

from textual.geometry import Size

from tdtui.app import SimulatorApp
from tdtui.screens.picture import Picture
from tdtui.simulator.session import Session
from tdtui.terminal.canvas import Canvas, Line, Spot, width_of
from tdtui.terminal.hints import Hints
from tdtui.terminal.palette import Palette

ROOMY = 28  # a window with fewer rows has none to spare, so the band shares the row of hints


def take_hints(canvas: Canvas, palette: Palette) -> Hints:
    """Clear the last row's hints and give them, so that they can be set out with something else."""
    y = canvas.height - 1
    spots = [spot for spot in canvas.hotspots if spot[0].y == y and spot[1][0] == Spot.KEY]
    hints = []
    for rect, (_, key) in spots:
        text = "".join(canvas.chars[y][rect.x : rect.x + rect.width])
        if not text.startswith(f"{key} "):  # a notice lies over them
            return ()
        hints.append((key, text.removeprefix(f"{key} ")))
    if hints:
        canvas.hotspots[:] = [spot for spot in canvas.hotspots if spot not in spots]
        canvas.part(0, y, canvas.width, 1).fill(palette.text)
    return tuple(hints)


def draw_band(row: Canvas, wordings: Sequence[tuple[Line, Line]], palette: Palette) -> None:
    """The first pair of left and right that fits."""
    fitting = (pair for pair in wordings if sum(map(width_of, pair)) + 2 <= row.width)
    left, right = (
        [(text, ink._replace(bg=palette.unvisited.bg) if ink.bg == palette.text.bg else ink)
         for text, ink in line]
        for line in next(fitting, wordings[-1])
    )  # fmt: skip
    row.fill(palette.unvisited)
    row.line(0, 0, left)
    row.right(0, right, 1)


class BandedApp(SimulatorApp):
    def has_own_row(self, height: int) -> bool:
        return height >= ROOMY

    def draw_own_row(self, row: Canvas) -> None:
        raise NotImplementedError

    def draw_shared_row(self, row: Canvas, hints: Hints) -> None:
        raise NotImplementedError

    @property
    def picture_size(self) -> Size:
        return Size(self.size.width, self.size.height - self.has_own_row(self.size.height))

    def draw_picture(self, picture: Picture, width: int, height: int) -> Canvas:
        if not self.has_own_row(height):
            canvas = picture.draw(self.palette, width, height)
            if hints := take_hints(canvas, self.palette):
                self.draw_shared_row(canvas.part(0, height - 1, width, 1), hints)
            return canvas
        above, canvas = (
            picture.draw(self.palette, width, height - 1),
            Canvas(width, 1, self.palette.text),
        )
        canvas.chars[:0], canvas.inks[:0] = above.chars, above.inks
        canvas.height, canvas.hotspots = height, above.hotspots
        self.draw_own_row(canvas.part(0, height - 1, width, 1))
        return canvas

    def redraw_band(self) -> None:
        if (front := self.front) and front.is_mounted:
            front.redraw()

    def _begin_with(self, session: Session | None) -> None:
        """Closing the first picker is a way to quit, and must be as careful as the others."""
        if session:
            return super()._begin_with(session)
        from tdtui.picker.screen import PickerScreen

        self.call_later(self.push_screen, PickerScreen(), self._begin_with)
        self.call_later(self.action_quit)
