"""What a step returns: every number that went into it."""

from dataclasses import dataclass
from enum import StrEnum
from typing import TYPE_CHECKING, Any, NamedTuple, overload

import numpy as np

from tdsim.errors import InputError
from tdsim.frames import data_frame
from tdsim.model.world import FloatArray, Outcome
from tdsim.pictures import drawing
from tdsim.pictures.learning_curves import chosen_measure, curve_chart, episode_line

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from pandas import DataFrame

Line = dict[str, Any]  # a step, as `tdtui trace --format jsonl` prints it


class TermKind(StrEnum):
    REWARD = "reward"
    STATE_VALUE = "V"
    ACTION_VALUE = "Q"
    MAX_VALUE = "max Q"
    MEAN_VALUE = "mean Q"  # V̄(state)
    OTHER_VALUE = "other Q"  # Double Q-learning's second opinion
    LEAF = "leaf"  # an action that tree backup did not take
    CONTROL = "control"  # a control variate
    RETURN = "return"  # the whole return from `time` on
    BONUS = "bonus"  # for trying what has long gone untried
    CONSTANT = "constant"  # any other number that a method adds

    def __repr__(self) -> str:
        return repr(self.value)


class Term(NamedTuple):
    """One summand of a target: `weight * value`."""

    kind: TermKind
    time: int | None
    state: str
    action: str | None
    weight: float
    value: float
    # Where the value sums a state's actions up: each one's Q as it was read, and its share.
    row: tuple[float, ...] = ()
    shares: tuple[float, ...] = ()

    @property
    def amount(self) -> float:
        return self.weight * self.value


class Ratio(NamedTuple):
    time: int
    state: str
    action: str
    pi: float  # at the moment of the update
    b: float  # at the moment the action was drawn
    rho: float


class MixedReturn(NamedTuple):
    n: int
    weight: float
    value: float  # G_t:t+n. The last of a mixture stands for all the longer ones too.


class Update(NamedTuple):
    """new = old + alpha * rho * (target - old) or, with a trace, old + alpha * td_error * trace."""

    state: str
    action: str | None  # None for a state value
    old: float
    target: float
    rho: float
    alpha: float
    new: float
    time: int | None = None  # the t of G_t:h; None if planned
    horizon: int | None = None  # its h
    terms: tuple[Term, ...] = ()  # they add up to the target
    ratios: tuple[Ratio, ...] = ()
    branches: tuple[tuple[int, float], ...] = ()  # (time, the weight of going on past its action)
    trace: float | None = None
    table: int | None = None  # 1 or 2, in Double Q-learning
    planned: bool = False  # replayed from a learned model
    returns: tuple[MixedReturn, ...] = ()  # what a λ-return is a mixture of
    correction: float | None = None  # what dutch traces add to alpha * td_error * trace

    def as_dict(self) -> dict[str, Any]:
        result = dict(zip(self._fields[:7], self, strict=False))
        extras = {"trace": self.trace, "table": self.table, "planned": self.planned or None}
        extras["correction"] = self.correction
        return result | {name: value for name, value in extras.items() if value is not None}


class Moment(NamedTuple):
    """S_time, A_time and the reward that followed them."""

    time: int
    state: str
    action: str
    reward: float
    b: float
    explored: bool


class ActionBackup(NamedTuple):
    """One action's part in a Bellman sum: q = Σ p (r + γ V)."""

    action: str
    pi: float | None  # its weight in the backup; None if the best action is taken instead
    q: float
    outcomes: tuple[tuple[Outcome, float], ...]  # each with the V of its next state


class Backup(NamedTuple):
    actions: tuple[ActionBackup, ...]
    largest_change: float  # Δ so far in this sweep
    improved_policy: tuple[float, ...] | None = None  # in policy iteration's improvement sweep
    policy_changes: int | None = None  # in the latest improvement sweep
    converged: bool = False  # this backup ends a sweep that left nothing to learn


class Pass(NamedTuple):
    """Batch updating has gone once over the experience. Each update sums all those of an entry."""

    number: int  # from 1, since the latest transition
    steps: int  # that it went over
    counts: tuple[int, ...]  # for each update, the N of targets whose mean is its own target
    largest_change: float
    converged: bool


