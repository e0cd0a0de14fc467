"""The Textual app: its themes, its terminal, and which screen comes first."""

import locale
import os
import sys
from collections.abc import Callable, Iterable
from typing import Any, ClassVar

from textual.app import App, SystemCommand
from textual.binding import Binding, BindingType
from textual.driver import Driver
from textual.geometry import Size
from textual.screen import Screen
from textual.theme import Theme

from tdtui.screens.drawn import DrawnScreen
from tdtui.screens.picture import Picture
from tdtui.simulator.screen import SimulatorScreen
from tdtui.simulator.session import Session
from tdtui.terminal.canvas import Canvas
from tdtui.terminal.palette import BASIC, DARK, LIGHT, Palette, palette_for
from tdtui.terminal.symbols import to_ascii


def _theme(palette: Palette) -> Theme:
    """So that Textual's own widgets match what is drawn."""
    assert palette.accent.fg
    return Theme(
        name=f"tdtui-{palette.name}",
        primary=palette.accent.fg,
        accent=palette.accent.fg,
        warning=palette.bootstrap.fg,
        error=palette.warning.fg,
        success=palette.reward.fg,
        foreground=palette.text.fg,
        background=palette.text.bg,
        surface=palette.unvisited.bg,
        panel=palette.unvisited.bg,
        dark=palette is not LIGHT,
    )


def _terminal_speaks_unicode() -> bool:
    encodings = (sys.__stdout__ and sys.__stdout__.encoding, locale.getpreferredencoding())
    return "utf" in (encodings[0] or encodings[1] or "").lower()


class SimulatorApp(App[None]):
    """With no session it opens the picker. A guest can touch nothing of the host's."""

    TITLE = "tdtui"
    ALLOW_SELECT = False
    BINDINGS: ClassVar[list[BindingType]] = [Binding("ctrl+c", "quit", show=False, priority=True)]

    def __init__(
        self,
        session: Session | None,
        *,
        theme: str = "dark",
        ascii_only: bool = False,
        start_at: int = 0,
        first_screen: Screen[Any] | None = None,
        guest: bool = False,
    ) -> None:
        self.ascii_only, self.guest = ascii_only or not _terminal_speaks_unicode(), guest
        self.write_to_terminal: Callable[[str], None] | None = None
        self._subscribers: list[Callable[[Picture], object]] = []
        self._latest_picture: Picture | None = None
        # Otherwise Textual turns a dialog's default colours to grey, and both of them to black.
        super().__init__(ansi_color="NO_COLOR" in os.environ or None)
        self.animation_level = "none"
        if first_screen is None and session is not None:
            first_screen = SimulatorScreen(session, start_at=start_at)
        self._first_screen = first_screen
        self.colours = None if self.no_color else self.console.color_system
        for palette in (DARK, LIGHT, BASIC):
            self.register_theme(_theme(palette))
        self._use_theme(theme)

    def launch(self) -> int:
        sys.setswitchinterval(0.001)  # so that keys get their turn while the engine interprets
        self.run()
        return self.return_code or 0

    def get_driver_class(self) -> type[Driver]:
        app, base = self, super().get_driver_class()

        class Terminal(base):  # type: ignore[valid-type, misc]
            def start_application_mode(self) -> None:
                super().start_application_mode()
                app.write_to_terminal = self.write

            def write(self, data: str) -> None:
                super().write(to_ascii(data) if app.ascii_only else data)

        return Terminal

    def on_mount(self) -> None:
        if self._first_screen:
            self.push_screen(self._first_screen, lambda _: self.exit())
        else:
            from tdtui.picker.screen import pick_first

            pick_first(self)

    @property
    def front(self) -> DrawnScreen | None:
        """The drawn screen on show, or the one behind a dialog."""
        return next((s for s in reversed(self.screen_stack) if isinstance(s, DrawnScreen)), None)

    @property
    def picture_size(self) -> Size:
        """The size at which `draw_picture` draws a picture in the present window."""
        return self.size

    def draw_picture(self, picture: Picture, width: int, height: int) -> Canvas:
        """Every drawn screen reaches the terminal through here, so a subclass can add to it."""
        return picture.draw(self.palette, width, height)

    def subscribe(self, subscriber: Callable[[Picture], object]) -> None:
        """It gets the front screen's shared picture at every change, on the app's thread."""
        self._subscribers.append(subscriber)
        if self._latest_picture:
            subscriber(self._latest_picture)
        elif self.is_running:
            self.publish()

    def publish(self) -> None:
        if self._subscribers and (front := self.front):
            picture = front.shared_picture()
            if picture != self._latest_picture:
                self._latest_picture = picture
                for subscriber in self._subscribers:
                    subscriber(picture)

    def _use_theme(self, name: str) -> None:
        self.theme_name, self.palette = name, palette_for(name, self.colours)
        self.theme = f"tdtui-{self.palette.name}" if self.colours else "ansi-dark"

    def action_switch_theme(self) -> None:
        self._use_theme("light" if self.theme_name == "dark" else "dark")
        for screen in self.screen_stack:
            if isinstance(screen, DrawnScreen):
                screen.redraw()

    async def action_quit(self) -> None:
        """A screen with unsaved work gets to ask first."""
        for screen in reversed(self.screen_stack):
            if isinstance(screen, DrawnScreen) and not screen.may_quit():
                return
        self.exit()

    def get_system_commands(self, screen: Screen[Any]) -> Iterable[SystemCommand]:
        return screen.palette_commands() if isinstance(screen, DrawnScreen) else ()
