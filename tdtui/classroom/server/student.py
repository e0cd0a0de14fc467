"""One student, who is either watching the stage or working on an own copy."""

import asyncio
import codecs
import re
import time
from typing import TYPE_CHECKING, Protocol

from tdtui.classroom import terminal as modes
from tdtui.classroom.copies.launcher import Copy
from tdtui.classroom.copies.messages import Ending
from tdtui.classroom.limits import Allowance
from tdtui.classroom.server.broadcast import Watcher
from tdtui.classroom.terminal import DEPTHS, Terminal

if TYPE_CHECKING:
    from tdtui.classroom.server.room import Hall

CTRL_C = "\x03"
SEQUENCE = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|O.|.)?")  # such as an arrow key
INPUT_RATE, INPUT_BURST = 2_000, 32_000  # bytes; far beyond any typist or mouse wheel
MESSAGE_COST = 8  # bytes that a message counts for beyond its own, so empty ones are not free
MESSAGE_SECONDS = 5
COPY_INTERVAL = 1.0  # seconds between one student's copies
SNAPSHOT_SECONDS = 30


class Link(Protocol):
    """The way to a student's terminal."""

    def write(self, data: bytes) -> None: ...

    def hang_up(self, status: int) -> None:
        """After sending what has been written, if the student is still reading."""


class Seat:
    """Its link calls `receive`, `resize`, `stall`, `flow` and, when it is lost, `vacate`."""

    def __init__(self, hall: "Hall", name: str, terminal: Terminal, link: Link) -> None:
        self.name, self._hall, self._link = name, hall, link
        self._watcher = Watcher(terminal, link.write)
        self._decode = codecs.getincrementaldecoder("utf-8")("ignore").decode
        self._input = Allowance(INPUT_RATE, INPUT_BURST, time.monotonic())
        self._flowing = asyncio.Event()
        self._flowing.set()
        self._copying: asyncio.Task[None] | None = None
        self._copy: Copy | None = None
        self._next_copy_at = 0.0
        self._message_timer: asyncio.TimerHandle | None = None
        self._vacant = False
        link.write(modes.ENTER)
        self._watch()

    @property
    def has_copy(self) -> bool:
        return self._copying is not None

    # From the link

    def receive(self, data: bytes) -> None:
        if not self.charge(len(data)):
            return
        text = self._decode(data)
        if CTRL_C in text:  # here, so that it works whatever a copy is doing
            self.dismiss("You have left the class.")
        elif self._copy and text:
            self._copy.send(text)
        elif not self._copy:
            for key in SEQUENCE.sub("", text)[:16]:
                self._press(key)

    def charge(self, size: int) -> bool:
        """Count a message against the student's allowance. False if they are no longer here."""
        if self._input.spend(size + MESSAGE_COST, time.monotonic()) < 0:
            self.dismiss("Your terminal sent more than the class can take. Please join again.", 1)
        return not self._vacant

    def resize(self, width: int, height: int) -> None:
        if self.charge(0):
            self._use(self._watcher.terminal.resized(width, height))

    def stall(self) -> None:
        """The student is not keeping up. A watcher loses frames, and a copy waits."""
        self._watcher.stalled = True
        self._flowing.clear()

    def flow(self) -> None:
        self._watcher.stalled = False
        self._flowing.set()
        self._hall.broadcast.wake()

    def vacate(self) -> None:
        if not self._vacant:
            self._vacant = True
            self._drop_copy()
            if self._message_timer:
                self._message_timer.cancel()
            self._hall.broadcast.watchers.discard(self._watcher)
            self._hall.release(self)

    # From the hall

    def dismiss(self, farewell: str, status: int = 0) -> None:
        if not self._vacant:
            self.vacate()
            self._link.write(modes.RESTORE + f"{farewell}\r\n".encode())
            self._link.hang_up(status)

    def call_back(self) -> None:
        if self.has_copy:
            self._return("The instructor has called everyone back to the stage.")

    # Watching

    def _watch(self) -> None:
        self._watcher.shown = None
        self._hall.broadcast.watchers.add(self._watcher)
        self._hall.broadcast.wake()

    def _tell(self, message: str, seconds: float = MESSAGE_SECONDS) -> None:
        if self._message_timer:
            self._message_timer.cancel()
        if message:
            self._message_timer = asyncio.get_running_loop().call_later(seconds, self._tell, "")
        self._watcher.message = message
        self._hall.broadcast.wake()

    def _use(self, terminal: Terminal) -> None:
        self._watcher.terminal, self._watcher.shown = terminal, None
        self._hall.broadcast.wake()
        if self._copy:
            self._copy.send(terminal)

    def _press(self, key: str) -> None:
        terminal = self._watcher.terminal
        if self._vacant:
            return
        if key in "q\x04":
            self.dismiss("You have left the class.")
        elif self.has_copy:
            return  # it is starting
        elif key == "c":
            self._take_copy()
        elif key == "t":
            self._use(terminal._replace(theme="light" if terminal.theme == "dark" else "dark"))
        elif key == "a":
            self._use(terminal._replace(ascii_only=not terminal.ascii_only))
        elif key == "k":
            self._use(terminal.with_next_depth())
            self._tell(f"Colours: {DEPTHS[self._watcher.terminal.colours]}. Press k for the next.")
        elif key == "\x0c":  # Ctrl+L
            self._use(terminal)
        else:
            self._tell("You are watching. Press c for your own copy, with all the controls.")

    # An own copy

    def _take_copy(self) -> None:
        if refusal := self._hall.why_no_copy():
            return self._tell(refusal)
        self._tell("Making your copy…", SNAPSHOT_SECONDS)
        self._copying = asyncio.create_task(self._run_copy())
        self._hall.roster_changed()

    async def _run_copy(self) -> None:
        try:
            ending = await self._relay_copy()
        except TimeoutError:
            return self._return("The stage is busy. Please try again in a moment.")
        except Exception as error:  # whatever it was, the student goes back to the stage
            self._hall.report(f"fault: cannot run a copy: {error!r}")
            ending = Ending.FAILED
        message = {
            Ending.LEFT: "",
            Ending.FAILED: "Sorry, your copy stopped. Press c for a new one.",
            Ending.OUT_OF_MEMORY: "Sorry, your copy ran out of memory. Press c for a new one.",
        }[ending]
        if message:
            self._hall.report(f"{self.name}'s copy ended: {ending.name.lower().replace('_', ' ')}")
        self._return(message)

    async def _relay_copy(self) -> Ending:
        await asyncio.sleep(self._next_copy_at - time.monotonic())
        self._next_copy_at = time.monotonic() + COPY_INTERVAL
        async with asyncio.timeout(SNAPSHOT_SECONDS):
            snapshot = await self._hall.snapshot()
        async with self._hall.copies.open() as copy:
            copy.send(snapshot)
            copy.send(self._watcher.terminal)
            self._copy = copy
            if output := await copy.output():  # the student watches until there is a picture
                self._hall.broadcast.watchers.discard(self._watcher)
                self._link.write(b"\x1b[0m\x1b[2J" + modes.COPY_MODES_ON)
            while output:
                self._link.write(output)
                await self._flowing.wait()
                output = await copy.output()
            return await copy.ending()

    def _drop_copy(self) -> None:
        if self._copying and self._copying is not asyncio.current_task():
            self._copying.cancel()
        self._copying = self._copy = None

    def _return(self, message: str) -> None:
        self._drop_copy()
        self._link.write(modes.COPY_MODES_OFF)
        self._watch()
        self._tell(message)
        self._hall.roster_changed()
