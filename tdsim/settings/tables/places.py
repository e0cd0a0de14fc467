"""Which state and action each row of a sheet, or each element of an array, stands for."""

import re
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tdsim.errors import InputError
from tdsim.model.layouts import MOVE_LETTERS, BlackjackLayout, GridLayout, Hand
from tdsim.model.world import BoolArray, IntArray, World
from tdsim.sheets import cells
from tdsim.sheets.sheet import Sheet

EVERY_OTHER = "*"  # as a state: all those that have no row of their own
NOWHERE, OTHERS = -1, -2

_CELL = re.compile(r"[(\[r]?(\d{1,9}) *[,c] *(\d{1,9})[)\]]?", re.I)


def state_number(world: World, text: str) -> int:
    """NOWHERE for a wall, or for anything else that a student's table has and ours needs not."""
    layout, text = world.layout, text.strip()
    if text in world.numbers:
        return world.numbers[text]
    if text == EVERY_OTHER:
        return OTHERS
    if isinstance(layout, GridLayout) and (cell := _CELL.fullmatch(text)):
        row, column = int(cell[1]), int(cell[2])
        if row < layout.shape[0] and column < layout.shape[1]:
            return world.numbers.get(f"r{row}c{column}", NOWHERE)
    if isinstance(layout, BlackjackLayout) and (hand := layout.gymnasiums_hand(text)):
        return world.numbers.get(layout.name(hand), NOWHERE)
    name = cells.name(text)
    return world.numbers[name.lower()] if name.lower() in world.numbers else world.state_index(name)


def action_number(world: World, state: int, text: str) -> int:
    name, actions = cells.name(text), world.actions(world.states[state])
    meant = (name, name.lower(), MOVE_LETTERS.get(name.lower()))
    return world.action_index(world.states[state], next((a for a in meant if a in actions), name))


def rows_by_state(sheet: Sheet, world: World) -> tuple[Sheet, IntArray]:
    """The rows that are about states with actions, and those states. A * is spelled out."""
    states = sheet.convert("state", partial(state_number, world), np.int64)
    own, general = np.flatnonzero(states >= 0), np.flatnonzero(states == OTHERS)
    others = np.setdiff1d(np.flatnonzero(~world.terminal), states[own])
    if len(general) > len(world.action_names):
        raise sheet.error(general[-1], "There are more rows for * than there are actions.")
    rows = np.concatenate([own, np.tile(general, len(others))])
    states = np.concatenate([states[own], np.repeat(others, len(general))])
    acting = ~world.terminal[states]
    return sheet.take(rows[acting]), states[acting]


def alike(sheet: Sheet, column: str, states: IntArray, world: World) -> tuple[IntArray, IntArray]:
    """Rows with the same text, in states with the same actions, need reading only once.

    Gives the first row of each such group, and each row's group.
    """
    ids = np.ascontiguousarray(world.action_ids)
    kinds = np.unique(ids.view(f"V{ids.strides[0]}").ravel(), return_inverse=True)[1]
    texts, codes = sheet.columns[column]
    keys = kinds[states] * len(texts) + codes
    return np.unique(keys, return_index=True, return_inverse=True)[1:]


def actions_of(sheet: Sheet, states: IntArray, world: World) -> IntArray:
    """The number of each row's action in its state."""
    if not len(sheet):
        return np.zeros(0, np.int64)
    firsts, groups = alike(sheet, "action", states, world)
    numbers = np.zeros(len(firsts), np.int64)
    for group in np.argsort(firsts).tolist():
        row = firsts[group]
        try:
            numbers[group] = action_number(world, states[row], sheet.text("action", row))
        except InputError as error:
            raise sheet.error(row, str(error)) from None
    return numbers[groups]


def refuse_repeats(sheet: Sheet, entries: IntArray) -> None:
    again = np.ones(len(entries), bool)
    again[np.unique(entries, return_index=True)[1]] = False

    def message(row: int) -> str:
        first = sheet.place(int((entries == entries[row]).argmax()))
        return f"This entry for {sheet.text('state', row)} was given already, at {first}."

    sheet.refuse(again, message)


def by_state(array: NDArray[Any], world: World) -> NDArray[Any]:
    """As [state, action] or [state]. On a grid it may also go by row and column, or by cell."""
    count, width, layout = len(world.states), world.width, world.layout
    if array.shape in ((count, width), (count,)):
        return array
    shapes = f"({count}, {width}), with a column for each action, or ({count},)"
    if isinstance(layout, GridLayout):
        height, breadth = layout.shape
        for cells_shape in (layout.shape, (height * breadth,)):
            for last in ((width,), ()):
                if array.shape == (*cells_shape, *last):
                    return np.asarray(array.reshape(height, breadth, *last)[tuple(layout.cells.T)])
        shapes += f"; or by row and column, ({height}, {breadth}, {width}) or ({height}, {breadth})"
    if isinstance(layout, BlackjackLayout):
        if array.shape in (layout.GYMNASIUM_SHAPE, (*layout.GYMNASIUM_SHAPE, width)):
            return _by_hand(array, layout)
        shapes += f"; or as Gymnasium's hands, {(*layout.GYMNASIUM_SHAPE, width)}"
    if array.ndim == 2 and 1 in array.shape and array.size in (count, _cell_count(world)):
        return by_state(array.ravel(), world)
    raise InputError(f"Its shape is {array.shape}, and this world needs {shapes}.")


def _by_hand(array: NDArray[Any], layout: BlackjackLayout) -> NDArray[Any]:
    """A natural can only stick, and an ending has no entry, so both are left as zeros."""
    rows = np.zeros((len(layout.states), *array.shape[3:]), array.dtype)
    for state, hand in enumerate(layout.states):
        if isinstance(hand, Hand) and not hand.natural:
            rows[state] = array[hand.total, hand.dealer_card, int(hand.usable_ace)]
    return rows


def _cell_count(world: World) -> int:
    return world.layout.state_at.size if isinstance(world.layout, GridLayout) else 0


def as_numbers(array: NDArray[Any]) -> NDArray[np.float64]:
    try:
        if array.dtype.kind in "biufOU":
            return array.astype(np.float64)
    except (TypeError, ValueError, OverflowError):
        pass
    raise InputError("It must hold only numbers.")


def first_entry(wrong: BoolArray, world: World) -> str:
    """The name of the first state, or state and action, that is marked."""
    state, *action = np.argwhere(wrong)[0].tolist()
    return ", ".join([world.states[state], *(world.action_name(state, each) for each in action)])
