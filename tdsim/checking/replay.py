"""One of the engine's methods, told a student's steps one at a time."""

import copy
from collections.abc import Callable, Iterator, Mapping
from itertools import product
from typing import TYPE_CHECKING, Any, Self, TypeVar

import numpy as np
from numpy.typing import NDArray

from tdsim.checking.student import (
    ABANDONED,
    UNUSED,
    FirstGreedy,
    Habits,
    Listener,
    ReportingTable,
    Student,
    Transition,
    take,
)
from tdsim.errors import InputError
from tdsim.kernel.agent import NOW, Agent
from tdsim.kernel.estimates import Table
from tdsim.kernel.experience import GOES_ON, TERMINATED, TRUNCATED, Experience
from tdsim.kernel.part import NONE, shared
from tdsim.kernel.policies import EpsilonGreedy
from tdsim.kernel.run import Run
from tdsim.kernel.schedules import Constant, Power
from tdsim.kernel.score import EpisodeLog, Score
from tdsim.methods.catalogue import METHODS
from tdsim.methods.explanation import Family, Task
from tdsim.methods.memory import State
from tdsim.model.world import World
from tdsim.parsing import choice
from tdsim.records import Step
from tdsim.runtime.assembly import make_run, make_window
from tdsim.runtime.recorder import record_step
from tdsim.runtime.state import restore
from tdsim.settings.policies import PolicyKind
from tdsim.settings.values import Settings

T = TypeVar("T")


class Told(Experience):
    """One step, which is set from outside."""

    if TYPE_CHECKING:
        told: Transition = Transition(0, 0, 0, 0, 0)

    def first_state(self, agent: Agent) -> int:
        return 0  # the step itself will say

    def step(self, agent: Agent) -> bool:
        state, action, reward, next_state, ending, _, b, _, _, _ = self.told
        window = agent.window
        if (t := window.t) == 0:
            window.begin(0, state)
        if not (agent.action_drawn and window.action(t) == action):
            take(agent, t, action, b)
        agent.action_drawn = False
        agent.observe(reward, next_state, ending == TERMINATED, ending in (TRUNCATED, UNUSED))
        return ending != UNUSED

    def choose_ahead(self, agent: Agent) -> None:
        take(agent, agent.window.t + 1, self.told[5], self.told[7])


class NoLog(EpisodeLog):
    def append(self, score: Score, agent: Agent) -> None:
        pass


class UnscoredRun(Run):
    def count_transition(self) -> None:
        pass


class ToldRun(Run):
    def count_transition(self) -> None:
        student: Any = self.agent
        if student.put_off:
            student.catch_up()
        if student.told.ending == ABANDONED:
            student.truncated = True


def _as(kind: type, part: Any) -> Any:
    part.__class__ = kind
    return part


def like_others(world: World) -> NDArray[np.int32]:
    """Each state's own number or, for a terminal one, that of a state with the most actions."""
    like = np.where(world.terminal, world.action_counts.argmax(), np.arange(len(world.states)))
    return like.astype(np.int32)


def refuse_unfollowable(given: Mapping[str, Any]) -> None:
    """The steps are the student's, and each update is made as it falls due."""
    for name in given.keys() & {"experience", "actions", "batch"}:
        raise InputError(f"{name} cannot be used here, where each step is learned from once.")
    method = METHODS[choice("method", given.get("algo", "td"), METHODS)]
    if method.task is Task.DYNAMIC_PROGRAMMING:
        raise InputError(
            f"{method.name} sweeps the states and takes no steps. Give an algo that learns "
            "from experience, such as td or sarsa."
        )


def habits_for(settings: Settings) -> list[Habits]:
    """Those that could matter to this method."""
    explanation, greedy = settings.explanation, PolicyKind.EPSILON_GREEDY
    cuts = explanation.family is Family.TRACES and settings.method.learns_greedy
    reads_pi = explanation.uses_ratios or settings.n > 1 or cuts
    ties = [(False, False)]
    if reads_pi and greedy in (settings.target.kind, settings.behavior.kind):
        ties += [(True, True), (True, False)][: 1 + explanation.uses_ratios]
    orders, moments = [False, True][: 1 + settings.method.keeps_episode], [False, True][: 1 + cuts]
    # Not 1/n, which gives a mean only if n counts the entry's own updates.
    clocks = [False, True][: 1 + (settings.alpha.varies and not isinstance(settings.alpha, Power))]
    return [Habits(*tie, *rest) for tie, *rest in product(ties, orders, moments, clocks)]


