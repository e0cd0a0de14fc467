"""A program's own table, however it is kept, read as one flat array."""

import math
from collections.abc import Callable, Iterable, Mapping
from itertools import product
from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from tdsim.errors import InputError, quoted

Flat = NDArray[Any]


class Numbering:
    """Numbers the members of a discrete space from 0, as NumPy would lay a table of them out."""

    def __init__(self, space: spaces.Space[Any], what: str) -> None:
        parts = space.spaces if isinstance(space, spaces.Tuple) else [space]
        if isinstance(space, spaces.MultiDiscrete) and space.nvec.ndim == 1:
            parts = [space[index] for index in range(len(space.nvec))]
        discrete = [part for part in parts if isinstance(part, spaces.Discrete)]
        if len(discrete) < len(parts):
            raise InputError(
                f"The monitor needs discrete {what}s, and this environment has "
                f"{quoted(space, 60)}. Put the wrapper that makes them discrete on first."
            )
        self.ranges = [range(int(part.start), int(part.start + part.n)) for part in discrete]
        self.size = math.prod(map(len, self.ranges))
        self.is_single, self._what = isinstance(space, spaces.Discrete), what
        self._known: dict[Any, int] = {}

    def members(self) -> Iterable[Any]:
        return self.ranges[0] if self.is_single else product(*self.ranges)

    def names(self) -> tuple[str, ...]:
        return tuple(map(str, self.members()))

    def of(self, member: Any) -> int:
        try:
            return self._known[member]
        except KeyError:
            number = self._known[member] = self._number(member)
            return number
        except TypeError:  # an array
            return self.of(tuple(np.ravel(member).tolist()))

    def _number(self, member: Any) -> int:
        number = 0
        try:
            for part, numbers in zip(np.ravel(member).tolist(), self.ranges, strict=True):
                number = number * len(numbers) + numbers.index(part)
        except ValueError:
            raise InputError(f"The {self._what} {quoted(member)} is not in its space.") from None
        return number


def reader_of(
    table: Any, states: Numbering, actions: Numbering | None, copies: int
) -> Callable[[], Flat]:
    """`actions` is None for a table of state values. `copies` is 2 for Double Q-learning."""
    if callable(table):
        return lambda: reader_of(table(), states, actions, copies)()
    if copies > 1:
        if not isinstance(table, tuple | list | np.ndarray) or len(table) != copies:
            raise InputError("This method has two tables. Give both, as in monitor(env, (Q1, Q2)).")
        halves = [reader_of(half, states, actions, 1) for half in table]
        return lambda: np.concatenate([read() for read in halves])
    if isinstance(table, Mapping):
        return _DictReader(table, states, actions)
    if isinstance(table, list):
        if len(table) > 1 and table[0] is table[1] and hasattr(table[0], "__len__"):
            raise InputError(
                "The table's rows are all one list, as [[0] * 4] * 48 makes them, so an update "
                "would change every state. Write [[0.0] * 4 for _ in range(48)], or use np.zeros."
            )
        return lambda: _fitted(np.array(table, float), states, actions).ravel()
    if not isinstance(table, np.ndarray) or table.dtype.kind not in "fiu" or table.itemsize > 8:
        kind = quoted(getattr(table, "dtype", type(table).__name__))
        raise InputError(
            f"The table must be a NumPy array of numbers, a list or a dict, not {kind}."
        )
    view = _fitted(np.asarray(table), states, actions)
    return view.ravel


def _fitted(table: Flat, states: Numbering, actions: Numbering | None) -> Flat:
    """A view in which the states come first. Spare rows are left off."""
    width, first = actions.size if actions else 1, states.ranges[0].start
    shape = (states.size, width) if actions else (states.size,)
    if actions and table.shape == shape[::-1] != shape:
        return table.T
    ends_well = not actions or table.shape[-1:] == (width,) or not actions.is_single
    if table.size == states.size * width and ends_well:
        return table
    if (
        table.shape[1:] == shape[1:]
        and table.ndim
        and len(table) >= first + states.size > first >= 0
    ):
        return table[first : first + states.size]
    what = "a number for each state and action" if actions else "a number for each state"
    hint = " For action values, name a control method such as sarsa." * (
        not actions and table.ndim > 1
    )
    raise InputError(
        f"The table has the shape {table.shape}, and this method needs {what}: {shape}.{hint}"
    )


class _DictReader:
    """By state, with a row or a dict of actions in each, or else by (state, action)."""

    def __init__(
        self, table: Mapping[Any, Any], states: Numbering, actions: Numbering | None
    ) -> None:
        self.table, self.states, self.actions = table, states, actions
        self.blank = np.zeros((states.size, actions.size if actions else 1))
        if default := getattr(table, "default_factory", None):
            self.blank[:] = _values_of(row := default())
            if (self.blank[0] != _values_of(default())).any():
                self._fill(by_pair=bool(actions) and not hasattr(row, "__len__"))

    def _fill(self, *, by_pair: bool) -> None:
        """Random initial values must be drawn now, or they would be taken for updates."""
        for state in self.states.members():
            for action in self.actions.members() if self.actions else (None,):
                if isinstance(row := self.table[(state, action) if by_pair else state], Mapping):
                    row[action]

    def __call__(self) -> Flat:
        flat, states, actions = self.blank.copy(), self.states, self.actions
        try:
            for key, row in self.table.items():
                if actions and isinstance(row, Mapping):
                    for action, value in row.items():
                        flat[states.of(key), actions.of(action)] = value
                elif actions and not hasattr(row, "__len__"):
                    flat[states.of(key[0]), actions.of(key[1])] = row
                else:
                    flat[states.of(key)] = row
        except (ValueError, TypeError, IndexError):
            what = "a number for each action" if actions else "one number"
            raise InputError(
                f"The table's entry {key!r:.60} cannot be read. Each key must be an observation "
                f"just as the environment gives it, such as {states.names()[0]}, with {what}."
            ) from None
        return flat.ravel()


def _values_of(row: Any) -> Any:
    """Those of a new row, which may itself be a defaultdict."""
    return getattr(row, "default_factory", float)() if isinstance(row, Mapping) else row
