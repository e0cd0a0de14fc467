"""Finding out what a run will do next, and leaving it where it was."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from tdsim.checking.by_hand import WrongNumber, wrong_numbers
from tdsim.errors import InputError
from tdsim.history.timeline import Timeline
from tdsim.methods.explanation import Family, Rule
from tdsim.methods.memory import State
from tdsim.records import Moment, Step, Update
from tdsim.runtime.tables import Tables
from tdsim.settings.values import Settings

AT_THE_END = (Family.WHOLE_RETURN, Family.LAMBDA_RETURN)  # these wait for the episode to end
FURTHEST = 5000  # steps that any other method may take without an update
MOST_EPISODES = 3  # for a method that learns nothing from an episode that is cut off
LONGEST_SUM = 8  # rewards; where a step makes many updates, one with no more is preferred
DIGITS, MOST_DIGITS = 4, 9  # significant ones, of the numbers on a page


@dataclass(frozen=True)
class NextUpdate:
    """One of `step`'s updates, which reads only what `tables` holds."""

    settings: Settings
    tables: Tables
    step: Step
    update: Update
    steps_ahead: int
    before: State  # the run, just before `step`

    @property
    def mistakes(self) -> list[WrongNumber]:
        return wrong_numbers(self.tables.world, self.settings, self.before, self.step, self.update)

    @property
    def _size(self) -> float:
        return max(map(abs, (self.update.old, self.update.target, self.update.new)))

    @property
    def digits(self) -> int:
        """Enough that rounding the page's numbers moves the answer by under 1% of the change."""
        update, needed = self.update, DIGITS
        if (change := abs(update.new - update.old)) > self._size * 10.0**-MOST_DIGITS:
            needed = max(needed, 3 + math.ceil(math.log10(self._size / change)))
        read = (update.old, update.new, *(term.value for term in update.terms))
        if any(0 < abs(value) < 1e-3 for value in read):
            needed = max(needed, 6)  # asked for fewer, `num` gives such a number only three
        return min(needed, MOST_DIGITS)

    @property
    def tolerance(self) -> float:
        """How far right arithmetic on the page's numbers may miss."""
        return self._size * 10.0 ** (1 - self.digits)

    @property
    def moments(self) -> list[Moment]:
        """The experience behind the target. It is empty if the terms must stand in for it."""
        first, family = self.update.time, self.settings.explanation.family
        if first is None or self.update.planned or family is Family.LAMBDA_RETURN:
            return []
        if family is Family.WHOLE_RETURN and self.step.t - first >= LONGEST_SUM:
            return []
        moments = [m for m in self.step.window if m.time >= first]
        return moments if moments and moments[0].time == first else []


def _finish(move: Iterator[None]) -> None:
    """Without a pause, in which the screen could show the future."""
    for _ in move:
        pass


@contextmanager
def _coming_back(timeline: Timeline) -> Iterator[int]:
    now = timeline.steps
    try:
        yield now
    finally:
        _finish(timeline.go_to(now))


def _chosen(step: Step, settings: Settings) -> Update:
    """The first update, unless another is as easy to work out and teaches more."""
    first = step.updates[0]
    if settings.explanation.rule is Rule.TRACE:  # one that a one-step method would leave alone
        earlier = [u for u in step.updates if u.state != step.state and u.new != u.old]
        return max(earlier, key=lambda update: abs(update.new - update.old), default=first)
    if settings.explanation.family in AT_THE_END:
        # An entry's later updates start from a value that is not in the table yet.
        fresh = {(u.state, u.action): u for u in reversed(step.updates)}.values()
        latest = max(fresh, key=lambda update: update.time or 0)
        short = [u for u in fresh if step.t - (u.time or 0) < LONGEST_SUM]
        return min(short, key=lambda update: update.time or 0, default=latest)
    return first


def _check_predictable(timeline: Timeline) -> None:
    if timeline.simulation.settings.batch:
        raise InputError("A batch pass makes all its updates at once, so there is none to predict.")
    if timeline.simulation.finished:
        raise InputError("The given steps have run out, so there is nothing left to predict.")


def next_update(timeline: Timeline) -> NextUpdate:
    simulation = timeline.simulation
    _check_predictable(timeline)
    at_the_end = simulation.settings.explanation.family in AT_THE_END
    with _coming_back(timeline) as now:
        for _ in range(MOST_EPISODES if at_the_end else FURTHEST):
            if at_the_end:
                _finish(timeline.go_to_episode(simulation.episodes + 1))
            elif not simulation.finished:
                timeline.step()
            if (step := timeline.last) and step.updates and step.number > now:
                break
        else:
            ahead = timeline.steps - now
            raise InputError(f"There is no update to predict in the next {ahead:,} steps.")
        _finish(timeline.go_to(step.number - 1, recall=0))
        settings, tables, before = simulation.settings, simulation.tables, simulation.capture()
    return NextUpdate(settings, tables, step, _chosen(step, settings), step.number - now, before)


def next_steps(timeline: Timeline, count: int) -> list[Step]:
    """Fewer, if the episode ends."""
    _check_predictable(timeline)
    steps: list[Step] = []
    with _coming_back(timeline):
        while len(steps) < count and not (steps and _ends_episode(steps[-1])):
            timeline.step()
            assert timeline.last
            steps.append(timeline.last)
            if timeline.simulation.finished:
                break
    return steps


def _ends_episode(step: Step) -> bool:
    return (step.terminated or step.truncated) and not step.backup