class Step(NamedTuple):
    """A transition and the updates that fell due; or one state's backup, or one batch pass."""

    number: int  # steps so far, this one included
    episode: int  # from 1
    t: int  # from 0
    state: str
    action: str | None = None
    reward: float | None = None
    next_state: str | None = None
    next_action: str | None = None  # None if it has not been drawn yet
    terminated: bool = False
    truncated: bool = False
    b: float | None = None
    pi: float | None = None
    td_error: float | None = None  # reward + γ bootstrap.value − estimate, before the updates
    updates: tuple[Update, ...] = ()
    rho: float | None = None  # pi / b
    estimate: float | None = None
    bootstrap: Term | None = None  # None at the end of an episode
    explored: bool = False  # an ε-greedy or softmax behaviour took a non-greedy action
    next_explored: bool = False
    next_b: float | None = None
    window: tuple[Moment, ...] = ()  # the latest transitions that had not been learned from
    waiting: int = 0  # transitions that still wait for their update
    traces_cut: int = 0
    backup: Backup | None = None
    batch: Pass | None = None

    def as_dict(self) -> Line:
        result = {name: getattr(self, name) for name in TRACE_FIELDS}
        result |= {"explored": self.explored, "updates": [u.as_dict() for u in self.updates]}
        if self.batch:
            return result | {"state": None, "pass": self.batch.number}
        return result | {"policy": self.improved_policy} if self.improved_policy else result

    @property
    def improved_policy(self) -> dict[str, float] | None:
        """In policy iteration's improvement sweep, each action's new probability."""
        if not (self.backup and self.backup.improved_policy):
            return None
        actions = (each.action for each in self.backup.actions)
        return dict(zip(actions, self.backup.improved_policy, strict=True))

    def __str__(self) -> str:
        head = f"episode {self.episode}, t = {self.t}: {self.state}"
        if self.batch:
            head = f"episode {self.episode}, pass {self.batch.number}"
        if self.action is not None:
            head += f", {self.action} → reward {self.reward:g}, {self.next_state}"
        lines = [head if self.td_error is None else f"{head}; δ = {self.td_error:g}"]
        if policy := self.improved_policy:
            lines.append(f"  π({self.state}) ← {' '.join(a for a in policy if policy[a])}")
        for u in self.updates:
            entry = f"V({u.state})" if u.action is None else f"Q({u.state}, {u.action})"
            change = f"{u.rho:g} · ({u.target:g} − {u.old:g})"
            if u.trace is not None:
                change = f"{self.td_error:g} · {u.trace:g}"
            change += f" + {u.correction:g}" if u.correction else ""
            lines.append(f"  {entry} ← {u.old:g} + {u.alpha:g} · {change} = {u.new:g}")
        return "\n".join(lines)

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(str(self))


TRACE_FIELDS = (
    "episode", "t", "state", "action", "reward", "next_state", "next_action",
    "terminated", "truncated", "b", "pi", "td_error",
)  # fmt: skip


class Episode(NamedTuple):
    number: int
    length: int
    reward: float  # the plain sum
    return_: float  # G_0, discounted
    rmse: float  # NaN unless the error is being measured
    truncated: bool


@dataclass(frozen=True, repr=False)
class Episodes:
    """Finished episodes, numbered from `first`, as arrays with the meanings of `Episode`."""

    first: int
    rows: FloatArray  # columns as in `tdsim.kernel.score`

    def __len__(self) -> int:
        return len(self.rows)

    @overload
    def __getitem__(self, index: int) -> Episode: ...
    @overload
    def __getitem__(self, index: slice) -> "Episodes": ...
    def __getitem__(self, index: int | slice) -> "Episode | Episodes":
        if isinstance(index, slice):
            start, _, stride = index.indices(len(self))
            if stride != 1:
                raise InputError("Episodes are sliced without a step. Slice their arrays instead.")
            return Episodes(self.first + start, self.rows[index])
        length, reward, return_, rmse, cut = self.rows[index].tolist()
        return Episode(self.first + index % len(self), int(length), reward, return_, rmse, cut > 0)

    def __repr__(self) -> str:
        return f"<{len(self):,} episodes, {self.length.sum():,.0f} steps, {self.truncated} cut off>"

    @property
    def length(self) -> FloatArray:
        return self.rows[:, 0]

    @property
    def reward(self) -> FloatArray:
        return self.rows[:, 1]

    @property
    def return_(self) -> FloatArray:
        return self.rows[:, 2]

    @property
    def rmse(self) -> FloatArray:
        return self.rows[:, 3]

    @property
    def truncated(self) -> int:
        """How many were cut off."""
        return int(self.rows[:, 4].sum())

    def _columns(self) -> dict[str, Any]:
        columns = {
            "episode": np.arange(self.first, self.first + len(self)),
            "length": self.length.astype(int),
            "return": self.return_,
            "reward": self.reward,
            "rmse": self.rmse,
            "truncated": self.rows[:, 4] > 0,
        }
        if np.isnan(self.rmse).all():
            del columns["rmse"]
        return columns

    def to_frame(self) -> "DataFrame":
        """A row for each episode."""
        return data_frame(self._columns())

    def plot(self, ax: "Axes | None" = None, *, show: str | None = None, label: str = "") -> "Axes":
        """Draw "return", "length", "reward" or "rmse", episode by episode, with matplotlib."""
        measure = chosen_measure(show, columns := self._columns())
        line = episode_line(label, self.first, columns[measure])
        return drawing.plot(curve_chart("", "", [line], measure), ax)
