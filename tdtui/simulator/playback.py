"""The thread that owns a session. Commands go in and frozen frames come out."""

import queue
import threading
import time
from collections.abc import Callable, Iterator
from typing import NamedTuple

from tdsim.errors import TdsimError
from tdsim.history.timeline import RECENT
from tdtui.simulator.frame import Frame, Notice
from tdtui.simulator.session import Session, Work

SPEEDS = (1, 2, 5, 10, 30, 100, 300, 1000, 10_000, 100_000, None)  # None is flat out
USUAL_SPEED = 30
FRAME_SECONDS = 1 / 30
PATIENCE = 0.25  # seconds after which a long move shows its progress and yields to the next key

CUT_SHORT = Notice("That key cut the last move short.")

Command = Callable[[Session], Work | Notice | None]


class _Aside(NamedTuple):
    """A command that leaves the session alone, so it need not cut a long move short."""

    function: Callable[[], object]


class Playback:
    """Methods may be called from any thread. `publish` and `crash` are called from its own."""

    def __init__(
        self,
        session: Session,
        publish: Callable[[Frame], object],
        crash: Callable[[Exception], object],
    ) -> None:
        self._session, self._publish, self._crash = session, publish, crash
        self._commands: queue.Queue[Command | _Aside | None] = queue.Queue()
        self._running = self._interrupted = self._deep = False
        self._speed: int | None = USUAL_SPEED
        self._notice: Notice | None = None
        self._due = self._owed = self._rate = 0.0
        self._thread = threading.Thread(target=self._serve, name="playback", daemon=True)

    def start(self) -> None:
        self.aside(lambda: None)  # the second frame, which has the exact values
        self._thread.start()

    def close(self) -> None:
        self._commands.put(None)
        if self._thread.is_alive():
            self._thread.join(0.5)

    @property
    def idle(self) -> bool:
        return not self._commands.unfinished_tasks

    def do(self, command: Command, *, pause: bool = False) -> None:
        """After the commands before it. One that has run for a while gives way."""

        def pausing(session: Session) -> Work | Notice | None:
            self._running = False
            return command(session)

        self._commands.put(pausing if pause else command)

    def aside(self, function: Callable[[], object]) -> None:
        """After the commands before it, or in the middle of one that has run for a while."""
        self._commands.put(_Aside(function))

    def replace(self, session: Session) -> None:
        self.do(lambda _: setattr(self, "_session", session), pause=True)

    def inspect(self, wanted: bool) -> None:
        """While paused, frames then reach further back."""
        self.aside(lambda: setattr(self, "_deep", wanted))

    def toggle(self) -> None:
        self.do(lambda _: self._run(not self._running and not self._interrupted))

    def run_at(self, speed: int | None) -> None:
        self.set_speed(speed)
        self.do(lambda _: self._run(True))

    def set_speed(self, speed: int | None) -> None:
        self.aside(lambda: setattr(self, "_speed", speed))

    def shift_speed(self, notches: int) -> None:
        def shift() -> None:
            index = SPEEDS.index(self._speed) + notches
            self._speed = SPEEDS[min(max(index, 0), len(SPEEDS) - 1)]
            self._due = min(self._due, time.monotonic() + 1 / (self._speed or 1000))

        self.aside(shift)

    def _run(self, running: bool) -> None:
        self._running, self._due, self._owed, self._rate = running, time.monotonic(), 0.0, 0.0

    def _serve(self) -> None:
        try:
            while True:
                wait = max(0.0, self._due - time.monotonic()) if self._running else None
                try:
                    command = self._commands.get(timeout=wait)
                except queue.Empty:
                    self._perform(self._tick)
                    continue
                if command is None:
                    return
                self._notice = CUT_SHORT if self._interrupted else None
                self._perform(command)
                self._commands.task_done()
        except Exception as error:
            self._crash(error)

    def _perform(self, command: Command | _Aside) -> None:
        try:
            result = command.function() if isinstance(command, _Aside) else command(self._session)
            self._interrupted = False
            if isinstance(result, Iterator):
                self._work(result)
            elif isinstance(result, Notice):
                self._notice = result
        except TdsimError as error:
            self._running, self._notice = False, Notice(str(error), problem=True)
        self._show("running" if self._running else "paused")

    def _work(self, work: Work) -> None:
        show_at = time.monotonic() + PATIENCE
        for _ in work:
            if time.monotonic() > show_at:
                if self._must_give_way():
                    self._interrupted = not self._running
                    return
                started = time.monotonic()
                self._show("running" if self._running else "working")
                show_at = time.monotonic() + max(0.1, 4 * (time.monotonic() - started))

    def _must_give_way(self) -> bool:
        """Carries out the asides that are waiting, and says whether anything else is."""
        while not self._commands.empty():
            if not isinstance(waiting := self._commands.queue[0], _Aside):
                return True
            self._commands.get()
            waiting.function()
            self._commands.task_done()
        return False

    def _tick(self, session: Session) -> Work:
        """One frame's worth of running."""
        started, before = time.monotonic(), session.timelines[0].steps
        if self._speed is None:
            while time.monotonic() < started + FRAME_SECONDS and self._commands.empty():
                yield from session.hurry()
            yield from session.step(RECENT)  # these are the steps that the frame explains
            rate = (session.timelines[0].steps - before) / (time.monotonic() - self._due)
            self._rate = rate if rate > 4 * self._rate else 0.9 * self._rate + 0.1 * rate
            self._due = time.monotonic()
            return
        period = max(FRAME_SECONDS, 1 / self._speed)
        self._due = max(self._due + period, started)
        steps, self._owed = divmod(self._owed + self._speed * period + 1e-9, 1)
        yield from session.step(int(steps))

    def _show(self, activity: str) -> None:
        session, deep = self._session, self._deep and activity == "paused"
        for _ in session.recall(deep=deep):
            pass
        engine = session.timelines[0].simulation.engine
        learners = session.learners(deep=deep)
        self._publish(Frame(learners, activity, self._speed, self._rate, engine, self._notice))
