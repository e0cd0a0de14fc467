"""Scenes and figures are made ready while the scene before them is being read."""

import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, suppress

from tdsim.errors import TdsimError
from tdsim.figures import FIGURES, Result
from tdtui.lessons.lesson import Scene
from tdtui.simulator.session import Work

LONGEST = 20.0  # seconds of work on any one thing that has not been asked for yet

Wanted = Scene | str  # a scene, or the name of a figure


class SetUp:
    """A scene on its way to where it opens. One thread may begin it, and another finish it."""

    def __init__(self, scene: Scene) -> None:
        self.session = scene.start()
        self._work, self._lock = self._all_of(scene), threading.Lock()
        self._error: TdsimError | None = None
        self._taken = False

    def _all_of(self, scene: Scene) -> Work:
        try:
            yield from scene.advance(self.session)
            self.session.learners()  # finds the exact values, which are remembered
        except TdsimError as error:
            self._error = error  # for whoever opens the scene

    def ahead(self) -> Work:
        """As much as there is time for, until it is claimed."""
        while True:
            with self._lock:
                if self._taken or next(self._work, True):
                    return
            yield

    def claim(self) -> None:
        """Wait until the other thread has let go. Only then may the session be touched."""
        with self._lock:
            self._taken = True

    def remainder(self) -> Work:
        yield from self._work
        if self._error:
            raise self._error


class Preparer:
    """Works through what is wanted on a thread of its own, and rests while the user is busy."""

    def __init__(self, crash: Callable[[Exception], object]) -> None:
        self._crash = crash
        self._changed = threading.Condition()
        self._jobs: dict[Wanted, Iterator[None]] = {}  # the most urgent first
        self._dropped: list[Iterator[None]] = []  # closing one can be slow, so the thread does it
        self._wanted: Sequence[Wanted] = ()
        self._spent: dict[Wanted, float] = {}
        self._set_ups: dict[Scene, SetUp] = {}
        self._resting, self._closed = True, False
        self._thread = threading.Thread(target=self._serve, name="preparing", daemon=True)
        self.figures: dict[str, Result] = {}  # those that are finished

    def start(self) -> None:
        self._thread.start()

    def close(self, wait: float) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify()
        if self._thread.is_alive():
            self._thread.join(wait)

    @property
    def finished(self) -> bool:
        return not self._jobs

    def want(self, wanted: Sequence[Wanted]) -> None:
        """The most urgent first. Any other scene is let go."""
        with self._changed:
            self._set_ups = {scene: s for scene, s in self._set_ups.items() if scene in wanted}
            self._spent = {each: self._spent.get(each, 0.0) for each in wanted}
            self._dropped += [job for each, job in self._jobs.items() if each not in wanted]
            self._jobs = {
                each: self._jobs.get(each) or self._job(each)
                for each in wanted
                if each in self._jobs or each not in self._wanted
            }
            self._wanted = wanted
            self._changed.notify()

    def rest(self, resting: bool) -> None:
        with self._changed:
            self._resting = resting
            self._changed.notify()

    def take(self, scene: Scene) -> SetUp:
        """As far as it has got. The caller must claim it."""
        with self._changed:
            set_up = self._set_ups.get(scene)
            self.want([each for each in self._wanted if each is not scene])
        return set_up or SetUp(scene)

    # On its own thread

    def _job(self, wanted: Wanted) -> Work:
        with suppress(TdsimError, MemoryError):  # it is reported if it is really asked for
            yield from self._figure(wanted) if isinstance(wanted, str) else self._scene(wanted)

    def _scene(self, scene: Scene) -> Work:
        set_up = SetUp(scene)
        with self._changed:
            self._set_ups[scene] = set_up
        yield
        yield from set_up.ahead()

    def _figure(self, name: str) -> Work:
        if name not in self.figures:
            with closing(FIGURES[name].stream(jobs=1)) as results:
                for result in results:
                    if result.done:
                        self.figures[name] = result
                    yield

    def _serve(self) -> None:
        try:
            while turn := self._next_turn():
                wanted, job = turn
                self._dropped.clear()
                started = time.monotonic()
                done = next(job, True)
                with self._changed:
                    if self._jobs.get(wanted) is job:
                        self._spent[wanted] += time.monotonic() - started
                        if done or self._spent[wanted] > LONGEST:
                            del self._jobs[wanted]
        except Exception as error:
            self._crash(error)
        finally:
            self._jobs = {}

    def _next_turn(self) -> tuple[Wanted, Iterator[None]] | None:
        with self._changed:
            self._changed.wait_for(lambda: self._closed or (self._jobs and not self._resting))
            return None if self._closed else next(iter(self._jobs.items()))
