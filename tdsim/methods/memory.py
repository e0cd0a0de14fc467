"""How what a method remembers is saved, put back, and carried over a change of settings or world.

Numbers and `PerEntry` arrays need no code. A part with a structure of its own, such as a queue,
overrides these four methods.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tdsim.errors import InputError
from tdsim.kernel.agent import Agent
from tdsim.kernel.part import Mark, Part
from tdsim.model.world import BoolArray, IntArray, World

State = dict[str, NDArray[Any]]  # saved files hold these names, so each keeps its meaning


class Renumbering(NamedTuple):
    """From one run to the run that follows it. -1 stands for what has no counterpart."""

    agent: Agent  # of the new run, with the estimates in place
    world: World  # of the new run
    same_world: bool
    old_entries: IntArray  # for each new entry; all -1 between state values and action values
    new_entries: IntArray  # for each old entry
    new_states: IntArray  # for each old non-terminal state

    def per_entry(self, old: Any, new: Any) -> None:
        kept = self.old_entries >= 0
        np.asarray(new)[kept] = np.asarray(old)[self.old_entries[kept]]


def require(condition: object, what: str) -> None:
    if not condition:
        raise InputError(f"Something is wrong with {what}.")


def among(indices: NDArray[Any], allowed: BoolArray) -> bool:
    inside = ((indices >= 0) & (indices < allowed.size)).all()
    return bool(inside and allowed.ravel()[indices].all())


def distinct(indices: NDArray[Any]) -> bool:
    return len(np.unique(indices)) == len(indices)


def _places(part: Part, prefix: str = "") -> Iterator[tuple[str, Part, str]]:
    """The saved name, owner and field of all memory that does not save itself."""
    for name in part.memory_fields:
        value = getattr(part, name)
        if not isinstance(value, Part):
            yield prefix + name, part, name
        elif not isinstance(value, Memory):
            yield from _places(value, f"{prefix}{name}_")


def saved_fields(part: Part) -> State:
    state = {}
    for key, owner, name in _places(part):
        kind, value = owner.fields[name].kind, getattr(owner, name)
        state[key] = np.array(value if kind is memoryview else kind(value))
    return state


def load_fields(part: Part, state: State) -> None:
    for key, owner, name in _places(part):
        if (kind := owner.fields[name].kind) is memoryview:
            np.asarray(getattr(owner, name))[:] = state[key]
        else:
            setattr(owner, name, kind(state[key]))


class Memory(Part):
    def _inner(self) -> list["Memory"]:
        values = (getattr(self, name) for name in self.memory_fields)
        return [value for value in values if isinstance(value, Memory)]

    def saved(self) -> State:
        """Copies. An array that is empty at the start of a run may be of any length later."""
        state = saved_fields(self)
        for inner in self._inner():
            state |= inner.saved()
        return state

    def load(self, state: State) -> None:
        load_fields(self, state)
        for inner in self._inner():
            inner.load(state)

    def check(self, state: State, world: World, learned: BoolArray) -> None:
        """Refuse a state from a file that `load` cannot trust. `learned` marks the real entries."""
        for inner in self._inner():
            inner.check(state, world, learned)

    def carry(self, old: Any, change: Renumbering) -> None:
        """Take over the fields that `old` has too. The others stay as at the start of a run."""
        for name in self.memory_fields:
            field = self.fields[name]
            if name not in old.memory_fields or old.fields[name] != field:
                continue
            ours, theirs = getattr(self, name), getattr(old, name)
            if isinstance(ours, Memory):
                ours.carry(theirs, change)
            elif field.mark is Mark.PER_ENTRY:
                change.per_entry(theirs, ours)
            elif field.kind in (bool, int, float):
                setattr(self, name, theirs)
            elif field.kind is memoryview and change.same_world and len(ours) == len(theirs):
                np.asarray(ours)[:] = theirs
