"""A finite Markov decision process, stored as flat tables of outcomes."""

import copy
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tdsim.errors import InputError, unknown
from tdsim.model.layouts import Layout
from tdsim.parsing import choice

FloatArray = NDArray[np.float64]
IntArray = NDArray[np.int64]
BoolArray = NDArray[np.bool_]


class Outcome(NamedTuple):
    probability: float
    next_state: str
    reward: float  # the mean, if reward_sd is not zero
    reward_sd: float
    terminated: bool


class OutcomeTable(NamedTuple):
    """Outcomes in any order, one to a row. `pair` is state * width + action."""

    pair: IntArray
    next_state: IntArray
    reward: FloatArray
    reward_sd: FloatArray
    ends: BoolArray
    probability: FloatArray


class Later(NamedTuple):
    """Once a run has taken `step` steps, it goes on in `world`.

    That world has the same states, actions and starts, and no later world of its own.
    """

    step: int
    world: "World"


@dataclass(frozen=True, eq=False, repr=False)
class World:
    """States and actions are numbered; an action's number is its position among its state's.

    The outcomes of a pair are rows `first_outcome[pair]` up to `first_outcome[pair + 1]` of
    `table`. A state with no actions is terminal, but any outcome may end the episode.
    """

    name: str
    title: str
    states: tuple[str, ...]
    action_names: tuple[str, ...]
    action_ids: IntArray  # [state, action] -> index into action_names, or -1
    start: FloatArray  # the probability of starting in each state
    table: OutcomeTable
    defaults: Mapping[str, Any] = field(default_factory=dict)
    layout: Layout = None
    description: str = ""
    notes: tuple[str, ...] = ()  # what the user should be told on loading it
    later: Later | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "table", _tidy(self.table, self.action_ids))

    def __repr__(self) -> str:
        return f"<World {self.name}: {len(self.states)} states, up to {self.width} actions>"

    def with_notes(self, *notes: str) -> "World":
        """The same world with more notes. Unlike `replace`, it does not sort the table again."""
        twin = copy.copy(self)
        object.__setattr__(twin, "notes", (*self.notes, *notes))
        return twin

    def after(self, steps: int) -> "World":
        """The world in force once a run has taken so many steps."""
        return self.later.world if self.later and steps >= self.later.step else self

    @property
    def width(self) -> int:
        """The most actions that any state has."""
        return int(self.action_ids.shape[1])

    @cached_property
    def available(self) -> BoolArray:
        return self.action_ids >= 0

    @cached_property
    def action_counts(self) -> IntArray:
        return np.asarray(self.available.sum(axis=1), dtype=np.int64)

    @cached_property
    def terminal(self) -> BoolArray:
        return np.asarray(self.action_counts == 0)

    @property
    def deterministic(self) -> bool:
        """Whether every action has one outcome."""
        return len(self.table.pair) == self.action_ids.size

    @cached_property
    def first_outcome(self) -> IntArray:
        return np.append(0, np.bincount(self.table.pair, minlength=self.action_ids.size).cumsum())

    @cached_property
    def numbers(self) -> dict[str, int]:
        return {name: number for number, name in enumerate(self.states)}

    def state_index(self, state: str | int) -> int:
        """From a state's name or, if no state has that name, its number."""
        if (name := str(state)) in self.numbers:
            return self.numbers[name]
        return _numbered("state", name, self.states, self._states_count_from_zero)

    @cached_property
    def _states_count_from_zero(self) -> bool:
        return _count_from_zero(self.states)

    def actions(self, state: str | int) -> tuple[str, ...]:
        ids = self.action_ids[self.state_index(state)].tolist()
        return tuple(self.action_names[action_id] for action_id in ids if action_id >= 0)

    def action_index(self, state: str | int, action: str | int) -> int:
        """From an action's name or, if the state has none of that name, its number."""
        actions = self.actions(state)
        if (name := str(action)) in actions:
            return actions.index(name)
        kind = f"action in state {self.states[self.state_index(state)]}:"
        return _numbered(kind, name, actions, _count_from_zero(actions))

    def action_called(self, action: str | int) -> str:
        """From a name in any letter case or else a number, as in a state that has most actions."""
        if str(action) in self.action_names or not str(action).strip().lstrip("-").isdecimal():
            return choice("action", action, self.action_names)
        names = self.actions(self.states[self.action_counts.argmax()])
        return names[_numbered("action", str(action).strip(), names, _count_from_zero(names))]

    def action_name(self, state: int, action: int) -> str:
        return self.action_names[self.action_ids.item(state, action)]

    def named_actions(self, marked: BoolArray) -> dict[str, list[str]]:
        """For each non-terminal state, its actions that are marked in [state, action]."""
        names, ids = self.action_names, np.where(marked, self.action_ids, -1).tolist()
        rows = zip(self.states, ids, self.terminal.tolist(), strict=True)
        return {state: [names[a] for a in row if a >= 0] for state, row, end in rows if not end}

    def by_pair(self, **arrays: NDArray[Any]) -> dict[str, list[Any]]:
        """Columns with a row for each state and action: their names, then each array's entry."""
        states, actions = np.nonzero(self.available)
        return {
            "state": [self.states[state] for state in states.tolist()],
            "action": [self.action_names[a] for a in self.action_ids[states, actions].tolist()],
            **{name: array[states, actions].tolist() for name, array in arrays.items()},
        }

    def outcome(self, row: int) -> Outcome:
        table = self.table
        return Outcome(
            table.probability.item(row),
            self.states[table.next_state.item(row)],
            table.reward.item(row),
            table.reward_sd.item(row),
            table.ends.item(row),
        )

    def outcomes(self, state: str | int, action: str | int) -> Sequence[Outcome]:
        pair = self.state_index(state) * self.width + self.action_index(state, action)
        return [self.outcome(row) for row in range(*self.first_outcome[pair : pair + 2])]


