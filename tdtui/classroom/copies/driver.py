"""A copy's terminal, which is a socket to the server. The server sets the terminal's modes."""

import asyncio
import os
import socket
import threading
from collections.abc import Callable, Iterable
from typing import Any

from textual import events
from textual.driver import Driver
from textual.geometry import Size
from textual.message import Message

from tdtui.classroom.copies.messages import Ending, FromCopy, ToCopy, framed, read_from_server
from tdtui.classroom.terminal import Terminal
from tdtui.screens.app import ScreenApp
from tdtui.screens.keys import KeyReader

ESCAPE_SECONDS = 0.12  # after which a lone escape is the key and not the start of a sequence
# Not Resize: a terminal can report a size among its keys, which would get round the cap on it.
ACCEPTED = (events.Key, events.MouseEvent, events.Paste)


class Channel:
    """The copy's end of its socket. Any thread may send."""

    def __init__(self, connection: socket.socket) -> None:
        self._socket, self._stream = connection, connection.makefile("rb")
        self._sending = threading.Lock()

    def send(self, kind: FromCopy, content: bytes) -> None:
        with self._sending:
            self._socket.sendall(framed(kind, content))

    def receive(self) -> ToCopy:
        return read_from_server(self._stream)


def pretend_to_be(terminal: Terminal) -> None:
    """Textual and Rich learn the terminal's colours from the environment."""
    os.environ["TERM"] = "xterm" if terminal.colours == "standard" else "xterm-256color"
    os.environ["COLORTERM"] = "truecolor" if terminal.colours == "truecolor" else ""
    os.environ["COLUMNS"], os.environ["LINES"] = str(terminal.width), str(terminal.height)
    os.environ.pop("NO_COLOR", None)
    if terminal.colours is None:
        os.environ["NO_COLOR"] = "1"


def channel_driver(
    app: ScreenApp, channel: Channel, terminal: Terminal, obey: Callable[[ToCopy], object]
) -> type[Driver]:
    """`obey` gets every message but keys, on the app's thread."""

    class ChannelDriver(Driver):
        def __init__(self, *arguments: Any, **options: Any) -> None:
            super().__init__(*arguments, **options)
            self._keys, self._events = KeyReader(lambda: app.is_typing), asyncio.get_running_loop()

        def start_application_mode(self) -> None:
            app.write_to_terminal = self.write
            self._take(terminal)
            threading.Thread(target=self._listen, daemon=True).start()

        def write(self, data: str) -> None:
            channel.send(FromCopy.OUTPUT, terminal.encoded(data))

        def disable_input(self) -> None:
            """Keys are ignored once the app has stopped."""

        def stop_application_mode(self) -> None:
            """The server restores the terminal."""

        def _listen(self) -> None:
            try:
                while True:
                    self._events.call_soon_threadsafe(self._take, channel.receive())
            finally:
                os._exit(Ending.LEFT)

        def _take(self, message: ToCopy) -> None:
            if app.return_code:  # it has failed, and has not the memory even to stop
                os._exit(Ending.FAILED)
            if isinstance(message, Terminal):
                size = Size(message.width, message.height)
                self.send_message(events.Resize(size, size))
            if isinstance(message, str):
                self._pass_on(self._keys.feed(message))
                if "\x1b" in message:
                    self._events.call_later(ESCAPE_SECONDS, self._pass_on, self._keys.tick())
            else:
                app.call_later(obey, message)

        def _pass_on(self, messages: Iterable[Message]) -> None:
            try:
                for message in messages:
                    if isinstance(message, ACCEPTED):
                        self.process_message(message)
            except Exception:  # garbage that the parser choked on
                self._keys = KeyReader(lambda: app.is_typing)

    return ChannelDriver
