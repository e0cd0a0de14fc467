"""A simulation that can go back: checkpoints, and a log of what the user did, to replay.

Long moves are generators that yield every few milliseconds. A caller may stop at any yield;
`go_to` the present step then brings back the details of the latest ones.
"""

import bisect
import time
from collections import deque
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from tdsim.errors import DivergedError, InputError
from tdsim.history.curve import Curve, Mark
from tdsim.methods.explanation import Task
from tdsim.model.world import World
from tdsim.records import Moment, Step
from tdsim.runtime.settings import Settings
from tdsim.runtime.state import State
from tdsim.simulation import FOR_EVER, Simulation

RECENT = 24  # steps that are always known in detail, for the trail and the run of TD errors
LONGEST_RECALL = 500
MEMORY_BUDGET, MOST_CHECKPOINTS = 40 * 2**20, 200
SLICE = 0.012  # seconds


class Change(NamedTuple):
    """New settings, or an edited world, from this step on."""

    world: World
    settings: Settings
    episodes: int


class Assignment(NamedTuple):
    state: str
    action: str | None
    value: float


class Footprint(NamedTuple):
    """The little that is kept of a recent step."""

    number: int
    episode: int
    state: str
    moment: Moment | None
    td_error: float | None
    changes: tuple[tuple[str, str | None, float, float], ...]  # state, action, old, new


@dataclass(frozen=True)
class Checkpoint:
    """The run after `steps` steps, and after whatever the user did then."""

    steps: int
    world: World
    settings: Settings
    state: State
    mark: Mark

    @cached_property
    def size(self) -> int:
        return sum(array.nbytes for array in self.state.values())