def _count_from_zero(names: Sequence[str]) -> bool:
    """Whether every name that is a number is also its position. In a chain, "1" is at 0."""
    return all(name == str(number) for number, name in enumerate(names) if name.isdecimal())


def _numbered(kind: str, text: str, names: Sequence[str], counts_from_zero: bool) -> int:
    if not re.fullmatch(r"-?[0-9]{1,18}", text) or not names:
        raise unknown(kind, text, names[:1000])
    if counts_from_zero and 0 <= int(text) < len(names):
        return int(text)
    span = f"numbers are 0 to {len(names) - 1}"
    if not counts_from_zero:
        span = f"names are {', '.join(names if len(names) <= 4 else [*names[:2], '…', names[-1]])}"
    raise InputError(f"Unknown {kind} {text}. The {span}.")


def _tidy(table: OutcomeTable, action_ids: IntArray) -> OutcomeTable:
    """Sort by pair and merge equal outcomes. Pairs that do not exist get one that does nothing.

    So in a deterministic world an outcome's row is its pair's number, which saves a look-up.
    """
    if not (possible := table.probability > 0).all():
        table = OutcomeTable._make(column[possible] for column in table)
    missing = np.flatnonzero(np.bincount(table.pair, minlength=action_ids.size) == 0)
    filler: tuple[Any, ...] = (missing, missing // action_ids.shape[1], 0.0, 0.0, True, 1.0)
    table = OutcomeTable._make(
        np.concatenate([column, np.broadcast_to(extra, missing.shape)])
        for column, extra in zip(table, filler, strict=True)
    )
    table = table._replace(ends=table.ends | (action_ids[:, 0] < 0)[table.next_state])
    # Sorting is most of the cost of a large world, so it gets as few keys as possible.
    keys: list[NDArray[Any]]
    keys = [key for key in (table.ends, table.reward_sd, table.reward) if (key != key[0]).any()]
    keys.append(table.pair * len(action_ids) + table.next_state)
    order = np.lexsort(keys)
    differs = np.any([np.diff(key[order]) != 0 for key in keys], axis=0)
    firsts = np.flatnonzero(np.concatenate([[True], differs]))
    probability, kept = np.add.reduceat(table.probability[order], firsts), order[firsts]
    columns = list(table[:5])
    del table, keys, order, firsts  # so that each old column is freed as its new one is made
    return OutcomeTable._make([*(columns.pop(0)[kept] for _ in range(5)), probability])
