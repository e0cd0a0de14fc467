"""The instructor's app. Whatever screen it shows is handed to the hall, to be drawn for others."""

import asyncio
import copy
import signal
import sys
import time
from contextvars import ContextVar
from dataclasses import replace
from functools import partial
from typing import Any, ClassVar

from textual import events
from textual.binding import Binding, BindingType
from textual.screen import Screen

from tdtui.classroom.banded import BandedApp
from tdtui.classroom.bands import Hints, Student, draw_card, draw_stage_band, draw_stage_hints
from tdtui.classroom.copies.messages import Snapshot, for_a_copy
from tdtui.classroom.server.service import Classroom
from tdtui.lessons.screen import LessonScreen
from tdtui.screens.drawn import DrawnScreen
from tdtui.simulator.screen import SimulatorScreen
from tdtui.simulator.session import Session
from tdtui.terminal.canvas import Canvas
from tdtui.terminal.palette import Palette

GLANCE_SECONDS = 1 / 30
SNAPSHOT_SHARE = 0.2  # of the stage's time that making snapshots may take

_watchers_palette: ContextVar[Palette] = ContextVar("watchers_palette")


def _draw_still(still: DrawnScreen, palette: Palette, width: int, height: int) -> Canvas:
    token = _watchers_palette.set(palette)
    try:
        # From a copy again, because a page adjusts its scrolling to the size that it is drawn at.
        return type(still).draw(copy.copy(still), width, height)
    finally:
        _watchers_palette.reset(token)


def _still_of(screen: DrawnScreen) -> DrawnScreen:
    """What a screen holds is frozen, so a shallow copy keeps this moment."""
    still = copy.copy(screen)
    if isinstance(still, SimulatorScreen):
        still.notice = None  # these are for the instructor, and may name their files
    return still


class StageApp(BandedApp):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("at", "card", show=False),
        Binding("exclamation_mark", "call_back", show=False),
    ]

    def __init__(
        self,
        classroom: Classroom,
        first_screen: Screen[Any] | None,
        *,
        theme: str,
        ascii_only: bool,
    ) -> None:
        super().__init__(None, theme=theme, ascii_only=ascii_only, first_screen=first_screen)
        self._classroom, self._hall = classroom, classroom.hall
        self._card_shown = True
        self._students: tuple[Student, ...] = ()
        self._published: tuple[object, ...] = ()
        self._next_snapshot_at = 0.0

    @property
    def palette(self) -> Palette:
        """Screens ask their app for colours, and get a watcher's while they draw for one."""
        return _watchers_palette.get(self._own_palette)

    @palette.setter
    def palette(self, palette: Palette) -> None:
        self._own_palette = palette

    def launch_headless(self) -> int:
        sys.setswitchinterval(0.001)  # so that the hall gets its turn while the engine interprets
        self.run(headless=True, size=(2, 1))
        return self.return_code or 0

    def on_mount(self) -> None:
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            if signal.getsignal(number) is not signal.SIG_IGN:  # as under nohup
                asyncio.get_running_loop().add_signal_handler(number, self.exit)
        self.set_interval(GLANCE_SECONDS, self._glance)

    async def on_event(self, event: events.Event) -> None:
        begins = isinstance(event, events.Key) and event.character not in ("@", "!")
        if self._card_shown and (begins or isinstance(event, events.MouseDown)):
            self.action_card()
        await super().on_event(event)

    def draw_screen(self, screen: DrawnScreen, width: int, height: int) -> Canvas:
        if self.is_headless:  # nobody would see it
            return Canvas(width, height, self.palette.text)
        return super().draw_screen(screen, width, height)

    def draw_band(self, row: Canvas, hints: Hints) -> None:
        invitation = self._classroom.invitation
        if hints:
            draw_stage_hints(row, hints, invitation.code, self._students, self.palette)
        else:
            draw_stage_band(row, invitation, self._students, self.palette)

    def draw_over(self, canvas: Canvas) -> None:
        if self._card_shown:
            draw_card(canvas, self._classroom.invitation, self._students, self.palette)

    def action_card(self) -> None:
        self._card_shown = not self._card_shown
        self.redraw_band()

    def action_call_back(self) -> None:
        self._classroom.soon(self._hall.call_back)

    def _glance(self) -> None:
        front = self.front
        if front is None or not front.is_mounted:
            return
        if self._students != self._hall.students:
            self._students = self._hall.students
            self.redraw_band()
        moment: tuple[object, ...] = (front, front.canvas)
        if isinstance(front, SimulatorScreen):
            moment += (front.frame, front.view)
        if moment != self._published:
            self._published = moment
            self._classroom.soon(self._hall.broadcast.show, partial(_draw_still, _still_of(front)))
        if self._hall.snapshot_wanted and time.monotonic() >= self._next_snapshot_at:
            self._take_snapshot()

    def _take_snapshot(self) -> None:
        deliver = partial(self._classroom.soon, self._hall.deliver)
        simulators = [s for s in self.screen_stack if isinstance(s, SimulatorScreen)]
        if not simulators:
            return deliver(Snapshot())
        screen = simulators[-1]
        if self.is_headless and isinstance(screen, LessonScreen):  # nobody is turning its pages
            return deliver(Snapshot(lesson=for_a_copy(screen.lesson)))
        if not screen.playback.idle:  # a command would cut short the instructor's long move
            return
        view, speed = replace(screen.view, caption=None, driving=False), screen.frame.speed

        def take(session: Session) -> None:
            started, snapshot = time.monotonic(), None
            try:
                snapshot = Snapshot(session.to_bytes(), view, speed)
            except Exception as error:  # what a student asks for must never end the stage
                self._hall.report(f"fault: cannot copy the stage: {error!r}")
            finally:
                self._next_snapshot_at = started + (time.monotonic() - started) / SNAPSHOT_SHARE
                deliver(snapshot)

        screen.playback.do(take)
