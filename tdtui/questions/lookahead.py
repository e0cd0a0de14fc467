"""Finding out what a run will do next, and leaving it where it was."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from tdsim.errors import InputError
from tdsim.history.timeline import Timeline
from tdsim.methods.explanation import Family, Rule
from tdsim.records import Moment, Step, Update
from tdsim.runtime.tables import Tables
from tdsim.settings.values import Settings

AT_THE_END = (Family.WHOLE_RETURN, Family.LAMBDA_RETURN)  # these wait for the episode to end
FURTHEST = 5000  # steps that any other method may take without an update
MOST_EPISODES = 3  # for a method that learns nothing from an episode that is cut off
LONGEST_SUM = 8  # rewards; where a step makes many updates, one with no more is preferred


@dataclass(frozen=True)
class NextUpdate:
    """One of `step`'s updates, which reads only what `tables` holds."""

    settings: Settings
    tables: Tables
    step: Step
    update: Update
    steps_ahead: int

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


def next_update(timeline: Timeline) -> NextUpdate:
    simulation = timeline.simulation
    at_the_end = simulation.settings.explanation.family in AT_THE_END
    with _coming_back(timeline) as now:
        for _ in range(MOST_EPISODES if at_the_end else FURTHEST):
            if at_the_end:
                _finish(timeline.go_to_episode(simulation.episodes + 1))
            else:
                timeline.step()
            if (step := timeline.last) and step.updates:
                break
        else:
            ahead = timeline.steps - now
            raise InputError(f"There is no update to predict in the next {ahead:,} steps.")
        _finish(timeline.go_to(step.number - 1, recall=0))
        settings, tables = simulation.settings, simulation.tables
    return NextUpdate(settings, tables, step, _chosen(step, settings), step.number - now)


def next_steps(timeline: Timeline, count: int) -> list[Step]:
    """Fewer, if the episode ends."""
    steps: list[Step] = []
    with _coming_back(timeline):
        while len(steps) < count and not (steps and _ends_episode(steps[-1])):
            timeline.step()
            assert timeline.last
            steps.append(timeline.last)
    return steps


def _ends_episode(step: Step) -> bool:
    return (step.terminated or step.truncated) and not step.backup