class Replay:
    """`item` says how much of a log, or how many looks at a table, it has been through."""

    student: Student

    def __init__(self, world: World, settings: Settings, state: State | None = None) -> None:
        self.world, self.settings, self.item = world, settings, 0
        self.held: list[Transition] = []  # for a program that updates a step late
        self.record: Step | None = None
        self.recorded_step = NONE
        run = make_run(world, settings, experience=Told())
        agent, table = run.agent, run.agent.table
        if settings.n > 1:  # with room for a reward too many
            agent.window = make_window(2 * settings.n + 2, keeps_b=True)
            agent.window.n = settings.n
        if state:
            restore(run, state)
        agent.on_show = False
        if settings.method.is_built_in():
            agent.window.keeps_b = settings.explanation.uses_ratios
        # A program's table has a row for a terminal state too, and one mistake reads it.
        table.row_sizes = shared(np.where(world.terminal, table.width, table.row_sizes))
        if isinstance(settings.init, float):
            np.asarray(table.values).reshape(table.rows, -1)[world.terminal] = settings.init
        _as(ReportingTable, run.method.learned_table(agent))
        _as(Student, agent)
        _as(NoLog, run.log)
        self._adopt(_as(ToldRun, run), Habits(), None, ())

    def _adopt(self, run: Run, habits: Habits, way: Any, row_ahead: tuple[float, ...]) -> None:
        student: Any = run.agent
        student.learned = run.method.learned_table(student)
        student.learned.student = student
        student.habits, student.way, student.row_ahead = habits, way, row_ahead
        student.put_off, student.written_to, student.later_reward = [], (), 0.0
        self.run, self.student = run, student
        self.values = student.learned.values
        self.two_tables = student.learned is not student.table

    def copy(self) -> Self:
        twin, student = copy.copy(self), self.student
        twin._adopt(self.run.copy(), student.habits, student.way, student.row_ahead)
        twin.student.written_to = student.written_to
        twin.student.later_reward = student.later_reward
        twin.held = list(self.held)
        return twin

    def plain_run(self) -> Run:
        """A copy with the engine's own agent, which is quicker."""
        run = self.run.copy()
        _as(Table, run.agent.table)
        _as(Agent, run.agent)
        plain: Run = _as(UnscoredRun, run).copy()  # Python is slower with what has changed class
        return plain

    def take_over(self, run: Run, item: int) -> None:
        """Go on with a plain run, which is then no longer plain."""
        self.item = item
        _as(ReportingTable, run.agent.table)
        _as(Student, run.agent)
        self._adopt(_as(ToldRun, run), Habits(), None, ())

    def with_habits(self, habits: Habits) -> Self:
        twin = self.copy()
        student, settings = twin.student, self.settings
        student.habits, student.row_ahead, student.alpha = habits, (), settings.alpha
        ties = {"target": habits.target_takes_first, "behavior": habits.behavior_takes_first}
        for name, first in ties.items():
            policy = getattr(student, name)
            if getattr(settings, name).kind is PolicyKind.EPSILON_GREEDY:
                _as(FirstGreedy if first else EpsilonGreedy, policy)
        return twin

    def mistaken(self, mistake: type[Student], way: Any) -> Self:
        twin = self.copy()
        _as(mistake, twin.student).way = way
        twin.student.begin(twin.run.method)
        return twin

    def readings(self, told: Transition) -> list[Transition] | None:
        """All that a step may have been, where it leaves something unsaid."""
        actions = self.student.next_actions(told)
        if actions is None and told.ending <= TERMINATED and not self.two_tables:
            return None
        return list(self._readings(told, actions or [told.next_action]))

    def _readings(self, told: Transition, actions: range | list[int]) -> Iterator[Transition]:
        cut_off = told.ending in (TRUNCATED, ABANDONED)
        endings = [TRUNCATED, ABANDONED] if told.ending == ABANDONED else [told.ending]
        whole = self.settings.explanation.family is Family.WHOLE_RETURN
        if cut_off and whole:
            endings.append(TERMINATED)  # it has no estimate to bootstrap from
        rolls: list[tuple[int, int] | None] = [None]
        if self.two_tables:
            width = self.student.table.width
            ranks = [((2 * rank + 1) << 31) // width for rank in range(width)]
            rolls += [(coin << 31, rank) for rank in ranks for coin in (0, 1)]
        for ending, action, roll in product(endings, actions, rolls):
            yield told._replace(ending=ending, next_action=action, rolls=roll)
        unseen = self.student.draws_ahead and told.next_action == NONE
        if told.ending == ABANDONED or (cut_off and (unseen or whole)):
            yield told._replace(ending=UNUSED)

    def step_as_best(
        self, readings: list[Transition], attempt: Callable[[Self, Transition], list[T]]
    ) -> tuple[Transition, list[T]]:
        """Take the reading in which `attempt`, which makes the step, finds the fewest faults."""
        if len(readings) == 1:
            return readings[0], attempt(self, readings[0])
        tried = []
        for reading in readings:
            twin = self.copy()
            tried.append((attempt(twin, reading), twin, reading))
            if not tried[-1][0]:
                break
        faults, twin, reading = min(tried, key=lambda each: len(each[0]))
        vars(self).update(vars(twin))
        return reading, faults

    def step(self, told: Transition, listener: Listener) -> None:
        student = self.student
        student.told, student.listener, student.time = told, listener, NOW
        self.run.experience.told = told  # type: ignore[attr-defined]
        if student.habits.alpha_by_episode:
            student.alpha = Constant(value=self.settings.alpha.at(student.episodes + 1))
        ahead = student.habits.judges_ahead and told.ending == GOES_ON
        row = student.row(told.next_state) if ahead else ()
        if student.steps == self.recorded_step:
            student.window.keeps_b = True
            self.record = record_step(self.run, self.world)
        else:
            self.run.step()
        student.row_ahead = row

    def state_of(self, entry: int) -> int:
        return entry // self.student.table.width % self.student.table.rows

    def names(self, entry: int) -> tuple[str, str | None, int | None]:
        """An entry's state and action and, where there are two tables, which it is in."""
        half, place = divmod(entry, len(self.student.table.values))
        state, action = divmod(place, self.student.table.width)
        like = int(like_others(self.world)[state]) if self.world.terminal[state] else state
        named = self.world.action_name(like, action) if self.student.learns_q else None
        return self.world.states[state], named, half + 1 if self.two_tables else None
