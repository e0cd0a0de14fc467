"""A screen that shows one picture."""

import threading
from collections.abc import Callable, Iterable
from functools import partial
from typing import TYPE_CHECKING, Any, ClassVar, cast

from textual import events
from textual.app import ComposeResult, SystemCommand
from textual.geometry import Region
from textual.screen import Screen
from textual.strip import Strip
from textual.widget import Widget

from tdtui.screens.action import Action
from tdtui.screens.leaving import Then, UnsavedWork, confirm_leaving
from tdtui.screens.picture import Picture
from tdtui.terminal.ansi import difference, segments
from tdtui.terminal.canvas import Canvas, Spot
from tdtui.terminal.palette import Palette

if TYPE_CHECKING:
    from tdtui.screens.app import ScreenApp

KEY_NAMES = {
    "esc": "escape", "?": "question_mark", "+/-": "plus", ".": "full_stop", ",": "comma",
    "/": "slash",
}  # fmt: skip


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
    ACTIONS: ClassVar[tuple[Action, ...]] = ()  # those that help and the command palette list

    def __init__(self) -> None:
        super().__init__()
        self._view = CanvasView()
        self.closed = threading.Event()  # background work watches this
        self.unsaved: list[UnsavedWork] = []
        self.files_being_written = 0
        self.after_writing: Then | None = None

    if TYPE_CHECKING:

        @property
        def app(self) -> "ScreenApp": ...  # type: ignore[override]

    def compose(self) -> ComposeResult:
        yield self._view

    def on_screen_resume(self) -> None:
        self.app.publish()

    def on_unmount(self) -> None:
        self.closed.set()
        self.app.parting_words |= {work.leave_behind() for work in self.unsaved if work.at_risk}

    # Drawing

    @property
    def palette(self) -> Palette:
        return self.app.palette

    @property
    def canvas(self) -> Canvas | None:
        return self._view.canvas

    def picture(self) -> Picture:
        raise NotImplementedError

    def shared_picture(self) -> Picture:
        """The picture for other people's eyes. It names none of this computer's files."""
        return self.picture()

    def draw(self, width: int, height: int) -> Canvas:
        return self.app.draw_picture(self.picture(), width, height)

    def redraw(self) -> None:
        """Sends only the cells that changed. Textual would send whole lines again."""
        view, shown, app = self._view, self._view.canvas, self.app
        in_front = app.is_running and self.is_active and app.screen is self
        direct = in_front and app.write_to_terminal
        if direct and shown and (shown.width, shown.height) == app.size:
            view.canvas = self.draw(shown.width, shown.height)
            app.write_frame(difference(shown, view.canvas, app.colours))
        else:
            view.canvas = None
            view.refresh()
        app.publish()

    # Other threads

    def soon(self, function: Callable[..., object], *arguments: Any) -> None:
        """Call it on the app's thread, unless the screen has closed."""

        def call() -> None:  # Textual would await whatever the function gave
            function(*arguments)

        self.call_later(call)

    def crash(self, error: Exception) -> None:
        """End the app as it would have ended, had the error been raised on its own thread."""

        def fail() -> None:
            raise error

        self.soon(fail)

    # Input

    def ready_for(self, event: events.Event) -> bool:
        """False makes a key or a click wait, because earlier ones are still being carried out."""
        return True

    @property
    def interruptible(self) -> bool:
        """Whether the user can see that something long is going on, which a key would end."""
        return False

    def on_click(self, event: events.Click) -> None:
        spot = self.canvas and self.canvas.hit(event.screen_x, event.screen_y)
        if spot and spot[0] == Spot.KEY:
            self.app.simulate_key(KEY_NAMES.get(spot[1], spot[1]))
        elif spot:
            self.clicked(*spot)

    def clicked(self, kind: Spot, name: str) -> None:
        """Something that `Canvas.clickable` marked has been clicked."""

    def available_actions(self) -> list[Action]:
        actions = (*self.ACTIONS, *self.app.ACTIONS) if self.ACTIONS else ()
        return [offered for action in actions if (offered := self.app.offered(action))]

    def palette_commands(self) -> Iterable[SystemCommand]:
        for action in self.available_actions():
            yield command(
                action.title, f"Key: {action.shown}", partial(self.run_action, action.name)
            )

    # Leaving

    def before_leaving(self, then: Then) -> None:
        """Asks about this screen's unsaved work, and calls `then` unless the user stays."""
        confirm_leaving([self], then)

    def action_close(self) -> None:
        # Later, so that the dialog that asked has gone.
        self.before_leaving(partial(self.soon, self.dismiss))


def command(title: str, hint: str, run: Callable[[], Any]) -> SystemCommand:
    """An entry of the command palette, which would read square brackets as markup."""
    return SystemCommand(title.replace("[", r"\["), hint.replace("[", r"\["), run)
