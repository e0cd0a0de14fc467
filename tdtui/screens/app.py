"""An app of drawn screens: its terminal and colours, its input, and how it ends."""

import asyncio
import contextlib
import gc
import locale
import os
import signal
import sys
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, ClassVar

from textual import events
from textual.app import App, SystemCommand
from textual.binding import Binding, BindingType
from textual.driver import Driver
from textual.geometry import Size
from textual.screen import Screen

from tdtui.screens.action import Action
from tdtui.screens.drawn import DrawnScreen
from tdtui.screens.driver import terminal_driver
from tdtui.screens.input_queue import Input, InputQueue
from tdtui.screens.keys import as_typed
from tdtui.screens.leaving import confirm_leaving
from tdtui.screens.picture import Picture
from tdtui.screens.themes import theme_of
from tdtui.terminal.ansi import shows_full_colour, synchronised
from tdtui.terminal.canvas import Canvas
from tdtui.terminal.palette import palette_for

ENDING_SIGNALS = ("SIGHUP", "SIGINT", "SIGTERM", "SIGBREAK")  # each system has only some
HUNG_UP = 129  # as a shell reports SIGHUP


def _terminal_speaks_unicode() -> bool:
    encodings = (sys.__stdout__ and sys.__stdout__.encoding, locale.getpreferredencoding())
    return "utf" in (encodings[0] or encodings[1] or "").lower()


class ScreenApp(App[None]):
    """A guest uses it from another computer, and can neither touch nor see this one's files."""

    ALLOW_SELECT = False
    BINDINGS: ClassVar[list[BindingType]] = [Binding("ctrl+c", "quit", show=False, priority=True)]
    ACTIONS: ClassVar[tuple[Action, ...]] = ()  # the app's own, listed after a screen's
    QUIT_HINT: ClassVar[str] = "quit"

    def __init__(self, *, theme: str, ascii_only: bool, guest: bool) -> None:
        self.ascii_only, self.guest = ascii_only or not _terminal_speaks_unicode(), guest
        if shows_full_colour(os.environ.get("TERM", "")):
            os.environ["COLORTERM"] = "truecolor"  # ssh and sudo drop it, and Rich goes by it
        # Otherwise Textual turns a dialog's default colours to grey, and both of them to black.
        super().__init__(ansi_color="NO_COLOR" in os.environ or None)
        self.animation_level = "none"
        self.colours = None if self.no_color else self.console.color_system
        self.write_to_terminal: Callable[[str], None] | None = None  # the driver sets it
        self.input = InputQueue(self)
        self.parting_words: set[str] = set()  # printed once the terminal has been put back
        self._event_loop: asyncio.AbstractEventLoop | None = None
        self._synchronise = False
        self._subscribers: list[Callable[[Picture], object]] = []
        self._latest_picture: Picture | None = None
        self._use_theme(theme)

    @property
    def folder(self) -> Path | None:
        """Where a file that is named in a setting is looked for. A guest has no such place."""
        return None if self.guest else Path()

    # Beginning and ending

    def launch(self, *, headless: bool = False) -> int:
        """Runs until the user quits or a signal ends it, and gives the exit status."""
        gc.freeze()  # what has been imported need never be searched for garbage
        gc.set_threshold(50_000)  # a larger one would make the pauses long enough to notice
        sys.setswitchinterval(0.001)  # so that keys get their turn while the engine interprets
        for name in ENDING_SIGNALS:
            number = getattr(signal, name, None)
            if number and signal.getsignal(number) is not signal.SIG_IGN:  # nohup ignores some
                signal.signal(number, lambda number, _: self.end_by_signal(number))
        self.run(headless=headless, size=(2, 1) if headless else None)
        with contextlib.suppress(OSError):
            for words in sorted(filter(None, self.parting_words)):
                print(words, file=sys.stderr)
        return self.return_code or 0

    def on_load(self) -> None:
        self._event_loop = asyncio.get_running_loop()

    def end_by_signal(self, number: int) -> None:
        """There is nobody to ask, so unsaved work is left in its recovery copy."""
        self._exit_from_anywhere(128 + number)

    def hang_up(self) -> None:
        """The terminal has gone."""
        self._exit_from_anywhere(HUNG_UP)

    def _exit_from_anywhere(self, status: int) -> None:
        if self._event_loop is None:
            raise SystemExit(status)
        with contextlib.suppress(RuntimeError):  # the loop has closed, so it is ending already
            self._event_loop.call_soon_threadsafe(lambda: self.exit(return_code=status))

    async def action_quit(self) -> None:
        confirm_leaving(self.drawn_screens[::-1], self.exit)

    # Pictures

    @property
    def drawn_screens(self) -> list[DrawnScreen]:
        return [screen for screen in self.screen_stack if isinstance(screen, DrawnScreen)]

    @property
    def front(self) -> DrawnScreen | None:
        """The drawn screen on show, or the one behind a dialog."""
        return next(reversed(self.drawn_screens), None)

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

    # The terminal

    def get_driver_class(self) -> type[Driver]:
        return terminal_driver(super().get_driver_class(), self)

    def on_terminal_supports_synchronized_output(self) -> None:
        self._synchronise = True

    def write_frame(self, changes: str) -> None:
        if changes and self.write_to_terminal:
            self.write_to_terminal(synchronised(changes) if self._synchronise else changes)

    def _use_theme(self, name: str) -> None:
        self.theme_name, self.palette = name, palette_for(name, self.colours, self.ascii_only)
        if self.colours:
            self.register_theme(theme := theme_of(self.palette))
        self.theme = theme.name if self.colours else "ansi-dark"

    def action_switch_theme(self) -> None:
        self._use_theme("light" if self.theme_name == "dark" else "dark")
        for screen in self.drawn_screens:
            screen.redraw()

    # Input

    async def on_event(self, event: events.Event) -> None:
        if isinstance(event, Input) and not self.is_running:
            return
        if isinstance(event, Input) and not event.is_forwarded:
            typed = as_typed(event) if isinstance(event, events.Key) else event
            if typed is None or not self.input.lets_pass(typed):
                return
            self.before_input(event)
        await super().on_event(event)

    def before_input(self, event: Input) -> None:
        """Called once for each key or mouse event, just before it acts."""

    def simulate_key(self, key: str) -> None:
        self.input.put_first(events.Key(key, None))

    @property
    def is_typing(self) -> bool:
        return any(screen.focused for screen in self.screen_stack[-1:])

    def offered(self, action: Action) -> Action | None:
        """The action as help and the command palette list it, or None to leave it out."""
        return None if self.guest and action.touches_files else action

    def action_command_palette(self) -> None:
        from tdtui.screens.commands import Commands

        if not isinstance(self.screen, Commands):
            self.push_screen(Commands(id="--command-palette"))

    def get_system_commands(self, screen: Screen[Any]) -> Iterable[SystemCommand]:
        return screen.palette_commands() if isinstance(screen, DrawnScreen) else ()
