"""The stage: the instructor's app. The pictures that its screens publish go to the watchers."""

import contextlib
import sys
import threading
import time
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any, ClassVar

from textual import events
from textual.binding import BindingType
from textual.screen import Screen

from tdsim.errors import TdsimError
from tdtui.classroom.band import BandedApp
from tdtui.classroom.copies.messages import SavedCopy
from tdtui.classroom.copies.place import place_of, position_of, saved_copy
from tdtui.classroom.presenter import bands
from tdtui.classroom.presenter.card import draw_card
from tdtui.classroom.presenter.ending import export_answers, rescue_answers, what_would_be_lost
from tdtui.classroom.presenter.poll_screen import PollScreen
from tdtui.classroom.presenter.room_screen import RoomScreen
from tdtui.classroom.presenter.student_run import StudentRunScreen
from tdtui.classroom.server.service import Server
from tdtui.classroom.state import Answers, Attendee, Poll, RoomState, Subject
from tdtui.questions.asking import ask
from tdtui.questions.question import Topic, Written
from tdtui.screens.action import Action
from tdtui.screens.dialogs import Choice, Reply
from tdtui.screens.input_queue import Input
from tdtui.screens.picture import Picture
from tdtui.simulator.screen import SimulatorScreen
from tdtui.simulator.session import Session
from tdtui.terminal.canvas import Canvas
from tdtui.terminal.hints import Hints

COPYING_SHARE = 0.2  # of the stage's time that copying it may take
RETRY_SECONDS = 0.05
TITLES = {"app.ask": "Ask the class", "app.quit": "End the class (also Ctrl+C)"}


