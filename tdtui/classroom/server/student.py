"""One student, who keeps their place in the class from one connection to the next."""

import asyncio
from typing import TYPE_CHECKING

from tdtui.classroom import terminal as modes
from tdtui.classroom.controls import Controls, Field, Tone
from tdtui.classroom.copies.messages import Notice, Request, Standing, Status, ToCopy
from tdtui.classroom.server.answering import Answering
from tdtui.classroom.server.connection import Connection
from tdtui.classroom.server.link import Farewell, Link
from tdtui.classroom.server.own_copy import OwnCopy
from tdtui.classroom.server.watching import WatcherInput, class_hints
from tdtui.classroom.state import Attendee, Presence
from tdtui.classroom.terminal import Terminal

if TYPE_CHECKING:
    from tdtui.classroom.server.room import Room

MESSAGE_SECONDS = 6
QUESTION_WAITS = "The instructor has asked a question. Go back to the stage to answer it."
REPLACES = "A new copy of the stage will replace your parked one. Choose it again to go ahead."


class Student:
    def __init__(self, room: "Room", number: int, name: str, code: str) -> None:
        self.number, self.name, self.code, self._room = number, name, code, room
        self.connection: Connection | None = None
        self.copy = OwnCopy(self, room.copy_services)
        self.answering = Answering(room.answers, number, name)
        self.hand, self.offered = 0, False
        self._input = WatcherInput(self)
        self._status = Status()
        self._copy_on_show = False  # until a copy has drawn something, its student still watches
        self._dropped_in_copy = False
        self._message = ""
        self._message_timer: asyncio.TimerHandle | None = None
        self._taking_home: asyncio.Task[None] | None = None

    @property
    def attendee(self) -> Attendee:
        presence = Presence.IN_COPY if self.copy.running else Presence.WATCHING
        presence = presence if self.connection else Presence.AWAY
        where = self._status.where if self.copy.exists else ""
        return Attendee(self.number, self.name, presence, where, self.hand, self.offered)

    # Coming and going

    def connect(self, terminal: Terminal, link: Link) -> None:
        """An earlier connection may be dead without the server's knowing, so this replaces it."""
        self.disconnect(Farewell.REPLACED)
        self.connection, self._input = Connection(self, terminal, link), WatcherInput(self)
        self._watch()
        if self._dropped_in_copy:
            self.request(Request.COPY)

    def disconnect(self, farewell: Farewell | None = None, run: bytes = b"") -> None:
        """With no farewell, the link has been lost."""
        if (connection := self.connection) is None:
            return
        self.connection, self._copy_on_show = None, False
        self._dropped_in_copy = bool(self.copy.running) and farewell is not Farewell.LEFT
        connection.close()
        self.copy.leave()
        self.tell("")
        self._room.broadcast.watchers.discard(connection.watcher)
        if farewell:
            code = self.code if self.copy.exists and farewell is not Farewell.ENDED else ""
            connection.link.write(modes.RESTORE)
            connection.link.hang_up(farewell, code=code, run=run)
        self._room.student_left(self)

    def type(self, text: str) -> None:
        if self.copy.running:
            self.copy.running.send(text)
        else:
            self._input.feed(text)

    def use(self, terminal: Terminal) -> None:
        if connection := self.connection:
            connection.watcher.terminal, connection.watcher.shown = terminal, None
            if self._copy_on_show:
                connection.link.write(terminal.encoded(terminal.clearing))
            self._send_to_copy(terminal)
            self._room.broadcast.wake()

    def set_stalled(self, stalled: bool) -> None:
        if self.connection:
            self.connection.watcher.stalled = stalled
        if self.copy.running:
            self.copy.running.hold(stalled)
        self._room.broadcast.wake()

    # What they see

    def _watch(self) -> None:
        if connection := self.connection:
            self._copy_on_show, connection.watcher.shown, connection.watcher.scroll = False, None, 0
            connection.link.write(modes.MOUSE_OFF)
            self._room.broadcast.watchers.add(connection.watcher)
        self.refresh()

    def scroll(self, lines: int) -> None:
        if self.connection:
            self._room.broadcast.scroll(self.connection.watcher, lines)

    def tell(self, message: str, seconds: float = MESSAGE_SECONDS) -> None:
        """In place of the last message, for a while."""
        if self._message_timer:
            self._message_timer.cancel()
        if message:
            self._message_timer = asyncio.get_running_loop().call_later(seconds, self.tell, "")
        self._message = message
        if message and self._copy_on_show and not self.in_browser:
            self._send_to_copy(Notice(message))
        self.refresh()

    @property
    def in_browser(self) -> bool:
        return bool(self.connection and self.connection.watcher.terminal.browser)

    def _standing(self) -> Standing:
        return Standing(self.code, bool(self.hand), self.offered, self.answering.is_awaited)

    def refresh(self) -> None:
        """Bring their controls up to date, and the stage's list of the room."""
        self._room.changed()
        if (connection := self.connection) is None:
            return
        standing, has_copy = self._standing(), self.copy.exists
        hints = class_hints(
            standing, in_copy=self._copy_on_show, has_copy=has_copy, browser=self.in_browser,
            copies_allowed=self._room.limits.copies > 0, asked=self.answering.is_open,
        )  # fmt: skip
        controls = Controls(self._copy_on_show, class_hints=hints, code=self.code * has_copy)
        if self._copy_on_show:
            _, keys, field, choices = self._status
            controls = controls._replace(hints=keys, field=Field(field), choices=choices)
            message = self._message or QUESTION_WAITS * standing.question
            connection.link.show_controls(controls._replace(message=message))
            return self._send_to_copy(standing)
        controls = self.answering.controls(controls)
        if self._message:
            controls = controls._replace(message=self._message, tone=Tone.PLAIN)
        connection.watcher.controls = controls
        self._room.broadcast.wake()

    def advice_for_a_stray_key(self) -> str:
        if self.answering.is_open:
            return "Type your answer as a number, and press enter."
        advice = " Press c for your own copy, with all the controls."
        return f"You are watching.{advice * (self._room.limits.copies > 0)}"

    def poll_changed(self) -> None:
        self.answering.typed = ""
        if self.connection:
            self.tell("")

    # What they ask for

    def request(self, request: Request) -> None:
        match request:
            case Request.LEAVE:
                self.disconnect(Farewell.LEFT)
            case Request.BACK:
                self.come_back("")
            case Request.COPY | Request.NEW_COPY:
                self._enter_copy(new=request is Request.NEW_COPY)
            case Request.HAND:
                self.hand = 0 if self.hand else self._room.next_hand()
                self.tell("Your hand is up." if self.hand else "Your hand is down.", 2)
            case _ if not self.copy.exists:
                self.tell("You have no copy yet.")
            case Request.OFFER:
                self.offered = not self.offered
                shown = "may now" if self.offered else "can no longer"
                self.tell(f"The instructor {shown} show your copy to the class.")
            case Request.TAKE_HOME if self._taking_home is None:
                self._taking_home = asyncio.create_task(self._take_home())

    def come_back(self, message: str) -> None:
        """To the stage. Their copy is parked."""
        self._dropped_in_copy = False
        if self.copy.running:
            self.copy.leave()
            self._watch()
            self.tell(message)

    def _enter_copy(self, *, new: bool) -> None:
        if self.copy.running:
            return
        if refusal := self._room.why_no_copy(self):
            return self.tell(refusal)
        if new and self.copy.exists and self._message != REPLACES:
            return self.tell(REPLACES, 2 * MESSAGE_SECONDS)
        self.offered &= not new
        waiting = "Opening your copy…" if self.copy.exists and not new else "Making your copy…"
        self.copy.enter(new=new)
        self.tell(waiting, 60)

    async def _take_home(self) -> None:
        try:
            run = await self.copy.saved_run()
            if self.connection:
                told = (
                    self.connection.link.hand_over(run, self.code) if run else "Open a world first."
                )
                self.tell(told, 60)
            await asyncio.sleep(1)  # so that the key cannot be held down
        finally:
            self._taking_home = None

    # From their copy

    def _send_to_copy(self, message: ToCopy) -> None:
        if self.copy.running:
            self.copy.running.send(message)

    def first_messages(self) -> list[ToCopy]:
        assert self.connection
        return [self.connection.watcher.terminal, self._standing()]

    def show_output(self, output: bytes) -> None:
        assert self.connection
        if not self._copy_on_show:
            self._copy_on_show = True
            self._room.broadcast.watchers.discard(self.connection.watcher)
            terminal = self.connection.watcher.terminal
            self.connection.link.write(terminal.encoded(terminal.clearing) + modes.MOUSE_ON)
            self.tell("")
        self.connection.link.write(output)

    def show_status(self, status: Status) -> None:
        self._status = status
        self.refresh()

    def copy_ended(self, problem: str) -> None:
        self.offered &= self.copy.exists
        if self._copy_on_show:
            self._watch()
        if problem:
            self.tell(problem, 20)
        self.refresh()
