"""Everyone in the class, however they came. All of it runs on the server's event loop."""

import asyncio
import itertools
from collections.abc import Callable
from typing import Protocol

from tdtui.classroom.copies.launcher import Launcher
from tdtui.classroom.copies.messages import SavedCopy
from tdtui.classroom.limits import MB, Limits
from tdtui.classroom.server.access import CodeCheck, PendingConnections, digest, new_code
from tdtui.classroom.server.answers import AnswerSheet
from tdtui.classroom.server.broadcast import Broadcast
from tdtui.classroom.server.link import Farewell, Link
from tdtui.classroom.server.own_copy import CopyServices
from tdtui.classroom.server.parking import ParkedCopies
from tdtui.classroom.server.student import Student
from tdtui.classroom.state import Poll, RoomState
from tdtui.classroom.terminal import Terminal
from tdtui.terminal.canvas import cells, clip

LONGEST_NAME = 20
STATE_SECONDS = 0.1  # between reports to the stage
LAST_SAVE_SECONDS = 5
CALLED_BACK = "The instructor has called everyone back. Your copy is parked."
SAME_NAME = "Back again? To get your copy, join with your personal code in place of the class code."


class Stage(Protocol):
    """The instructor's screen. These are called on the server's thread."""

    def room_changed(self, state: RoomState) -> None: ...

    def copy_wanted(self) -> None:
        """The stage answers through `Room.deliver_copy`."""


def tidy_name(name: str) -> str:
    """Printable, on one line and short, even if it is all combining marks."""
    printable = "".join(cells(" ".join(name[: 3 * LONGEST_NAME].split())))
    return clip(printable, LONGEST_NAME) or "someone"


class Room:
    def __init__(self, code: str, limits: Limits, theme: str, report: Callable[[str], object]):
        self.limits, self.report, self._theme = limits, report, theme
        self._stage: Stage | None = None
        self._by_code: dict[bytes, Student] = {}
        self._students: dict[int, Student] = {}  # by number; the longest unseen first
        self._connected: set[Student] = set()
        self.codes, self.pending = (
            CodeCheck(code, self._by_code),
            PendingConnections(limits.pending),
        )
        self.broadcast, self.answers = Broadcast(report), AnswerSheet(limits.remembered)
        parked = ParkedCopies(limits.parked * MB, lambda n: not self._students[n].connection)
        self.copy_services = CopyServices(Launcher(limits), parked, self._copy_of_stage, report)
        self._numbers = itertools.count(1)
        self.next_hand = itertools.count(1).__next__
        self._stage_copy: asyncio.Future[SavedCopy | None] | None = None
        self._state_due = self._closed = False

    # Students

    def student_with(self, accepted_code: bytes) -> Student | None:
        """None for the class code."""
        return self._by_code.get(accepted_code)

    def join(self, code: bytes, name: str, terminal: Terminal, link: Link) -> Student | None:
        """For someone whose code was accepted. If there is no room, they are told and sent away."""
        student = self.student_with(code)
        if self._closed or len(self._connected - {student}) >= self.limits.students:
            link.hang_up(Farewell.ENDED if self._closed else Farewell.FULL)
            return None
        name = tidy_name(name)
        namesakes = [] if student else [s for s in self._students.values() if s.name == name]
        student = student or self._enrol(name)
        student.connect(terminal._replace(theme=self._theme), link)
        self._connected.add(student)
        if any(each.copy.exists and not each.connection for each in namesakes):
            student.tell(SAME_NAME, 12)
        self.report(f"{student.name} joined ({len(self._connected)} in the class)")
        return student

    def _enrol(self, name: str) -> Student:
        if len(self._students) >= self.limits.remembered:
            away = (s for s in self._students.values() if not (s.connection or s.copy.has_process))
            if forgotten := min(away, key=lambda each: each.copy.exists, default=None):
                del self._students[forgotten.number], self._by_code[digest(forgotten.code)]
                self.copy_services.parked.discard(forgotten.number)
        student = Student(self, next(self._numbers), name, new_code())
        self._students[student.number] = self._by_code[digest(student.code)] = student
        return student

    def student_left(self, student: Student) -> None:
        self._connected.discard(student)
        self._students[student.number] = self._students.pop(student.number)
        if not self._closed:
            self.report(f"{student.name} left ({len(self._connected)} in the class)")

    def why_no_copy(self, student: Student) -> str | None:
        if self.limits.copies == 0:
            return "Sorry, own copies are switched off in this class."
        others = (each for each in self._students.values() if each is not student)
        if sum(each.copy.has_process for each in others) >= self.limits.copies:
            return "Sorry, all the own copies are in use. Please try again in a moment."
        return None

    # To the stage

    def changed(self) -> None:
        if not self._state_due:
            self._state_due = True
            asyncio.get_running_loop().call_later(STATE_SECONDS, self._send_state)

    def state(self) -> RoomState:
        known = (each for each in self._students.values() if each.connection or each.copy.exists)
        return RoomState(tuple(sorted(each.attendee for each in known)), self.answers.frozen())

    def _send_state(self) -> None:
        self._state_due = False
        if self._stage:
            self._stage.room_changed(self.state())

    async def _copy_of_stage(self) -> SavedCopy:
        """Students who ask together share one."""
        if self._stage_copy is None:
            self._stage_copy = asyncio.get_running_loop().create_future()
            if self._stage:
                self._stage.copy_wanted()
        if (copy := await asyncio.shield(self._stage_copy)) is None:
            raise OSError("The stage could not be copied.")
        return copy

    # From the stage

    def attach(self, stage: Stage) -> None:
        self._stage = stage
        self.changed()
        if self._stage_copy:
            stage.copy_wanted()

    def deliver_copy(self, copy: SavedCopy | None) -> None:
        if self._stage_copy:
            self._stage_copy.set_result(copy)
            self._stage_copy = None

    def set_poll(self, poll: Poll | None) -> None:
        self.answers.poll = poll
        for student in self._students.values():
            student.poll_changed()
        self._send_state()

    def call_back(self) -> None:
        for student in self._students.values():
            student.come_back(CALLED_BACK)

    def lower_hand(self, number: int) -> None:
        if student := self._students.get(number):
            student.hand = 0
            student.refresh()

    async def offered_run(self, number: int) -> bytes:
        """Nothing unless that student's offer stands."""
        student = self._students.get(number)
        run = await student.copy.saved_run() if student and student.offered else b""
        if not (run and student and student.offered):
            return b""
        student.offered = False
        student.tell("The instructor is showing your copy to the class.")
        return run

    async def close(self) -> None:
        """A browser is sent its student's run, since there will be nowhere to fetch it from."""
        self._closed = True
        self.pending.drop_all()

        async def dismiss(student: Student) -> None:
            run = b""
            try:
                if student.in_browser:
                    run = await asyncio.wait_for(student.copy.saved_run(), LAST_SAVE_SECONDS)
            finally:
                student.disconnect(Farewell.ENDED, run)

        await asyncio.gather(*map(dismiss, list(self._connected)), return_exceptions=True)
        for student in self._students.values():
            student.copy.kill()
