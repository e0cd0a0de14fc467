"""An agent that learns as a student's program might, and reports every entry that it writes."""

import math
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple

from tdsim.kernel.agent import NOW, Agent
from tdsim.kernel.dice import COIN, TIE
from tdsim.kernel.estimates import Estimates, Table
from tdsim.kernel.experience import TRUNCATED
from tdsim.kernel.part import NONE
from tdsim.kernel.policies import Basis, EpsilonGreedy
from tdsim.kernel.run import Learning
from tdsim.settings.values import Settings

# Two more endings. The steps stop with no flag, and the program learns as if they would go on;
# or they stop, and it learns nothing from the last.
ABANDONED, UNUSED = TRUNCATED + 1, TRUNCATED + 2


class Transition(NamedTuple):
    state: int
    action: int
    reward: float
    next_state: int
    ending: int
    next_action: int = NONE  # the action taken next, if it was seen
    b: float = math.nan  # NaN is the behaviour's own
    next_b: float = math.nan
    drawn: int = NONE  # the A′ that the program says it drew
    rolls: tuple[int, int] | None = None  # for a coin and a tie, in place of the dice


class Write(NamedTuple):
    entry: int
    time: int  # the t that the update is for
    old: float
    new: float


Listener = Callable[[Write], float | None]  # it may give the value to keep in place of `new`


class Habits(NamedTuple):
    """Choices that the book leaves open. The defaults are the simulator's."""

    target_takes_first: bool = False  # π gives a tie to the first action, as argmax does
    behavior_takes_first: bool = False
    backwards: bool = False  # an episode's updates are made in the opposite order
    judges_ahead: bool = False  # whether A′ is greedy is decided before the update
    alpha_by_episode: bool = False  # the n of α's schedule counts episodes, as in many courses


def take(agent: Agent, k: int, action: int, b: float) -> None:
    """A b of NaN is the behaviour's own."""
    if b == b or not agent.window.keeps_b:
        agent.window.act(k, action, b, False)
    else:
        agent.follow(k, action)


class FirstGreedy(EpsilonGreedy):
    def share(self, q: Estimates, state: int, action: int, basis: Basis) -> float:
        is_first = action == q.greedy(state, basis[0], 0)
        return self.epsilon / q.actions(state) + (1.0 - self.epsilon) * is_first


class ReportingTable(Table):
    if TYPE_CHECKING:
        student: "Student"

    def add(self, entry: int, amount: float) -> None:
        self.student.write(entry, amount)


class Student(Agent):
    """It makes no mistake. Each subclass in `mistakes` makes one, in each of its `ways`."""

    name: ClassVar[str] = ""  # as `tdtui check --format json` prints it
    label: ClassVar[str] = ""  # it follows "you" or a head count
    advice: ClassVar[str] = ""

    if TYPE_CHECKING:  # `Replay` sets these, so they are not the fields of a part
        habits: Habits = Habits()
        way: Any = None
        learned: ReportingTable = ReportingTable()  # type: ignore[call-arg]
        listener: Listener = print
        told: Transition = Transition(0, 0, 0, 0, 0)
        later_reward: float = 0.0  # the one after this step's
        written_to: tuple[int, ...] = ()  # the entries that the program changed at this step
        row_ahead: tuple[float, ...] = ()
        put_off: list[tuple[Table, int, int, float, float, int]] = []
        time: int = NOW

    @classmethod
    def ways(cls, settings: Settings) -> tuple[Any, ...]:
        """The forms that the mistake can take with this method, the likeliest first."""
        return ()

    @classmethod
    def ways_by_hand(cls, settings: Settings) -> tuple[Any, ...]:
        """Those that are common on paper too."""
        return cls.ways(settings)[:1]

    def begin(self, method: Learning) -> None:
        """The mistake is made from now on."""

    def next_actions(self, told: Transition) -> range | None:
        """The actions to try as A′, where the one that was used has not been seen."""
        unseen = self.draws_ahead and told.next_action == NONE and told.ending >= TRUNCATED
        return range(self.table.actions(told.next_state)) if unseen else None

    def write(self, entry: int, amount: float) -> None:
        self.store(entry, self.learned.values[entry] + amount)

    def store(self, entry: int, value: float) -> None:
        values = self.learned.values
        time = self.window.t if self.time == NOW else self.time
        kept = self.listener(Write(entry, time, values[entry], value))
        values[entry] = value if kept is None else kept

    def move(
        self, table: Table, row: int, action: int, G: float, rho: float, alpha: float, time: int
    ) -> None:
        self.time = time
        super().move(table, row, action, G, rho, alpha, time)

    def update(self, table: Table, row: int, action: int, G: float, rho: float, time: int) -> None:
        if self.habits.backwards:
            self.put_off.append((table, row, action, G, rho, time))
        else:
            super().update(table, row, action, G, rho, time)

    def catch_up(self) -> None:
        while self.put_off:
            super().update(*self.put_off.pop())

    def row(self, state: int) -> tuple[float, ...]:
        return tuple(self.table.value(state, a) for a in range(self.table.actions(state)))

    def is_greedy(self, state: int, action: int) -> bool:
        row = self.row_ahead or self.row(state)
        first = row.index(max(row))
        return action == first if self.habits.target_takes_first else row[action] == row[first]

    def roll(self, purpose: int) -> int:
        if self.told.rolls and purpose in (COIN, TIE):
            return self.told.rolls[purpose == TIE]
        return super().roll(purpose)
