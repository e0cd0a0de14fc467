"""A screen that shows a run: it sends commands to playback, and draws the frames that come back."""

import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, TypeVar

from textual import events

from tdsim.errors import TdsimError
from tdsim.settings.data import Data
from tdtui.screens.drawn import DrawnScreen
from tdtui.screens.picture import Picture
from tdtui.simulator.frame import Activity, Frame, Learner, Notice, View
from tdtui.simulator.picture import draw_simulator
from tdtui.simulator.playback import Playback
from tdtui.simulator.session import Session
from tdtui.terminal.canvas import Canvas
from tdtui.terminal.hints import Hints
from tdtui.terminal.palette import Palette

Result = TypeVar("Result")
BACKGROUND_FRAME_SECONDS = 0.5
EXIT_SECONDS = 0.5  # for playback to leave machine code before Python shuts down


@dataclass(frozen=True)
class SimulatorPicture:
    frame: Frame
    view: View
    notice: Notice | None = None

    @property
    def hints(self) -> Hints:
        return self.view.keys

    def draw(self, palette: Palette, width: int, height: int) -> Canvas:
        frame = replace(self.frame, notice=self.notice)
        return draw_simulator(frame, self.view, palette, width, height)


def notes_on(session: Session) -> Notice | None:
    return Notice(" ".join(session.world.notes)) if session.world.notes else None


def _first_view(session: Session, frame: Frame) -> View:
    """Someone who has brought their own table wants to see how right it is."""
    first, *others = frame.learners
    own_table = isinstance(first.settings.init, Data) and not (others or first.steps)
    return View(mode="beside" if own_table else "values", path=session.compares_routes)


class RunScreen(DrawnScreen):
    def __init__(self, session: Session, *, view: View | None = None, start_at: int = 0) -> None:
        super().__init__()
        self.frame = self._newest = Frame(session.learners(solved=False))
        self.view = view or _first_view(session, self.frame)
        self.notice = notes_on(session)
        self.playback = Playback(session, self._receive, self.crash, self._typed_ahead)
        self._requests = 0
        self._next_background_frame = 0.0
        if self.view.cursor:
            self.playback.inspect(True)
        if self.view.watch:
            self._watch(self.view)
        if start_at:
            self.playback.do(lambda session: session.go_to(step=start_at))

    def on_mount(self) -> None:
        self.call_after_refresh(self.playback.start)

    def on_unmount(self) -> None:
        patience = 0.0 if self.app.is_running else EXIT_SECONDS
        self.playback.close(wait=None if self.files_being_written else patience)

    # Frames

    def _receive(self, frame: Frame) -> None:
        self._newest = frame
        self.soon(self._show_newest, frame.notice)

    def _show_newest(self, notice: Notice | None) -> None:
        frame = self._newest  # frames that came faster than they could be drawn are skipped
        if frame is self.frame and notice is None:
            return
        # Drawing behind a dialog is slow, so fewer frames are drawn and typing stays quick.
        moving = frame.activity in (Activity.RUNNING, Activity.WORKING)
        if moving and not notice and not self.is_active:
            if time.monotonic() < self._next_background_frame:
                return
            self._next_background_frame = time.monotonic() + BACKGROUND_FRAME_SECONDS
        old, new = self.frame.learners[0], frame.learners[0]
        self.frame, self.notice = frame, notice or self.notice
        self.look(
            update=self.view.update if old.steps == new.steps else 0,
            focus=min(self.view.focus, len(frame.learners) - 1),
            cursor=self.view.cursor if self.view.cursor in new.world.numbers else None,
        )

    def on_screen_resume(self) -> None:
        self._show_newest(None)

    @property
    def learner(self) -> Learner:
        return self.frame.learners[self.view.focus]

    def hints(self) -> Hints:
        return ()

    def picture_of_run(self) -> SimulatorPicture:
        """The picture without the notice, which is for this user alone and may name files."""
        return SimulatorPicture(self.frame, replace(self.view, keys=self.hints()))

    def picture(self) -> Picture:
        return replace(self.picture_of_run(), notice=self.notice)

    def shared_picture(self) -> Picture:
        return self.picture_of_run()

    def look(self, **changes: Any) -> None:
        """Change these fields of the view."""
        self.show_view(replace(self.view, **changes))

    def show_view(self, view: View) -> None:
        if (view.cursor is None) != (self.view.cursor is None):
            self.playback.inspect(view.cursor is not None)
        if view.watch != self.view.watch:
            self._watch(view)
        self.view = view
        self.redraw()

    def _watch(self, view: View) -> None:
        self.playback.do(lambda session: session.watch(view.watch))

    def tell(self, text: str, *, problem: bool = False) -> None:
        """Show a message until the next key."""
        self.notice = Notice(text, problem)
        self.redraw()

    def on_key(self) -> None:
        if self.notice:
            self.notice = None
            self.redraw()

    # Commands

    def switch_to(self, session: Session) -> None:
        self.playback.replace(session)
        self.notice = notes_on(session)
        self.look(
            cursor=None,
            driving=False,
            metric=None,
            panes=None,
            watch=(),
            path=session.compares_routes,
        )

    def request(
        self,
        work: Callable[[Session], Result],
        then: Callable[[Result], object],
        failed: Callable[[str], object] | None = None,
    ) -> None:
        """Pause, do `work` on playback's thread, and pass its result to `then` on this one.

        Keys wait meanwhile, since they may be meant for whatever `then` opens.
        """

        outcome: list[Callable[[], object]] = []

        def command(session: Session) -> None:
            try:
                outcome.append(partial(then, work(session)))
            except TdsimError as error:
                outcome.append(partial(failed or partial(self.tell, problem=True), str(error)))

        def finish() -> None:
            self._requests -= 1
            outcome[0]()

        self._requests += 1
        self.playback.do(command, pause=True, then=lambda _: self.soon(finish))

    def _typed_ahead(self) -> bool:
        return self.app.input.typed_ahead

    def ready_for(self, event: events.Event) -> bool:
        key = event.key if isinstance(event, events.Key) else None
        at_once = any(key in action.keys.split(",") and not action.waits for action in self.ACTIONS)
        return not self._requests and (at_once or self.playback.caught_up)

    @property
    def interruptible(self) -> bool:
        return self.playback.interruptible
