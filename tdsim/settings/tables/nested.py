"""A dict of states, in any of the shapes that students' programs use, as three columns."""

from collections.abc import Iterator, Mapping, Set
from numbers import Integral, Real
from typing import Any

import numpy as np

from tdsim.errors import InputError, quoted
from tdsim.model.layouts import GridLayout
from tdsim.model.world import World
from tdsim.settings.tables.places import EVERY_OTHER, state_number
from tdsim.sheets.cells import text_of

Row = tuple[object, object, object]  # a state, an action or None, and a number or None


def columns_of(
    table: Mapping[Any, Any], world: World, number: str
) -> dict[str, tuple[object, ...]]:
    """`number` is "value" or "probability". A policy may name actions without any number."""
    if table and all(key in world.action_names and key not in world.numbers for key in table):
        table = {EVERY_OTHER: table}
    if _keys_are_pairs(table, world):
        rows: list[Row] = [(*key, entry) for key, entry in table.items()]
    else:
        is_policy = number == "probability"
        rows = [row for item in table.items() for row in _rows(*item, world, is_policy)]
    if not rows:
        raise InputError("It is empty.")
    columns = zip(("state", "action", number), zip(*rows, strict=True), strict=True)
    return dict(columns)


def _keys_are_pairs(table: Mapping[Any, Any], world: World) -> bool:
    """Whether they are (state, action), rather than (row, column)."""
    if not all(
        isinstance(key, tuple) and len(key) == 2 and isinstance(entry, Real)
        for key, entry in table.items()
    ):
        return False
    whole = all(isinstance(part, Integral) for key in table for part in key)
    if not (table and whole and isinstance(world.layout, GridLayout)):
        return True
    largest = np.max(list(table), axis=0)
    could_be_cells = (largest < world.layout.shape).all()
    if could_be_cells and largest[1] < world.width:
        raise InputError(
            "Its keys could be (row, column) or (state, action). Write a cell as 'r0c1', or give "
            "each state a dict of its actions."
        )
    return not could_be_cells


def _rows(state: object, entry: Any, world: World, is_policy: bool) -> Iterator[Row]:
    entry = entry.tolist() if isinstance(entry, np.ndarray) else entry
    if isinstance(entry, Mapping):
        yield from ((state, action, number) for action, number in entry.items())
    elif not isinstance(entry, list | tuple | Set):
        yield (state, entry, None) if is_policy else (state, None, entry)
    elif is_policy and (isinstance(entry, Set) or all(isinstance(each, str) for each in entry)):
        yield from ((state, action, None) for action in entry or [None])
    elif (number := state_number(world, text_of(state))) >= 0 and not world.terminal[number]:
        actions = world.actions(world.states[number])
        if len(entry) not in (len(actions), world.width):
            raise InputError(
                f"{quoted(state)} needs a number for each of its {len(actions)} actions, and has "
                f"{len(entry)}."
            )
        yield from ((state, action, each) for action, each in zip(actions, entry, strict=False))
