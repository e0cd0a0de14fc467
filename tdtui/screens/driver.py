"""The terminal that the app runs in: Textual's driver, with what it lacks."""

import codecs
import contextlib
import os
import select
import sys
from typing import TYPE_CHECKING, Any, TextIO, cast

from textual.driver import Driver

from tdtui.screens.keys import KeyReader
from tdtui.terminal.symbols import to_ascii

if TYPE_CHECKING:
    from tdtui.screens.app import ScreenApp

POLL_SECONDS = 0.05


class _Output:
    """Writing to a terminal that has hung up would end Textual's writer, and the app would hang."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream

    def write(self, text: str) -> None:
        with contextlib.suppress(OSError):
            self._stream.write(text)

    def flush(self) -> None:
        with contextlib.suppress(OSError):
            self._stream.flush()


def terminal_driver(base: type[Driver], app: "ScreenApp") -> type[Driver]:
    """`base` is Textual's driver for this system."""

    class TerminalDriver(base):  # type: ignore[valid-type, misc]
        def __init__(self, *arguments: Any, **options: Any) -> None:
            # Textual draws on stderr, which may be a log. Only stdout is known to be the terminal.
            stderr, sys.__stderr__ = sys.__stderr__, _Output(cast(TextIO, sys.__stdout__))  # type: ignore[misc, assignment]
            try:
                super().__init__(*arguments, **options)
            finally:
                sys.__stderr__ = stderr  # type: ignore[misc]

        def start_application_mode(self) -> None:
            super().start_application_mode()
            app.write_to_terminal = self.write

        def write(self, data: str) -> None:
            super().write(to_ascii(data) if app.ascii_only else data)

        def run_input_thread(self) -> None:
            """Only the POSIX driver calls this."""
            reader = KeyReader(lambda: app.is_typing)
            decode = codecs.getincrementaldecoder("utf-8")("replace").decode
            while not self.exit_event.is_set():
                if not select.select([self.fileno], [], [], POLL_SECONDS)[0]:
                    messages = reader.tick()
                elif data := _read(self.fileno):
                    messages = reader.feed(decode(data))
                else:
                    return app.hang_up()
                for message in messages:
                    self.process_message(message)

    return TerminalDriver


def _read(descriptor: int) -> bytes:
    """Nothing once the terminal has gone."""
    try:
        return os.read(descriptor, 4096)
    except OSError:
        return b""
