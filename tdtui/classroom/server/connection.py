"""One terminal or browser that has joined. Its link calls the methods here."""

import codecs
import time
from typing import Protocol

from tdtui.classroom import terminal as modes
from tdtui.classroom.copies.messages import Request
from tdtui.classroom.limits import Allowance
from tdtui.classroom.server.broadcast import Watcher
from tdtui.classroom.server.link import Farewell, Link
from tdtui.classroom.terminal import Terminal

CTRL_C = "\x03"
INPUT_RATE, INPUT_BURST = 2_000, 32_000  # bytes; far beyond any typist or mouse wheel
MESSAGE_COST = 8  # bytes that a message counts for beyond its own, so empty ones are not free


class Connected(Protocol):
    """The student, as their connection knows them."""

    def type(self, text: str) -> None: ...

    def request(self, request: Request) -> None: ...

    def use(self, terminal: Terminal) -> None: ...

    def set_stalled(self, stalled: bool) -> None: ...

    def disconnect(self, farewell: Farewell | None = None) -> None: ...


class Connection:
    def __init__(self, student: Connected, terminal: Terminal, link: Link) -> None:
        self._student: Connected | None = student
        self.link, self.watcher = link, Watcher(terminal, link)
        self._decode = codecs.getincrementaldecoder("utf-8")("ignore").decode
        self._input = Allowance(INPUT_RATE, INPUT_BURST, time.monotonic())
        link.write(modes.ENTER)

    def close(self) -> None:
        """Whatever the link still delivers is ignored."""
        self._student = None

    def charge(self, size: int) -> Connected | None:
        """Count a message against the allowance. Gives the student, if they are still here."""
        if self._student and self._input.spend(size + MESSAGE_COST, time.monotonic()) < 0:
            self._student.disconnect(Farewell.FLOODED)
        return self._student

    def receive(self, data: bytes) -> None:
        if (student := self.charge(len(data))) and (text := self._decode(data)):
            # Here, so that it works whatever a copy is doing. In a browser it copies text.
            if CTRL_C in text and not self.watcher.terminal.browser:
                student.disconnect(Farewell.LEFT)
            else:
                student.type(text)

    def request(self, request: Request) -> None:
        if student := self.charge(0):
            student.request(request)

    def resize(self, width: int, height: int) -> None:
        if student := self.charge(0):
            student.use(self.watcher.terminal.resized(width, height))

    def set_stalled(self, stalled: bool) -> None:
        """While a student is not keeping up, a watcher loses frames and a copy waits."""
        if self._student and stalled != self.watcher.stalled:
            self._student.set_stalled(stalled)

    def lost(self) -> None:
        if self._student:
            self._student.disconnect()
