"""A student's own simulator. Its terminal is a socket to the hall."""

import asyncio
import os
import socket
import threading
from collections.abc import Iterable
from typing import Any, BinaryIO

from textual import events
from textual._xterm_parser import XTermParser  # every driver needs it, and it has no public name
from textual.driver import Driver
from textual.geometry import Size
from textual.message import Message

from tdtui.classroom.banded import BandedApp
from tdtui.classroom.bands import Hints, draw_copy_band, draw_copy_hints
from tdtui.classroom.copies.confinement import Meter
from tdtui.classroom.copies.messages import Ending, Order, Snapshot, read_order
from tdtui.classroom.terminal import Terminal
from tdtui.lessons import load_lesson
from tdtui.lessons.screen import LessonScreen
from tdtui.simulator.screen import SimulatorScreen
from tdtui.simulator.session import Session
from tdtui.terminal.canvas import Canvas
from tdtui.terminal.symbols import to_ascii

ESCAPE_SECONDS = 0.12  # after which a lone escape is the key and not the start of a sequence
# Not Resize: a terminal can report a size among its keys, which would get round the cap on it.
ACCEPTED = (events.Key, events.MouseEvent, events.Paste)


def first_screen(snapshot: Snapshot) -> SimulatorScreen | None:
    screen: SimulatorScreen
    if lesson := snapshot.lesson:
        screen = LessonScreen(load_lesson(lesson) if isinstance(lesson, str) else lesson)
    elif snapshot.run:
        screen = SimulatorScreen(Session.from_bytes(snapshot.run, "The stage"))
        screen.view = snapshot.view or screen.view
        screen.playback.set_speed(snapshot.speed)
        screen.playback.inspect(screen.view.cursor is not None)
    else:
        return None
    screen.notice = None  # notes on how the world was read are the instructor's concern
    return screen


class CopyApp(BandedApp):
    def __init__(
        self, snapshot: Snapshot, terminal: Terminal, line: socket.socket, meter: Meter
    ) -> None:
        self.terminal, self.line, self._meter = terminal, line, meter
        self._shown_slowed = False
        _pretend_to_be(terminal)
        super().__init__(
            None,
            theme=terminal.theme,
            ascii_only=terminal.ascii_only,
            first_screen=first_screen(snapshot),
            guest=True,
        )
        self.orders: BinaryIO | None = None

    def get_driver_class(self) -> type[Driver]:
        return HallDriver

    def draw_band(self, row: Canvas, hints: Hints) -> None:
        slowed = self._meter.slowed
        if slowed and not self._shown_slowed:
            self.set_timer(1.5, self._refresh_slowed)
            self._shown_slowed = True
        if hints:
            draw_copy_hints(row, hints, self.palette, slowed=slowed)
        else:
            draw_copy_band(row, self.palette, slowed=slowed)

    def _refresh_slowed(self) -> None:
        self._shown_slowed = False
        self.redraw_band()

    def _handle_exception(self, error: Exception) -> None:
        """In place of Textual's traceback. The hall tells the student."""
        os._exit(Ending.OUT_OF_MEMORY if isinstance(error, MemoryError) else Ending.FAILED)


def _pretend_to_be(terminal: Terminal) -> None:
    """Textual and Rich learn the terminal's colours from the environment."""
    os.environ["TERM"] = "xterm" if terminal.colours == "standard" else "xterm-256color"
    os.environ["COLORTERM"] = "truecolor" if terminal.colours == "truecolor" else ""
    os.environ["COLUMNS"], os.environ["LINES"] = str(terminal.width), str(terminal.height)
    os.environ.pop("NO_COLOR", None)
    if terminal.colours is None:
        os.environ["NO_COLOR"] = "1"


class HallDriver(Driver):
    """Sets no terminal modes: the hall does that."""

    def __init__(self, app: CopyApp, **options: Any) -> None:
        super().__init__(app, **options)
        self._copy, self._parser = app, XTermParser()
        self._events = asyncio.get_running_loop()

    def start_application_mode(self) -> None:
        self._copy.write_to_terminal = self.write
        self._obey(self._copy.terminal)
        if orders := self._copy.orders:
            threading.Thread(target=self._listen, args=[orders], daemon=True).start()

    def write(self, data: str) -> None:
        text = to_ascii(data) if self._copy.ascii_only else data
        self._copy.line.sendall(text.encode(errors="replace"))

    def disable_input(self) -> None:
        """Keys are ignored once the app has stopped."""

    def stop_application_mode(self) -> None:
        """The hall restores the terminal."""

    def _listen(self, orders: BinaryIO) -> None:
        try:
            while True:
                self._events.call_soon_threadsafe(self._obey, read_order(orders))
        finally:
            os._exit(Ending.LEFT)

    def _obey(self, order: Order) -> None:
        if isinstance(order, Terminal):
            size = Size(order.width, order.height)
            self.send_message(events.Resize(size, size))
        elif isinstance(order, str):
            self._pass_on(self._parser.feed(order))
            if "\x1b" in order:
                self._events.call_later(ESCAPE_SECONDS, lambda: self._pass_on(self._parser.tick()))

    def _pass_on(self, messages: Iterable[Message]) -> None:
        try:
            for message in messages:
                if isinstance(message, ACCEPTED):
                    self.process_message(message)
        except Exception:  # garbage that the parser choked on
            self._parser = XTermParser()


def run_copy(line: socket.socket, meter: Meter) -> None:
    orders = line.makefile("rb")
    snapshot, terminal = read_order(orders), read_order(orders)
    assert isinstance(snapshot, Snapshot) and isinstance(terminal, Terminal)
    app = CopyApp(snapshot, terminal, line, meter)
    app.orders = orders
    app.launch()
