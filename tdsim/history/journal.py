"""What a program did to a simulation. Saving plays it again on a timeline, which can rewind."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from tdsim.errors import InputError
from tdsim.history.timeline import Assignment, Change, Timeline
from tdsim.model.world import World
from tdsim.runner import Runner
from tdsim.settings.values import Settings


class Move(NamedTuple):
    action: str | None
    next_action: str | None


class Fresh(NamedTuple):
    world: World
    settings: Settings

    def timeline(self) -> Timeline:
        given: dict[str, Any] = dict(self.settings.given)
        return Timeline(Runner(self.world, **given))


class Loaded(NamedTuple):
    content: bytes  # of a saved run
    name: str
    learner: int

    def timeline(self) -> Timeline:
        from tdsim.history.saved import from_bytes

        timelines, _ = from_bytes(self.content, self.name)
        if self.learner >= len(timelines):
            raise InputError(f"{self.name} holds only one learner.")
        timelines[self.learner].forget_future(keep_present=True)
        return timelines[self.learner]


def _finish(work: Iterator[None]) -> None:
    deque(work, maxlen=0)


@dataclass
class Journal:
    beginning: Fresh | Loaded
    entries: list[tuple[int, Move | Change | Assignment]] = field(default_factory=list)  # by step

    def replay(self, steps: int) -> Timeline:
        timeline = self.beginning.timeline()
        for step, entry in self.entries:
            _finish(timeline.go_to(step, recall=0))
            if isinstance(entry, Change):
                timeline.change(entry.settings.given, entry.world)
            elif isinstance(entry, Assignment):
                timeline.assign(*entry)
            else:
                if entry.action is not None:
                    timeline.manual[step] = entry.action
                if entry.next_action is not None:
                    timeline.drawn_ahead[step + 1] = entry.next_action
        _finish(timeline.go_to(steps, recall=0))
        return timeline
