"""The thread that owns a session. Commands go in and frozen frames come out."""

import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from tdsim.errors import TdsimError
from tdsim.runtime.compiler.library import warnings_given
from tdtui.simulator.frame import Activity, Frame, Notice
from tdtui.simulator.session import Session, Work
from tdtui.simulator.truth import Truths

SPEEDS = (1, 2, 5, 10, 30, 100, 300, 1000, 10_000, 100_000, None)  # None is flat out
USUAL_SPEED = 30
FRAME_SECONDS = 1 / 30
PATIENCE = 0.25  # seconds after which a long move shows its progress, and a key may cut it short

CUT_SHORT = Notice("That key cut the last move short.")
CONVERGED = "The values have converged, so the run has stopped after sweep {:,}."

Command = Callable[[Session], Work | Notice | None]


_warnings_shown: set[str] = set()


def _unseen_warnings() -> Iterator[Notice]:
    for warning in warnings_given:
        if warning not in _warnings_shown:
            _warnings_shown.add(warning)
            yield Notice(warning, problem=True)


@dataclass(frozen=True, eq=False)
class _Job:
    command: Command
    aside: bool = False  # it leaves the session alone, so it can be done during a long move
    urgent: bool = False  # it cuts short any long move before it
    patience: float = 0.0  # seconds for which keys wait for it, if longer than PATIENCE
    then: Callable[[bool], object] = bool  # told, after its frame, whether it reached its end


