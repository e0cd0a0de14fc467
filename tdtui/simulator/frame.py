"""What drawing is given: a frozen picture of the run, and how the user wants to see it."""

from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from typing import NamedTuple

from tdsim.exact.routes import Route, greedy_route
from tdsim.exact.solution import Solution
from tdsim.history.curve import Points
from tdsim.history.timeline import Footprint, History
from tdsim.methods.explanation import Task
from tdsim.model.world import World
from tdsim.records import Step, Update
from tdsim.runtime.driver import Engine
from tdsim.runtime.tables import Tables
from tdsim.settings.values import Settings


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
    history: History | None = None  # of the estimates that are watched
    passes: int = 0  # of batch updating; they count among the steps
    finished: bool = False  # the given steps have run out
    whole_world: World | None = None  # where walls move, the world with both its forms

    @property
    def transitions(self) -> int:
        return self.steps - self.passes

    @property
    def sweeps(self) -> bool:
        """Whether it does dynamic programming, and so has no agent or episodes."""
        return self.settings.method.task is Task.DYNAMIC_PROGRAMMING

    @cached_property
    def updates(self) -> tuple[Update, ...]:
        """The last step's, in order. Along a trace, though, the entry just visited comes first."""
        step = self.last
        if step is None or not step.updates or step.updates[0].trace is None:
            return step.updates if step else ()

        def lateness(update: Update) -> tuple[bool, float]:
            visited = update.state == step.state and update.action in (None, step.action)
            return not visited, -abs(update.trace or 0)

        return tuple(sorted(step.updates, key=lateness))

    def update(self, index: int) -> Update | None:
        """The index wraps round."""
        return self.updates[index % len(self.updates)] if self.updates else None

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
    engine: Engine = Engine.INTERPRETED
    notice: Notice | None = None


@dataclass(frozen=True)
class Caption:
    """A band of prose above the simulator."""

    title: str
    text: str


@dataclass(frozen=True)
class View:
    mode: str = "values"  # one of `views.modes.MODES`
    metric: str | None = None  # one of `panes.metrics.METRICS`, or None for the one that suits
    panes: tuple[str, ...] | None = None  # of `panes.catalogue.PANES`, or None for the usual ones
    hidden: tuple[str, ...] = ()  # "world", "update", or the "rule" that stands in for the update
    watch: tuple[tuple[str, str | None], ...] = ()  # states and actions whose estimates are plotted
    close_up: bool = False
    explained: str | None = None  # "world" or a pane, to be put in plain words
    path: bool = False
    update: int = 0  # which of the step's updates to explain
    cursor: str | None = None
    focus: int = 0  # which of two learners is inspected
    driving: bool = False
    caption: Caption | None = None
    keys: tuple[tuple[str, str], ...] = ()  # the hints at the bottom, most needed first
