"""A copy while it runs: this relays its output, and has it saved when its student leaves it."""

import asyncio
import json
from collections.abc import Iterable
from typing import Protocol

from tdtui.classroom.copies.launcher import CopyProcess, Launcher
from tdtui.classroom.copies.messages import (
    Ending,
    FromCopy,
    Request,
    Save,
    SavedCopy,
    Status,
    ToCopy,
)
from tdtui.terminal.canvas import cells, clip

SAVE_SECONDS = 60  # a copy has the lowest priority, and the whole class may be saving
MOST_TYPED_AHEAD = 256  # characters that wait for a copy to start


class Owner(Protocol):
    def show_output(self, output: bytes) -> None: ...

    def show_status(self, status: Status) -> None: ...

    def request(self, request: Request) -> None: ...


def _status(content: bytes) -> Status:
    where, hints, field, choices = json.loads(content)
    return Status(
        clip("".join(cells(str(where)[:400])), 100),
        tuple((str(key), str(label)) for key, label in hints),
        str(field),
        tuple(map(str, choices)),
    )


class RunningCopy:
    def __init__(self, owner: Owner) -> None:
        self._owner: Owner | None = owner  # None once the student has left it
        self._process: CopyProcess | None = None
        self._saving: asyncio.Future[SavedCopy | None] | None = None
        self._place, self._typed_ahead = b"", ""
        self._flowing, self._left = asyncio.Event(), asyncio.Event()
        self._flowing.set()

    def send(self, message: ToCopy) -> None:
        if self._process:
            self._process.send(message)
        elif isinstance(message, str):
            self._typed_ahead = (self._typed_ahead + message)[:MOST_TYPED_AHEAD]

    def hold(self, held: bool) -> None:
        """While its student is not keeping up, a copy waits."""
        (self._flowing.clear if held else self._flowing.set)()

    def leave(self) -> None:
        """From now on its student hears nothing of it, and `run` saves it and ends."""
        self._owner = None
        self._flowing.set()
        self._left.set()

    async def save(self) -> SavedCopy | None:
        """The copy as it is now, or None if it is not running or has failed to save."""
        if self._process is None:
            return None
        if self._saving is None:
            self._saving = asyncio.get_running_loop().create_future()
            self.send(Save.NOW)
        try:
            return await asyncio.wait_for(asyncio.shield(self._saving), SAVE_SECONDS)
        except TimeoutError:
            return None

    async def run(self, launcher: Launcher, first: Iterable[ToCopy]) -> SavedCopy | Ending:
        """Gives the copy as it was left, or else how it ended. Its process is gone by then."""
        async with launcher.open() as process:
            self._process = process
            for message in (*first, self._typed_ahead):
                process.send(message)
            relay, left = map(asyncio.create_task, (self._relay(process), self._left.wait()))
            try:
                await asyncio.wait((relay, left), return_when=asyncio.FIRST_COMPLETED)
                if not relay.done() and (saved := await self.save()):
                    return saved
                return await relay if self._process is None else Ending.FAILED
            finally:
                relay.cancel()
                left.cancel()

    def _saved(self, copy: SavedCopy | None) -> None:
        if self._saving:
            self._saving.set_result(copy)
            self._saving = None

    async def _relay(self, process: CopyProcess) -> Ending:
        try:
            while received := await process.receive():
                self._handle(*received)
                await self._flowing.wait()
        finally:
            self._process = None
            self._saved(None)
        return await process.ending()

    def _handle(self, kind: FromCopy, content: bytes) -> None:
        match kind:
            case FromCopy.PLACE:
                self._place = content
            case FromCopy.RUN:
                self._saved(SavedCopy(content, self._place))
            case FromCopy.OUTPUT if self._owner:
                self._owner.show_output(content)
            case FromCopy.STATUS if self._owner:
                self._owner.show_status(_status(content))
            case FromCopy.REQUEST if self._owner:
                self._owner.request(Request(content.decode()))
