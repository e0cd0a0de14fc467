"""Everyone who is connected, however they came. All of it runs on the hall's own event loop."""

import asyncio
from collections.abc import Callable

from tdtui.classroom.bands import Student
from tdtui.classroom.copies.launcher import Copies
from tdtui.classroom.copies.messages import Snapshot
from tdtui.classroom.limits import Limits
from tdtui.classroom.server.access import Doorkeeper, Lobby
from tdtui.classroom.server.broadcast import Broadcast
from tdtui.classroom.server.student import Link, Seat
from tdtui.classroom.terminal import Terminal
from tdtui.terminal.canvas import cells, clip

LONGEST_NAME = 20


def tidy_name(name: str) -> str:
    """Printable, on one line and short, even if it is all combining marks."""
    printable = "".join(cells(" ".join(name[: 3 * LONGEST_NAME].split())))
    return clip(printable, LONGEST_NAME) or "someone"


class Hall:
    """Other threads may read `students` and `snapshot_wanted`."""

    def __init__(self, code: str, limits: Limits, theme: str, report: Callable[[str], object]):
        self.limits, self.report, self._theme = limits, report, theme
        self.doorkeeper, self.lobby = Doorkeeper(code), Lobby(limits.lobby)
        self.broadcast, self.copies = Broadcast(), Copies(limits)
        self.students: tuple[Student, ...] = ()
        self._seats: list[Seat] = []
        self._snapshot: asyncio.Future[Snapshot | None] | None = None
        self._closed = False

    def seat(self, name: str, terminal: Terminal, link: Link) -> Seat | None:
        """For someone who has given the code. If there is no room, they are told and sent away."""
        if self._closed or len(self._seats) >= self.limits.students:
            reason = "has ended" if self._closed else "is full. Please try again in a moment"
            link.write(f"Sorry, the class {reason}.\r\n".encode())
            link.hang_up(1)
            return None
        seat = Seat(self, tidy_name(name), terminal._replace(theme=self._theme), link)
        self._seats.append(seat)
        self.roster_changed()
        self.report(f"{seat.name} joined ({len(self._seats)} in the class)")
        return seat

    def release(self, seat: Seat) -> None:
        self._seats.remove(seat)
        self.roster_changed()
        if not self._closed:
            self.report(f"{seat.name} left ({len(self._seats)} in the class)")

    def roster_changed(self) -> None:
        self.students = tuple(Student(seat.name, seat.has_copy) for seat in self._seats)

    def why_no_copy(self) -> str | None:
        if self.limits.copies == 0:
            return "Sorry, own copies are switched off in this class."
        if sum(seat.has_copy for seat in self._seats) >= self.limits.copies:
            return "Sorry, all the own copies are in use. Please try again in a moment."
        return None

    @property
    def snapshot_wanted(self) -> bool:
        return self._snapshot is not None

    async def snapshot(self) -> Snapshot:
        """The stage's present state. Students who ask together share one."""
        if self._snapshot is None:
            self._snapshot = asyncio.get_running_loop().create_future()
        if (snapshot := await asyncio.shield(self._snapshot)) is None:
            raise OSError("The stage could not be copied.")
        return snapshot

    def deliver(self, snapshot: Snapshot | None) -> None:
        if self._snapshot:
            self._snapshot.set_result(snapshot)
            self._snapshot = None

    def call_back(self) -> None:
        for seat in self._seats:
            seat.call_back()

    def dismiss_all(self) -> None:
        self._closed = True
        self.lobby.clear()
        for seat in list(self._seats):
            seat.dismiss("The class has ended.")
