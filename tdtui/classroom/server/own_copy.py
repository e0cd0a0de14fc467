"""One student's own copy, through its whole life: taken, running, parked and taken up again."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from typing import NamedTuple, Protocol

from tdtui.classroom.copies.launcher import Launcher
from tdtui.classroom.copies.messages import Ending, SavedCopy, ToCopy
from tdtui.classroom.server.parking import ParkedCopies
from tdtui.classroom.server.running_copy import Owner, RunningCopy

START_INTERVAL = 1.0  # seconds between the starts of one student's copies
STAGE_SECONDS = 30  # for the stage to give a copy of itself
NO_ROOM = "Sorry, there was no room to park your copy, so your latest work in it is lost."
ENDINGS = {Ending.OUT_OF_MEMORY: "ran out of memory"}


class CopyServices(NamedTuple):
    """What all the copies of a class share."""

    launcher: Launcher
    parked: ParkedCopies
    copy_of_stage: Callable[[], Awaitable[SavedCopy]]
    report: Callable[[str], object]


class CopyOwner(Owner, Protocol):
    number: int
    name: str

    def first_messages(self) -> list[ToCopy]:
        """What a copy needs beside its run."""

    def copy_ended(self, problem: str) -> None:
        """Its process has gone. With no problem, it has been parked."""


class OwnCopy:
    def __init__(self, owner: CopyOwner, services: CopyServices) -> None:
        self._owner, self._services = owner, services
        self.running: RunningCopy | None = None  # while the student is in it, or waiting for it
        self._task: asyncio.Task[None] | None = None  # which outlasts that, to park it
        self._next_start = 0.0

    @property
    def parked(self) -> SavedCopy | None:
        return self._services.parked.get(self._owner.number)

    @property
    def has_process(self) -> bool:
        return self._task is not None

    @property
    def exists(self) -> bool:
        return self.has_process or self.parked is not None

    def enter(self, *, new: bool) -> None:
        """Go on with the parked copy or, if there is none or `new` is true, copy the stage."""
        self.running = RunningCopy(self._owner)
        self._task = asyncio.create_task(self._run(self.running, self._task, new))

    def leave(self) -> None:
        if self.running:
            self.running.leave()
            self.running = None

    def kill(self) -> None:
        if self._task:
            self._task.cancel()

    async def saved_run(self) -> bytes:
        """As it is now, whether it is running or parked. Nothing if there is no run."""
        if self.running and (saved := await self.running.save()):
            return saved.run
        if self._task and not self.running:
            await asyncio.wait([self._task])
        return parked.run if (parked := self.parked) else b""

    async def _run(self, copy: RunningCopy, before: asyncio.Task[None] | None, new: bool) -> None:
        try:
            if before:
                await before
            problem = await self._run_and_park(copy, new)
        except TimeoutError:
            problem = "The stage is busy. Please try again in a moment."
        except Exception as error:  # whatever it was, the student goes back to the stage
            self._services.report(f"fault: cannot run a copy: {error!r}")
            problem = self._apology(Ending.FAILED)
        if self._task is asyncio.current_task():
            self._task = self.running = None
            self._owner.copy_ended(problem)

    async def _run_and_park(self, copy: RunningCopy, new: bool) -> str:
        services = self._services
        await asyncio.sleep(self._next_start - time.monotonic())
        if new or not (start := self.parked):
            start = await asyncio.wait_for(services.copy_of_stage(), STAGE_SECONDS)
        if copy is not self.running:  # the student has not waited for it
            return ""
        self._next_start = time.monotonic() + START_INTERVAL
        result = await copy.run(services.launcher, [start, *self._owner.first_messages()])
        if isinstance(result, Ending):
            services.report(f"{self._owner.name}'s copy {ENDINGS.get(result, 'stopped')}")
            return self._apology(result)
        return (
            "" if not result.size or services.parked.keep(self._owner.number, result) else NO_ROOM
        )

    def _apology(self, ending: Ending) -> str:
        rest = " What you last parked is safe." if self.parked else ""
        return f"Sorry, your copy {ENDINGS.get(ending, 'stopped')}.{rest}"