class Timeline:
    def __init__(self, simulation: Simulation) -> None:
        simulation.measure_error_sparsely()
        self.simulation, self.curve = simulation, Curve()
        self.origin = simulation.world, simulation.settings
        self.events: dict[int, list[Change | Assignment]] = {}  # by the step after which they came
        self.manual: dict[int, str] = {}  # the user's actions, by the steps taken before them
        self.checkpoints: list[Checkpoint] = []
        self.recent: deque[Footprint] = deque(maxlen=LONGEST_RECALL)
        self.last: Step | None = None
        self.last_world, self.last_settings = self.origin  # as they were when `last` was taken
        self._unsaved_seconds = 0.0
        self.checkpoint()

    @property
    def steps(self) -> int:
        return self.simulation.steps

    # Forward

    def step(self) -> None:
        simulation, started = self.simulation, time.perf_counter()
        settings, planning = (
            simulation.settings,
            simulation.settings.method.task is Task.DYNAMIC_PROGRAMMING,
        )
        manual = {} if planning else self.manual
        ahead = manual.get(self.steps + 1) if simulation.draws_ahead else None
        step = simulation.step(manual.get(self.steps), ahead)
        changes = tuple((u.state, u.action, u.old, u.new) for u in step.updates[-64:])
        moment = step.window[-1] if step.window else None
        self.recent.append(
            Footprint(step.number, step.episode, step.state, moment, step.td_error, changes)
        )
        self.last, self.last_world, self.last_settings = step, simulation.world, settings
        self._arrive(started)

    def hurry(self, steps: int = FOR_EVER, episodes: int = FOR_EVER) -> None:
        """One slice of running, with no records."""
        stops = [*self.events, *(k - 1 for k in self.manual), *self.manual]
        if self.steps in self.manual or self.steps + 1 in self.manual:
            return self.step()
        steps = min([steps, *(k - self.steps for k in stops if k > self.steps)])
        started = time.perf_counter()
        self.recent.clear()
        self.last = None
        self.simulation.advance(steps, episodes, SLICE)
        self._arrive(started)

    def _arrive(self, started: float) -> None:
        self.curve.add(self.simulation.just_finished)
        for event in self.events.get(self.steps, ()):
            self._apply(event)
        self._unsaved_seconds += time.perf_counter() - started
        if self._unsaved_seconds > SLICE:
            self.checkpoint()

    # Anywhere

    def go_to(self, steps: int, recall: int = RECENT) -> Iterator[None]:
        """Move to just after this step, knowing the `recall` steps before it in detail."""
        steps = max(0, steps)
        detail_from = max(0, steps - recall)
        if not self.steps - len(self.recent) <= detail_from <= self.steps <= steps:
            nearest = self._latest(detail_from)
            if not nearest.steps <= self.steps <= detail_from:
                self._restore(nearest)
            # A checkpoint a little way back makes the next steps backward quick as well.
            for stop in (detail_from - 8 * RECENT, detail_from):
                far = stop - self.steps > 32 * RECENT
                while self.steps < stop:
                    self.hurry(stop - self.steps)
                    yield
                if far:
                    self.checkpoint()
        while self.steps < steps:
            self.step()
            yield

    def go_to_episode(self, episodes: int) -> Iterator[None]:
        """Move to the step that finishes this episode."""
        if episodes <= self.simulation.episodes:
            earlier = [point for point in self.checkpoints if point.mark.episodes < episodes]
            self._restore(earlier[-1] if earlier else self.checkpoints[0])
        while self.simulation.episodes < episodes:
            self.hurry(episodes=episodes - self.simulation.episodes)
            yield
        yield from self.go_to(self.steps)

    def go_to_next_change(self, state: str) -> Iterator[None]:
        """Move to the next step that changes one of this state's estimates."""
        before, unchanged, stride = self.simulation.entries(state), self.steps, 1
        while True:
            yield from self.go_to(unchanged + stride, recall=0)
            if self.simulation.entries(state) != before:
                break
            unchanged, stride = self.steps, stride * 2
        changed = self.steps
        while changed - unchanged > 1:
            yield from self.go_to((unchanged + changed) // 2, recall=0)
            if self.simulation.entries(state) == before:
                unchanged = self.steps
            else:
                changed = self.steps
        yield from self.go_to(changed)

    def recover(self, error: DivergedError | InputError) -> None:
        """Return to the last step before the one that failed."""
        sound = self.steps - isinstance(error, DivergedError)
        self._restore(self._latest(max(0, sound - RECENT)))
        for _ in self.go_to(sound):
            pass

    # The user's doing, which starts a new future

    def drive(self, action: str) -> str | None:
        """Take this action. Gives the action that it displaced, if Sarsa had already drawn one.

        The step before is then taken again, so that its update uses the action really taken.
        """
        simulation, now = self.simulation, self.steps
        simulation.check_action(action)
        drawn = simulation.next_action
        if self.manual.get(now) != action:
            self._forget_future(keep_present=drawn in (None, action))
            self.manual[now] = action
            if drawn not in (None, action):
                self._restore(self._latest(max(0, now - RECENT)))
                for _ in self.go_to(now):
                    pass
        self.step()
        return None if drawn == action else drawn

    def change(self, choices: Mapping[str, Any], world: World | None = None) -> None:
        """Go on with these settings in place of all those given before."""
        world = world or self.simulation.world
        settings = self.simulation.checked_change(world, choices)
        self._add(Change(world, settings, self.simulation.episodes))

    def assign(self, state: str, action: str | None, value: float) -> None:
        self._add(Assignment(state, action, value))

    def _add(self, event: Change | Assignment) -> None:
        self._apply(event)
        drawn = self.manual.get(self.steps) if self.last and self.last.next_action else None
        self._forget_future(keep_present=False)
        if drawn:  # the last update has used it
            self.manual[self.steps] = drawn
        self.events.setdefault(self.steps, []).append(event)
        self.checkpoint()

    def _apply(self, event: Change | Assignment) -> None:
        if isinstance(event, Change):
            self.simulation.adopt(event.world, event.settings)
        else:
            self.simulation.set_value(event.state, event.value, event.action)

    def _forget_future(self, *, keep_present: bool) -> None:
        now = self.steps
        self.events = {k: events for k, events in self.events.items() if k <= now}
        self.manual = {k: action for k, action in self.manual.items() if k < now}
        self.checkpoints = [p for p in self.checkpoints if p.steps < now + keep_present]

    @property
    def changes(self) -> list[tuple[int, Change]]:
        """The changes so far, each with its step."""
        past = sorted(k for k in self.events if k <= self.steps)
        return [(k, event) for k in past for event in self.events[k] if isinstance(event, Change)]

    # Checkpoints

    def checkpoint(self) -> Checkpoint:
        simulation, points = self.simulation, self.checkpoints
        self._unsaved_seconds = 0.0
        index = bisect.bisect_left(points, self.steps, key=lambda point: point.steps)
        if index < len(points) and points[index].steps == self.steps:
            return points[index]
        point = Checkpoint(
            self.steps, simulation.world, simulation.settings, simulation.capture(), self.curve.mark
        )
        points.insert(index, point)
        room = min(MOST_CHECKPOINTS, MEMORY_BUDGET // max(point.size for point in points))
        while len(points) > max(4, room):
            self._drop_least_useful()
        return point

    def latest_checkpoints(self) -> tuple[Checkpoint, Checkpoint]:
        """Where the recent steps begin, and the present."""
        now = self.steps
        for _ in self.go_to(now - RECENT, recall=0):
            pass
        earlier = self.checkpoint()
        for _ in self.go_to(now):
            pass
        return earlier, self.checkpoint()

    def resume(self, first: Checkpoint, earlier: Checkpoint, present: Checkpoint) -> None:
        """Take up a saved run. Its present is the state that was saved, not one replayed."""
        self.checkpoints = list(
            {point.steps: point for point in (first, earlier, present)}.values()
        )
        self._restore(earlier)
        while self.steps < present.steps:
            self.step()
        self.simulation.restore(present.world, present.settings, present.state)
        self.curve.mark = present.mark

    def _drop_least_useful(self) -> None:
        """Gaps may grow with the distance from the present."""
        points = self.checkpoints
        floor = 1 + points[-1].steps / 50

        def harm(index: int) -> float:
            gap = points[index + 1].steps - points[index - 1].steps
            return gap / (abs(points[index].steps - self.steps) + floor)

        del points[min(range(1, len(points) - 1), key=harm)]

    def _latest(self, steps: int) -> Checkpoint:
        index = bisect.bisect_right(self.checkpoints, steps, key=lambda point: point.steps)
        return self.checkpoints[index - 1]

    def _restore(self, point: Checkpoint) -> None:
        self.simulation.restore(point.world, point.settings, point.state)
        self.curve.mark, self.last = point.mark, None
        self.recent.clear()