class Playback:
    """Methods may be called from any thread. `publish` and `crash` are called from its own."""

    def __init__(
        self,
        session: Session,
        publish: Callable[[Frame], object],
        crash: Callable[[Exception], object],
        typed_ahead: Callable[[], bool] = bool,
    ) -> None:
        self._typed_ahead = typed_ahead
        self._session, self._publish, self._crash = session, publish, crash
        self._jobs: deque[_Job] = deque()  # the first stays until it has been done and shown
        self._wake = threading.Event()
        self._truths = Truths(self._wake.set, crash)
        self._running = self._interrupted = self._deep = self._closed = False
        self._solved = self._overdue = False
        self._speed: int | None = USUAL_SPEED
        self._notice: Notice | None = None
        self._due = self._owed = self._rate = 0.0
        self._most_steps = 1  # that one frame has time for
        self._thread = threading.Thread(target=self._serve, name="playback", daemon=True)

    def start(self) -> None:
        self._thread.start()

    def close(self, wait: float | None = 0.0) -> None:
        """Long moves are dropped, but commands that take one go, such as saving, are still done."""
        self._closed = True
        self._truths.abandon()
        self._wake.set()
        if self._thread.is_alive():
            self._thread.join(wait)

    @property
    def idle(self) -> bool:
        return self._solved and not self._jobs

    @property
    def caught_up(self) -> bool:
        """Whether the latest frame shows the result of every command."""
        return all(job.aside for job in self._jobs.copy())

    @property
    def interruptible(self) -> bool:
        """Whether a long move is under way, which a command given now would cut short."""
        return self._overdue and not self._must_give_way()

    def do(
        self,
        command: Command,
        *,
        pause: bool = False,
        patience: float = 0.0,
        then: Callable[[bool], object] = bool,
    ) -> None:
        """After the commands before it.

        It cuts a long move short only if that was on show as one when the key was pressed.
        """

        def pausing(session: Session) -> Work | Notice | None:
            self._running = False
            return command(session)

        urgent = self._overdue and not self._typed_ahead()
        self._add(_Job(pausing if pause else command, False, urgent, patience, then))

    def pause(self) -> None:
        self.do(lambda _: None, pause=True)

    def aside(self, function: Callable[[], object]) -> None:
        """After the commands before it, or in the middle of one that has run for a while."""

        def command(_: Session) -> None:
            function()

        self._add(_Job(command, aside=True))

    def replace(self, session: Session) -> None:
        def command(_: Session) -> None:
            self._session, self._running, self._notice, self._most_steps = session, False, None, 1

        self._add(_Job(command, urgent=True))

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

    def _add(self, job: _Job) -> None:
        self._jobs.append(job)
        self._wake.set()

    def _run(self, running: bool) -> None:
        self._running, self._due, self._owed, self._rate = running, time.monotonic(), 0.0, 0.0

    # On its own thread

    def _serve(self) -> None:
        try:
            self._show(Activity.PAUSED)
            while self._jobs or not self._closed:
                self._wake.clear()
                if self._jobs:
                    self._notice = CUT_SHORT if self._interrupted else None
                    self._perform(self._jobs[0])
                    self._jobs.popleft()
                elif self._running and time.monotonic() >= self._due:
                    self._perform(_Job(self._tick))
                elif self._truths.have_news and not self._running:
                    self._notice = None
                    self._show(Activity.PAUSED)
                elif not self._closed:
                    self._wake.wait(self._due - time.monotonic() if self._running else None)
        except Exception as error:
            self._crash(error)

    def _perform(self, job: _Job) -> None:
        try:
            result = job.command(self._session)
            self._interrupted = False
            if isinstance(result, Iterator):
                self._work(result, job)
            elif isinstance(result, Notice):
                self._notice = result
        except TdsimError as error:
            self._running, self._notice = False, Notice(str(error), problem=True)
        self._overdue = False
        self._show(Activity.RUNNING if self._running else Activity.PAUSED)
        job.then(not self._interrupted)

    def _work(self, work: Work, job: _Job) -> None:
        started = time.monotonic()
        show_at = started + PATIENCE
        for _ in work:
            now = time.monotonic()
            if self._closed or (now > started + PATIENCE and self._must_give_way(job)):
                self._interrupted = not self._running
                return
            if now > show_at:
                self._overdue = now >= started + job.patience
                self._do_asides()
                self._show(Activity.RUNNING if self._running else Activity.WORKING)
                show_at = time.monotonic() + max(0.1, 4 * (time.monotonic() - now))

    def _must_give_way(self, job: _Job | None = None) -> bool:
        """Running gives way to any command, and a long move to an urgent one."""
        jobs = list(self._jobs.copy())
        waiting = jobs if job and job not in jobs else jobs[1:]
        return any(each.urgent or (self._running and not each.aside) for each in waiting)

    def _do_asides(self) -> None:
        while not self._running and len(self._jobs) > 1 and self._jobs[1].aside:
            self._jobs[1].command(self._session)
            del self._jobs[1]

    def _tick(self, session: Session) -> Work:
        """One frame's worth of running."""
        yield from self._paced(session, self._speed) if self._speed else self._flat_out(session)
        if session.converged:
            sweeps = max(timeline.simulation.episodes for timeline in session.timelines)
            ran_out = any(timeline.simulation.finished for timeline in session.timelines)
            self._running, self._notice = (
                False,
                None if ran_out else Notice(CONVERGED.format(sweeps)),
            )

    def _flat_out(self, session: Session) -> Work:
        deadline, before = time.monotonic() + FRAME_SECONDS, session.timelines[0].steps
        while time.monotonic() < deadline and not (self._jobs or session.converged):
            yield from session.run(None)
        yield from session.run(session.steps_in_detail)
        rate = (session.timelines[0].steps - before) / max(1e-9, time.monotonic() - self._due)
        self._rate = rate if rate > 4 * self._rate else 0.9 * self._rate + 0.1 * rate
        self._due = time.monotonic()

    def _paced(self, session: Session, speed: int) -> Work:
        started, period = time.monotonic(), max(FRAME_SECONDS, 1 / speed)
        self._due = max(self._due + period, started)
        owed, self._owed = divmod(self._owed + speed * period + 1e-9, 1)
        steps = min(int(owed), self._most_steps)
        yield from session.run(steps)
        # Dear steps are taken more slowly than was asked, so that keys get their turn.
        slow = time.monotonic() - started > 2 * FRAME_SECONDS
        self._most_steps = max(1, steps // 2) if slow else max(self._most_steps, 4 * steps)

    def _show(self, activity: Activity) -> None:
        if self._closed:
            return
        session, deep = self._session, self._deep and activity is Activity.PAUSED
        for _ in session.recall(deep=deep):
            pass
        engine = session.timelines[0].simulation.engine
        learners = session.learners_with(self._truths.so_far(session.questions()), deep=deep)
        notice = self._notice or next(_unseen_warnings(), None)
        self._publish(Frame(learners, activity, self._speed, self._rate, engine, notice))
        self._solved = self._truths.all_given