class StageApp(BandedApp):
    QUIT_HINT: ClassVar[str] = "end class"
    ACTIONS: ClassVar[tuple[Action, ...]] = (
        Action("Class", "app.card", "at", "@", "Show or hide how to join"),
        Action("Class", "app.room", "number_sign", "#", "The room: hands, copies, answers"),
        Action("Class", "app.call_back", "exclamation_mark", "!", "Call everyone back"),
    )
    BINDINGS: ClassVar[list[BindingType]] = [action.binding for action in ACTIONS]

    def __init__(
        self, server: Server, first_screen: Screen[Any] | None, *, theme: str, ascii_only: bool
    ) -> None:
        super().__init__(None, theme=theme, ascii_only=ascii_only, first_screen=first_screen)
        self._server, self._room = server, server.room
        self.state = RoomState()
        self.polls: dict[Subject, Poll] = {}
        self._exported: Answers = self.state.answers
        self._card_shown = True
        self._next_copy_at = 0.0
        self.subscribe(partial(server.soon, self._room.broadcast.show))

    def on_ready(self) -> None:
        self._server.soon(self._room.attach, self)

    def teach(self, *, headless: bool) -> int:
        """Runs until the class ends, and gives the exit status. A signal is a proper way to end."""
        status = self.launch(headless=headless)
        if status and self.state.answers != self._exported:  # there was nobody to ask
            with contextlib.suppress(OSError):
                print(rescue_answers(self.state.answers), file=sys.stderr)
        return 0 if status > 128 else status

    # From the server's thread

    def room_changed(self, state: RoomState) -> None:
        self.call_later(self._show_room, state)

    def copy_wanted(self) -> None:
        self.call_later(self._copy_the_stage)

    def _show_room(self, state: RoomState) -> None:
        if state != self.state:
            self.state = state
            self.redraw_band()

    def _copy_the_stage(self) -> None:
        deliver = partial(self._server.soon, self._room.deliver_copy)
        if not any(isinstance(screen, SimulatorScreen) for screen in self.drawn_screens):
            return deliver(SavedCopy())
        screen = self.simulator
        # A command would cut short the instructor's long move.
        if not screen.playback.idle or time.monotonic() < self._next_copy_at:
            self.set_timer(RETRY_SECONDS, self._copy_the_stage)
            return
        place = place_of(screen)

        def take(session: Session) -> None:
            started, copy = time.monotonic(), None
            try:
                copy = saved_copy(session, place)
            except Exception as error:  # what a student asks for must never end the stage
                self._room.report(f"fault: cannot copy the stage: {error!r}")
            finally:
                self._next_copy_at = started + (time.monotonic() - started) / COPYING_SHARE
                deliver(copy)

        screen.playback.do(take)

    # Drawing

    def draw_picture(self, picture: Picture, width: int, height: int) -> Canvas:
        if self.is_headless:  # nobody would see it
            return Canvas(width, height, self.palette.text)
        canvas = super().draw_picture(picture, width, height)
        if self._card_shown:
            above, invitation = canvas.part(0, 0, width, height - 1), self._server.invitation
            draw_card(above, invitation, self.state, self.palette, ascii_only=self.ascii_only)
        return canvas

    def draw_shared_row(self, row: Canvas, hints: Hints) -> None:
        bands.draw_shared_row(row, hints, self._server.invitation.code, self.state, self.palette)

    def draw_own_row(self, row: Canvas) -> None:
        plain = type(self.front) is SimulatorScreen  # a lesson has hints of its own for g
        bands.draw_own_row(row, self._server.invitation, self.state, self.palette, g_asks=plain)

    def offered(self, action: Action) -> Action | None:
        return action._replace(title=TITLES.get(action.name, action.title))

    # The instructor's keys

    def before_input(self, event: Input) -> None:
        begins = isinstance(event, events.Key) and event.character not in ("@", "!")
        if self._card_shown and (begins or isinstance(event, events.MouseDown)):
            self.action_card()

    def action_card(self) -> None:
        self._card_shown = not self._card_shown
        self.redraw_band()

    def action_call_back(self) -> None:
        self._server.soon(self._room.call_back)

    def action_room(self) -> None:
        if self.front is self.screen and self.front:
            self.push_screen(RoomScreen(self, self.front))

    def lower_hand(self, student: Attendee) -> None:
        self._server.soon(self._room.lower_hand, student.number)

    def show_copy_of(self, student: Attendee) -> None:
        def load() -> None:
            try:
                run = self._server.offered_run(student.number).result()
                session = Session.from_bytes(run, "Their run") if run else None
            except TdsimError:
                session = None
            self.call_later(self._show_run, student, session)

        threading.Thread(target=load, name="offered run", daemon=True).start()

    def _show_run(self, student: Attendee, session: Session | None) -> None:
        polling = any(isinstance(screen, PollScreen) for screen in self.drawn_screens)
        if session is None or polling:
            reason = (
                "A question is open." if polling else "The offer has been withdrawn, or has no run."
            )
            return self._say(f"{student.name}'s copy cannot be shown", reason)
        for screen in self.drawn_screens:
            if isinstance(screen, SimulatorScreen):
                screen.playback.pause()
        self.push_screen(StudentRunScreen(session, student.name))

    def _say(self, heading: str, text: str) -> None:
        Choice(heading, text, [Reply("enter", "Close")]).ask(self)

    # Questions

    def ask(self, screen: SimulatorScreen, own: Sequence[Topic | Written]) -> None:
        ask(screen, own, lambda asked: PollScreen(self, position_of(screen), asked))

    def set_poll(self, poll: Poll | None) -> None:
        if poll:
            self.polls[poll.rounds[0].subject] = poll
        self._server.soon(self._room.set_poll, poll)

    def action_export_answers(self) -> None:
        def exported(answers: Answers, path: Path) -> None:
            self._exported = answers
            self._say("Exported", f"The answers are in {path}")

        if self.state.answers:
            export_answers(self, lambda: self.state.answers, exported)

    # Ending

    async def action_quit(self) -> None:
        unexported = self.state.answers != self._exported
        if not (text := what_would_be_lost(self.state, unexported=unexported)):
            return await super().action_quit()
        end = partial(self.call_later, super().action_quit)
        replies = [Reply("x", "Export the answers first", self.action_export_answers)] * unexported
        replies += [Reply("y", "End the class", end), Reply("n", "Go on teaching")]
        Choice("End the class?", text, replies).ask(self)
