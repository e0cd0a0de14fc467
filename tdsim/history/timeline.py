"""A simulation that can go back: checkpoints, and a log of what the user did, to replay.

Long moves are generators that yield every few milliseconds. A caller may stop at any yield;
`go_to` the present step then brings back the details of the latest ones.
"""

import bisect
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from tdsim.errors import DivergedError, InputError
from tdsim.history.curve import EDGES, Curve, Mark
from tdsim.methods.explanation import Rule
from tdsim.methods.memory import State
from tdsim.model.world import FloatArray, IntArray, World
from tdsim.records import Moment, Step
from tdsim.runner import FOR_EVER, Runner
from tdsim.settings.values import Settings

RECENT = 24  # steps that are always known in detail, for the trail and the run of TD errors
LONGEST_RECALL = 500
MEMORY_BUDGET, MOST_CHECKPOINTS = 40 * 2**20, 200
SLICE = 0.012  # seconds
LONGEST_REPLAY = 2**20  # one-step updates between checkpoints: about a slice, in machine code

Entry = tuple[str, str | None]  # a state and an action; with no action, V or max Q


class History(NamedTuple):
    entries: tuple[Entry, ...]
    steps: IntArray
    values: FloatArray  # [point, entry]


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
    def __init__(self, simulation: Runner) -> None:
        simulation.measure_error_sparsely()
        self.simulation, self.curve = simulation, Curve()
        self.origin = simulation.world, simulation.settings
        self.events: dict[int, list[Change | Assignment]] = {}  # by the step after which they came
        self.manual: dict[int, str] = {}  # the user's actions, by the steps taken before them
        self.drawn_ahead: dict[int, str] = {}  # those that replaced the A′ of the step before
        self.checkpoints: list[Checkpoint] = []
        self.recent: deque[Footprint] = deque(maxlen=LONGEST_RECALL)
        self.last: Step | None = None
        self.last_world, self.last_settings = self.origin  # as they were when `last` was taken
        self._watched: tuple[Entry, ...] = ()
        self._samples: dict[int, list[float]] = {}
        self.checkpoint()

    @property
    def steps(self) -> int:
        return self.simulation.steps

    # Forward

    def step(self) -> None:
        simulation, settings = self.simulation, self.simulation.settings
        step = simulation.step(
            self.manual.get(self.steps),
            self.drawn_ahead.get(self.steps + 1) if simulation.draws_ahead else None,
        )
        changes = tuple((u.state, u.action, u.old, u.new) for u in step.updates[-64:])
        moment = step.window[-1] if step.window else None
        self.recent.append(
            Footprint(step.number, step.episode, step.state, moment, step.td_error, changes)
        )
        self.last, self.last_world, self.last_settings = step, simulation.world, settings
        self._arrive()

    def hurry(self, steps: int = FOR_EVER, episodes: int = FOR_EVER) -> None:
        """One slice of running, with no records."""
        now = self.steps
        if self.simulation.finished:
            return None
        if now in self.manual or now + 1 in self.drawn_ahead:
            return self.step()
        stops = [*self.events, *self.manual, *(k - 1 for k in self.drawn_ahead)]
        stops.append(now - now % self._stride() + self._stride())
        if self._watched:
            stops.append(int(EDGES[np.searchsorted(EDGES, now, side="right")]))
        self.recent.clear()
        self.last = None
        self.simulation.advance(min(steps, *(k - now for k in stops if k > now)), episodes, SLICE)
        if self.steps > now:
            self._arrive()

    def _arrive(self) -> None:
        self.curve.add(self.simulation.just_finished)
        for event in self.events.get(self.steps, ()):
            self._apply(event)
        self._sample()
        if self.steps % self._stride() == 0:
            self.checkpoint()

    def _stride(self) -> int:
        """The steps between checkpoints. It depends on no clock, so every machine has the same."""
        settings = self.simulation.settings
        cost = settings.n + settings.explanation.extra_updates
        cost += 32 * (settings.explanation.rule is Rule.TRACE)
        wanted = min(max(self.steps // 8, 512 // cost, 16), LONGEST_REPLAY // cost)
        return 1 << wanted.bit_length() - 1

    # Estimates over time

    def watch(self, entries: Sequence[Entry]) -> Iterator[None]:
        """Keep the history of these estimates. The run is replayed from its start to find it."""
        if tuple(entries) == self._watched:
            return
        now, self._watched, self._samples = self.steps, tuple(entries), {}
        if entries:
            del self.checkpoints[1:]  # or a jump could pass over steps that have no sample yet
            self._restore(self.checkpoints[0])
            self._sample()
            yield from self.go_to(now)

    def history(self) -> History:
        """At every step at first, and then at 128 steps in each doubling."""
        points = {k: values for k, values in self._samples.items() if k < self.steps}
        points[self.steps] = [self.simulation.estimate(*entry) for entry in self._watched]
        steps = sorted(points)
        return History(self._watched, np.array(steps), np.array([points[k] for k in steps]))

    def _sample(self) -> None:
        if self._watched and EDGES[np.searchsorted(EDGES, self.steps)] == self.steps:
            self._samples[self.steps] = [self.simulation.estimate(*each) for each in self._watched]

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
                while self.steps < stop and not self.simulation.finished:
                    self.hurry(stop - self.steps)
                    yield
                if far:
                    self.checkpoint()
        while self.steps < steps and not self.simulation.finished:
            self.step()
            yield
        if self.steps < steps:  # the given steps ran out, perhaps before any was taken in detail
            yield from self.go_to(self.steps, recall)

    def go_to_episode(self, episodes: int) -> Iterator[None]:
        """Move to the step that finishes this episode."""
        if episodes <= self.simulation.episodes:
            earlier = [point for point in self.checkpoints if point.mark.episodes < episodes]
            self._restore(earlier[-1] if earlier else self.checkpoints[0])
        while self.simulation.episodes < episodes and not self.simulation.finished:
            self.hurry(episodes=episodes - self.simulation.episodes)
            yield
        yield from self.go_to(self.steps)

    def go_to_next_change(self, state: str) -> Iterator[None]:
        """Move to the next step that changes one of this state's estimates."""
        start = self.steps
        before, unchanged, stride = self.simulation.entries(state), self.steps, 1
        while True:
            yield from self.go_to(unchanged + stride, recall=0)
            if self.simulation.entries(state) != before:
                break
            if self.simulation.finished:
                yield from self.go_to(start)
                raise InputError(f"None of the remaining steps changes {state}.")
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
        sound = self.steps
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
            self.forget_future(keep_present=drawn in (None, action))
            self.manual[now] = action
            if drawn not in (None, action):
                self.drawn_ahead[now] = action
                self._restore(self._latest(max(0, now - RECENT)))
                for _ in self.go_to(now):
                    pass
        self.step()
        return None if drawn == action else drawn

    def change(self, given: Mapping[str, Any], world: World | None = None) -> None:
        """Go on with these settings in place of all those given before."""
        world = world or self.simulation.world
        settings = self.simulation.checked_change(world, given)
        self._add(Change(world, settings, self.simulation.episodes))

    def assign(self, state: str, action: str | None, value: float) -> None:
        self._add(Assignment(state, action, value))

    def _add(self, event: Change | Assignment) -> None:
        self._apply(event)
        self.forget_future(keep_present=False)
        self._sample()
        self.events.setdefault(self.steps, []).append(event)
        self.checkpoint()

    def _apply(self, event: Change | Assignment) -> None:
        if isinstance(event, Change):
            self.simulation.adopt(event.world, event.settings)
        else:
            self.simulation.set_value(event.state, event.value, event.action)

    def forget_future(self, *, keep_present: bool) -> None:
        now = self.steps
        self.events = {k: events for k, events in self.events.items() if k <= now}
        self.manual = {k: action for k, action in self.manual.items() if k < now}
        self.drawn_ahead = {k: action for k, action in self.drawn_ahead.items() if k <= now}
        self._samples = {k: values for k, values in self._samples.items() if k <= now}
        self.checkpoints = [p for p in self.checkpoints if p.steps < now + keep_present]

    @property
    def changes(self) -> list[tuple[int, Change]]:
        """The changes so far, each with its step."""
        past = sorted(k for k in self.events if k <= self.steps)
        return [(k, event) for k in past for event in self.events[k] if isinstance(event, Change)]

    # Checkpoints

    def checkpoint(self) -> Checkpoint:
        simulation, points = self.simulation, self.checkpoints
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
