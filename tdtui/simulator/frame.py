"""What drawing is given: a frozen picture of the run, and how the user wants to see it."""

from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from typing import NamedTuple

from tdsim.exact.routes import Route, greedy_route
from tdsim.exact.solution import Solution
from tdsim.history.curve import Points
from tdsim.history.timeline import Footprint
from tdsim.methods.explanation import Task
from tdsim.model.world import World
from tdsim.records import Step, Update
from tdsim.runtime.settings import Settings
from tdsim.runtime.tables import Tables

MODES = ("values", "q", "policy", "visits", "exact", "error")
DOUBLE_MODES = ("q1", "q2")
METRICS = ("length", "return", "rmse")


class Truth(NamedTuple):
    solution: Solution | None = None
    missing_because: str = "still solving"
    best_length: int | None = None  # of the optimal policy's likeliest route
    mean_length: float | None = None  # expected, under the optimal policy
    best_return: float | None = None  # expected


@dataclass(frozen=True, eq=False)
class Learner:
    world: World
    settings: Settings
    tables: Tables
    steps: int
    episodes: int
    state: str  # where the next step starts
    last: Step | None
    last_settings: Settings  # those under which `last` was taken
    recent: tuple[Footprint, ...]
    curve: Points
    changed_at: tuple[int, ...]  # the episodes after which settings changed
    world_changed: bool  # since `last` was taken
    truth: Truth

    @property
    def planning(self) -> bool:
        return self.settings.method.task is Task.DYNAMIC_PROGRAMMING

    @property
    def modes(self) -> tuple[str, ...]:
        return MODES[:2] + DOUBLE_MODES * bool(self.tables.double) + MODES[2:]

    def update(self, index: int) -> Update | None:
        """One of the last step's updates. The index wraps round."""
        updates = self.last.updates if self.last else ()
        return updates[index % len(updates)] if updates else None

    @cached_property
    def route(self) -> Route:
        tables = self.tables
        return greedy_route(self.world, tables.greedy, tables.touched_at(tables.all_states))


class Activity(StrEnum):
    PAUSED = "paused"
    RUNNING = "running"
    WORKING = "working"  # on one long move


class Notice(NamedTuple):
    text: str
    problem: bool = False


@dataclass(frozen=True, eq=False)
class Frame:
    learners: tuple[Learner, ...]
    activity: Activity = Activity.PAUSED
    speed: int | None = 30  # steps a second; None is flat out
    rate: float = 0.0  # steps a second, as measured
    engine: str = "interpreted"
    notice: Notice | None = None


@dataclass(frozen=True)
class Caption:
    """A band of prose above the simulator."""

    title: str
    text: str
    hint: str = ""


@dataclass(frozen=True)
class View:
    mode: str = "values"
    metric: str | None = None  # None for the one that suits the run
    path: bool = False
    update: int = 0  # which of the step's updates to explain
    cursor: str | None = None
    focus: int = 0  # which of two learners is inspected
    driving: bool = False
    caption: Caption | None = None
    keys: tuple[tuple[str, str], ...] = ()  # the hints at the bottom, most needed first
